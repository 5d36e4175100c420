/* Binary search. It is a macro so that the test is inlined, whatever is searched. */
#ifndef WAVELINT_BASE_SEARCH_H
#define WAVELINT_BASE_SEARCH_H

#include <stdint.h>

/* `before` is an expression in the variable `at` that holds for some first of the `count` indices
 * and for no later one. Leaves in `at` how many those are. */
#define BISECT(at, count, before)                                                                  \
    do {                                                                                           \
        uint32_t at##_low = 0;                                                                     \
        for (uint32_t at##_high = (count); at##_low < at##_high;) {                                \
            (at) = at##_low + (at##_high - at##_low) / 2;                                          \
            if (before)                                                                            \
                at##_low = (at) + 1;                                                               \
            else                                                                                   \
                at##_high = (at);                                                                  \
        }                                                                                          \
        (at) = at##_low;                                                                           \
    } while (0)

#endif
