/* What each term gives on ranges. The interval and the bits are worked out apart, then met. */
#include "model/values/range.h"

static struct range both(struct range interval, struct range bits)
{
    (void)range_meet(&interval, bits);
    return interval;
}

static struct range spanning(uint32_t low, uint64_t span)
{
    return span >= UINT32_MAX ? any_number : range_between(low, low + (uint32_t)span);
}

static struct range inverted(struct range a)
{
    return (struct range){~(a.low + a.span), a.span, a.ones, a.zeros};
}

/* A bit of the sum is known where both addends' are, and the least and the greatest carry agree. */
static struct range sum(struct range a, struct range b)
{
    if (range_is_any(a) || range_is_any(b))
        return any_number;
    uint32_t least = a.ones + b.ones, most = ~a.zeros + ~b.zeros;
    uint32_t known = (a.zeros | a.ones) & (b.zeros | b.ones) & ~(least ^ most);
    return both(spanning(a.low + b.low, (uint64_t)a.span + b.span),
                range_with_bits(known & ~least, known & least));
}

static unsigned trailing_zeros(struct range a)
{
    return (unsigned)__builtin_ctzll(~(uint64_t)a.zeros);
}

static struct range product(struct range a, struct range b)
{
    unsigned zeros = min_unsigned(trailing_zeros(a) + trailing_zeros(b), 32);
    struct range bits = range_with_bits((uint32_t)(BIT(zeros) - 1), 0);
    if (range_is_constant(a) || range_is_constant(b))
        return both(spanning(a.low * b.low, (uint64_t)a.span * b.low + (uint64_t)b.span * a.low),
                    bits);
    uint64_t least = (uint64_t)range_min(a) * range_min(b);
    return both(spanning((uint32_t)least, (uint64_t)range_max(a) * range_max(b) - least), bits);
}

static struct range biased(struct range a)
{
    return range_is_any(a) ? a : sum(a, range_of(SIGN_BIT));
}

static struct range shifted_by(unsigned term, struct range a, unsigned amount)
{
    if (term == TERM_SHL)
        return both(product(a, range_of(1U << amount)),
                    range_with_bits(~(~a.zeros << amount), a.ones << amount));
    if (term == TERM_ASHR)
        return sum(shifted_by(TERM_LSHR, biased(a), amount), range_of(-(SIGN_BIT >> amount)));
    return both(range_between(range_min(a) >> amount, range_max(a) >> amount),
                range_with_bits(~(~a.zeros >> amount), a.ones >> amount));
}

static struct range shifted(unsigned term, struct range a, struct range amount)
{
    uint32_t least = amount.ones & 31, most = ~amount.zeros & 31;
    if (range_max(amount) < 32) {
        least = range_min(amount);
        most = range_max(amount);
    }
    struct range result = shifted_by(term, a, least);
    while (least < most && !range_is_any(result))
        result = range_join(result, shifted_by(term, a, ++least));
    return result;
}

static struct range masked(struct range a, struct range b)
{
    if (!(~a.zeros & ~b.ones))
        return a;
    if (!(~b.zeros & ~a.ones))
        return b;
    return both(range_between(0, min_unsigned(range_max(a), range_max(b))),
                range_with_bits(a.zeros | b.zeros, a.ones & b.ones));
}

static struct range toggled(struct range a, struct range b)
{
    if (b.ones == UINT32_MAX)
        return inverted(a);
    return range_with_bits((a.zeros & b.zeros) | (a.ones & b.ones),
                           (a.zeros & b.ones) | (a.ones & b.zeros));
}

static struct range lesser(struct range a, struct range b)
{
    return both(range_between(min_unsigned(range_min(a), range_min(b)),
                              min_unsigned(range_max(a), range_max(b))),
                range_with_bits(a.zeros & b.zeros, a.ones & b.ones));
}

static struct range greater(struct range a, struct range b)
{
    return inverted(lesser(inverted(a), inverted(b)));
}

static struct range looked_up(const struct range *inputs, uint32_t table)
{
    uint32_t may_be[2] = {0, 0};
    for (unsigned row = 0; row < 8; row++) {
        uint32_t bits = UINT32_MAX;
        for (unsigned i = 0; i < 3; i++)
            bits &= ~(row >> (2 - i) & 1 ? inputs[i].zeros : inputs[i].ones);
        may_be[table >> row & 1] |= bits;
    }
    return range_with_bits(~may_be[1], ~may_be[0]);
}

static struct range compared(enum comparison test, struct range a, struct range b)
{
    enum comparison ways = range_comparisons(a, b);
    return range_with_bits(ways & test ? ~UINT32_C(1) : UINT32_MAX, !(ways & ~test));
}

static struct range apply_binary(unsigned term, struct range a, struct range b)
{
    switch (term) {
    case TERM_ADD:
        return sum(a, b);
    case TERM_SUB:
        return inverted(sum(inverted(a), b));
    case TERM_MUL:
        return product(a, b);
    case TERM_UMUL_HIGH:
        return range_between((uint64_t)range_min(a) * range_min(b) >> 32,
                             (uint64_t)range_max(a) * range_max(b) >> 32);
    case TERM_AND:
        return masked(a, b);
    case TERM_OR:
        return inverted(masked(inverted(a), inverted(b)));
    case TERM_XOR:
        return toggled(a, b);
    case TERM_SHL:
    case TERM_LSHR:
    case TERM_ASHR:
        return shifted(term, a, b);
    case TERM_UMIN:
        return lesser(a, b);
    case TERM_UMAX:
        return greater(a, b);
    case TERM_SMIN:
        return biased(lesser(biased(a), biased(b)));
    case TERM_SMAX:
        return biased(greater(biased(a), biased(b)));
    default:
        return term_compares(term) ? compared(term - TERM_COMPARE, a, b) : any_number;
    }
}

struct range range_apply(unsigned term, const struct range *arguments)
{
    unsigned arity = term_arity(term), constants = 0;
    uint64_t numbers[4] = {0};
    for (; constants < arity && range_is_constant(arguments[constants]); constants++)
        numbers[constants] = arguments[constants].low;
    if (constants == arity)
        return range_of((uint32_t)term_apply(term, numbers, false));
    if (arity == 2)
        return apply_binary(term, arguments[0], arguments[1]);
    if (term == TERM_POPCOUNT)
        return range_between((uint32_t)__builtin_popcount(arguments->ones),
                             (uint32_t)__builtin_popcount(~arguments->zeros));
    if (term == TERM_BITOP3 && range_is_constant(arguments[3]))
        return looked_up(arguments, arguments[3].low);
    if (term != TERM_SELECT)
        return any_number;
    if (!range_holds(arguments[0], 0))
        return arguments[1];
    return constants ? arguments[2] : range_join(arguments[1], arguments[2]);
}
