/* A set of 32-bit numbers: those in an interval that also have certain bits. The interval may wrap
 * round, so it serves signed and unsigned tests alike and can leave one number out. */
#ifndef WAVELINT_MODEL_VALUES_RANGE_H
#define WAVELINT_MODEL_VALUES_RANGE_H

#include "base/text.h"
#include "model/semantics/terms.h"

#define SIGN_BIT UINT32_C(0x80000000)

/* Never empty. Both ends have the known bits. */
struct range {
    uint32_t low, span;   /* From `low` up to `low + span`. */
    uint32_t zeros, ones; /* Bits that are known. */
};

static const struct range any_number = {0, UINT32_MAX, 0, 0};

static inline struct range range_of(uint32_t number)
{
    return (struct range){number, 0, ~number, number};
}

static inline bool range_is_constant(struct range range)
{
    return !range.span;
}

static inline bool range_is_any(struct range range)
{
    return range.span == UINT32_MAX;
}

static inline bool range_holds(struct range range, uint32_t number)
{
    return number - range.low <= range.span && !(number & range.zeros) && !(~number & range.ones);
}

static inline bool range_equals(struct range a, struct range b)
{
    return a.low == b.low && a.span == b.span && a.zeros == b.zeros && a.ones == b.ones;
}

struct range range_between(uint32_t low, uint32_t high);
struct range range_with_bits(uint32_t zeros, uint32_t ones);

/* Unsigned bounds. */
uint32_t range_min(struct range range);
uint32_t range_max(struct range range);

/* Holds all that either does. */
struct range range_join(struct range a, struct range b);

/* Narrows it to hold all that both do. False, leaving it alone, if they share nothing. */
bool range_meet(struct range *range, struct range other);

/* Like range_join, but an end that moves goes on to the nearest of `limit` and its neighbours, or
 * else to where numbers change sign. */
struct range range_widen(struct range old, struct range next, uint32_t limit);

/* Narrows it to what can pass the test against some number of `other`. False if nothing can. */
bool range_assume(struct range *range, enum comparison test, struct range other);

/* The ways in which a number of `a` may compare with one of `b`. */
enum comparison range_comparisons(struct range a, struct range b);

/* Holds all that a term which is no input gives for numbers of the arguments. In arithmetic.c. */
struct range range_apply(unsigned term, const struct range *arguments);

/* `16`, `[0, 60] step 4` */
void range_print(struct arena *arena, text_buffer *text, struct range range);

#endif
