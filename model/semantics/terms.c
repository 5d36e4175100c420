#include "model/semantics/terms.h"

static int64_t as_signed(uint64_t number, bool wide)
{
    return wide ? (int64_t)number : (int32_t)number;
}

enum comparison comparison_of(uint64_t a, uint64_t b, bool wide)
{
    if (a == b)
        return COMPARE_EQ;
    return (a < b ? COMPARE_ULT : COMPARE_UGT) &
           (as_signed(a, wide) < as_signed(b, wide) ? COMPARE_SLT : COMPARE_SGT);
}

enum comparison comparison_swapped(enum comparison comparison)
{
    unsigned swapped = comparison & COMPARE_EQ;
    FOR_EACH_BIT(bit, comparison & COMPARE_NE)
        swapped |= 1U << (5 - bit);
    return swapped;
}

static uint64_t reversed(uint64_t number, unsigned width)
{
    uint64_t result = 0;
    FOR_EACH_BIT(bit, number)
        result |= BIT(width - 1 - bit);
    return result;
}

/* Selectors 0 to 7 pick a byte, 8 to 11 the sign of a half; 12 is zeros and the rest are ones. */
static uint64_t permuted(uint64_t bytes, uint64_t selectors)
{
    uint64_t result = 0;
    for (unsigned at = 0; at < 32; at += 8) {
        unsigned selector = selectors >> at & 0xff;
        uint64_t byte = selector < 8    ? bytes >> 8 * selector
                        : selector < 12 ? -(bytes >> (16 * (selector - 8) + 15) & 1)
                                        : -(uint64_t)(selector > 12);
        result |= (byte & 0xff) << at;
    }
    return result;
}

static uint64_t looked_up(const uint64_t *inputs, uint64_t table)
{
    uint64_t result = 0;
    FOR_EACH_BIT(row, table & 0xff)
        result |= (row & 4 ? inputs[0] : ~inputs[0]) & (row & 2 ? inputs[1] : ~inputs[1]) &
                  (row & 1 ? inputs[2] : ~inputs[2]);
    return result;
}

union float_bits {
    uint32_t bits;
    float value;
};

static float as_float(uint64_t number)
{
    return (union float_bits){(uint32_t)number}.value;
}

static uint64_t bits_of(float value)
{
    return (union float_bits){.value = value}.bits;
}

static uint64_t apply_unary(unsigned term, uint64_t a, unsigned width)
{
    switch (term) {
    case TERM_POPCOUNT:
        return (uint64_t)__builtin_popcountll(a);
    case TERM_LEADING_ZEROS:
        return a ? (uint64_t)__builtin_clzll(a) - (64 - width) : UINT64_MAX;
    case TERM_TRAILING_ZEROS:
        return a ? (uint64_t)__builtin_ctzll(a) : UINT64_MAX;
    case TERM_TO_FLOAT:
        return bits_of((float)a);
    case TERM_FROM_FLOAT:
        return as_float(a) >= 0x1p32F ? UINT32_MAX : as_float(a) > 0 ? (uint64_t)as_float(a) : 0;
    case TERM_RECIPROCAL:
        return bits_of(1 / as_float(a));
    default:
        return reversed(a, width);
    }
}

static inline uint64_t apply_binary(unsigned term, uint64_t a, uint64_t b, bool wide)
{
    unsigned amount = b & (wide ? 63 : 31);
    switch (term) {
    case TERM_ADD:
        return a + b;
    case TERM_SUB:
        return a - b;
    case TERM_MUL:
        return a * b;
    case TERM_UMUL_HIGH:
        return a * b >> 32;
    case TERM_SMUL_HIGH:
        return (uint64_t)(as_signed(a, false) * as_signed(b, false)) >> 32;
    case TERM_AND:
        return a & b;
    case TERM_OR:
        return a | b;
    case TERM_XOR:
        return a ^ b;
    case TERM_SHL:
        return a << amount;
    case TERM_LSHR:
        return a >> amount;
    case TERM_ASHR:
        return (uint64_t)(as_signed(a, wide) >> amount);
    case TERM_UMIN:
        return a < b ? a : b;
    case TERM_UMAX:
        return a > b ? a : b;
    case TERM_SMIN:
        return as_signed(a, wide) < as_signed(b, wide) ? a : b;
    case TERM_SMAX:
        return as_signed(a, wide) > as_signed(b, wide) ? a : b;
    case TERM_FLOAT_MUL:
        return bits_of(as_float(a) * as_float(b));
    default:
        return !!((term - TERM_COMPARE) & comparison_of(a, b, wide));
    }
}

uint64_t term_apply(unsigned term, const uint64_t *arguments, bool wide)
{
    uint64_t all = wide ? UINT64_MAX : UINT32_MAX;
    switch (term_arity(term)) {
    case 0:
        return term == TERM_ONES ? all : term - TERM_NUMBER;
    case 1:
        return all & apply_unary(term, arguments[0], wide ? 64 : 32);
    case 2:
        return all & apply_binary(term, arguments[0], arguments[1], wide);
    case 3:
        return term == TERM_SELECT ? arguments[arguments[0] ? 1 : 2]
                                   : permuted(arguments[0] << 32 | arguments[1], arguments[2]);
    default:
        return all & looked_up(arguments, arguments[3]);
    }
}

/* With a constant term, the compiler makes each of these loops a few vector instructions. */
#define NARROW_CASE(term)                                                                          \
    case term:                                                                                     \
        for (unsigned lane = 0; lane < MAX_LANES; lane++)                                          \
            result[lane] = (uint32_t)apply_binary(term, a[lane], b[lane], false);                  \
        return true

static bool apply_common(unsigned term, const uint32_t *a, const uint32_t *b, uint32_t *result)
{
    switch (term) {
        NARROW_CASE(TERM_ADD);
        NARROW_CASE(TERM_SUB);
        NARROW_CASE(TERM_MUL);
        NARROW_CASE(TERM_AND);
        NARROW_CASE(TERM_OR);
        NARROW_CASE(TERM_XOR);
        NARROW_CASE(TERM_SHL);
        NARROW_CASE(TERM_LSHR);
        NARROW_CASE(TERM_ASHR);
        NARROW_CASE(TERM_UMIN);
        NARROW_CASE(TERM_SMIN);
        NARROW_CASE(TERM_UMAX);
        NARROW_CASE(TERM_SMAX);
        NARROW_CASE(TERM_UMUL_HIGH);
    default:
        return false;
    }
}

static void compare_lanes(enum comparison comparison, const uint32_t *a, const uint32_t *b,
                          uint32_t *result)
{
    for (unsigned lane = 0; lane < MAX_LANES; lane++) {
        uint32_t plain = a[lane] < b[lane] ? COMPARE_ULT : COMPARE_UGT;
        uint32_t with_sign = (int32_t)a[lane] < (int32_t)b[lane] ? COMPARE_SLT : COMPARE_SGT;
        result[lane] = (comparison & (a[lane] == b[lane] ? COMPARE_EQ : plain & with_sign)) != 0;
    }
}

static bool apply_narrow(unsigned term, const struct lane_column *const *arguments,
                         uint32_t *result)
{
    if (term_compares(term))
        compare_lanes(term - TERM_COMPARE, arguments[0]->low, arguments[1]->low, result);
    else if (term == TERM_SELECT)
        for (unsigned lane = 0; lane < MAX_LANES; lane++) {
            uint32_t first = -(uint32_t)(arguments[0]->low[lane] != 0);
            result[lane] = (arguments[1]->low[lane] & first) | (arguments[2]->low[lane] & ~first);
        }
    else
        return term_arity(term) == 2 &&
               apply_common(term, arguments[0]->low, arguments[1]->low, result);
    return true;
}

static bool lanes_agree(const struct lane_column *column, bool wide)
{
    uint32_t differences = 0;
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        differences |= column->low[lane] ^ column->low[0];
    for (unsigned lane = 0; wide && lane < MAX_LANES; lane++)
        differences |= column->high[lane] ^ column->high[0];
    return !differences;
}

void term_apply_to_lanes(unsigned term, const struct lane_column *const *arguments, bool wide,
                         struct lane_column *result)
{
    unsigned arity = term_arity(term);
    if (!wide && apply_narrow(term, arguments, result->low))
        return;
    bool uniform = true;
    for (unsigned i = 0; i < arity && uniform; i++)
        uniform = lanes_agree(arguments[i], wide);
    uint64_t numbers[4] = {0}, number = 0;
    for (unsigned lane = 0; lane < (uniform ? 1 : MAX_LANES); lane++) {
        for (unsigned i = 0; i < arity; i++)
            numbers[i] =
                (wide ? (uint64_t)arguments[i]->high[lane] << 32 : 0) | arguments[i]->low[lane];
        number = term_apply(term, numbers, wide);
        result->low[lane] = (uint32_t)number;
        result->high[lane] = (uint32_t)(number >> 32);
    }
    if (uniform)
        column_fill(result, number, wide);
}
