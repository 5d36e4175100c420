/* A seeded generator (SplitMix64), so that a failing property test fails the same way again. */
#ifndef WAVELINT_TESTS_SUPPORT_GENERATORS_RANDOM_H
#define WAVELINT_TESTS_SUPPORT_GENERATORS_RANDOM_H

#include <stdlib.h>

#include "base/vector.h"

struct random {
    uint64_t state; /* Starts as the seed. */
};

/* Of a test numbered below 10. A number in the environment variable chooses another sequence. */
static inline struct random random_seeded(const char *variable, uint64_t test)
{
    const char *other = getenv(variable);
    return (struct random){test + (other ? 10 * strtoull(other, NULL, 10) : 0)};
}

static inline uint64_t random_next(struct random *random)
{
    uint64_t mixed = random->state += UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ mixed >> 31;
}

/* From 0 to bound - 1. */
static inline uint32_t random_below(struct random *random, uint32_t bound)
{
    return (uint32_t)((random_next(random) >> 32) * bound >> 32);
}

#define RANDOM_PICK(random, array) ((array)[random_below(random, COUNT_OF(array))])

#endif
