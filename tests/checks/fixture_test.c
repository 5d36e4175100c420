/* Runs every .s file under tests/checks/fixtures, or those whose path holds $FIXTURES. Comments in
 * a file say what to expect, and are taken out before it is checked:
 *
 *   ; --- NAME               starts a case, which names its own target
 *   ; expect: RULE [warning|note] [declined] [fix: TEXT]
 *                            this diagnostic is on this line; may be repeated
 *   ; expect-edit            a fix inserts its lines before this one
 *   ; expect-no-fix          the edits need not make the case clean
 *   ; enable: RULE           runs an opt-in rule
 *   ; strict                 checks as `--strict` does
 *   ; with: A | B            runs the case with A for $1 and B for $2; may be repeated
 *   ; clean with: A | B      likewise, and then nothing is expected
 *
 * A diagnostic that is not expected is a failure. */
#include <criterion/criterion.h>
#include <fts.h>
#include <stdlib.h>

#include "checks/rules.h"
#include "protocol/reports/report_json.h"
#include "tests/support/checking.h"

typedef VECTOR(const char *) line_list;

struct expectation {
    uint32_t line;
    const char *rule, *severity;
    const char *fix; /* NULL for any. */
    bool declined, met;
};

/* One case. Its lines count from 1, and `lines_before` of the file precede them. */
struct fixture {
    const char *path, *name;
    uint32_t lines_before, lines;
    uint32_t edited_line;
    text_buffer text;
    VECTOR(struct expectation) expected;
    VECTOR(const char *) enable;
    bool has_code, no_fix, is_clean;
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
    expectation.declined = after(rest, "declined") && take_word(&rest);
    fixture->no_fix |= expectation.declined;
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
    if (fixture->is_clean && after(text, "; expect"))
        return true;
    if (expected)
        read_expectation(run, fixture, expected);
    else if (enabled)
        *VECTOR_PUSH(test_arena(), &fixture->enable) = take_word(&enabled);
    else if (!strcmp(text, "; strict"))
        *VECTOR_PUSH(test_arena(), &fixture->enable) = STRICTLY;
    else if (after(text, "; expect-no-fix"))
        fixture->no_fix = true;
    else if (after(text, "; expect-edit"))
        fixture->edited_line = fixture->lines;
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
            (!expected->declined || (diagnostic->declined && !diagnostic->edits.count)) &&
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

static bool edits_line(const struct report *report, uint32_t line)
{
    FOR_EACH(const struct diagnostic, diagnostic, &report->diagnostics)
        FOR_EACH(const struct edit, edit, &diagnostic->edits)
            if (edit->line + (edit->column > 1) == line)
                return true;
    return false;
}

static void run_case(struct run *run, struct fixture *fixture)
{
    run->cases++;
    if (strstr(fixture->path, "/race/"))
        *VECTOR_PUSH(test_arena(), &fixture->enable) = "race/not-covered";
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
    if (fixture->edited_line && !edits_line(&report, fixture->edited_line))
        fail(run, fixture, fixture->edited_line, "nothing is inserted here");
    if (!report.diagnostics.count && !(report.complete && report.instructions))
        fail(run, fixture, 1, "it is silent, but was not checked");
    if (report.diagnostics.count && !fixture->no_fix && run->failures.count == failures) {
        const char *why = why_not_fixed(fixture->text.items, fixture->enable.items, &report);
        if (why)
            fail(run, fixture, 1, why);
    }
    report_free(&report);
}

/* `values` are separated by ` | `. */
static const char *substitute(const char *line, const char *values)
{
    for (char name[] = "$1"; values; name[1]++) {
        const char *bar = strstr(values, " | ");
        int length = bar ? (int)(bar - values) : (int)strlen(values);
        for (const char *at; (at = strstr(line, name));)
            line = test_printf("%.*s%.*s%s", (int)(at - line), line, length, values, at + 2);
        values = bar ? bar + 3 : NULL;
    }
    return line;
}

/* What precedes the first `; ---` is a case too, unless it is only remarks. */
static void run_variant(struct run *run, struct fixture fixture, line_list lines,
                        const char *values)
{
    if (values)
        fixture.name = test_printf("%s, with %s", fixture.name, values);
    for (uint32_t i = 0; i < lines.count; i++)
        read_line(run, &fixture, substitute(lines.items[i], values));
    if (*fixture.name || fixture.has_code || fixture.expected.count)
        run_case(run, &fixture);
}

static void run_variants(struct run *run, struct fixture fixture, line_list lines)
{
    unsigned cases = run->cases;
    for (uint32_t i = 0; i < lines.count; i++) {
        const char *clean = after(lines.items[i], "; clean with: ");
        const char *values = clean ? clean : after(lines.items[i], "; with: ");
        fixture.is_clean = clean;
        if (values)
            run_variant(run, fixture, lines, values);
    }
    if (run->cases == cases)
        run_variant(run, fixture, lines, NULL);
}

static void run_file(struct run *run, const char *path, const char *text)
{
    struct fixture fixture = {.path = path, .name = ""};
    line_list lines = {0};
    for (uint32_t before = 0; *text; before++) {
        size_t length = strcspn(text, "\n");
        const char *line = arena_string(test_arena(), (struct span){text, length});
        text += length + (text[length] == '\n');
        const char *name = after(line, "; --- ");
        if (name) {
            run_variants(run, fixture, lines);
            fixture = (struct fixture){.path = path, .name = name, .lines_before = before};
            lines.count = 0;
        }
        *VECTOR_PUSH(test_arena(), &lines) = line;
    }
    run_variants(run, fixture, lines);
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

Test(fixtures, expect_every_wait_hazard_race_and_state_rule)
{
    struct run run = run_fixtures("\n", NULL);
    const struct rule *rule;
    for (size_t i = 0; (rule = rule_at(i)); i++) {
        bool met = false;
        for (uint32_t j = 0; j < run.met_rules.count; j++)
            met |= run.met_rules.items[j] == rule;
        if (after(rule->id, "wait/") || after(rule->id, "hazard/") || after(rule->id, "race/") ||
            after(rule->id, "state/"))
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
        {"s_mov_b32 s5, s4 ; expect: wait/read-before-load declined", "unexpected error"},
        {"s_mov_b32 s5, s6 ; expect-edit", "nothing is inserted"},
        {"s_mov_b32 s5, $2\n; with: s4 | s6\n; with: s6 | s4", "with s6 | s4`: unexpected error"},
        {"s_mov_b32 s5, $1 ; expect: wait/read-before-load\n; clean with: s4", "unexpected error"},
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
