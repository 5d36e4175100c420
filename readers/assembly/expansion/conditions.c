/* The `.if` family. Of a condition that cannot be decided, no arm is read. */
#include "readers/assembly/reader.h"

/* A test has one of these outcomes, or none after a report. */
enum test_result {
    UNDECIDED = 0,
    NEGATIVE = 1,
    ZERO = 2,
    POSITIVE = 4,
    NO = ZERO,
    YES = POSITIVE,
};

static enum test_result test_sign(struct reader *reader, struct span text)
{
    int64_t number;
    if (!reader_take_number(reader, &text, &number))
        return UNDECIDED;
    return number < 0 ? NEGATIVE : number ? POSITIVE : ZERO;
}

static enum test_result malformed(struct reader *reader, const char *expected)
{
    reader_report(reader, PROBLEM_SYNTAX, reader->statement.code, "expected %s", expected);
    return UNDECIDED;
}

static enum test_result test_defined(struct reader *reader, struct span text)
{
    struct span name = take_name(&text);
    if (!name.length || text.length)
        return malformed(reader, "a symbol's name");
    return symbols_is_defined(&reader->symbols, name) ? YES : NO;
}

static enum test_result test_blank(struct reader *reader, struct span text)
{
    (void)reader;
    return text.length ? NO : YES;
}

static enum test_result test_same(struct reader *reader, struct span text)
{
    const char *at = text.data, *end = span_end(text);
    while (at < end && *at != ',')
        at = *at == '"' ? past_string(at, end) : at + 1;
    if (at == end)
        return malformed(reader, "two texts with a comma between them");
    struct span left = span_between(text.data, at);
    struct span right = span_between(skip_spacing(at + 1, end), end);
    while (left.length && char_is_blank(span_end(left)[-1]))
        left.length--;
    return span_equals(left, right) ? YES : NO;
}

static const struct test {
    const char *suffix; /* After `.if`. */
    enum test_result (*run)(struct reader *reader, struct span text);
    unsigned holds_on;
} tests[] = {
    {"", test_sign, NEGATIVE | POSITIVE},
    {"def", test_defined, YES},
    {"ndef", test_defined, NO},
    {"notdef", test_defined, NO},
    {"ne", test_sign, NEGATIVE | POSITIVE},
    {"eq", test_sign, ZERO},
    {"lt", test_sign, NEGATIVE},
    {"le", test_sign, NEGATIVE | ZERO},
    {"gt", test_sign, POSITIVE},
    {"ge", test_sign, ZERO | POSITIVE},
    {"b", test_blank, YES},
    {"nb", test_blank, NO},
    {"c", test_same, YES},
    {"nc", test_same, NO},
    {"eqs", test_same, YES},
    {"nes", test_same, NO},
};

/* Starts an arm; `test` is NULL for `.else`. */
static void start_arm(struct reader *reader, struct conditional *condition, const struct test *test,
                      struct span text)
{
    reader->expansion.skipping = true;
    if (condition->decided)
        return;
    settings_note_choice(reader);
    enum test_result outcome = test ? test->run(reader, text) : YES;
    if (outcome == UNDECIDED)
        section_append_unread(reader, reader->statement.code.data);
    reader->expansion.skipping = test && !(outcome & test->holds_on);
    condition->decided = outcome == UNDECIDED || !reader->expansion.skipping;
}

static bool open_condition(struct reader *reader, struct span suffix, struct span text)
{
    struct expansion *expansion = &reader->expansion;
    for (size_t i = 0; i < COUNT_OF(tests); i++) {
        if (!span_is_word(suffix, tests[i].suffix))
            continue;
        if (expansion->conditions.count == expansion->conditions.capacity)
            frames_keep(reader, expansion->conditions.count * sizeof(struct conditional));
        struct conditional *condition = VECTOR_PUSH(reader->arena, &expansion->conditions);
        *condition = (struct conditional){.opener = reader_mention(reader, reader->statement.code),
                                          .outer_skipping = expansion->skipping,
                                          .decided = expansion->skipping};
        start_arm(reader, condition, &tests[i], text);
        return true;
    }
    return false;
}

void conditions_unwind(struct reader *reader, uint32_t count)
{
    struct expansion *expansion = &reader->expansion;
    if (count >= expansion->conditions.count)
        return;
    expansion->skipping = expansion->conditions.items[count].outer_skipping;
    expansion->conditions.count = count;
}

bool read_conditional(struct reader *reader, struct span name, struct span arguments)
{
    if (span_starts_with_word(name, ".if"))
        return open_condition(reader, span_between(name.data + 3, span_end(name)), arguments);
    bool ends = span_is_word(name, ".endif"), last = span_is_word(name, ".else");
    if (!ends && !last && !span_is_word(name, ".elseif"))
        return false;
    uint32_t count = reader->expansion.conditions.count;
    struct conditional *condition = count ? &reader->expansion.conditions.items[count - 1] : NULL;
    if (!condition || (condition->in_else && !ends)) {
        reader_report(reader, PROBLEM_SYNTAX, name, "%s",
                      condition ? "only `.endif` can follow `.else`" : "this has no `.if`");
    } else if (ends) {
        conditions_unwind(reader, count - 1);
    } else {
        condition->in_else = last;
        start_arm(reader, condition, last ? NULL : &tests[0], arguments);
    }
    return true;
}

void report_open_condition(struct reader *reader)
{
    uint32_t count = reader->expansion.conditions.count;
    if (count)
        problems_add(reader->reading, PROBLEM_SYNTAX,
                     reader_place(reader, reader->expansion.conditions.items[count - 1].opener),
                     "this has no `.endif`");
}
