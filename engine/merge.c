#include "engine/merge.h"

#include <inttypes.h>

#include "checks/rules.h"
#include "checks/slack/slack.h"

static void describe_place(struct arena *arena, text_buffer *text, const struct place *place)
{
    for (; place; place = place->expanded_from)
        text_printf(arena, text, "\n%s:%u:%u:%u:%" PRIu64, place->file ? place->file : "",
                    place->line, place->column, place->index, place->offset);
}

/* Notes are left out: they name the processor, and the first one's explain the fault as well. */
static struct span identity_of(struct arena *arena, const struct diagnostic *diagnostic)
{
    text_buffer text = {0};
    text_printf(arena, &text, "%s %d %s\n%s", diagnostic->rule->id, diagnostic->severity,
                diagnostic->message, diagnostic->fix ? diagnostic->fix : "");
    describe_place(arena, &text, &diagnostic->place);
    FOR_EACH(const struct related_place, related, &diagnostic->related) {
        text_append(arena, &text, span_of("\n"));
        describe_place(arena, &text, &related->place);
    }
    return (struct span){text.items, text.count};
}

/* Returns whether any of them is new. */
static bool add_diagnostics(struct merge *merge, const struct diagnostic *items, uint32_t count,
                            const struct target *target)
{
    struct report *report = merge->report;
    struct arena *arena = &report->arena;
    const char *name = target_name(arena, target);
    uint32_t before = report->diagnostics.count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *known =
            name_table_get(arena, &merge->known, identity_of(arena, &items[i]), sizeof *known);
        bool repeats = *known;
        if (!repeats) {
            *VECTOR_PUSH(arena, &report->diagnostics) = items[i];
            *known = report->diagnostics.count;
        }
        struct diagnostic *kept = &report->diagnostics.items[*known - 1];
        if (!repeats) /* The list grows in this arena, and not in the part's. */
            memset(&kept->sites, 0, sizeof kept->sites);
        kept->margin = min_unsigned(kept->margin, items[i].margin);
        if (items[i].sites.count)
            *VECTOR_PUSH(arena, &kept->sites) = items[i].insn;
        if (items[i].declined && !kept->declined) {
            kept->declined = arena_string(arena, span_of(items[i].declined));
            kept->edits.count = 0;
        }
        if (!kept->targets.count || kept->targets.items[kept->targets.count - 1] != name)
            *VECTOR_PUSH(arena, &kept->targets) = name;
    }
    merge->target_count++;
    return report->diagnostics.count != before;
}

/* Each target may include other files. */
static void add_missing_files(struct merge *merge, name_list names)
{
    struct arena *arena = &merge->report->arena;
    for (uint32_t i = 0; i < names.count; i++) {
        const char *name = arena_string(arena, span_of(names.items[i]));
        bool *listed = name_table_get(arena, &merge->missing_files, span_of(name), sizeof *listed);
        if (!*listed)
            *VECTOR_PUSH(arena, &merge->report->missing_files) = name;
        *listed = true;
    }
}

struct merge merge_start(struct report *report, const struct target *target)
{
    struct merge merge = {.report = report};
    const struct diagnostic *items = report->diagnostics.items;
    uint32_t count = report->diagnostics.count;
    memset(&report->diagnostics, 0, sizeof report->diagnostics);
    add_diagnostics(&merge, items, count, target);
    name_list missing_files = report->missing_files;
    report->missing_files = (name_list){0};
    add_missing_files(&merge, missing_files);
    return merge;
}

void merge_add(struct merge *merge, struct report *part, const struct target *target)
{
    struct report *report = merge->report;
    report->complete &= part->complete;
    add_missing_files(merge, part->missing_files);
    if (part->instructions > report->instructions)
        report->instructions = part->instructions;
    if (part->lds_accesses.placed + part->lds_accesses.unplaced >
        report->lds_accesses.placed + report->lds_accesses.unplaced)
        report->lds_accesses = part->lds_accesses;
    if (add_diagnostics(merge, part->diagnostics.items, part->diagnostics.count, target)) {
        *VECTOR_PUSH(&report->arena, &report->other_arenas) = part->arena;
        part->arena = (struct arena){0};
    }
    report_free(part);
}

/* A comment, a wait or a nop that one target needs is not spare. */
static bool needs_every_target(const struct rule *rule)
{
    return rule == &unused_allowance_rule || rule == &spare_wait_rule || rule == &spare_nop_rule;
}

void merge_finish(struct merge *merge)
{
    struct report *report = merge->report;
    uint32_t kept = 0;
    FOR_EACH(const struct diagnostic, diagnostic, &report->diagnostics)
        if (!needs_every_target(diagnostic->rule) ||
            diagnostic->targets.count == merge->target_count)
            report->diagnostics.items[kept++] = *diagnostic;
    report->diagnostics.count = kept;
}
