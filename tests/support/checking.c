#include "tests/support/checking.h"

#include <stdlib.h>

#include "protocol/reports/report_json.h"

/* An edit in bytes. Those that start at one place keep the order of the report. */
struct splice {
    const char *from, *to, *text;
    uint32_t order;
};

void check_text(const char *text, const char *const *enable, struct report *report)
{
    struct rule_choice no_notes = {.rule = rule_find(span_of("race/not-covered")), .off = true};
    struct check_request request = {
        .name = "test.s",
        .text = span_of(text),
        .enable = enable,
        .severities = {&no_notes, 1, 1},
        .decoder_command = &test_decoder_command,
    };
    for (; enable && *enable; enable++)
        request.strict |= !strcmp(*enable, STRICTLY);
    engine_check(&request, report);
}

static const char *position_in(const char *text, uint32_t line, uint32_t column)
{
    if (!line || !column)
        return NULL;
    for (; line > 1; line--) {
        text = strchr(text, '\n');
        if (!text++)
            return NULL;
    }
    for (; column > 1; column--) {
        if (!*text || *text == '\n')
            return NULL;
        do
            text++;
        while (continues_code_point(*text));
    }
    return text;
}

static int compare_splices(const void *left, const void *right)
{
    const struct splice *a = left;
    const struct splice *b = right;
    if (a->from != b->from)
        return a->from < b->from ? -1 : 1;
    if (a->to != b->to)
        return a->to < b->to ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

const char *apply_edits(const char *text, const struct report *report)
{
    VECTOR(struct splice) splices = {0};
    FOR_EACH(const struct diagnostic, diagnostic, &report->diagnostics) {
        FOR_EACH(const struct edit, edit, &diagnostic->edits) {
            struct splice splice = {position_in(text, edit->line, edit->column),
                                    position_in(text, edit->end_line, edit->end_column), edit->text,
                                    splices.count};
            if (!splice.from || !splice.to || splice.to < splice.from)
                return NULL;
            *VECTOR_PUSH(test_arena(), &splices) = splice;
        }
    }
    if (splices.count)
        qsort(splices.items, splices.count, sizeof(struct splice), compare_splices);

    text_buffer edited = {0};
    FOR_EACH(const struct splice, splice, &splices) {
        /* Races that need one wait tightened all offer the same edit. */
        if (splice->from < text && splice->from == splice[-1].from &&
            !strcmp(splice->text, splice[-1].text))
            continue;
        if (splice->from < text)
            return NULL;
        text_printf(test_arena(), &edited, "%.*s%s", (int)(splice->from - text), text,
                    splice->text);
        text = splice->to;
    }
    text_append(test_arena(), &edited, span_of(text));
    return edited.items;
}

const char *describe_report(const struct report *report)
{
    text_buffer lines = {0};
    FOR_EACH(const struct diagnostic, diagnostic, &report->diagnostics)
        text_printf(test_arena(), &lines, "%u:%u: %s[%s]: %s\n", diagnostic->place.line,
                    diagnostic->place.column, severity_name(diagnostic->severity),
                    diagnostic->rule->id, diagnostic->message);
    return lines.count ? lines.items : "";
}

const char *why_not_fixed(const char *text, const char *const *enable, const struct report *report)
{
    const char *edited = apply_edits(text, report);
    if (!edited)
        return "the edits overlap or lie outside the text";
    if (!strcmp(edited, text))
        return "no edit is offered";
    struct report second;
    check_text(edited, enable, &second);
    const char *left = describe_report(&second);
    report_free(&second);
    return *left ? test_printf("the edits leave\n%sin\n%s", left, edited) : NULL;
}
