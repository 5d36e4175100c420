#include "checks/race/judge/barrier_places.h"

#include "checks/race/run/uniformity.h"

static bool all_waves_pass(const struct hearing *hearing, uint32_t node)
{
    struct group_runner *runner = hearing->runner;
    return !is_uneven(runner, node) &&
           hearing->visitors[node] == (uint32_t)(BIT(runner->group.waves) - 1);
}

static struct gap last_gap_of(const struct program *program, const struct node *node)
{
    uint32_t last = node->end - 1;
    while (last > node->first && program->insns.items[last - 1].traits & T_CONTROL)
        last--;
    return (struct gap){last, !(program->insns.items[last].traits & T_CONTROL)};
}

static bool holds_gap(const struct barrier_places *places, struct gap gap)
{
    for (unsigned i = 0; i < places->count; i++)
        if (same_gap(places->gaps[i], gap))
            return true;
    return false;
}

static bool separates(struct hearing *hearing, const struct meeting *meeting, struct gap gap)
{
    const struct run *run = hearing->run;
    const struct lifetime *later = meeting->sides[1];
    const struct trace *trace = &run->traces[later->access->wave];
    struct position first = lifetime_position(run, meeting->sides[0]),
                    last = lifetime_position(run, later);
    for (uint32_t at = trace->events.items[later->access->event].passage + 1;
         at-- > later->start->passage && runner_spend(hearing->runner, 1);) {
        struct position position = {trace->passages.items[at], gap.insn + gap.after};
        const struct node *node = &hearing->runner->plan->graph->nodes.items[position.passage.node];
        if (gap.insn >= node->first && gap.insn < node->end &&
            compare_positions(run, position, last) <= 0)
            return compare_positions(run, first, position) < 0;
    }
    return false;
}

bool barrier_places_serve(struct hearing *hearing, const struct meeting *meeting,
                          struct barrier_places *places)
{
    struct barrier_places kept = {0};
    for (unsigned i = 0; i < places->count; i++)
        if (separates(hearing, meeting, places->gaps[i]))
            kept.gaps[kept.count++] = places->gaps[i];
    *places = kept.count ? kept : *places;
    return kept.count;
}

struct barrier_places barrier_places_for(struct hearing *hearing, const struct meeting *meeting,
                                         bool *leaves_loop)
{
    const struct group_runner *runner = hearing->runner;
    const struct run *run = hearing->run;
    const struct lifetime *later = meeting->sides[1];
    const struct trace *trace = &run->traces[later->access->wave];
    struct position earlier = lifetime_position(run, meeting->sides[0]);
    uint32_t last = trace->events.items[later->access->event].passage;
    struct barrier_places places = {0};
    bool has_best = false;
    *leaves_loop = false;
    for (uint32_t at = last + 1; at-- > later->start->passage && places.count < MAX_PLACES &&
                                 runner_spend(hearing->runner, 1);) {
        struct passage passage = trace->passages.items[at];
        const struct node *node = &runner->plan->graph->nodes.items[passage.node];
        if (node->first == node->end)
            continue;
        struct gap gap = at == last ? (struct gap){later->access->insn, false}
                                    : last_gap_of(runner->program, node);
        if (compare_positions(run, (struct position){passage, gap.insn + gap.after}, earlier) <= 0)
            break;
        uint32_t loop = runner->plan->loops->header[passage.node];
        bool is_best = !has_best && (loop == NO_NODE ||
                                     plan_loop_holds(runner->plan, loop, earlier.passage.node));
        if (!all_waves_pass(hearing, passage.node) || holds_gap(&places, gap) ||
            (!has_best && !is_best && places.count))
            continue;
        places.gaps[places.count++] = is_best ? places.gaps[0] : gap;
        places.gaps[0] = is_best ? gap : places.gaps[0];
        has_best |= is_best;
        uint32_t own_loop = runner->plan->loops->header[trace->passages.items[last].node];
        *leaves_loop |= is_best && own_loop != NO_NODE &&
                        !plan_loop_holds(runner->plan, own_loop, passage.node);
    }
    return places;
}
