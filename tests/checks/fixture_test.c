/* Runs every .s file under tests/checks/fixtures, or those whose path holds $FIXTURES. Comments in
 * a file say what to expect, and are taken out before it is checked:
 *
 *   ; --- NAME                                 starts a case, which names its own target
 *   ; expect: RULE [warning|note] [fix: TEXT]       this diagnostic is on this line; may be
 * repeated ; expect-no-fix                            the edits need not make the case clean ;
 * enable: RULE                             runs an opt-in rule
 *
 * A diagnostic that is not expected is a failure. */
#include <criterion/criterion.h>
#include <fts.h>
#include <stdlib.h>

#include "checks/rules.h"
#include "protocol/reports/report_json.h"
#include "tests/support/checking.h"

struct expectation {
    uint32_t line;
    const char *rule, *severity;
    const char *fix; /* NULL for any. */
    bool met;
};

/* One case. Its lines count from 1, and `lines_before` of the file precede them. */
struct fixture {
    const char *path, *name;
    uint32_t lines_before, lines;
    text_buffer text;
    VECTOR(struct expectation) expected;
    VECTOR(const char *) enable;
    bool has_code, no_fix;
};

struct run {
    const char *line_end;
    unsigned cases;
    VECTOR(const char *) failures;
    VECTOR(const struct rule *) met_rules;
};

static void fail(struct run *run, const struct fixture *fixture, uint32_t line, const char *what)
{
    *VECTOR_PUSH(test_arena(), &run->failures) = test_printf(
        "%s:%u: case `%s`: %s", fixture->path, fixture->lines_before + line, fixture->name, what);
}

static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static const char *take_word(const char **text)
{
    const char *word = *text + strspn(*text, " ");
    size_t length = strcspn(word, " ");
    *text = word + length + strspn(word + length, " ");
    return arena_string(test_arena(), (struct span){word, length});
}

static void read_expectation(struct run *run, struct fixture *fixture, const char *rest)
{
    struct expectation expectation = {.line = fixture->lines, .severity = "error"};
    expectation.rule = take_word(&rest);
    if (after(rest, "warning") || after(rest, "note"))
        expectation.severity = take_word(&rest);
    expectation.fix = after(rest, "fix: ");
    if (*rest && !expectation.fix)
        fail(run, fixture, fixture->lines, test_printf("cannot read `%s` after the rule", rest));
    *VECTOR_PUSH(test_arena(), &fixture->expected) = expectation;
}

/* Whether the comment is one of ours. */
static bool read_comment(struct run *run, struct fixture *fixture, struct span comment)
{
    while (comment.length && strchr(" \t", comment.data[comment.length - 1]))
        comment.length--;
    const char *text = arena_string(test_arena(), comment);
    const char *expected = after(text, "; expect:");
    const char *enabled = after(text, "; enable:");
    if (expected)
        read_expectation(run, fixture, expected);
    else if (enabled)
        *VECTOR_PUSH(test_arena(), &fixture->enable) = take_word(&enabled);
    else if (after(text, "; expect-no-fix"))
        fixture->no_fix = true;
    else
        return false;
    return true;
}

/* The length up to the next comment that means something; a fix may hold other semicolons. */
static size_t part_length(const char *text)
{
    size_t length = 1;
    while (text[length] && !after(text + length, "; expect") &&
           !after(text + length, "; enable:") && !after(text + length, "; wavelint:"))
        length++;
    return length;
}

static void read_line(struct run *run, struct fixture *fixture, const char *line)
{
    fixture->lines++;
    char first = line[strspn(line, " \t")];
    fixture->has_code |= first && first != ';';
    while (*line) {
        struct span part = {line, part_length(line)};
        if (!read_comment(run, fixture, part))
            text_append(test_arena(), &fixture->text, part);
        line += part.length;
    }
    text_append(test_arena(), &fixture->text, span_of(run->line_end));
}

static void match(struct run *run, struct fixture *fixture, const struct diagnostic *diagnostic)
{
    const char *severity = severity_name(diagnostic->severity);
    const char *fix = diagnostic->fix ? diagnostic->fix : "(none)";
    uint32_t line = diagnostic->place.line ? diagnostic->place.line : 1;
    FOR_EACH(struct expectation, expected, &fixture->expected) {
        if (!expected->met && expected->line == line &&
            !strcmp(expected->rule, diagnostic->rule->id) &&
            !strcmp(expected->severity, severity) &&
            (!expected->fix || !strcmp(expected->fix, fix))) {
            expected->met = true;
            *VECTOR_PUSH(test_arena(), &run->met_rules) = diagnostic->rule;
            return;
        }
    }
    fail(run, fixture, line,
         test_printf("unexpected %s[%s]: %s; fix: %s", severity, diagnostic->rule->id,
                     diagnostic->message, fix));
}

static void run_case(struct run *run, struct fixture *fixture)
{
    run->cases++;
    *VECTOR_PUSH(test_arena(), &fixture->enable) = NULL;
    struct report report;
    check_text(fixture->text.items, fixture->enable.items, &report);

    uint32_t failures = run->failures.count;
    FOR_EACH(const struct diagnostic, diagnostic, &report.diagnostics)
        match(run, fixture, diagnostic);
    FOR_EACH(const struct expectation, expected, &fixture->expected) {
        if (!expected->met)
            fail(run, fixture, expected->line,
                 test_printf("missing %s[%s]; fix: %s", expected->severity, expected->rule,
                             expected->fix ? expected->fix : "(any)"));
    }
    if (!report.diagnostics.count && !(report.complete && report.instructions))
        fail(run, fixture, 1, "it is silent, but was not checked");
    if (report.diagnostics.count && !fixture->no_fix && run->failures.count == failures) {
        const char *why = why_not_fixed(fixture->text.items, fixture->enable.items, &report);
        if (why)
            fail(run, fixture, 1, why);
    }
    report_free(&report);
}

/* What precedes the first `; ---` is a case too, unless it is only remarks. */
static void finish_case(struct run *run, struct fixture *fixture)
{
    if (*fixture->name || fixture->has_code || fixture->expected.count)
        run_case(run, fixture);
}

static void run_file(struct run *run, const char *path, const char *text)
{
    struct fixture fixture = {.path = path, .name = ""};
    for (uint32_t before = 0; *text; before++) {
        size_t length = strcspn(text, "\n");
        const char *line = arena_string(test_arena(), (struct span){text, length});
        text += length + (text[length] == '\n');
        const char *name = after(line, "; --- ");
        if (name) {
            finish_case(run, &fixture);
            fixture = (struct fixture){.path = path, .name = name, .lines_before = before};
        }
        read_line(run, &fixture, line);
    }
    finish_case(run, &fixture);
}

static struct run run_fixtures(const char *line_end, const char *wanted)
{
    struct run run = {.line_end = line_end};
    FTS *walk = fts_open((char *[]){SOURCE_ROOT "/tests/checks/fixtures", NULL},
                         FTS_LOGICAL | FTS_NOCHDIR, NULL);
    cr_assert_not_null(walk);
    for (const FTSENT *entry; (entry = fts_read(walk));) {
        const char *path = entry->fts_path + sizeof SOURCE_ROOT;
        const char *suffix = strrchr(path, '.');
        if (suffix && !strcmp(suffix, ".s") && (!wanted || strstr(path, wanted)))
            run_file(&run, path, read_file(entry->fts_path).data);
    }
    fts_close(walk);
    return run;
}

static void expect_fixtures_to_hold(const char *line_end)
{
    struct run run = run_fixtures(line_end, getenv("FIXTURES"));
    for (uint32_t i = 0; i < run.failures.count; i++)
        cr_expect_fail("%s", run.failures.items[i]);
    cr_expect_gt(run.cases, 0, "no fixture was found");
}

Test(fixtures, hold)
{
    expect_fixtures_to_hold("\n");
}

Test(fixtures, hold_with_crlf)
{
    expect_fixtures_to_hold("\r\n");
}

Test(fixtures, expect_every_wait_and_hazard_rule)
{
    struct run run = run_fixtures("\n", NULL);
    const struct rule *rule;
    for (size_t i = 0; (rule = rule_at(i)); i++) {
        bool met = false;
        for (uint32_t j = 0; j < run.met_rules.count; j++)
            met |= run.met_rules.items[j] == rule;
        if (after(rule->id, "wait/") || after(rule->id, "hazard/"))
            cr_expect(met, "no fixture expects %s", rule->id);
    }
}

Test(fixtures, fail_when_wrong)
{
    static const struct {
        const char *last_line, *failure;
    } cases[] = {
        {"s_mov_b32 s5, s4", "f.s:5: case `c`: unexpected error[wait/read-before-load]"},
        {"s_mov_b32 s5, s6 ; expect: wait/read-before-load", "f.s:5: case `c`: missing error"},
        {"s_mov_b32 s5, s4 ; expect: wait/read-before-load warning", "unexpected error"},
        {"s_mov_b32 s5, s4 ; expect: wait/read-before-load fix: pray", "unexpected error"},
        {"s_mov_b32 s5, s4 ; expect: wait/read-before-load eror", "cannot read `eror`"},
        {"s_nonsense ; expect: input/unknown-instruction", "no edit is offered"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct run run = {.line_end = "\n"};
        run_file(&run, "f.s",
                 test_printf("; A remark.\n; --- c\n; wavelint: target=gfx900:xnack-\n"
                             "s_load_dword s4, s[0:1], 0x0\n%s\ns_endpgm\n",
                             cases[i].last_line));
        const char *first = run.failures.count ? run.failures.items[0] : "it passed";
        cr_expect(strstr(first, cases[i].failure), "%s: %s", cases[i].last_line, first);
    }
}
