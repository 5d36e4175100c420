#include "base/vector.h"

void *vector_grow(struct arena *arena, void *items, uint32_t *capacity, size_t needed,
                  size_t item_size)
{
    if (needed > UINT32_MAX)
        return arena_alloc(arena, SIZE_MAX, item_size); /* Fails as any allocation does. */
    size_t grown = *capacity ? (size_t)*capacity * 2 : 8;
    if (grown < needed || grown > UINT32_MAX)
        grown = needed;
    items = arena_grow(arena, items, *capacity * item_size, grown * item_size);
    *capacity = (uint32_t)grown;
    return items;
}
