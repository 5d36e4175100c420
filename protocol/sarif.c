/* As in report_json.c, a NULL value leaves its field out. The log's frame is written as text, so
 * that results need not be held until the end. */
#include "protocol/sarif.h"

#include "checks/rules.h"
#include "protocol/json_io.h"
#include "protocol/report_json.h"

#define SCHEMA                                                                                     \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
#define ROOT_ID "SRCROOT"
/* `<stdin>`. GitHub refuses a log in which a result has no URI. */
#define STANDARD_INPUT_URI "%3Cstdin%3E"

/* One result in the making. */
struct result_builder {
    struct sarif *sarif;
    struct arena arena;
    const struct sarif_finding *finding;
    text_buffer message;
    json_t *related;
};

/* Section 3.11.5 doubles braces. By 3.11.6, brackets are escaped within a link; elsewhere they are
 * escaped only if they could be taken for one, since viewers may show the backslashes. */
static void append_escaped(struct arena *arena, text_buffer *out, const char *text, bool in_link)
{
    const char *special = in_link || strstr(text, "](") ? "{}[]\\" : "{}";
    while (*text) {
        size_t plain = strcspn(text, special);
        text_append(arena, out, (struct span){text, plain});
        text += plain;
        if (*text) {
            text_printf(arena, out, "%c%c", strchr("{}", *text) ? *text : '\\', *text);
            text++;
        }
    }
}

static json_t *message_of(struct arena *arena, const char *text)
{
    text_buffer escaped = {0};
    append_escaped(arena, &escaped, text, false);
    return *text ? json_pack("{s:o}", "text", json_text_of(escaped.items)) : NULL;
}

static json_t *rule_json(struct arena *arena, const struct rule *rule)
{
    text_buffer help = {0};
    text_printf(arena, &help, "%s. %s\n\n", rule->summary, rule->explanation);
    if (rule->example)
        text_printf(arena, &help, "Faulty:\n\n```\n%s```\n\nMended:\n\n```\n%s```\n\n",
                    rule_example(arena, rule, false), rule_example(arena, rule, true));
    text_printf(arena, &help, "Targets: %s. Source: %s.", families_name(arena, rule->families),
                rule->source);
    return json_pack("{s:s,s:o,s:o,s:o,s:{s:b,s:s},s:{s:[s%]}}", "id", rule->id, "shortDescription",
                     message_of(arena, rule->summary), "fullDescription",
                     message_of(arena, rule->explanation), "help", message_of(arena, help.items),
                     "defaultConfiguration", "enabled", !rule->opt_in, "level",
                     severity_name(rule->severity), "properties", "tags", rule->id,
                     strcspn(rule->id, "/"));
}

/* NULL for a rule that only a later daemon knows. */
static json_t *rule_index(const char *id)
{
    for (size_t i = 0; rule_at(i); i++)
        if (!strcmp(rule_at(i)->id, id))
            return json_integer((json_int_t)i);
    return NULL;
}

static const char *uri_at(const struct result_builder *draft, const json_t *place)
{
    const char *file = json_member_text(place, "file");
    return draft->sarif->uri_of(draft->sarif->self, *file ? file : draft->finding->input);
}

static json_t *standard_input(void)
{
    return json_pack("{s:s,s:s,s:i}", "uri", STANDARD_INPUT_URI, "uriBaseId", ROOT_ID, "index", 0);
}

static json_t *artifact_at(const struct result_builder *draft, const json_t *place)
{
    const char *uri = uri_at(draft, place);
    draft->sarif->names_standard_input |= !uri;
    if (!uri)
        return standard_input();
    return json_pack("{s:s,s:s*}", "uri", uri, "uriBaseId", strchr(uri, ':') ? NULL : ROOT_ID);
}

static json_t *region_of(const json_t *place)
{
    json_t *line = json_object_get(place, "line");
    return line ? json_pack("{s:O,s:O*,s:O*,s:O*}", "startLine", line, "startColumn",
                            json_object_get(place, "column"), "endLine",
                            json_object_get(place, "end_line"), "endColumn",
                            json_object_get(place, "end_column"))
                : NULL;
}

/* An offset is an address within its code object, not a position in the file. */
static json_t *location_of(struct result_builder *draft, const json_t *place, const char *label)
{
    json_t *offset = json_object_get(place, "offset"), *index = json_object_get(place, "index");
    json_t *address = offset ? json_pack("{s:O,s:O*,s:s}", "absoluteAddress", offset, "length",
                                         json_object_get(place, "size"), "kind", "instruction")
                             : NULL;
    json_t *properties = offset || index
                             ? json_pack("{s:O*,s:O*}", "index", index, "instruction",
                                         json_object_get(json_object_get(place, "excerpt"), "text"))
                             : NULL;
    return json_pack("{s:{s:o,s:o*,s:o*},s:o*,s:o*}", "physicalLocation", "artifactLocation",
                     artifact_at(draft, place), "region", region_of(place), "address", address,
                     "message", message_of(&draft->arena, label), "properties", properties);
}

static json_t *main_location(struct result_builder *draft)
{
    const json_t *diagnostic = draft->finding->diagnostic;
    json_t *location = location_of(draft, diagnostic, json_member_text(diagnostic, "label"));
    json_t *function = json_object_get(diagnostic, "function");
    if (function)
        json_object_set_new(location, "logicalLocations",
                            json_pack("[{s:O,s:s}]", "name", function, "kind", "function"));
    return location;
}

/* GitHub shows a related location only if the message links to it. */
static void add_related(struct result_builder *draft, const json_t *place, const char *label)
{
    json_t *location = location_of(draft, place, label);
    size_t id = json_array_size(draft->related) + 1;
    json_object_set_new(location, "id", json_integer((json_int_t)id));
    json_array_append_new(draft->related, location);
    text_append(&draft->arena, &draft->message, span_of(id == 1 ? "\nSee: [" : ", ["));
    append_escaped(&draft->arena, &draft->message, *label ? label : "here", true);
    text_printf(&draft->arena, &draft->message, "](%zu)", id);
}

static void add_expansions(struct result_builder *draft, const json_t *place)
{
    const json_t *expansions = json_object_get(place, "expansions");
    for (size_t i = 0; i < json_array_size(expansions); i++) {
        const json_t *expansion = json_array_get(expansions, i);
        const char *macro = json_member_text(expansion, "macro");
        add_related(draft, expansion,
                    *macro ? arena_printf(&draft->arena, "in `%s`, expanded here", macro)
                           : "included or expanded here");
    }
}

static void add_sentence(struct result_builder *draft, const char *prefix, const char *text)
{
    if (!text || !*text)
        return;
    text_append(&draft->arena, &draft->message, span_of(prefix));
    append_escaped(&draft->arena, &draft->message, text, false);
}

static void compose_message(struct result_builder *draft)
{
    const json_t *diagnostic = draft->finding->diagnostic;
    add_sentence(draft, "", json_member_text(diagnostic, "message"));
    const json_t *notes = json_object_get(diagnostic, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        add_sentence(draft, "\nNote: ", json_string_value(json_array_get(notes, i)));
    add_sentence(draft,
                 "\nFix: ", json_member_text(json_object_get(diagnostic, "fix"), "description"));
    add_expansions(draft, diagnostic);
    const json_t *related = json_object_get(diagnostic, "related");
    for (size_t i = 0; i < json_array_size(related); i++) {
        const json_t *place = json_array_get(related, i);
        add_related(draft, place, json_member_text(place, "message"));
        add_expansions(draft, place);
    }
}

/* The replacements of the edit's file: a fix has one change for each. */
static json_t *replacements_for(struct result_builder *draft, json_t *changes, const json_t *edit)
{
    json_t *artifact = artifact_at(draft, edit);
    size_t at = 0;
    while (at < json_array_size(changes) &&
           !json_equal(json_object_get(json_array_get(changes, at), "artifactLocation"), artifact))
        at++;
    if (at == json_array_size(changes))
        json_array_append_new(
            changes, json_pack("{s:O,s:[]}", "artifactLocation", artifact, "replacements"));
    json_decref(artifact);
    return json_object_get(json_array_get(changes, at), "replacements");
}

/* NULL for the edits of a stream, which are not ranges of a file. */
static json_t *fixes_of(struct result_builder *draft)
{
    const json_t *fix = json_object_get(draft->finding->diagnostic, "fix");
    const json_t *edits = json_object_get(fix, "edits");
    if (!json_object_get(json_array_get(edits, 0), "line"))
        return NULL;
    json_t *changes = json_array();
    for (size_t i = 0; i < json_array_size(edits); i++) {
        const json_t *edit = json_array_get(edits, i);
        json_array_append_new(replacements_for(draft, changes, edit),
                              json_pack("{s:o,s:{s:O}}", "deletedRegion", region_of(edit),
                                        "insertedContent", "text", json_object_get(edit, "text")));
    }
    return json_pack("[{s:o*,s:o}]", "description",
                     message_of(&draft->arena, json_member_text(fix, "description")),
                     "artifactChanges", changes);
}

/* GitHub reads only the second, and merges results of one file in which it is equal. */
static json_t *fingerprints_of(struct result_builder *draft, const char *target)
{
    struct sarif *sarif = draft->sarif;
    const char *print = fingerprint(&draft->arena, draft->finding->identity, target);
    const char *uri = uri_at(draft, draft->finding->diagnostic);
    const char *key = arena_printf(&sarif->arena, "%s%s", print, uri ? uri : "");
    unsigned *count = name_table_get(&sarif->arena, &sarif->repeats, span_of(key), sizeof *count);
    return json_pack("{s:s,s:s}", "wavelint/v1", print, "primaryLocationLineHash",
                     arena_printf(&draft->arena, "%s:%u", print, ++*count));
}

static json_t *result_of(struct result_builder *draft)
{
    const struct sarif_finding *finding = draft->finding;
    const json_t *diagnostic = finding->diagnostic;
    json_t *targets = json_array();
    const char *target;
    for (size_t i = 0; (target = finding_target(finding->report, diagnostic, i)) && *target; i++)
        json_array_append_new(targets, json_string(target));
    compose_message(draft);
    json_t *result = json_pack(
        "{s:s,s:o*,s:s,s:{s:o},s:[o],s:O,s:o*,s:o,s:{s:o,s:O*}}", "ruleId", finding->identity->rule,
        "ruleIndex", rule_index(finding->identity->rule), "level",
        json_member_text(diagnostic, "severity"), "message", "text",
        json_text_of(draft->message.items), "locations", main_location(draft), "relatedLocations",
        draft->related, "fixes", fixes_of(draft), "partialFingerprints",
        fingerprints_of(draft, finding_target(finding->report, diagnostic, 0)), "properties",
        "targets", targets, "bundle", json_object_get(diagnostic, "bundle"));
    if (uri_at(draft, diagnostic) != uri_at(draft, NULL))
        json_object_set_new(result, "analysisTarget", artifact_at(draft, NULL));
    if (draft->sarif->has_baseline) {
        json_object_set_new(result, "baselineState",
                            json_string(finding->known ? "unchanged" : "new"));
        json_object_set_new(result, "suppressions",
                            finding->known
                                ? json_pack("[{s:s,s:s,s:s}]", "kind", "external", "status",
                                            "accepted", "justification", "In the baseline")
                                : json_array());
    }
    return result;
}

/* Takes over the value. */
static void write_value(struct sarif *sarif, const char *before, json_t *value, size_t flags)
{
    sarif->lost_part |= !value;
    if (value) {
        fputs(before, sarif->stream);
        json_dumpf(value, sarif->stream, JSON_COMPACT | flags);
    }
    json_decref(value);
}

void sarif_begin(struct sarif *sarif)
{
    sarif->notifications = json_array();
    json_t *rules = json_array();
    for (size_t i = 0; rule_at(i); i++)
        json_array_append_new(rules, rule_json(&sarif->arena, rule_at(i)));
    json_t *run = json_pack("{s:{s:{s:s,s:s,s:s,s:o}},s:s}", "tool", "driver", "name", "wavelint",
                            "version", WAVELINT_VERSION, "semanticVersion", WAVELINT_VERSION,
                            "rules", rules, "columnKind", "unicodeCodePoints");
    if (sarif->root)
        json_object_set_new(run, "originalUriBaseIds",
                            json_pack("{s:{s:s}}", ROOT_ID, "uri", sarif->root));
    write_value(sarif, "{\"version\":\"2.1.0\",\"$schema\":\"" SCHEMA "\",\"runs\":[{", run,
                JSON_EMBED);
    fputs(",\n\"results\":[", sarif->stream);
}

void sarif_add(struct sarif *sarif, const struct sarif_finding *finding)
{
    unsigned failures = json_failed_allocations();
    struct result_builder draft = {.sarif = sarif, .finding = finding, .related = json_array()};
    write_value(sarif, sarif->has_results ? ",\n" : "\n", result_of(&draft), 0);
    sarif->has_results = true;
    if (means_unchecked(finding->identity->rule))
        json_array_append_new(
            sarif->notifications,
            json_pack("{s:s,s:o*,s:[o],s:{s:s}}", "level",
                      json_member_text(finding->diagnostic, "severity"), "message",
                      message_of(&draft.arena, json_member_text(finding->diagnostic, "message")),
                      "locations", main_location(&draft), "associatedRule", "id",
                      finding->identity->rule));
    json_decref(draft.related);
    arena_free(&draft.arena);
    sarif->lost_part |= json_failed_allocations() != failures;
}

void sarif_notify(struct sarif *sarif, const char *message)
{
    json_array_append_new(sarif->notifications, json_pack("{s:s,s:o}", "level", "error", "message",
                                                          message_of(&sarif->arena, message)));
}

bool sarif_end(struct sarif *sarif, bool successful, int exit_status)
{
    json_t *rest = json_pack("{s:[{s:b,s:i,s:o}]}", "invocations", "executionSuccessful",
                             successful && !sarif->lost_part, "exitCode", exit_status,
                             "toolExecutionNotifications", sarif->notifications);
    if (sarif->names_standard_input)
        json_object_set_new(rest, "artifacts",
                            json_pack("[{s:o,s:{s:s},s:[s]}]", "location", standard_input(),
                                      "description", "text", "standard input", "roles",
                                      "standardStream"));
    write_value(sarif, "\n],\n", rest, JSON_EMBED);
    fputs("}]}\n", sarif->stream);
    arena_free(&sarif->arena);
    return !sarif->lost_part;
}
