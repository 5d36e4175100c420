#include "cli/output/comparison.h"

#include <stdlib.h>

#include "daemon/process.h"
#include "protocol/json_io.h"
#include "protocol/reports/fingerprint.h"

/* Where several old findings have a new one's pattern, those that also have its margin and its
 * cause are paired first, so that what is left over is most likely what changed. */
enum likeness {
    SAME_DETAIL,
    SAME_PATTERN,
    LIKENESSES,
};

struct old_finding {
    struct span json; /* As text, which is several times smaller. */
    const char *file, *target;
    uint32_t report;
    uint32_t next[LIKENESSES]; /* With the same key, plus 1. */
    bool matched;
};

/* The old findings with one key, from the first that may be unmatched; each plus 1. */
struct chain {
    uint32_t first, last;
};

static bool is_compared(const json_t *diagnostic)
{
    return !means_unchecked(json_member_text(diagnostic, "rule"));
}

static struct span key_of(struct arena *arena, const json_t *report, const json_t *diagnostic,
                          enum likeness likeness)
{
    text_buffer key = {0};
    text_printf(arena, &key, "%s %s %s\n", json_member_text(diagnostic, "rule"),
                json_member_text(diagnostic, "severity"), json_member_text(diagnostic, "pattern"));
    const char *target;
    for (size_t i = 0; (target = finding_target(report, diagnostic, i)); i++)
        text_printf(arena, &key, "%.*s ", (int)strcspn(target, ":"), target);
    if (likeness == SAME_DETAIL)
        text_printf(arena, &key, "%lld %s",
                    json_integer_value(json_object_get(diagnostic, "margin")),
                    json_member_text(diagnostic, "cause"));
    text_printf(arena, &key, "\n%s", json_member_text(diagnostic, "function"));
    return (struct span){key.items, key.count};
}

static struct name_table *table_of(struct comparison *comparison, enum likeness likeness)
{
    return likeness == SAME_DETAIL ? &comparison->by_detail : &comparison->by_pattern;
}

static struct span text_of(struct arena *arena, json_t *diagnostic)
{
    struct json_writer writer = {0};
    json_write(&writer, json_incref(diagnostic), 0);
    char *text = json_writer_finish(&writer);
    if (!text)
        exit_out_of_memory();
    struct span kept = span_of(arena_string(arena, span_of(text)));
    free(text);
    return kept;
}

void comparison_add_old(struct comparison *comparison, const char *file, const json_t *report,
                        bool *flags)
{
    struct arena *arena = comparison->arena;
    const json_t *diagnostics = json_object_get(report, "diagnostics");
    const char *target = arena_string(arena, span_of(json_member_text(report, "target")));
    comparison->reports++;
    for (size_t i = 0; i < json_array_size(diagnostics); i++) {
        json_t *diagnostic = json_array_get(diagnostics, i);
        flags[i] = is_compared(diagnostic);
        if (!flags[i])
            continue;
        *VECTOR_PUSH(arena, &comparison->old) =
            (struct old_finding){.json = text_of(arena, diagnostic),
                                 .file = file,
                                 .target = target,
                                 .report = comparison->reports};
        for (enum likeness likeness = 0; likeness < LIKENESSES; likeness++) {
            struct chain *chain =
                name_table_get(arena, table_of(comparison, likeness),
                               key_of(arena, report, diagnostic, likeness), sizeof *chain);
            *(chain->last ? &comparison->old.items[chain->last - 1].next[likeness]
                          : &chain->first) = comparison->old.count;
            chain->last = comparison->old.count;
        }
    }
}

static bool take_match(struct comparison *comparison, struct span key, enum likeness likeness)
{
    struct chain *chain = name_table_find(comparison->arena, table_of(comparison, likeness), key);
    while (chain && chain->first) {
        struct old_finding *old = &comparison->old.items[chain->first - 1];
        chain->first = old->next[likeness];
        if (!old->matched) {
            old->matched = true;
            return true;
        }
    }
    return false;
}

static void mark_change(json_t *diagnostic, const char *change)
{
    if (json_object_set_new(diagnostic, "change", json_string(change)))
        exit_out_of_memory();
}

void comparison_match_new(struct comparison *comparison, const json_t *report, bool *flags)
{
    struct arena scratch = {0};
    const json_t *diagnostics = json_object_get(report, "diagnostics");
    for (enum likeness likeness = 0; likeness < LIKENESSES; likeness++) {
        for (size_t i = 0; i < json_array_size(diagnostics); i++) {
            json_t *diagnostic = json_array_get(diagnostics, i);
            if (flags[i] || !is_compared(diagnostic))
                continue;
            flags[i] =
                take_match(comparison, key_of(&scratch, report, diagnostic, likeness), likeness);
            if (!flags[i] && likeness == SAME_PATTERN)
                mark_change(diagnostic, "gained");
        }
    }
    arena_free(&scratch);
}

json_t *comparison_next_lost(struct comparison *comparison, const char **file)
{
    const struct old_finding *all = comparison->old.items;
    while (comparison->taken < comparison->old.count && all[comparison->taken].matched)
        comparison->taken++;
    if (comparison->taken == comparison->old.count)
        return NULL;
    const struct old_finding *first = &all[comparison->taken];
    json_t *diagnostics = json_array();
    for (; comparison->taken < comparison->old.count &&
           all[comparison->taken].report == first->report;
         comparison->taken++) {
        if (all[comparison->taken].matched)
            continue;
        json_t *diagnostic = json_parse(all[comparison->taken].json, NULL, &(json_error_t){0});
        mark_change(diagnostic, "lost");
        json_push(&diagnostics, diagnostic);
    }
    *file = first->file;
    json_t *report = json_pack("{s:o,s:s}", "diagnostics", diagnostics, "target", first->target);
    if (!report)
        exit_out_of_memory();
    return report;
}
