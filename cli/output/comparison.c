#include "cli/output/comparison.h"

#include <stdlib.h>

#include "cli/output/likeness.h"
#include "daemon/process.h"
#include "protocol/json_io.h"
#include "protocol/reports/fingerprint.h"

/* Where several old findings are like a new one, those that also have its margin and its cause are
 * paired first, so that what is left over is most likely what changed. */
enum round {
    SAME_DETAIL,
    SAME_LIKENESS,
    ROUNDS,
};

struct old_finding {
    struct span json; /* As text, which is several times smaller. */
    const char *file, *target;
    uint32_t report, leader;
    uint32_t unmatched; /* Of a leader: how many of its slots. */
};

/* An old finding for one of its targets. */
struct old_slot {
    uint32_t finding;
    uint32_t next[ROUNDS]; /* With the same key, plus 1. */
    bool matched;
};

/* The slots with one key, from the first that may be unmatched; each plus 1. */
struct chain {
    uint32_t first, last;
};

/* A finding in code that a build may hold again, as text and as an object. */
struct meeting {
    uint32_t report;
    bool is_gained;
};

static bool is_compared(const json_t *diagnostic)
{
    return !means_unchecked(json_member_text(diagnostic, "rule"));
}

static struct span key_of(struct arena *arena, const json_t *diagnostic, const char *target,
                          enum round round)
{
    const char *detail =
        round == SAME_LIKENESS
            ? ""
            : arena_printf(arena, "%lld %s",
                           json_integer_value(json_object_get(diagnostic, "margin")),
                           json_member_text(diagnostic, "cause"));
    return span_of(arena_printf(arena, "%.*s %s\n%s", (int)strcspn(target, ":"), target, detail,
                                likeness_of(arena, diagnostic)));
}

static struct name_table *table_of(struct comparison *comparison, enum round round)
{
    return round == SAME_DETAIL ? &comparison->by_detail : &comparison->by_likeness;
}

/* One without an id has a meeting of its own. */
static struct meeting *meet(struct comparison *comparison, bool is_old, const json_t *diagnostic)
{
    struct arena *arena = comparison->arena;
    const char *id = json_member_text(diagnostic, "code_id");
    struct meeting *meeting =
        *id ? name_table_get(arena, &comparison->met[is_old],
                             span_of(arena_printf(arena, "%s %s %s", id,
                                                  json_member_text(diagnostic, "severity"),
                                                  json_member_text(diagnostic, "message"))),
                             sizeof *meeting)
            : ARENA_NEW(arena, struct meeting, 1);
    meeting->report = meeting->report ? meeting->report : comparison->reports;
    return meeting;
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

static void add_slot(struct comparison *comparison, const json_t *diagnostic, const char *target)
{
    struct arena *arena = comparison->arena;
    *VECTOR_PUSH(arena, &comparison->slots) =
        (struct old_slot){.finding = comparison->old.count - 1};
    comparison->old.items[comparison->old.count - 1].unmatched++;
    for (enum round round = 0; round < ROUNDS; round++) {
        struct chain *chain =
            name_table_get(arena, table_of(comparison, round),
                           key_of(arena, diagnostic, target, round), sizeof *chain);
        *(chain->last ? &comparison->slots.items[chain->last - 1].next[round] : &chain->first) =
            comparison->slots.count;
        chain->last = comparison->slots.count;
    }
}

void comparison_add_old(struct comparison *comparison, const char *file, const json_t *report,
                        bool *flags)
{
    struct arena *arena = comparison->arena, scratch = {0};
    const json_t *diagnostics = json_object_get(report, "diagnostics");
    const char *first_target = arena_string(arena, span_of(json_member_text(report, "target"))),
               *target;
    const uint32_t *leaders = find_leaders(&scratch, diagnostics);
    uint32_t *kept_as =
        ARENA_NEW(&scratch, uint32_t, json_array_size(diagnostics) + 1); /* Plus 1. */
    comparison->reports++;
    for (size_t i = 0; i < json_array_size(diagnostics); i++) {
        json_t *diagnostic = json_array_get(diagnostics, i);
        flags[i] = is_compared(diagnostic);
        if (!flags[i] || meet(comparison, true, diagnostic)->report != comparison->reports)
            continue;
        kept_as[i] = comparison->old.count + 1;
        uint32_t leader = kept_as[leaders[i]] ? kept_as[leaders[i]] : kept_as[i];
        *VECTOR_PUSH(arena, &comparison->old) = (struct old_finding){
            text_of(arena, diagnostic), file, first_target, comparison->reports, leader - 1, 0};
        for (size_t k = 0; leader == kept_as[i] && (target = finding_target(report, diagnostic, k));
             k++)
            add_slot(comparison, diagnostic, target);
    }
    arena_free(&scratch);
}

static bool take_match(struct comparison *comparison, struct span key, enum round round)
{
    struct chain *chain = name_table_find(comparison->arena, table_of(comparison, round), key);
    while (chain && chain->first) {
        struct old_slot *slot = &comparison->slots.items[chain->first - 1];
        chain->first = slot->next[round];
        if (!slot->matched) {
            slot->matched = true;
            comparison->old.items[slot->finding].unmatched--;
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

/* A new finding for one of its targets. */
struct new_slot {
    uint32_t finding;
    const char *target; /* NULL once it is matched. */
};

void comparison_match_new(struct comparison *comparison, const json_t *report, bool *flags)
{
    struct arena scratch = {0};
    const json_t *diagnostics = json_object_get(report, "diagnostics");
    uint32_t count = (uint32_t)json_array_size(diagnostics);
    const uint32_t *leaders = find_leaders(&scratch, diagnostics);
    struct meeting **meetings = ARENA_NEW(&scratch, struct meeting *, count + 1);
    VECTOR(struct new_slot) slots = {0};
    const char *target;
    comparison->reports++;
    for (uint32_t i = 0; i < count; i++) {
        const json_t *diagnostic = json_array_get(diagnostics, i);
        meetings[i] = meet(comparison, false, diagnostic);
        bool leads = is_compared(diagnostic) && leaders[i] == i &&
                     meetings[i]->report == comparison->reports;
        for (size_t k = 0; leads && (target = finding_target(report, diagnostic, k)); k++)
            *VECTOR_PUSH(&scratch, &slots) = (struct new_slot){i, target};
    }
    for (enum round round = 0; round < ROUNDS; round++)
        FOR_EACH(struct new_slot, slot, &slots)
            if (slot->target &&
                take_match(comparison,
                           key_of(&scratch, json_array_get(diagnostics, slot->finding),
                                  slot->target, round),
                           round))
                slot->target = NULL;
    FOR_EACH(const struct new_slot, slot, &slots)
        meetings[slot->finding]->is_gained |= slot->target != NULL;
    for (uint32_t i = 0; i < count; i++) {
        bool is_gained = meetings[leaders[i]]->is_gained;
        flags[i] = !is_gained && is_compared(json_array_get(diagnostics, i));
        if (is_gained)
            mark_change(json_array_get(diagnostics, i), "gained");
    }
    arena_free(&scratch);
}

json_t *comparison_next_lost(struct comparison *comparison, const char **file)
{
    const struct old_finding *all = comparison->old.items;
    while (comparison->taken < comparison->old.count &&
           !all[all[comparison->taken].leader].unmatched)
        comparison->taken++;
    if (comparison->taken == comparison->old.count)
        return NULL;
    const struct old_finding *first = &all[comparison->taken];
    json_t *diagnostics = json_array();
    for (; comparison->taken < comparison->old.count &&
           all[comparison->taken].report == first->report;
         comparison->taken++) {
        if (!all[all[comparison->taken].leader].unmatched)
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
