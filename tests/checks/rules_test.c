/* What `wavelint explain` says of each rule is complete, and its example is true. */
#include <criterion/criterion.h>
#include <regex.h>

#include "checks/rules.h"
#include "tests/support/checking.h"
#include "tests/support/process.h"

static bool matches(const char *text, const char *pattern)
{
    regex_t regex;
    cr_assert_not(regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB));
    bool found = text && !regexec(&regex, text, 0, NULL, 0);
    regfree(&regex);
    return found;
}

Test(rules, have_complete_records)
{
    cr_assert_not_null(rule_at(0));
    for (size_t i = 0; rule_at(i); i++) {
        const struct rule *rule = rule_at(i);
        const char *id = rule->id;
        cr_assert(
            matches(id, "^(wait|hazard|memory|race|flow|state|input)/[a-z0-9]+(-[a-z0-9]+)*$"),
            "%s", id);
        cr_expect_eq(rule_find(span_of(id)), rule, "%s is there twice", id);
        cr_expect(matches(rule->summary, "^[^\n]*[^.\n]$"), "%s: summary", id);
        cr_expect(matches(rule->explanation, "\\.$"), "%s: explanation", id);
        /* An `input/` rule is about wavelint, not the hardware. */
        if (matches(id, "^input/"))
            continue;
        cr_expect(rule->families, "%s: families", id);
        cr_expect(matches(rule->source, "."), "%s: source", id);
        cr_expect(rule->example && rule->example_target, "%s: example", id);
    }
}

Test(rules, cover_every_problem)
{
    for (int problem = 0; problem < PROBLEM_COUNT; problem++) {
        const struct rule *rule = rule_of_problem((enum problem)problem);
        cr_expect(matches(rule->id, "^input/"));
        cr_expect_eq(rule_find(span_of(rule->id)), rule);
    }
}

Test(rules, are_broken_by_their_faulty_examples)
{
    for (size_t i = 0; rule_at(i); i++) {
        const struct rule *rule = rule_at(i);
        const char *text = rule_example(test_arena(), rule, false);
        if (!text)
            continue;
        struct report report;
        check_text(text, STRINGS(rule->id), &report);
        bool alone = report.diagnostics.count;
        FOR_EACH(const struct diagnostic, diagnostic, &report.diagnostics)
            alone &= diagnostic->rule == rule;
        cr_expect(alone, "%s gives\n%sin\n%s", rule->id, describe_report(&report), text);
        report_free(&report);
    }
}

Test(rules, are_kept_by_their_fixed_examples)
{
    for (size_t i = 0; rule_at(i); i++) {
        const struct rule *rule = rule_at(i);
        const char *text = rule_example(test_arena(), rule, true);
        if (!text)
            continue;
        struct report report;
        check_text(text, STRINGS(rule->id), &report);
        cr_expect(report.complete && !report.diagnostics.count, "%s, fixed, gives\n%sin\n%s",
                  rule->id, describe_report(&report), text);
        report_free(&report);
    }
}
