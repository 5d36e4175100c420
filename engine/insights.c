#include "engine/insights.h"

#include <stdlib.h>

static struct place outermost(const struct reading *reading, uint32_t insn)
{
    struct place place = reading->locate(reading, insn, POSITION_NONE);
    while (place_outer(&place))
        place = *place_outer(&place);
    return place;
}

struct snapshots *insights_wanted(struct arena *arena, const struct reading *reading,
                                  struct line_range lines)
{
    if (!lines.last)
        return NULL;
    const struct program *program = &reading->program;
    uint64_t *wanted = ARENA_NEW(arena, uint64_t, WORDS_FOR(program->insns.count));
    for (uint32_t i = 0, count = 0; i < program->insns.count && count < MAX_INSIGHTS; i++) {
        arena_spend(arena, 8);
        uint32_t line = outermost(reading, i).line;
        if (line >= lines.first && line <= lines.last &&
            !(program->insns.items[i].traits & T_PSEUDO)) {
            bits_set(wanted, i);
            count++;
        }
    }
    struct snapshots *snapshots = ARENA_NEW(arena, struct snapshots, 1);
    *snapshots = (struct snapshots){.arena = arena, .wanted = wanted};
    return snapshots;
}

static int compare_operations(const struct snapshot_entry *a, const struct snapshot_entry *b)
{
    int order = compare_unsigned(a->insn, b->insn);
    if (!order)
        order = compare_unsigned(a->operation + 1, b->operation + 1);
    return order ? order : strcmp(a->counter, b->counter);
}

/* The first entry of an operation is then its youngest after the wait, if it has one there. */
static int compare_entries(const void *left, const void *right)
{
    const struct snapshot_entry *a = left;
    const struct snapshot_entry *b = right;
    int order = compare_operations(a, b);
    if (!order)
        order = compare_unsigned(a->before_wait, b->before_wait);
    return order ? order : compare_unsigned(a->age, b->age);
}

static int compare_flights(const void *left, const void *right)
{
    const struct flight *a = left;
    const struct flight *b = right;
    int order = compare_unsigned(b->count, a->count);
    if (!order)
        order = strcmp(a->counter, b->counter);
    return order ? order : compare_unsigned(a->place.line, b->place.line);
}

static const char *registers_of(struct arena *arena, const struct program *program,
                                const struct snapshot_entry *entry)
{
    text_buffer names = {0};
    FOR_EACH_OPERAND(operand, program, &program->insns.items[entry->operation])
        if (operand->count && operand->role != ROLE_IMPLICIT &&
            (entry->holds_sources ? operand->read : operand->written))
            text_printf(arena, &names, "%s%s", names.count ? ", " : "",
                        reg_name(arena, operand->first, operand->count, HALF_BOTH));
    return names.items;
}

static void add_flight(struct arena *arena, const struct reading *reading, struct insight *insight,
                       const struct snapshot_entry *entry)
{
    struct flight flight = {
        .from_caller = entry->operation == NO_INSN, .counter = entry->counter, .count = entry->age};
    if (!flight.from_caller) {
        flight.place = reading->locate(reading, entry->operation, POSITION_NONE);
        flight.registers = registers_of(arena, &reading->program, entry);
    }
    flight_list *list = entry->before_wait ? &insight->retired : &insight->pending;
    *VECTOR_PUSH(arena, list) = flight;
    arena_spend(arena, 32);
}

static void sort_flights(flight_list *list)
{
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare_flights);
}

void report_add_insights(struct report *report, const struct reading *reading,
                         struct snapshots *snapshots)
{
    struct arena *arena = &report->arena;
    const struct snapshot_entry *entries = snapshots->entries.items;
    uint32_t count = snapshots->entries.count;
    if (count)
        qsort(snapshots->entries.items, count, sizeof *entries, compare_entries);
    uint32_t at = 0;
    for (uint32_t index = 0; index < reading->program.insns.count; index++) {
        if (!bits_test(snapshots->wanted, index))
            continue;
        struct insight insight = {.place = outermost(reading, index),
                                  .is_wait = reading->program.insns.items[index].traits & T_WAIT};
        for (; at < count && entries[at].insn == index; at++)
            if (!at || compare_operations(&entries[at - 1], &entries[at]))
                add_flight(arena, reading, &insight, &entries[at]);
        sort_flights(&insight.retired);
        sort_flights(&insight.pending);
        *VECTOR_PUSH(arena, &report->insights) = insight;
    }
}
