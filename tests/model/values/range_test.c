/* Ranges against the numbers in them. VALUES_SEED chooses other ranges. */
#include "model/values/range.h"
#include "tests/support/generators/random.h"
#include "tests/support/reading.h"

enum {
    MEMBERS = 6,
};

/* A range, and numbers that it holds by construction. */
struct sample {
    struct range range;
    uint32_t members[MEMBERS];
};

static struct random seeded(uint64_t seed)
{
    return random_seeded("VALUES_SEED", seed);
}

static const char *text_of(struct range range)
{
    text_buffer text = {0};
    range_print(test_arena(), &text, range);
    return text.items;
}

static uint32_t random_number(struct random *random)
{
    uint32_t any = (uint32_t)random_next(random), near = random_below(random, 7) - 3;
    const uint32_t numbers[] = {
        any,
        any >> random_below(random, 32),
        any << random_below(random, 32),
        near,
        (1U << random_below(random, 32)) + near,
        SIGN_BIT + near,
        random_below(random, 40),
    };
    return RANDOM_PICK(random, numbers);
}

/* Written apart from range_holds, on which the other checks rest. */
static bool is_member(struct range range, uint32_t number)
{
    uint32_t high = range.low + range.span;
    bool inside = range.low <= high ? range.low <= number && number <= high
                                    : range.low <= number || number <= high;
    return inside && (number & (range.zeros | range.ones)) == range.ones;
}

static bool is_well_formed(struct range range)
{
    return !(range.zeros & range.ones) && is_member(range, range.low) &&
           is_member(range, range.low + range.span) &&
           (range.span || range_equals(range, range_of(range.low)));
}

/* Criterion's assertions are too slow to pass by the million. */
#define REQUIRE(condition, ...)                                                                    \
    do {                                                                                           \
        if (!(condition))                                                                          \
            cr_assert_fail(__VA_ARGS__);                                                           \
    } while (0)

static void require_held(const char *what, struct range result, uint32_t number,
                         const struct sample *a, const struct sample *b)
{
    REQUIRE(is_well_formed(result) && is_member(result, number) && range_holds(result, number) &&
                range_min(result) <= number && number <= range_max(result),
            "%s of %s and %s is %s, which lacks %#x or is ill formed", what, text_of(a->range),
            text_of(b->range), text_of(result), number);
}

/* Its first member is `number`. */
static struct sample sample_around(struct random *random, uint32_t number)
{
    uint32_t below = random_below(random, 3) ? random_number(random) : 0;
    uint32_t above = random_below(random, 3) ? min_unsigned(random_number(random), ~below) : 0;
    uint32_t known = random_below(random, 2) ? random_number(random) : 0;
    struct sample sample = {range_between(number - below, number + above), {number}};
    struct range bits = range_with_bits(known & ~number, known & number);
    if (!random_below(random, 6))
        sample.range = bits;
    REQUIRE(range_meet(&sample.range, bits), "%s lacks %#x", text_of(sample.range), number);
    for (unsigned i = 1; i < MEMBERS; i++) {
        uint64_t width = (uint64_t)below + above + 1;
        uint32_t ahead = (uint32_t)(i < 3 ? (i - 1) * (width - 1) : random_next(random) % width);
        uint32_t other = ((number - below + ahead) & ~known) | (number & known);
        sample.members[i] = other - (number - below) < width ? other : number;
    }
    for (unsigned i = 0; i < MEMBERS; i++)
        require_held("a sample", sample.range, sample.members[i], &sample, &sample);
    sample.members[MEMBERS - 1] =
        sample.range.low + (random_below(random, 2) ? sample.range.span : 0);
    return sample;
}

static struct sample random_sample(struct random *random)
{
    return sample_around(random, random_number(random));
}

Test(range, every_term_holds_its_results)
{
    struct random random = seeded(1);
    for (unsigned term = TERM_ONES; term <= TERM_NUMBER + 1; term++) {
        if (term > TERM_BITOP3 && term < TERM_NUMBER && term - TERM_COMPARE > COMPARE_ALWAYS)
            continue;
        const char *name = test_printf("term %u", term);
        for (unsigned round = 0; round < (term_compares(term) ? 3000 : 20000); round++) {
            struct sample samples[4];
            struct range ranges[4];
            for (unsigned i = 0; i < 4; i++)
                ranges[i] = (samples[i] = random_sample(&random)).range;
            struct range result = range_apply(term, ranges);
            for (unsigned pick = 0; pick < MEMBERS * MEMBERS; pick++) {
                uint64_t numbers[] = {samples[0].members[pick % MEMBERS],
                                      samples[1].members[pick / MEMBERS],
                                      RANDOM_PICK(&random, samples[2].members),
                                      RANDOM_PICK(&random, samples[3].members)};
                require_held(name, result, (uint32_t)term_apply(term, numbers, false), samples,
                             samples + 1);
            }
        }
    }
}

Test(range, join_and_widen_hold_both_and_meet_what_is_shared)
{
    struct random random = seeded(2);
    for (unsigned round = 0; round < 200000; round++) {
        struct sample a = random_sample(&random);
        struct sample b = round % 2 ? random_sample(&random)
                                    : sample_around(&random, RANDOM_PICK(&random, a.members));
        struct range joined = range_join(a.range, b.range), met = a.range;
        struct range widened = range_widen(a.range, b.range, random_number(&random));
        bool meets = range_meet(&met, b.range);
        REQUIRE(meets || range_equals(met, a.range), "a failed meet changed %s", text_of(a.range));
        REQUIRE(range_equals(range_join(a.range, a.range), a.range),
                "%s grows when joined to itself", text_of(a.range));
        for (unsigned i = 0; i < 2 * MEMBERS; i++) {
            uint32_t number = (i % 2 ? a : b).members[i / 2];
            require_held("the join", joined, number, &a, &b);
            require_held("the widening", widened, number, &a, &b);
            if (is_member(a.range, number) && is_member(b.range, number))
                require_held("the meet", meets ? met : range_of(~number), number, &a, &b);
        }
    }
}

Test(range, comparing_and_assuming_lose_no_pair)
{
    struct random random = seeded(3);
    for (unsigned round = 0; round < 200000; round++) {
        struct sample a = random_sample(&random);
        struct sample b = round % 2 ? random_sample(&random)
                                    : sample_around(&random, RANDOM_PICK(&random, a.members));
        enum comparison test = random_below(&random, COMPARE_ALWAYS + 1);
        enum comparison ways = range_comparisons(a.range, b.range);
        struct range narrowed = a.range;
        bool possible = range_assume(&narrowed, test, b.range);
        for (unsigned pick = 0; pick < MEMBERS * MEMBERS; pick++) {
            uint32_t left = a.members[pick % MEMBERS];
            enum comparison way = comparison_of(left, b.members[pick / MEMBERS], false);
            REQUIRE(ways & way, "%s against %s lacks %u", text_of(a.range), text_of(b.range), way);
            if (way & test)
                require_held("a test", possible ? narrowed : range_of(~left), left, &a, &b);
        }
    }
}

Test(range, widening_ends)
{
    struct random random = seeded(4);
    for (unsigned round = 0; round < 20000; round++) {
        struct range range = random_sample(&random).range;
        uint32_t limit = random_number(&random), step = random_number(&random);
        unsigned changes = 0;
        for (unsigned turn = 0; turn < 100; turn++) {
            struct range next = round % 2
                                    ? range_apply(TERM_ADD, (struct range[]){range, range_of(step)})
                                    : range_of(random_number(&random));
            next = range_widen(range, next, limit);
            changes += !range_equals(next, range);
            range = next;
        }
        /* Each end has five stops, and each bit is lost once. */
        REQUIRE(changes <= 2 * 5 + 32, "%u changes on the way to %s", changes, text_of(range));
    }
}

Test(range, terms_are_as_exact_as_addresses_need)
{
    struct range lane = range_between(0, 63), around_zero = range_between(-4U, 3);
    const struct {
        unsigned term;
        struct range arguments[4];
        const char *result;
    } cases[] = {
        {TERM_ADD, {range_of(1), range_of(3)}, "4"},
        {TERM_ADD, {lane, range_of(-1U)}, "[-1, 62]"},
        {TERM_SUB, {range_of(64), lane}, "[1, 64]"},
        {TERM_MUL, {lane, range_of(12)}, "[0, 756] step 4"},
        {TERM_MUL, {lane, range_between(1, 2)}, "[0, 126]"},
        {TERM_UMUL_HIGH, {any_number, range_of(8)}, "[0, 7]"},
        {TERM_SHL, {lane, range_of(2)}, "[0, 252] step 4"},
        {TERM_SHL, {range_of(1), range_between(0, 3)}, "[1, 8]"},
        {TERM_LSHR, {any_number, range_of(24)}, "[0, 255]"},
        {TERM_ASHR, {any_number, range_of(28)}, "[-8, 7]"},
        {TERM_AND, {any_number, range_of(0x50)}, "[0, 80] step 16 known bits 0xffffffaf are 0"},
        {TERM_OR, {lane, range_of(64)}, "[64, 127]"},
        {TERM_XOR, {lane, range_of(-1U)}, "[-64, 0xffffffff]"},
        {TERM_UMIN, {any_number, range_of(9)}, "[0, 9]"},
        {TERM_UMAX, {lane, range_of(9)}, "[9, 63]"},
        {TERM_SMIN, {around_zero, range_of(1)}, "[-4, 1]"},
        {TERM_SMAX, {around_zero, range_of(0)}, "[0, 3]"},
        {TERM_POPCOUNT, {lane}, "[0, 6]"},
        {TERM_SELECT, {lane, range_of(8), range_of(16)}, "[8, 16] step 8"},
        {TERM_SELECT, {range_between(1, 9), range_of(8), any_number}, "8"},
        {TERM_BITOP3, {any_number, lane, range_of(12), range_of(0x80)}, "[0, 12] step 4"},
        {TERM_COMPARE + COMPARE_SLT, {around_zero, range_of(4)}, "1"},
        {TERM_COMPARE + COMPARE_ULT, {around_zero, range_of(4)}, "[0, 1]"},
        {TERM_COMPARE + COMPARE_EQ, {range_with_bits(1, 0), range_of(7)}, "0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        EXPECT_TEXT(text_of(range_apply(cases[i].term, cases[i].arguments)), cases[i].result);
}

static const char *assumed(struct range range, enum comparison test, uint32_t other)
{
    return range_assume(&range, test, range_of(other)) ? text_of(range) : "nothing";
}

Test(range, tests_and_widening_are_as_exact_as_loops_need)
{
    EXPECT_TEXT(assumed(any_number, COMPARE_ULT, 4), "[0, 3]");
    EXPECT_TEXT(assumed(any_number, COMPARE_NE, 4), "[5, 3]");
    EXPECT_TEXT(assumed(any_number, COMPARE_SGE, 0), "[0, 0x7fffffff]");
    EXPECT_TEXT(assumed(range_between(0, 4), COMPARE_NE, 4), "[0, 3]");
    EXPECT_TEXT(assumed(range_with_bits(3, 0), COMPARE_ULE, 10), "[0, 8] step 4");
    EXPECT_TEXT(assumed(range_with_bits(3, 0), COMPARE_EQ, 10), "nothing");
    EXPECT_TEXT(assumed(any_number, COMPARE_ULT, 0), "nothing");
    EXPECT_TEXT(text_of(range_join(range_of(-1U), range_of(1))), "[-1, 1] step 2");
    EXPECT_TEXT(text_of(range_widen(range_of(0), range_of(1), 16)), "[0, 15]");
    EXPECT_TEXT(text_of(range_widen(range_of(0), range_of(4), 64)), "[0, 60] step 4");
    EXPECT_TEXT(text_of(range_widen(range_of(20), range_of(21), 16)), "[20, 0x7fffffff]");
}
