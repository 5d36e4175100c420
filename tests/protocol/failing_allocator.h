/* Makes chosen allocations fail: those of malloc, calloc and realloc, whichever library calls them,
 * and those from an arena, which mostly call none of these. Those of jansson's parser never fail,
 * nor does one of libdw's. For one thread. */
#ifndef WAVELINT_TESTS_PROTOCOL_FAILING_ALLOCATOR_H
#define WAVELINT_TESTS_PROTOCOL_FAILING_ALLOCATOR_H

#include <stdbool.h>
#include <stddef.h>

/* Fails the allocation with that number, from 1, and if `persistent` all later ones. */
void allocations_fail(size_t number, bool persistent);

/* Lets all succeed again. Returns whether any has failed. */
bool allocations_succeed(void);

/* How many of the blocks that were allocated between the two calls have not been freed. */
size_t allocations_unfreed(void);

#endif
