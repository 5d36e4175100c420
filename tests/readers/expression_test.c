#include "readers/text/expression.h"
#include "tests/support/generators/random.h"
#include "tests/support/process.h"
#include "tests/support/reading.h"

/* Knows `four`, and notes every name that it is asked for. */
static bool look_up(void *self, struct span name, struct span variant, int64_t *value)
{
    text_printf(test_arena(), self, "[%.*s|%.*s]", (int)name.length, name.data, (int)variant.length,
                variant.length ? variant.data : "");
    *value = 4;
    return span_is(name, "four");
}

static struct expression read_text(const char *text)
{
    text_buffer asked = {0};
    return expression_read(span_of(text), &(struct symbol_source){look_up, &asked, NULL});
}

Test(expression, values_follow_the_assembler)
{
    static const struct {
        const char *text;
        int64_t value;
    } cases[] = {
        {"42", 42},
        {"0x1F", 31},
        {"0X1f", 31},
        {"0b101", 5},
        {"017", 15},
        {"0ffh", 255},
        {"10ULL", 10},
        {"'a'", 97},
        {"'\\n'", 10},
        {"0xffffffffffffffff", -1},
        {"-~!0", 2},
        {"1 + 2 * 3", 7},
        {"(1 + 2) * 3", 9},
        {"[1 + 2] * 3", 9},
        {"1 + 1 << 4", 17},
        {"4 + 4 & 3", 4},
        {"8 - 2 - 1", 5},
        {"-7 / 2", -3},
        {"-7 % 2", -1},
        {"-1 >> 60", 15},
        {"2 > 1", -1},
        {"-1 > 1", 0},
        {"1 <> 1", 0},
        {"2 && 3", 1},
        {"0 || 0", 0},
        {"0 ! 1", -2},
        {"max(1, -5, 3)", 3},
        {"MAX(1, 2)", 2},
        {"or(1, 4)", 5},
        {"alignto(5, 4)", 8},
        {"four * /* c */ \"four\"", 16},
        {"(1 << 63) / -1", INT64_MIN},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct expression result = read_text(cases[i].text);
        cr_expect(result.status == EVALUATED && result.value == cases[i].value &&
                      result.length == strlen(cases[i].text),
                  "%s gave %lld", cases[i].text, (long long)result.value);
    }
}

Test(expression, ends_before_what_is_no_operator)
{
    cr_expect_eq(read_text("1 + 2 , 3").length, 5);
    cr_expect_eq(read_text("16 glc").length, 2);
    cr_expect_eq(read_text("four:7]").length, 4);
    cr_expect_eq(expression_read_term(span_of("-3| + 1"), NULL).length, 2);
}

Test(expression, unknown_symbols_defer_and_all_are_asked_for_in_order)
{
    text_buffer asked = {0};
    struct span text = span_of("(far@rel32@lo - 1b) / four + \"a b\"");
    struct expression result =
        expression_read(text, &(struct symbol_source){look_up, &asked, NULL});
    cr_expect_eq(result.status, EVALUATION_DEFERRED);
    cr_expect_eq(result.length, text.length);
    EXPECT_TEXT(asked.items, "[far|rel32@lo][1b|][four|][a b|]");
    cr_expect_eq(read_text("8 / later").status, EVALUATION_DEFERRED);
    cr_expect_eq(expression_read(span_of("four"), NULL).status, EVALUATION_DEFERRED);
}

Test(expression, failures_name_the_cause)
{
    static const char *const cases[][2] = {
        {"", "expected a number"},
        {"1 +", "expected a number"},
        {"(1", "`)`"},
        {"[1", "`]`"},
        {"1 / 0", "by zero"},
        {"09", "octal"},
        {"0x", "not an integer"},
        {"12z", "not an integer"},
        {"0x10000000000000000", "64 bits"},
        {"'ab'", "one character"},
        {"\"open", "closing quote"},
        {"a@", "relocation"},
        {"alignto(1)", "arguments"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct expression result = read_text(cases[i][0]);
        cr_expect(result.status == EVALUATION_FAILED && strstr(result.error, cases[i][1]), "%s",
                  cases[i][0]);
    }
    char deep[1000] = "";
    memset(deep, '(', sizeof deep - 1);
    cr_expect(strstr(read_text(deep).error, "128 deep"));
}

static const char *random_expression(struct random *random, unsigned depth)
{
    static const char *const binary[] = {
        "+", "-", "*", "&", "|", "^", "!", "==", "!=", "<", "<=", ">", ">=", "&&", "||"};
    static const char *const by_constant[] = {"/", "%", "<<", ">>"}, *const unary[] = {"-", "~",
                                                                                       "!", ""};
    if (!depth)
        return test_printf("%u", random_below(random, 20));
    const char *left = random_expression(random, depth - 1);
    switch (random_below(random, 5)) {
    case 0:
        return test_printf("%s(%s)", RANDOM_PICK(random, unary), left);
    case 1: {
        unsigned constant = 1 + random_below(random, 9);
        return test_printf("%s %s %u", left, RANDOM_PICK(random, by_constant), constant);
    }
    default: {
        const char *right = random_expression(random, depth - 1);
        return test_printf("%s %s %s", left, RANDOM_PICK(random, binary), right);
    }
    }
}

Test(expression, random_expressions_agree_with_llvm_mc)
{
    require_program(LLVM("llvm-mc"));
    struct random random = {1};
    text_buffer source = {0};
    for (unsigned i = 0; i < 2000; i++) {
        const char *text = random_expression(&random, 4);
        text_printf(test_arena(), &source, ".if (%s) != %lld\n.error \"%s\"\n.endif\n", text,
                    (long long)read_text(text).value, text);
    }
    struct outcome outcome = run_command(
        (struct command){.argv = STRINGS(LLVM("llvm-mc"), "-triple=amdgcn", "-mcpu=gfx900"),
                         .input = span_of(source.items)});
    cr_expect_eq(outcome.status, 0, "%.500s", outcome.err);
}
