/* Bit sets held in arrays of 64-bit words, and small integer helpers. */
#ifndef WAVELINT_BASE_BITS_H
#define WAVELINT_BASE_BITS_H

#include <stdbool.h>
#include <stdint.h>

#define BIT(n) (UINT64_C(1) << (n))
#define WORDS_FOR(bits) (((bits) + 63) / 64)

/* Runs with `bit` as the index of each set bit of `mask`, lowest first. */
#define FOR_EACH_BIT(bit, mask)                                                                    \
    for (uint64_t bit##_rest = (mask), (bit) = 0;                                                  \
         bit##_rest && ((bit) = (uint64_t)__builtin_ctzll(bit##_rest), true);                      \
         bit##_rest &= bit##_rest - 1)

static inline unsigned min_unsigned(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

static inline unsigned max_unsigned(unsigned a, unsigned b)
{
    return a > b ? a : b;
}

static inline unsigned round_up(unsigned count, unsigned granule)
{
    return (count + granule - 1) / granule * granule;
}

/* As qsort wants it. */
static inline int compare_unsigned(unsigned a, unsigned b)
{
    return (a > b) - (a < b);
}

static inline bool bits_test(const uint64_t *set, uint32_t bit)
{
    return set[bit / 64] >> bit % 64 & 1;
}

static inline void bits_set(uint64_t *set, uint32_t bit)
{
    set[bit / 64] |= BIT(bit % 64);
}

static inline void bits_clear(uint64_t *set, uint32_t bit)
{
    set[bit / 64] &= ~BIT(bit % 64);
}

/* The first set bit from `from` on, or `end`. No bit from `end` on may be set. */
static inline uint32_t bits_next(const uint64_t *set, uint32_t from, uint32_t end)
{
    for (; from < end; from = (from | 63) + 1)
        if (set[from / 64] >> from % 64)
            return from + (uint32_t)__builtin_ctzll(set[from / 64] >> from % 64);
    return end;
}

/* The range functions take fewer than 64 bits, and may touch the word after the range's first. */
static inline uint64_t bits_range(const uint64_t *set, unsigned first, unsigned count)
{
    unsigned shift = first % 64;
    uint64_t window = set[first / 64] >> shift | set[first / 64 + 1] << 1 << (63 - shift);
    return window & (BIT(count) - 1);
}

static inline void bits_set_range(uint64_t *set, unsigned first, unsigned count)
{
    unsigned shift = first % 64;
    set[first / 64] |= (BIT(count) - 1) << shift;
    if (shift + count > 64)
        set[first / 64 + 1] |= (BIT(count) - 1) >> (64 - shift);
}

#endif
