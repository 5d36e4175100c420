#include "base/line_diff.h"

#include <criterion/criterion.h>

#include "tests/support/generators/random.h"
#include "tests/support/scratch.h"

/* Each letter is a line. */
static line_list lines_of(const char *letters)
{
    line_list lines = {0};
    for (; *letters; letters++)
        *VECTOR_PUSH(test_arena(), &lines) = (struct span){letters, 1};
    return lines;
}

static line_changes diff_of(const char *old, const char *new)
{
    line_list before = lines_of(old), after = lines_of(new);
    return line_diff(test_arena(), &before, &after);
}

static const char *described(const char *old, const char *new)
{
    const char *text = "";
    line_changes changes = diff_of(old, new);
    FOR_EACH(const struct line_change, change, &changes)
        text = test_printf("%s[%u -%.*s +%.*s]", text, change->old,
                           (int)(change->old_end - change->old), old + change->old,
                           (int)(change->new_end - change->new), new + change->new);
    return text;
}

Test(line_diff, is_shortest_for_insertions_and_rewrites)
{
    cr_expect_str_eq(described("abc", "abc"), "");
    cr_expect_str_eq(described("abc", "XabYYcZ"), "[0 - +X][2 - +YY][3 - +Z]");
    cr_expect_str_eq(described("abcd", "aXcY"), "[1 -b +X][3 -d +Y]");
    cr_expect_str_eq(described("abc", "acc"), "[1 -b +c]");
}

static const char *random_letters(struct random *random, unsigned kinds)
{
    unsigned length = random_below(random, 300);
    char *letters = ARENA_NEW(test_arena(), char, length + 1);
    for (unsigned i = 0; i < length; i++)
        letters[i] = (char)('0' + random_below(random, kinds));
    return letters;
}

Test(line_diff, turns_any_text_into_any_other)
{
    struct random random = {1};
    for (unsigned round = 0; round < 500; round++) {
        const char *old = random_letters(&random, 1 + round % 70),
                   *new = random_letters(&random, 70);
        line_changes changes = diff_of(old, new);
        text_buffer made = {0};
        uint32_t kept = 0;
        FOR_EACH(const struct line_change, change, &changes) {
            cr_assert(change == changes.items || change->old > kept);
            text_printf(test_arena(), &made, "%.*s%.*s", (int)(change->old - kept), old + kept,
                        (int)(change->new_end - change->new), new + change->new);
            kept = change->old_end;
        }
        text_printf(test_arena(), &made, "%s", old + kept);
        cr_assert_str_eq(made.items, new, "from %s", old);
    }
}
