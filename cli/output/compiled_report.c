#include "cli/output/compiled_report.h"

#include "cli/inputs/file_names.h"
#include "protocol/json_io.h"
#include "protocol/reports/fingerprint.h"
#include "protocol/reports/leading_frame.h"

struct adapter {
    struct arena *arena;
    const struct compiled *compiled;
    json_t *name;
    const char *source, *real_source; /* The second may be NULL. */
    bool moves_places;
};

static void copy_member(json_t *to, const char *key, json_t *value)
{
    if (value)
        json_object_set(to, key, value);
    else
        json_object_del(to, key);
}

static void adapt_place(const struct adapter *adapter, json_t *place)
{
    json_t *frames = json_object_get(place, "source"), *frame;
    for (size_t i = 0; (frame = json_array_get(frames, i)); i++) {
        const char *file = json_member_text(frame, "file");
        if (!strcmp(file, adapter->source) ||
            (adapter->real_source && !strcmp(file, adapter->real_source)))
            json_object_set(frame, "file", adapter->name);
    }
    if (!adapter->moves_places)
        return;
    frame = leading_frame(place);
    if (!strcmp(json_member_text(place, "file"), adapter->compiled->assembly_name))
        copy_member(place, "assembly_line", json_object_get(place, "line"));
    copy_member(place, "file", frame ? json_object_get(frame, "file") : adapter->name);
    copy_member(place, "line", json_object_get(frame, "line"));
    copy_member(place, "column", json_object_get(frame, "column"));
    json_object_del(place, "end_column");
    json_object_del(place, "expansions");
}

static void adapt_places(const struct adapter *adapter, const json_t *places)
{
    for (size_t i = 0; i < json_array_size(places); i++)
        adapt_place(adapter, json_array_get(places, i));
}

static void adapt_diagnostic(const struct adapter *adapter, json_t *diagnostic)
{
    adapt_place(adapter, diagnostic);
    adapt_places(adapter, json_object_get(diagnostic, "related"));
    const json_t *timelines = json_object_get(json_object_get(diagnostic, "witness"), "timelines");
    for (size_t i = 0; i < json_array_size(timelines); i++)
        adapt_places(adapter, json_array_get(timelines, i));
    json_array_clear(json_object_get(json_object_get(diagnostic, "fix"), "edits"));
}

/* Nobody asked for the intent, so its failures are one note and no error. Returns the first. */
static const char *drop_intent_failures(const struct adapter *adapter, json_t *report)
{
    json_t *kept = json_array(), *diagnostic;
    const char *first = NULL;
    bool complete = true;
    for (size_t i = 0; (diagnostic = json_array_get(json_object_get(report, "diagnostics"), i));
         i++) {
        const char *rule = json_member_text(diagnostic, "rule");
        if (!rule_suits_source(rule))
            continue;
        if (!compiled_intent_failed(adapter->compiled, rule,
                                    json_member_text(diagnostic, "file"))) {
            complete &= !means_unchecked(rule);
            json_push(&kept, json_incref(diagnostic));
        } else if (!first) {
            first = arena_string(adapter->arena, span_of(json_member_text(diagnostic, "message")));
        }
    }
    if (!kept)
        arena_fail(adapter->arena);
    if (first)
        json_object_set_new(report, "complete", json_boolean(complete));
    json_object_set_new(report, "diagnostics", kept);
    return first;
}

void compiled_report_adapt(struct arena *arena, json_t *report, const struct compiled *compiled,
                           const char *name, bool moves_places)
{
    const char *source = compiled->compilation->command->source, *real = real_name(arena, source);
    struct adapter adapter = {
        .arena = arena,
        .compiled = compiled,
        .name = *json_owner(arena) = json_text_of(name),
        .source = utf8_repaired(arena, span_of(source)).data,
        .real_source = real ? utf8_repaired(arena, span_of(real)).data : NULL,
        .moves_places = moves_places,
    };
    const char *why = drop_intent_failures(&adapter, report);
    if (!compiled->intent.data && json_integer_value(json_object_get(report, "instructions")))
        why = "the compiler gave none";
    json_t *diagnostics = json_object_get(report, "diagnostics");
    for (size_t i = 0; i < json_array_size(diagnostics); i++)
        adapt_diagnostic(&adapter, json_array_get(diagnostics, i));
    if (why && !compiled->lacks_orderings)
        json_array_append_new(
            diagnostics,
            json_pack("{s:s,s:s,s:o,s:O,s:[]}", "rule",
                      rule_of_problem(PROBLEM_UNMATCHED_INTENT)->id, "severity", "note", "message",
                      json_text_of(arena_printf(arena, UNUSED_INTENT ": %s", why)), "file",
                      adapter.name, "related"));
}
