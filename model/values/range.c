#include "model/values/range.h"

/* All bits up to the highest one that is set. */
static uint32_t smeared(uint32_t bits)
{
    return bits ? UINT32_MAX >> __builtin_clz(bits) : 0;
}

/* The first number from `from` on, going round, that has the bits. */
static uint32_t next_with_bits(uint32_t from, uint32_t zeros, uint32_t ones)
{
    uint32_t wrong = smeared((from & zeros) | (~from & ones));
    if (!(from & (wrong ^ wrong >> 1)))
        return (from & ~wrong) | (ones & wrong);
    uint32_t unknown = ~(zeros | ones | wrong);
    return (((from | ~unknown) + 1) & unknown) | ones;
}

/* Lets the interval and the bits narrow each other. False if no number is left. */
static bool tighten(struct range *range)
{
    uint32_t low = range->span == UINT32_MAX ? 0 : range->low;
    uint32_t first = next_with_bits(low, range->zeros, range->ones);
    if (range->zeros & range->ones || first - low > range->span)
        return false;
    uint32_t last = ~next_with_bits(~(low + range->span), range->ones, range->zeros);
    uint32_t shared = first <= last ? ~smeared(first ^ last) : 0;
    *range = (struct range){first, last - first, range->zeros | (~first & shared),
                            range->ones | (first & shared)};
    return true;
}

static struct range tightened(struct range range)
{
    (void)tighten(&range);
    return range;
}

struct range range_between(uint32_t low, uint32_t high)
{
    return tightened((struct range){low, high - low, 0, 0});
}

struct range range_with_bits(uint32_t zeros, uint32_t ones)
{
    return (struct range){ones, ~zeros - ones, zeros, ones};
}

static bool wraps(struct range range)
{
    return range.low + range.span < range.low;
}

uint32_t range_min(struct range range)
{
    return wraps(range) ? range.ones : range.low;
}

uint32_t range_max(struct range range)
{
    return wraps(range) ? ~range.zeros : range.low + range.span;
}

/* The span of the interval that starts with `a` and takes in `b`. */
static uint32_t span_over(struct range a, struct range b)
{
    uint64_t span = (uint64_t)(b.low - a.low) + b.span;
    return span > UINT32_MAX ? UINT32_MAX : max_unsigned(a.span, (uint32_t)span);
}

struct range range_join(struct range a, struct range b)
{
    uint32_t from_a = span_over(a, b), from_b = span_over(b, a);
    bool starts_at_a = from_a < from_b || (from_a == from_b && a.low < b.low);
    return tightened((struct range){starts_at_a ? a.low : b.low, min_unsigned(from_a, from_b),
                                    a.zeros & b.zeros, a.ones & b.ones});
}

/* The part of `a` from where `b` starts, with the bits of both. */
static bool overlap_from(struct range a, struct range b, struct range *part)
{
    uint32_t ahead = b.low - a.low;
    *part = (struct range){b.low, min_unsigned(b.span, a.span - ahead), a.zeros | b.zeros,
                           a.ones | b.ones};
    return ahead <= a.span && tighten(part);
}

bool range_meet(struct range *range, struct range other)
{
    struct range first, second;
    bool has_first = overlap_from(*range, other, &first);
    bool has_second = other.low != range->low && overlap_from(other, *range, &second);
    if (has_first && has_second)
        *range = range_join(first, second);
    else if (has_first || has_second)
        *range = has_first ? first : second;
    return has_first || has_second;
}

/* How far an end at `from` goes on in a direction of 1 or -1. */
static uint32_t distance_to_stop(uint32_t from, uint32_t direction, uint32_t limit)
{
    uint32_t before_zero = direction == 1 ? UINT32_MAX : 0;
    const uint32_t stops[] = {limit - 1, limit, limit + 1, before_zero, before_zero ^ SIGN_BIT};
    uint32_t least = UINT32_MAX;
    for (size_t i = 0; i < COUNT_OF(stops); i++)
        least = min_unsigned(least, (stops[i] - from) * direction);
    return least;
}

struct range range_widen(struct range old, struct range next, uint32_t limit)
{
    struct range both = range_join(old, next);
    uint32_t high = both.low + both.span;
    uint32_t down = both.low == old.low ? 0 : distance_to_stop(both.low, UINT32_MAX, limit);
    uint32_t up = high == old.low + old.span ? 0 : distance_to_stop(high, 1, limit);
    uint64_t span = (uint64_t)both.span + down + up;
    /* A counter loses its bits one by one, from the lowest that it changes. */
    uint32_t unknown = ~(both.zeros | both.ones);
    uint32_t kept = down || up ? (unknown - 1) & ~unknown : UINT32_MAX;
    return tightened((struct range){both.low - down, span > UINT32_MAX ? UINT32_MAX : span,
                                    both.zeros & kept, both.ones & kept});
}

/* Orders signed numbers as unsigned ones, and back. */
static struct range sign_flipped(struct range range)
{
    uint32_t known = (range.zeros | range.ones) & SIGN_BIT;
    return (struct range){range.low ^ SIGN_BIT, range.span, range.zeros ^ known,
                          range.ones ^ known};
}

static bool may_be_below(struct range a, struct range b)
{
    return range_min(a) < range_max(b);
}

enum comparison range_comparisons(struct range a, struct range b)
{
    struct range signed_a = sign_flipped(a), signed_b = sign_flipped(b);
    unsigned as_unsigned =
        (may_be_below(a, b) ? COMPARE_ULT : 0) | (may_be_below(b, a) ? COMPARE_UGT : 0);
    unsigned as_signed = (may_be_below(signed_a, signed_b) ? COMPARE_SLT : 0) |
                         (may_be_below(signed_b, signed_a) ? COMPARE_SGT : 0);
    return (as_unsigned & as_signed) | (range_meet(&a, b) ? COMPARE_EQ : 0);
}

bool range_assume(struct range *range, enum comparison test, struct range other)
{
    if (!(range_comparisons(*range, other) & test))
        return false;
    if (test == COMPARE_EQ)
        return range_meet(range, other);
    if (test == COMPARE_NE)
        return !range_is_constant(other) ||
               range_meet(range, range_between(other.low + 1, other.low - 1));
    unsigned order = test & COMPARE_NE, strict = !(test & COMPARE_EQ);
    uint32_t bias = order == COMPARE_SLT || order == COMPARE_SGT ? SIGN_BIT : 0;
    other = bias ? sign_flipped(other) : other;
    if (order == COMPARE_ULT || order == COMPARE_SLT)
        return range_meet(range, range_between(bias, (range_max(other) - strict) ^ bias));
    if (order == COMPARE_UGT || order == COMPARE_SGT)
        return range_meet(range, range_between((range_min(other) + strict) ^ bias, ~bias));
    return true;
}

/* Small numbers read best in decimal, and with their sign. */
static void print_number(struct arena *arena, text_buffer *text, uint32_t number)
{
    if (number + 1024 < 2048)
        text_printf(arena, text, "%d", (int32_t)number);
    else
        text_printf(arena, text, "%#x", number);
}

void range_print(struct arena *arena, text_buffer *text, struct range range)
{
    if (range_is_constant(range)) {
        print_number(arena, text, range.low);
        return;
    }
    text_printf(arena, text, "[");
    print_number(arena, text, range.low);
    text_printf(arena, text, ", ");
    if (wraps(range))
        print_number(arena, text, range.low + range.span);
    else
        text_printf(arena, text, range.low + range.span < 1024 ? "%u" : "%#x",
                    range.low + range.span);
    text_printf(arena, text, "]");
    struct range plain = range_between(range.low, range.low + range.span);
    uint32_t unknown = ~(range.zeros | range.ones), step = unknown & -unknown;
    if (step > 1)
        text_printf(arena, text, " step %u", step);
    if (~unknown & ~(plain.zeros | plain.ones) & -step)
        text_printf(arena, text, " known bits %#x are %#x", ~unknown, range.ones);
}
