#include <criterion/criterion.h>
#include <stdlib.h>

#include "protocol/json_io.h"
#include "protocol/reports/report_json.h"
#include "tests/support/clients/peer.h"
#include "tests/support/generators/random.h"

static const struct rule rule = {.id = "wait/example"};

static json_t *json_of(struct diagnostic diagnostic)
{
    diagnostic.rule = &rule;
    diagnostic.message = "caf\xE9";
    json_t *report = report_to_json(&(struct report){.diagnostics = {&diagnostic, 1, 1}});
    cr_assert_not_null(report);
    return report;
}

Test(report_json, unknown_fields_are_omitted)
{
    json_t *report = json_of((struct diagnostic){.place.index = NO_INDEX});
    expect_at(report, "diagnostics.0",
              "{'rule':'wait/example','severity':'error','message':'caf\\uFFFD','related':[]}");
    json_decref(report);
}

Test(report_json, expansions_run_outwards_and_marks_follow_replaced_bytes)
{
    struct place outer = {.file = "a.s", .line = 9, .index = NO_INDEX};
    struct place inner = {.line = 5, .index = NO_INDEX, .macro = "B", .expanded_from = &outer};
    json_t *report = json_of((struct diagnostic){.place = {.index = NO_INDEX,
                                                           .excerpt = span_of("\xFFé v1 \xC3"),
                                                           .mark_start = 4,
                                                           .mark_end = 6,
                                                           .macro = "A",
                                                           .expanded_from = &inner}});
    expect_at(report, "diagnostics.0.excerpt", "{'text':'\\uFFFDé v1 \\uFFFD','start':6,'end':8}");
    expect_at(report, "diagnostics.0.expansions",
              "[{'macro':'A','line':5},{'macro':'B','file':'a.s','line':9}]");
    char *line = json_dumps(report, 0);
    expect_schema("report", line);
    free(line);
    json_decref(report);
}

Test(report_json, any_line_gives_a_short_excerpt_that_keeps_its_mark)
{
    static const char *const pieces[] = {"a", "é", "😀", "\xFF", "\x80", "\xED\xA0\x80"};
    struct random random = {1};
    for (int round = 0; round < 300; round++) {
        bool valid = round % 2;
        text_buffer line = {0};
        uint32_t start = 0;
        for (int side = 0; side < 2; side++) {
            for (uint32_t count = random_below(&random, 300); count; count--)
                text_append(test_arena(), &line,
                            span_of(pieces[random_below(&random, valid ? 3 : COUNT_OF(pieces))]));
            start = side ? start : line.count;
            text_append(test_arena(), &line, span_of(side ? "" : "MARK"));
        }
        uint32_t end = round % 3 ? start + 4 : line.count;
        json_t *report = json_of((struct diagnostic){
            .place = {.excerpt = {line.items, line.count}, .mark_start = start, .mark_end = end}});

        json_t *excerpt = json_at(report, "diagnostics.0.excerpt");
        struct span text = json_span(json_at(excerpt, "text"));
        cr_assert_leq(text.length, 1200);
        cr_assert_leq((size_t)json_integer_value(json_at(excerpt, "end")), text.length);
        cr_assert(!strncmp(text.data + json_integer_value(json_at(excerpt, "start")), "MARK", 4));
        cr_assert(!valid || !strstr(text.data, "\xEF\xBF\xBD"), "a character was cut in two");
        json_decref(report);
    }
}
