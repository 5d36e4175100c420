/* Small allocations are carved from shared blocks. A large one has a block to itself, so that
 * growing it is a realloc and leaves no dead copy behind. */
#include "base/arena.h"

#include <assert.h>
#include <errno.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "base/budget.h"
#include "base/pages.h"

/* Clang ships this header apart from the compiler, so only a sanitized build may need it. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#endif

enum {
    SHARED_BLOCK = 32 * 1024,
    MANY_BLOCKS = 256,
    HUGE_SHARED_BLOCK = 16 << 20,
    LARGE = 8 * 1024,
    ALIGNMENT = 8,
#ifdef __SANITIZE_ADDRESS__
    RED_ZONE = 16,
#else
    RED_ZONE = 0,
#endif
};

struct arena_block {
    struct arena_block *next, **link; /* `link` is the pointer that leads here. */
    alignas(max_align_t) char data[];
};

struct arena_cleanup {
    struct arena_cleanup *next;
    void (*release)(void *resource);
    void *resource;
};

static _Thread_local void (*fallback)(void); /* NOLINT(*-non-const-global-variables) */

void arena_set_fallback(void (*leave)(void))
{
    fallback = leave;
}

void arena_fail(struct arena *arena)
{
    if (arena->guard)
        guard_stop(arena->guard, STOP_MEMORY);
    assert(fallback);
    fallback();
    __builtin_unreachable();
}

void arena_fail_on_enomem(struct arena *arena)
{
    if (errno == ENOMEM)
        arena_fail(arena);
}

/* An arena without a guard cannot be stopped, and is for little things. */
static void ask_for(struct arena *arena, size_t more)
{
    if (arena->guard && !budget_allows(more))
        arena_fail(arena);
}

static void relink(struct arena_block *block)
{
    *block->link = block;
    if (block->next)
        block->next->link = &block->next;
}

static char *add_block(struct arena *arena, struct arena_block *block)
{
    if (!block)
        arena_fail(arena);
    budget_add(block);
    block->next = arena->blocks;
    block->link = &arena->blocks;
    relink(block);
    return block->data;
}

/* An arena that has filled many gets blocks that can hold huge pages. */
static void add_shared_block(struct arena *arena)
{
    size_t size = arena->shared_blocks++ < MANY_BLOCKS ? SHARED_BLOCK : HUGE_SHARED_BLOCK;
    ask_for(arena, size);
    struct arena_block *block = malloc(sizeof *block + size);
    arena->next = add_block(arena, block);
    arena->end = arena->next + size;
    pages_prefer_huge(block, size);
    ASAN_POISON_MEMORY_REGION(arena->next, size);
}

static void *carve(struct arena *arena, size_t size)
{
    size_t taken = (size + RED_ZONE + ALIGNMENT) & ~(size_t)(ALIGNMENT - 1);
    if (!arena->next || taken > (size_t)(arena->end - arena->next))
        add_shared_block(arena);
    char *room = arena->next;
    arena->next += taken;
    ASAN_UNPOISON_MEMORY_REGION(room, size);
    return room;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
        arena_fail(arena);
    if (bytes < LARGE)
        return memset(carve(arena, bytes), 0, bytes);
    ask_for(arena, bytes);
    struct arena_block *block = calloc(1, sizeof *block + bytes);
    char *room = add_block(arena, block);
    pages_prefer_huge(block, bytes);
    return room;
}

void *arena_grow(struct arena *arena, void *old, size_t old_size, size_t new_size)
{
    if (new_size >= LARGE)
        ask_for(arena, new_size - old_size);
    if (old_size < LARGE) {
        void *room = new_size < LARGE
                         ? carve(arena, new_size)
                         : add_block(arena, malloc(sizeof(struct arena_block) + new_size));
        return old_size ? memcpy(room, old, old_size) : room;
    }
    void *old_block = (char *)old - offsetof(struct arena_block, data);
    budget_remove(old_block);
    struct arena_block *block = realloc(old_block, sizeof *block + new_size);
    budget_add(block ? block : old_block);
    if (!block)
        arena_fail(arena);
    pages_prefer_huge(block, new_size);
    relink(block);
    return block->data;
}

void **arena_defer(struct arena *arena, void (*release)(void *resource))
{
    struct arena_cleanup *cleanup = ARENA_NEW(arena, struct arena_cleanup, 1);
    *cleanup = (struct arena_cleanup){.next = arena->cleanups, .release = release};
    arena->cleanups = cleanup;
    return &cleanup->resource;
}

static void free_child(void *child)
{
    arena_free(child);
}

struct arena *arena_child(struct arena *parent)
{
    struct arena *child = ARENA_NEW(parent, struct arena, 1);
    child->guard = parent->guard;
    return *arena_defer(parent, free_child) = child;
}

void arena_free(struct arena *arena)
{
    for (; arena->cleanups; arena->cleanups = arena->cleanups->next)
        if (arena->cleanups->resource)
            arena->cleanups->release(arena->cleanups->resource);
    while (arena->blocks) {
        struct arena_block *block = arena->blocks;
        arena->blocks = block->next;
        budget_free(block);
    }
    arena->next = arena->end = NULL;
    arena->shared_blocks = 0;
}
