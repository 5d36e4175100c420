/* Diagnostics as LSP has them. */
#include <stdlib.h>

#include "engine/races.h"
#include "lsp/answers/answers.h"
#include "lsp/answers/rule_links.h"
#include "protocol/json_io.h"
#include "protocol/reports/report_json.h"
#include "protocol/reports/witness_words.h"

enum {
    MAX_SHOWN = 1000 /* Editors slow down long before the engine's limit. */
};

static const int severities[] = {[SEVERITY_ERROR] = 1, [SEVERITY_WARNING] = 2, [SEVERITY_NOTE] = 3};

static void add_witness(struct arena *arena, text_buffer *message,
                        const struct diagnostic *diagnostic)
{
    json_t *witness = witness_to_json(diagnostic);
    phrase_list phrases = witness_phrases(arena, witness);
    for (uint32_t i = 0; i < phrases.count; i++)
        text_printf(arena, message, "%s%s", i ? ", " : "\nwitness: ", phrases.items[i]);
    json_decref(witness);
}

static const char *message_of(struct arena *arena, const struct diagnostic *diagnostic)
{
    /* The engine's advice is for the command line. */
    if (diagnostic->rule == rule_of_problem(PROBLEM_TARGET) &&
        !strncmp(diagnostic->message, NO_TARGET_GIVEN, strlen(NO_TARGET_GIVEN)))
        return NO_TARGET_GIVEN ", so nothing is checked; name the processor in a comment such as "
                               "`wavelint: target=gfx942`, or put {\"target\": \"gfx942\"} in "
                               "`.wavelint.json` in this folder or above";
    text_buffer message = {0};
    text_append(arena, &message, span_of(diagnostic->message));
    for (uint32_t i = 0; i < diagnostic->targets.count; i++)
        text_printf(arena, &message, "%s%s",
                    i ? ", " : "\ntargets: ", diagnostic->targets.items[i]);
    if (diagnostic->witness)
        add_witness(arena, &message, diagnostic);
    for (uint32_t i = 0; i < diagnostic->notes.count; i++)
        text_printf(arena, &message, "\nnote: %s", diagnostic->notes.items[i]);
    if (diagnostic->fix)
        text_printf(arena, &message, "\nhelp: %s", diagnostic->fix);
    return message.items;
}

static void relate(const struct review *review, json_t *list, struct location site,
                   const char *message)
{
    json_array_append_new(
        list, json_pack("{s:{s:s,s:o},s:o}", "location", "uri", site.version->uri, "range",
                        text_range(&site.version->text, review->client->encoding, site.extent),
                        "message", json_text_of(message)));
}

static json_t *related_information(struct review *review, const struct shown *shown)
{
    const struct diagnostic *diagnostic = shown->diagnostic;
    json_t *list = json_array();
    for (const struct place *place = &diagnostic->place; place; place = place_outer(place)) {
        struct location site = check_locate(shown->check, place);
        if (site.version == shown->anchor.version &&
            site.extent.start == shown->anchor.extent.start)
            break;
        const char *what = place == &diagnostic->place ? "the fault is here" : "reached from here";
        relate(review, list, site,
               place->macro
                   ? arena_printf(&review->snapshot.arena, "%s, in `%s`", what, place->macro)
                   : what);
    }
    FOR_EACH(const struct related_place, related, &diagnostic->related)
        relate(review, list, check_locate(shown->check, &related->place),
               related->message ? related->message : "related");
    return list;
}

json_t *diagnostic_to_lsp(struct review *review, const struct shown *shown)
{
    struct arena *arena = &review->snapshot.arena;
    const struct client *client = review->client;
    const struct diagnostic *diagnostic = shown->diagnostic;
    json_t *object =
        json_pack("{s:o,s:i,s:s,s:s,s:o}", "range",
                  text_range(&shown->anchor.version->text, client->encoding, shown->anchor.extent),
                  "severity", severities[diagnostic->severity], "code", diagnostic->rule->id,
                  "source", "wavelint", "message", json_text_of(message_of(arena, diagnostic)));
    if (client->rule_pages)
        json_object_set_new(
            object, "codeDescription",
            json_pack("{s:s}", "href", rule_link(arena, client->rule_pages, diagnostic->rule)));
    if (client->related_information)
        json_object_set_new(object, "relatedInformation", related_information(review, shown));
    return object;
}

static json_t *left_out_note(struct review *review)
{
    const struct file_version *viewed = review->actual.viewed;
    struct diagnostic note = {
        .rule = rule_of_problem(PROBLEM_LIMIT),
        .severity = SEVERITY_NOTE,
        .message = arena_printf(&review->snapshot.arena,
                                "%d of %u diagnostics are shown; `wavelint check` lists them all",
                                MAX_SHOWN, review->shown.count),
    };
    struct location top = {viewed, text_trimmed_line(&viewed->text, 0)};
    return diagnostic_to_lsp(review, &(struct shown){&review->actual, &note, top});
}

json_t *answer_with_diagnostics(struct review *review, const struct question *question)
{
    (void)question;
    uint32_t errors = 0;
    FOR_EACH(const struct shown, shown, &review->shown)
        errors += shown->diagnostic->severity == SEVERITY_ERROR;
    uint32_t room_for_others = errors < MAX_SHOWN ? MAX_SHOWN - errors : 0;
    json_t *list = json_array();
    if (!review_is_quick(review))
        json_array_clear(review->kept);
    FOR_EACH(const struct shown, shown, &review->shown) {
        bool is_error = shown->diagnostic->severity == SEVERITY_ERROR;
        if (is_error ? json_array_size(list) == MAX_SHOWN : !room_for_others)
            continue;
        room_for_others -= !is_error;
        json_t *item = diagnostic_to_lsp(review, shown);
        if (review->is_of_source || rule_is_race(shown->diagnostic->rule))
            json_array_append(review->kept, item);
        json_array_append_new(list, item);
    }
    if (review_is_quick(review))
        json_array_extend(list, review->kept);
    if (review->shown.count > MAX_SHOWN)
        json_array_append_new(list, left_out_note(review));
    return list;
}

/* FNV-1a. */
static int add_to_hash(const char *bytes, size_t size, void *data)
{
    uint64_t *hash = data;
    for (size_t i = 0; i < size; i++)
        *hash = (*hash ^ (unsigned char)bytes[i]) * UINT64_C(0x100000001B3);
    return 0;
}

json_t *answer_pull(struct review *review, const struct question *question)
{
    json_t *items = answer_with_diagnostics(review, question);
    uint64_t hash = UINT64_C(0xCBF29CE484222325);
    json_dump_callback(items, add_to_hash, &hash, JSON_COMPACT);
    const char *id = arena_printf(&review->snapshot.arena, "%llx", (unsigned long long)hash);
    if (!span_is(json_span(json_object_get(question->params, "previousResultId")), id))
        return json_pack("{s:s,s:s,s:o}", "kind", "full", "resultId", id, "items", items);
    json_decref(items);
    return json_pack("{s:s,s:s}", "kind", "unchanged", "resultId", id);
}
