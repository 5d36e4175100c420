/* Growable arrays in an arena. A zeroed vector is empty; growth moves the items. */
#ifndef WAVELINT_BASE_VECTOR_H
#define WAVELINT_BASE_VECTOR_H

#include "base/arena.h"

#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        uint32_t count, capacity;                                                                  \
    }

void *vector_grow(struct arena *arena, void *items, uint32_t *capacity, size_t needed,
                  size_t item_size);

/* Makes room for `extra` more items. */
#define VECTOR_RESERVE(arena, vector, extra)                                                       \
    ((size_t)(vector)->count + (extra) > (vector)->capacity                                        \
         ? (void)((vector)->items =                                                                \
                      vector_grow(arena, (vector)->items, &(vector)->capacity,                     \
                                  (size_t)(vector)->count + (extra), sizeof((vector)->items[0])))  \
         : (void)0)

/* A pointer to a new, uninitialised last item. */
#define VECTOR_PUSH(arena, vector)                                                                 \
    (VECTOR_RESERVE(arena, vector, 1), &(vector)->items[(vector)->count++])

/* The vector must not grow inside the loop. */
#define FOR_EACH(type, item, vector)                                                               \
    for (type *item = (vector)->items, /* NOLINT(bugprone-macro-parentheses): a type */            \
             *item##_end = (vector)->count ? (item) + (vector)->count : (item);                    \
         (item) != item##_end; (item)++)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
