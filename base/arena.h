/* An arena owns everything allocated from it until it is reset or freed. Allocation never
 * returns NULL: if memory or the thread's budget runs out, it stops the arena's guard. Only a
 * program that has set a fallback may allocate from an arena without one. */
#ifndef WAVELINT_BASE_ARENA_H
#define WAVELINT_BASE_ARENA_H

#include <stddef.h>
#include <stdint.h>

#include "base/guard.h"

struct arena {
    struct guard *guard;
    struct arena_block *blocks;
    struct arena_cleanup *cleanups;
    char *next, *end; /* Free space in the current block. */
    unsigned shared_blocks;
};

/* Zeroed room for `count` elements. */
void *arena_alloc(struct arena *arena, size_t count, size_t size);

/* Moves an allocation of `old_size` bytes into a larger one, whose new part is not zeroed. */
void *arena_grow(struct arena *arena, void *old, size_t old_size, size_t new_size);

/* Room for something that a library allocates, which arena_free passes to `release` unless it is
 * still NULL. The latest goes first. */
void **arena_defer(struct arena *arena, void (*release)(void *resource));

/* An arena that can be freed sooner, and is freed with its parent at the latest. */
struct arena *arena_child(struct arena *parent);

/* Frees every allocation. The arena stays usable. */
void arena_free(struct arena *arena);

/* What this thread calls when an arena without a guard runs out of memory. It must not return. */
void arena_set_fallback(void (*leave)(void));

/* Fails as an allocation from the arena would. */
_Noreturn void arena_fail(struct arena *arena);

/* After a failed call of a library that does not say why. Clear errno before that call. */
void arena_fail_on_enomem(struct arena *arena);

/* guard_spend on the arena's guard, if it has one. */
static inline void arena_spend(struct arena *arena, uint32_t steps)
{
    if (arena->guard)
        guard_spend(arena->guard, steps);
}

#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

#endif
