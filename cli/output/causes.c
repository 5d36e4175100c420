#include "cli/output/causes.h"

#include <stdlib.h>

#include "base/bits.h"
#include "daemon/process.h"
#include "protocol/json_io.h"
#include "protocol/reports/fingerprint.h"

/* Where an instruction was first reported. */
struct known_code {
    struct cause *cause;
    uint64_t report;
    bool has_source;
};

static json_int_t number_of(const json_t *diagnostic, const char *key)
{
    return json_integer_value(json_object_get(diagnostic, key));
}

/* Less is more urgent. What went unchecked comes first, since it may hide anything. */
static unsigned class_of(const json_t *diagnostic)
{
    struct severity_counts one = {0};
    count_severity(&one, diagnostic);
    if (one.notes)
        return 4;
    if (means_unchecked(json_member_text(diagnostic, "rule")))
        return 0;
    if (one.warnings)
        return 3;
    return json_object_get(diagnostic, "confirmed") ? 1 : 2;
}

static int compare_urgency(const json_t *a, const json_t *b)
{
    int order = compare_unsigned(class_of(a), class_of(b));
    return order ? order : compare_unsigned(number_of(a, "margin"), number_of(b, "margin"));
}

static struct sighting sighting_of(struct arena *arena, const char *file, const json_t *diagnostic)
{
    const json_t *expansions = json_object_get(diagnostic, "expansions");
    const json_t *outermost =
        expansions ? json_array_get(expansions, json_array_size(expansions) - 1) : diagnostic;
    const char *place = "";
    if (json_object_get(diagnostic, "offset") && json_object_get(diagnostic, "bundle"))
        place = arena_printf(
            arena, "0x%llx (%s, bundle %lld)", (unsigned long long)number_of(diagnostic, "offset"),
            json_member_text(diagnostic, "target"), number_of(diagnostic, "bundle"));
    else if (json_object_get(diagnostic, "offset"))
        place = arena_printf(arena, "0x%llx", (unsigned long long)number_of(diagnostic, "offset"));
    else if (json_object_get(diagnostic, "index"))
        place = arena_printf(arena, "#%lld", number_of(diagnostic, "index"));
    else if (json_object_get(outermost, "line") &&
             !strcmp(json_member_text(outermost, "file"), file))
        place = arena_printf(arena, "line %lld", number_of(outermost, "line"));
    else if (json_object_get(outermost, "line"))
        place = arena_printf(arena, "%s:%lld", json_member_text(outermost, "file"),
                             number_of(outermost, "line"));
    const char *member = json_member_text(diagnostic, "member");
    if (*member && json_object_get(diagnostic, "offset"))
        place = arena_printf(arena, "%s of %s", place, member);
    else if (*member && !*place)
        place = arena_string(arena, span_of(member));
    return (struct sighting){file, place, 0};
}

static void take_as_example(struct arena *arena, struct cause *cause, const char *file,
                            json_t *diagnostic)
{
    json_decref(cause->example);
    cause->example = json_incref(diagnostic);
    cause->example_copy = NULL;
    cause->example_at = sighting_of(arena, file, diagnostic);
}

/* The table's entry for a key that need not outlive the call. */
static void *entry_of(struct arena *arena, struct name_table *table, const char *key, size_t size)
{
    void *entry = name_table_find(arena, table, span_of(key));
    return entry ? entry
                 : name_table_get(arena, table, span_of(arena_string(arena, span_of(key))), size);
}

static struct cause *cause_of(struct causes *causes, struct arena *scratch,
                              const json_t *diagnostic)
{
    const char *name = json_member_text(diagnostic, "cause");
    if (!*name)
        name = arena_printf(scratch, "%s %s", json_member_text(diagnostic, "rule"),
                            json_member_text(diagnostic, "message"));
    struct cause *cause = entry_of(causes->arena, &causes->by_name, name, sizeof *cause);
    if (!cause->example) {
        cause->order = causes->list.count;
        *VECTOR_PUSH(causes->arena, &causes->list) = cause;
    }
    return cause;
}

static void add_target(struct arena *arena, struct cause *cause, const char *target)
{
    for (uint32_t i = 0; i < cause->targets.count; i++)
        if (!strcmp(cause->targets.items[i], target))
            return;
    *VECTOR_PUSH(arena, &cause->targets) = arena_string(arena, span_of(target));
}

static void count_file(struct arena *arena, sighting_list *files, const char *file,
                       const json_t *diagnostic)
{
    if (!files->count || strcmp(files->items[files->count - 1].file, file) != 0)
        *VECTOR_PUSH(arena, files) = sighting_of(arena, file, diagnostic);
    files->items[files->count - 1].count++;
}

static void count_in(struct causes *causes, struct cause *cause, const char *file,
                     const json_t *report, json_t *diagnostic)
{
    struct arena *arena = causes->arena;
    if (!cause->example || compare_urgency(diagnostic, cause->example) < 0)
        take_as_example(arena, cause, file, diagnostic);
    count_severity(&cause->counts, diagnostic);
    const char *function = json_member_text(diagnostic, "function"), *target;
    if (*function &&
        (cause->last_report != causes->reports || strcmp(cause->last_function, function) != 0)) {
        cause->functions++;
        cause->last_report = causes->reports;
        cause->last_function = function;
    }
    for (size_t i = 0; (target = finding_target(report, diagnostic, i)) && *target; i++)
        add_target(arena, cause, target);
    count_file(arena, &cause->files, file, diagnostic);
    if (cause->places.count < KEPT_PLACES)
        *VECTOR_PUSH(arena, &cause->places) = sighting_of(arena, file, diagnostic);
    causes->has_copies |= count_all(cause->counts) > 1 && json_object_get(diagnostic, "source");
    if (++causes->findings <= FEW_FINDINGS && json_array_append(causes->first_findings, diagnostic))
        exit_out_of_memory();
}

/* NULL for code without a name, which is too short to be known again. */
static struct known_code *code_of(struct causes *causes, struct arena *scratch,
                                  const json_t *diagnostic)
{
    const char *id = json_member_text(diagnostic, "code_id");
    if (!*id)
        return NULL;
    const char *key = arena_printf(scratch, "%s %s %s %s", id, json_member_text(diagnostic, "rule"),
                                   json_member_text(diagnostic, "severity"),
                                   json_member_text(diagnostic, "message"));
    return entry_of(causes->arena, &causes->by_code, key, sizeof(struct known_code));
}

/* Text makes the better example, since it has labels and can be edited. */
static void note_copy(struct causes *causes, struct cause *cause, const char *file,
                      json_t *diagnostic)
{
    causes->has_copies = true;
    count_file(causes->arena, &cause->copies, file, diagnostic);
    if (!json_equal(json_object_get(cause->example, "code_id"),
                    json_object_get(diagnostic, "code_id")))
        return;
    if (json_object_get(cause->example, "offset") && !json_object_get(diagnostic, "offset")) {
        const char *object = cause->example_at.file;
        take_as_example(causes->arena, cause, file, diagnostic);
        cause->example_copy = object;
    } else if (!cause->example_copy) {
        cause->example_copy = file;
    }
}

/* Equal code from another source line needs a fix of its own. */
static bool is_copy(const struct causes *causes, const struct known_code *code,
                    const json_t *diagnostic)
{
    return code && code->cause && code->report != causes->reports &&
           (!code->has_source || !json_object_get(diagnostic, "source") ||
            json_equal(json_object_get(code->cause->example, "cause"),
                       json_object_get(diagnostic, "cause")));
}

void causes_add(struct causes *causes, const char *file, const json_t *report, bool *repeats)
{
    struct arena scratch = {0};
    if (!causes->first_findings)
        causes->first_findings = json_array();
    causes->reports++;
    const json_t *diagnostics = json_object_get(report, "diagnostics");
    for (size_t i = 0; i < json_array_size(diagnostics); i++) {
        json_t *diagnostic = json_array_get(diagnostics, i);
        struct known_code *code = code_of(causes, &scratch, diagnostic);
        repeats[i] = is_copy(causes, code, diagnostic);
        if (repeats[i]) {
            note_copy(causes, code->cause, file, diagnostic);
            continue;
        }
        struct cause *cause = cause_of(causes, &scratch, diagnostic);
        count_in(causes, cause, file, report, diagnostic);
        if (code)
            *code =
                (struct known_code){cause, causes->reports, json_object_get(diagnostic, "source")};
    }
    arena_free(&scratch);
}

static int compare_causes(const void *left, const void *right)
{
    const struct cause *a = *(const struct cause *const *)left,
                       *b = *(const struct cause *const *)right;
    int order = compare_urgency(a->example, b->example);
    return order ? order : compare_unsigned(a->order, b->order);
}

void causes_rank(struct causes *causes)
{
    if (causes->list.count)
        qsort((void *)causes->list.items, causes->list.count, sizeof(void *), compare_causes);
}

static json_t *cause_to_json(const struct cause *cause)
{
    json_t *targets = json_array(), *files = json_array();
    for (uint32_t i = 0; i < cause->targets.count; i++)
        json_push(&targets, json_text_of(cause->targets.items[i]));
    const sighting_list *const lists[] = {&cause->files, &cause->copies};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        FOR_EACH(const struct sighting, file, lists[i])
            json_push(&files,
                      json_pack("{s:o,s:I,s:o}", "file", json_text_of(file->file), "count",
                                (json_int_t)file->count, "place", json_text_of(file->place)));
    return json_pack("{s:O,s:I,s:I,s:I,s:I,s:o,s:o}", "example", cause->example, "errors",
                     (json_int_t)cause->counts.errors, "warnings",
                     (json_int_t)cause->counts.warnings, "notes", (json_int_t)cause->counts.notes,
                     "functions", (json_int_t)cause->functions, "targets", targets, "files", files);
}

json_t *causes_to_json(const struct causes *causes)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < causes->list.count; i++)
        json_push(&list, cause_to_json(causes->list.items[i]));
    return list;
}

void causes_free(struct causes *causes)
{
    for (uint32_t i = 0; i < causes->list.count; i++)
        json_decref(causes->list.items[i]->example);
    json_decref(causes->first_findings);
}
