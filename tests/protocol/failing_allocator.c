/* malloc is replaced by defining it here, and the arena's functions by the linker's --wrap. */
#include "tests/protocol/failing_allocator.h"

#include <errno.h>
#include <stdlib.h>

#include "base/arena.h"
#include "protocol/json_io.h"

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*,*-global-variables,*-parameter-name,*-linkage) */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define REAL(name) __interceptor_##name
#else
#define REAL(name) __libc_##name
#endif

/* The loader calls malloc before a sanitizer is ready. */
#define UNSANITIZED __attribute__((no_sanitize("address", "thread", "undefined")))

void *REAL(malloc)(size_t size);
void *REAL(calloc)(size_t count, size_t size);
void *REAL(realloc)(void *old, size_t size);
void REAL(free)(void *block);
void *__real_arena_alloc(struct arena *arena, size_t count, size_t size);
void *__wrap_arena_alloc(struct arena *arena, size_t count, size_t size);
void *__real_arena_grow(struct arena *arena, void *old, size_t old_size, size_t new_size);
void *__wrap_arena_grow(struct arena *arena, void *old, size_t old_size, size_t new_size);

enum {
    MAX_LIVE_BLOCKS = 1 << 14,
    ABBREVIATION_TABLE_BYTES = 42 * 16,
};

static size_t failing; /* 0 while all succeed. */
static size_t made;
static bool keeps_failing;
static void *live[MAX_LIVE_BLOCKS];
static size_t live_count;

void allocations_fail(size_t number, bool persistent)
{
    made = live_count = 0;
    keeps_failing = persistent;
    failing = number;
}

bool allocations_succeed(void)
{
    static bool has_failed;
    if (failing)
        has_failed = made >= failing;
    failing = 0;
    return has_failed;
}

size_t allocations_unfreed(void)
{
    return live_count;
}

/* jansson's parser is spared, since its lexer does not check that its buffer grew. */
UNSANITIZED static bool fails(void)
{
    if (!failing || json_is_parsing())
        return false;
    made++;
    errno = ENOMEM; /* As glibc leaves it after a success that took a second attempt. */
    return made == failing || (made > failing && keeps_failing);
}

UNSANITIZED static void *remember(void *block)
{
    if (failing && block) {
        if (live_count == MAX_LIVE_BLOCKS)
            abort();
        live[live_count++] = block;
    }
    return block;
}

UNSANITIZED static void forget(const void *block)
{
    for (size_t i = live_count; i-- > 0;) {
        if (live[i] == block) {
            live[i] = live[--live_count];
            return;
        }
    }
}

/* libdw neither checks that it got a unit's table of abbreviations, nor frees it after a failure.
 */
UNSANITIZED void *malloc(size_t size)
{
    if (size == ABBREVIATION_TABLE_BYTES)
        return REAL(malloc)(size);
    return fails() ? NULL : remember(REAL(malloc)(size));
}

UNSANITIZED void *calloc(size_t count, size_t size)
{
    return fails() ? NULL : remember(REAL(calloc)(count, size));
}

UNSANITIZED void *realloc(void *old, size_t size)
{
    if (fails())
        return NULL;
    forget(old);
    return remember(REAL(realloc)(old, size));
}

UNSANITIZED void free(void *block)
{
    forget(block);
    REAL(free)(block);
}

void *__wrap_arena_alloc(struct arena *arena, size_t count, size_t size)
{
    if (fails())
        arena_fail(arena);
    return __real_arena_alloc(arena, count, size);
}

void *__wrap_arena_grow(struct arena *arena, void *old, size_t old_size, size_t new_size)
{
    if (fails())
        arena_fail(arena);
    return __real_arena_grow(arena, old, old_size, new_size);
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*,*-global-variables,*-parameter-name,*-linkage) */
