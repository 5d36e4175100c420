/* Values belong to an arena, so running out of memory abandons one step and leaks nothing. NULL is
 * a value left out. The log's frame is written as text, so that results need not be held until the
 * end. */
#include "protocol/reports/sarif.h"

#include "checks/rules.h"
#include "protocol/json_arena.h"
#include "protocol/reports/demangle.h"
#include "protocol/reports/leading_frame.h"
#include "protocol/reports/report_json.h"

#define SCHEMA                                                                                     \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
#define ROOT_ID "SRCROOT"
/* `<stdin>`. GitHub refuses a log in which a result has no URI. */
#define STANDARD_INPUT_URI "%3Cstdin%3E"

/* One step: a result, a notification, or an end of the log. */
struct step {
    struct sarif *sarif;
    struct arena arena;
    const struct sarif_finding *finding;
    const char *notice;
    bool successful;
    int exit_status;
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
    return *text ? pack(arena, "{s:O}", "text", string_of(arena, escaped.items)) : NULL;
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
    return pack(arena, "{s:s,s:O,s:O,s:O,s:{s:b,s:s},s:{s:[s%]}}", "id", rule->id,
                "shortDescription", message_of(arena, rule->summary), "fullDescription",
                message_of(arena, rule->explanation), "help", message_of(arena, help.items),
                "defaultConfiguration", "enabled", !rule->opt_in, "level",
                severity_name(rule->severity), "properties", "tags", rule->id,
                strcspn(rule->id, "/"));
}

/* NULL for a rule that only a later daemon knows. */
static json_t *rule_index(struct arena *arena, const char *id)
{
    for (size_t i = 0; rule_at(i); i++)
        if (!strcmp(rule_at(i)->id, id))
            return pack(arena, "i", (int)i);
    return NULL;
}

static const char *uri_at(const struct step *step, const json_t *place)
{
    const char *file = json_member_text(place, "file");
    return step->sarif->uri_of(step->sarif->self, *file ? file : step->finding->input);
}

static json_t *standard_input(struct arena *arena)
{
    return pack(arena, "{s:s,s:s,s:i}", "uri", STANDARD_INPUT_URI, "uriBaseId", ROOT_ID, "index",
                0);
}

static json_t *artifact_at(struct step *step, const json_t *place)
{
    const char *uri = uri_at(step, place);
    step->sarif->names_standard_input |= !uri;
    if (!uri)
        return standard_input(&step->arena);
    return pack(&step->arena, strchr(uri, ':') ? "{s:s}" : "{s:s,s:s}", "uri", uri, "uriBaseId",
                ROOT_ID);
}

static json_t *region_of(struct step *step, const json_t *place)
{
    json_t *line = json_object_get(place, "line");
    return line ? pack(&step->arena, "{s:O,s:O*,s:O*,s:O*}", "startLine", line, "startColumn",
                       json_object_get(place, "column"), "endLine",
                       json_object_get(place, "end_line"), "endColumn",
                       json_object_get(place, "end_column"))
                : NULL;
}

/* An offset is an address within its code object, not a position in the file. */
static json_t *location_of(struct step *step, const json_t *place, const char *label)
{
    json_t *offset = json_object_get(place, "offset"), *index = json_object_get(place, "index");
    json_t *address = offset ? pack(&step->arena, "{s:O,s:O*,s:s}", "absoluteAddress", offset,
                                    "length", json_object_get(place, "size"), "kind", "instruction")
                             : NULL;
    json_t *properties = offset || index
                             ? pack(&step->arena, "{s:O*,s:O*}", "index", index, "instruction",
                                    json_object_get(json_object_get(place, "excerpt"), "text"))
                             : NULL;
    return pack(&step->arena, "{s:{s:O,s:O*,s:O*},s:O*,s:O*}", "physicalLocation",
                "artifactLocation", artifact_at(step, place), "region", region_of(step, place),
                "address", address, "message", message_of(&step->arena, label), "properties",
                properties);
}

static void set_function(struct step *step, json_t *location, const json_t *place)
{
    json_t *function = json_object_get(place, "function");
    if (!function)
        return;
    const char *name = json_member_text(place, "function");
    const char *readable = demangled(&step->arena, name);
    set_member(&step->arena, location, "logicalLocations",
               pack(&step->arena, "[{s:O,s:O*,s:s}]", "name", function, "fullyQualifiedName",
                    readable == name ? NULL : string_of(&step->arena, readable), "kind",
                    "function"));
}

static json_t *main_location(struct step *step)
{
    const json_t *diagnostic = step->finding->diagnostic;
    json_t *location = location_of(step, diagnostic, json_member_text(diagnostic, "label"));
    set_function(step, location, diagnostic);
    return location;
}

static void add_stack(struct step *step, json_t *stacks, const json_t *place, const char *label)
{
    const json_t *source = json_object_get(place, "source"), *frame;
    if (!json_array_size(source))
        return;
    json_t *frames = pack(&step->arena, "[]");
    for (size_t i = 0; (frame = json_array_get(source, i)); i++) {
        json_t *location = location_of(step, frame, "");
        set_function(step, location, frame);
        add_item(&step->arena, frames,
                 pack(&step->arena, json_object_get(frame, "library") ? "{s:O,s:{s:b}}" : "{s:O}",
                      "location", location, "properties", "library", true));
    }
    json_t *stack = pack(&step->arena, "{s:O*,s:O}", "message", message_of(&step->arena, label),
                         "frames", frames);
    /* The schema wants no two alike, and unrolled code repeats its chains. */
    for (size_t i = 0; i < json_array_size(stacks); i++)
        if (json_equal(json_array_get(stacks, i), stack))
            return;
    add_item(&step->arena, stacks, stack);
}

/* The finding's chain of inlined calls, then those of its related places; NULL if there is none. */
static json_t *stacks_of(struct step *step)
{
    const json_t *diagnostic = step->finding->diagnostic, *place;
    const json_t *related = json_object_get(diagnostic, "related");
    json_t *stacks = pack(&step->arena, "[]");
    add_stack(step, stacks, diagnostic, json_member_text(diagnostic, "label"));
    for (size_t i = 0; (place = json_array_get(related, i)); i++)
        add_stack(step, stacks, place, json_member_text(place, "message"));
    return json_array_size(stacks) ? stacks : NULL;
}

/* GitHub shows a related location only if the message links to it. */
static void add_related(struct step *step, const json_t *place, const char *label)
{
    json_t *location = location_of(step, place, label);
    size_t id = json_array_size(step->related) + 1;
    set_member(&step->arena, location, "id", pack(&step->arena, "I", (json_int_t)id));
    add_item(&step->arena, step->related, location);
    text_append(&step->arena, &step->message, span_of(id == 1 ? "\nSee: [" : ", ["));
    append_escaped(&step->arena, &step->message, *label ? label : "here", true);
    text_printf(&step->arena, &step->message, "](%zu)", id);
}

static void add_expansions(struct step *step, const json_t *place)
{
    const json_t *expansions = json_object_get(place, "expansions");
    for (size_t i = 0; i < json_array_size(expansions); i++) {
        const json_t *expansion = json_array_get(expansions, i);
        const char *macro = json_member_text(expansion, "macro");
        add_related(step, expansion,
                    *macro ? arena_printf(&step->arena, "in `%s`, expanded here", macro)
                           : "included or expanded here");
    }
}

/* GitHub shows no stacks, so the user's own line is a related location too. */
static void add_users_line(struct step *step, const json_t *diagnostic)
{
    const json_t *frame = leading_frame(diagnostic);
    if (frame &&
        !(json_equal(json_object_get(frame, "file"), json_object_get(diagnostic, "file")) &&
          json_equal(json_object_get(frame, "line"), json_object_get(diagnostic, "line"))))
        add_related(step, frame, "compiled from here");
}

static void add_sentence(struct step *step, const char *prefix, const char *text)
{
    if (!text || !*text)
        return;
    text_append(&step->arena, &step->message, span_of(prefix));
    append_escaped(&step->arena, &step->message, text, false);
}

static void compose_message(struct step *step)
{
    const json_t *diagnostic = step->finding->diagnostic;
    add_sentence(step, "", json_member_text(diagnostic, "message"));
    add_sentence(step, "\nMember: ", json_member_text(diagnostic, "member"));
    const json_t *notes = json_object_get(diagnostic, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        add_sentence(step, "\nNote: ", json_string_value(json_array_get(notes, i)));
    add_sentence(step, "\nKnown fault: ", json_member_text(diagnostic, "llvm_fault"));
    add_sentence(step,
                 "\nFix: ", json_member_text(json_object_get(diagnostic, "fix"), "description"));
    add_expansions(step, diagnostic);
    const json_t *related = json_object_get(diagnostic, "related");
    for (size_t i = 0; i < json_array_size(related); i++) {
        const json_t *place = json_array_get(related, i);
        add_related(step, place, json_member_text(place, "message"));
        add_expansions(step, place);
    }
    add_users_line(step, diagnostic);
}

/* The replacements of the edit's file: a fix has one change for each. */
static json_t *replacements_for(struct step *step, json_t *changes, const json_t *edit)
{
    json_t *artifact = artifact_at(step, edit);
    size_t at = 0;
    while (at < json_array_size(changes) &&
           !json_equal(json_object_get(json_array_get(changes, at), "artifactLocation"), artifact))
        at++;
    if (at == json_array_size(changes))
        add_item(&step->arena, changes,
                 pack(&step->arena, "{s:O,s:[]}", "artifactLocation", artifact, "replacements"));
    return json_object_get(json_array_get(changes, at), "replacements");
}

/* NULL for the edits of a stream, which are not ranges of a file. */
static json_t *fixes_of(struct step *step)
{
    const json_t *fix = json_object_get(step->finding->diagnostic, "fix");
    const json_t *edits = json_object_get(fix, "edits");
    if (!json_object_get(json_array_get(edits, 0), "line"))
        return NULL;
    json_t *changes = pack(&step->arena, "[]");
    for (size_t i = 0; i < json_array_size(edits); i++) {
        const json_t *edit = json_array_get(edits, i);
        add_item(&step->arena, replacements_for(step, changes, edit),
                 pack(&step->arena, "{s:O,s:{s:O}}", "deletedRegion", region_of(step, edit),
                      "insertedContent", "text", json_object_get(edit, "text")));
    }
    return pack(&step->arena, "[{s:O*,s:O}]", "description",
                message_of(&step->arena, json_member_text(fix, "description")), "artifactChanges",
                changes);
}

/* GitHub reads only the second, and merges results of one file in which it is equal. */
static json_t *fingerprints_of(struct step *step, const char *target)
{
    struct sarif *sarif = step->sarif;
    const char *print = fingerprint(&step->arena, step->finding->identity, target);
    const char *uri = uri_at(step, step->finding->diagnostic);
    const char *key = arena_printf(&sarif->arena, "%s%s", print, uri ? uri : "");
    unsigned *count = name_table_get(&sarif->arena, &sarif->repeats, span_of(key), sizeof *count);
    return pack(&step->arena, "{s:s,s:s}", "wavelint/v1", print, "primaryLocationLineHash",
                arena_printf(&step->arena, "%s:%u", print, ++*count));
}

static json_t *properties_of(struct step *step, json_t *targets)
{
    static const char *const copied[] = {"member", "bundle",    "witness", "cause",     "pattern",
                                         "margin", "confirmed", "author",  "llvm_fault"};
    json_t *properties = pack(&step->arena, "{s:O}", "targets", targets);
    for (size_t i = 0; i < COUNT_OF(copied); i++) {
        json_t *value = json_object_get(step->finding->diagnostic, copied[i]);
        if (value)
            set_member(&step->arena, properties, copied[i], value);
    }
    return properties;
}

static json_t *result_of(struct step *step)
{
    const struct sarif_finding *finding = step->finding;
    const json_t *diagnostic = finding->diagnostic;
    json_t *targets = pack(&step->arena, "[]");
    const char *target;
    for (size_t i = 0; (target = finding_target(finding->report, diagnostic, i)) && *target; i++)
        add_item(&step->arena, targets, string_of(&step->arena, target));
    compose_message(step);
    json_t *result = pack(&step->arena, "{s:s,s:O*,s:s,s:{s:O},s:[O],s:O,s:O*,s:O*,s:O,s:O}",
                          "ruleId", finding->identity->rule, "ruleIndex",
                          rule_index(&step->arena, finding->identity->rule), "level",
                          json_member_text(diagnostic, "severity"), "message", "text",
                          string_of(&step->arena, step->message.items), "locations",
                          main_location(step), "relatedLocations", step->related, "stacks",
                          stacks_of(step), "fixes", fixes_of(step), "partialFingerprints",
                          fingerprints_of(step, finding_target(finding->report, diagnostic, 0)),
                          "properties", properties_of(step, targets));
    if (uri_at(step, diagnostic) != uri_at(step, NULL))
        set_member(&step->arena, result, "analysisTarget", artifact_at(step, NULL));
    if (step->sarif->has_baseline) {
        set_member(&step->arena, result, "baselineState",
                   string_of(&step->arena, finding->known ? "unchanged" : "new"));
        set_member(&step->arena, result, "suppressions",
                   finding->known ? pack(&step->arena, "[{s:s,s:s,s:s}]", "kind", "external",
                                         "status", "accepted", "justification", "In the baseline")
                                  : pack(&step->arena, "[]"));
    }
    return result;
}

static void write_value(struct step *step, const char *before, json_t *value, size_t flags)
{
    FILE *stream = step->sarif->stream;
    fputs(before, stream);
    if (json_dumpf(value, stream, JSON_COMPACT | flags) && !ferror(stream))
        arena_fail(&step->arena);
}

static void run_step(struct step *step, void (*work)(void *step))
{
    struct guard guard = {0};
    step->arena.guard = step->sarif->arena.guard = &guard;
    step->sarif->lost_part |= guard_run(&guard, work, step) != STOP_NONE;
    step->sarif->arena.guard = NULL;
    arena_free(&step->arena);
}

static void write_head(void *data)
{
    struct step *step = data;
    struct sarif *sarif = step->sarif;
    struct arena *arena = &step->arena;
    sarif->notifications = pack(&sarif->arena, "[]");
    json_t *rules = pack(arena, "[]");
    for (size_t i = 0; rule_at(i); i++)
        add_item(arena, rules, rule_json(arena, rule_at(i)));
    json_t *run = pack(arena, "{s:{s:{s:s,s:s,s:s,s:O}},s:s}", "tool", "driver", "name", "wavelint",
                       "version", WAVELINT_VERSION, "semanticVersion", WAVELINT_VERSION, "rules",
                       rules, "columnKind", "unicodeCodePoints");
    if (sarif->root)
        set_member(arena, run, "originalUriBaseIds",
                   pack(arena, "{s:{s:s}}", ROOT_ID, "uri", sarif->root));
    write_value(step, "{\"version\":\"2.1.0\",\"$schema\":\"" SCHEMA "\",\"runs\":[{", run,
                JSON_EMBED);
    fputs(",\n\"results\":[", sarif->stream);
}

static void write_result(void *data)
{
    struct step *step = data;
    struct sarif *sarif = step->sarif;
    struct arena *arena = &step->arena;
    const struct sarif_finding *finding = step->finding;
    step->related = pack(arena, "[]");
    write_value(step, sarif->has_results ? ",\n" : "\n", result_of(step), 0);
    sarif->has_results = true;
    if (means_unchecked(finding->identity->rule))
        add_item(arena, sarif->notifications,
                 pack(arena, "{s:s,s:O*,s:[O],s:{s:s}}", "level",
                      json_member_text(finding->diagnostic, "severity"), "message",
                      message_of(arena, json_member_text(finding->diagnostic, "message")),
                      "locations", main_location(step), "associatedRule", "id",
                      finding->identity->rule));
}

static void keep_notice(void *data)
{
    struct step *step = data;
    struct arena *arena = &step->arena;
    add_item(
        arena, step->sarif->notifications,
        pack(arena, "{s:s,s:O}", "level", "error", "message", message_of(arena, step->notice)));
}

static void write_tail(void *data)
{
    struct step *step = data;
    struct sarif *sarif = step->sarif;
    struct arena *arena = &step->arena;
    json_t *rest = pack(arena, "{s:[{s:b,s:i,s:O}]}", "invocations", "executionSuccessful",
                        step->successful && !sarif->lost_part, "exitCode", step->exit_status,
                        "toolExecutionNotifications", sarif->notifications);
    if (sarif->names_standard_input)
        set_member(arena, rest, "artifacts",
                   pack(arena, "[{s:O,s:{s:s},s:[s]}]", "location", standard_input(arena),
                        "description", "text", "standard input", "roles", "standardStream"));
    if (sarif->lds_accesses.placed || sarif->lds_accesses.unplaced)
        set_member(arena, rest, "properties",
                   pack(arena, "{s:{s:I,s:I}}", "lds_accesses", "placed",
                        (json_int_t)sarif->lds_accesses.placed, "unplaced",
                        (json_int_t)sarif->lds_accesses.unplaced));
    write_value(step, "\n],\n", rest, JSON_EMBED);
    fputs("}]}\n", sarif->stream);
}

void sarif_begin(struct sarif *sarif)
{
    run_step(&(struct step){.sarif = sarif}, write_head);
}

void sarif_add(struct sarif *sarif, const struct sarif_finding *finding)
{
    run_step(&(struct step){.sarif = sarif, .finding = finding}, write_result);
}

void sarif_notify(struct sarif *sarif, const char *message)
{
    run_step(&(struct step){.sarif = sarif, .notice = message}, keep_notice);
}

bool sarif_end(struct sarif *sarif, bool successful, int exit_status)
{
    run_step(&(struct step){.sarif = sarif, .successful = successful, .exit_status = exit_status},
             write_tail);
    arena_free(&sarif->arena);
    return !sarif->lost_part;
}
