/* A finding's margin is the least time from a cause to the instruction that it stands on.
 * Dijkstra's algorithm finds it backwards from there. Each node is timed on its own, and a search
 * that runs out of budget gives the time that it has reached, so the result is always a lower
 * bound. */
#include <stdlib.h>

#include "base/search.h"
#include "checks/checks.h"
#include "checks/timing/issue_clock.h"

enum {
    MAX_STEPS = 32 * 1024, /* For one search: instructions, and edges at the next price. */
    EDGE_STEPS = 8,
    MAX_CAUSES = 8,
    LONGEST_RUN = 8 * 1024 /* Instructions of one node that are timed. */
};

#define UNREACHED UINT32_MAX

/* What is timed: from the nearest of the causes to the use. */
struct leg {
    const struct mention *causes;
    uint32_t cause_count, use;
    /* Where paths meet, a check keeps one of the instructions that do the same, perhaps not the
     * nearest. So each cause stands for those of its unit that treat its `shared` operand alike. */
    bool has_peers;
    struct operand shared[MAX_CAUSES];
};

/* That many slots lie between the end of the node and the finding. */
struct lead {
    uint32_t slots, node;
};

struct timed_node {
    uint32_t slots; /* Plus one; 0 until it is timed. */
    uint32_t settled_by;
};

struct margin_search {
    const struct analysis *analysis;
    struct graph reversed;        /* With `timed`, made when a search first leaves its node. */
    const struct node **by_first; /* Those that hold instructions. */
    uint32_t held_count;
    struct timed_node *timed;
    VECTOR(struct lead) heap;
    uint32_t number, steps;
};

static int compare_nodes(const void *left, const void *right)
{
    return compare_unsigned((*(const struct node *const *)left)->first,
                            (*(const struct node *const *)right)->first);
}

static struct margin_search *search_of(const struct analysis *analysis)
{
    struct margin_search *search = ARENA_NEW(analysis->scratch, struct margin_search, 1);
    search->analysis = analysis;
    search->by_first =
        ARENA_NEW(analysis->scratch, const struct node *, analysis->graph->nodes.count);
    FOR_EACH(const struct node, node, &analysis->graph->nodes)
        if (node->first < node->end)
            search->by_first[search->held_count++] = node;
    qsort((void *)search->by_first, search->held_count, sizeof(void *), compare_nodes);
    return search;
}

static uint32_t slots_between(const struct margin_search *search, uint32_t first, uint32_t end)
{
    struct issue_clock clock = {0};
    end = min_unsigned(end, first + LONGEST_RUN);
    issue_clock_run(&clock, search->analysis, first, end);
    arena_spend(search->analysis->scratch, 1 + (end - first) / 16);
    return clock.now;
}

static void heap_push(struct margin_search *search, struct lead lead)
{
    VECTOR_PUSH(search->analysis->scratch, &search->heap);
    struct lead *heap = search->heap.items;
    uint32_t at = search->heap.count - 1;
    for (; at && heap[(at - 1) / 2].slots > lead.slots; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = lead;
}

static struct lead heap_pop(struct margin_search *search)
{
    struct lead *heap = search->heap.items, least = heap[0], last = heap[--search->heap.count];
    uint32_t at = 0;
    for (uint32_t child; (child = 2 * at + 1) < search->heap.count; at = child) {
        child += child + 1 < search->heap.count && heap[child + 1].slots < heap[child].slots;
        if (heap[child].slots >= last.slots)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return least;
}

/* False if the budget does not reach to all of them. */
static bool push_predecessors(struct margin_search *search, uint32_t number, uint32_t slots)
{
    const struct node *node = &search->reversed.nodes.items[number];
    search->steps += EDGE_STEPS * (node->successor_count + 1);
    for (uint32_t i = 0; search->steps <= MAX_STEPS && i < node->successor_count; i++)
        heap_push(search, (struct lead){slots, graph_successors(&search->reversed, node)[i]});
    return search->steps <= MAX_STEPS;
}

static bool is_peer(const struct program *program, const struct leg *leg, const struct insn *insn)
{
    const uint64_t kinds = T_SALU | T_VALU | T_SMEM | T_DS | T_EXPORT | T_LDS_DIRECT | T_TENSOR |
                           T_PSEUDO | T_MFMA | T_TO_LDS;
    for (uint32_t i = 0; i < leg->cause_count; i++) {
        const struct insn *cause = &program->insns.items[leg->causes[i].insn];
        struct operand shared = leg->shared[i];
        if ((insn->traits ^ cause->traits) & kinds)
            continue;
        if (shared.count
                ? program_access(program, insn, shared.written, shared.first, shared.count) != NULL
                : insn->op == cause->op && !((insn->traits ^ cause->traits) & (T_LOAD | T_STORE)))
            return true;
    }
    return false;
}

/* From the last cause before `end` in the node. */
static uint32_t slots_from_cause(struct margin_search *search, const struct leg *leg,
                                 const struct node *node, uint32_t end)
{
    uint32_t after_latest = 0;
    for (uint32_t i = 0; i < leg->cause_count; i++) {
        uint32_t cause = leg->causes[i].insn;
        if (cause >= node->first && cause < end)
            after_latest = max_unsigned(after_latest, cause + 1);
    }
    for (uint32_t at = end; leg->has_peers && !after_latest && at > node->first; at--)
        if (++search->steps > MAX_STEPS ||
            is_peer(search->analysis->program, leg, analysis_insn(search->analysis, at - 1)))
            after_latest = at;
    return after_latest ? slots_between(search, after_latest - 1, end) : UNREACHED;
}

static uint32_t slots_across_nodes(struct margin_search *search, const struct leg *leg)
{
    uint32_t least = UNREACHED;
    while (search->heap.count && search->heap.items[0].slots < least) {
        struct lead lead = heap_pop(search);
        struct timed_node *timed = &search->timed[lead.node];
        const struct node *node = &search->reversed.nodes.items[lead.node];
        if (timed->settled_by == search->number)
            continue;
        timed->settled_by = search->number;
        uint32_t own = slots_from_cause(search, leg, node, node->end);
        if (own != UNREACHED) {
            least = min_unsigned(least, lead.slots + own);
            continue;
        }
        if (!timed->slots)
            timed->slots = slots_between(search, node->first, node->end) + 1;
        if (!push_predecessors(search, lead.node, lead.slots + timed->slots - 1))
            return lead.slots;
    }
    return least;
}

static uint32_t least_slots(struct margin_search *search, const struct leg *leg)
{
    uint32_t use = leg->use, after;
    BISECT(after, search->held_count, search->by_first[after]->first <= use);
    if (!after || search->by_first[after - 1]->end <= use)
        return UNREACHED;
    const struct node *block = search->by_first[after - 1];
    search->steps = 0;
    uint32_t slots = slots_from_cause(search, leg, block, use);
    if (slots != UNREACHED)
        return slots;
    search->number++;
    if (!search->timed) {
        search->reversed = graph_reversed(search->analysis->scratch, search->analysis->graph);
        search->timed =
            ARENA_NEW(search->analysis->scratch, struct timed_node, search->reversed.nodes.count);
    }
    search->heap.count = 0;
    slots = slots_between(search, block->first, use);
    for (; after && search->by_first[after - 1]->first == block->first; after--)
        if (!push_predecessors(search, search->by_first[after - 1]->number, slots))
            return slots;
    return slots_across_nodes(search, leg);
}

/* The barrier that comes next after the wave's access, or last before it; NULL if there is none. */
static const struct moment *barrier_beside(const struct witness_side *side, bool after)
{
    const struct moment *found = NULL;
    bool accessed = false;
    FOR_EACH(const struct moment, moment, &side->timeline) {
        accessed |= moment->kind == MOMENT_ACCESS;
        if (accessed == after && !(after && found) &&
            (moment->kind == MOMENT_BARRIER ||
             moment->kind == (after ? MOMENT_SIGNAL : MOMENT_BARRIER_WAIT)))
            found = moment;
    }
    return found;
}

/* Where a barrier parts two waves' accesses, one wave must get to it before the other leaves it. */
static uint32_t slots_across_barrier(struct margin_search *search, const struct witness *witness)
{
    const struct witness_side *sides = witness->sides;
    const struct moment *arrival = barrier_beside(&sides[0], true),
                        *departure = barrier_beside(&sides[1], false);
    if (!arrival || !departure || arrival->barrier > departure->barrier)
        return UNREACHED;
    uint32_t before =
        least_slots(search, &(struct leg){.causes = &(struct mention){.insn = sides[0].insn},
                                          .cause_count = 1,
                                          .use = arrival->insn});
    uint32_t after =
        least_slots(search, &(struct leg){.causes = &(struct mention){.insn = departure->insn},
                                          .cause_count = 1,
                                          .use = sides[1].insn});
    return before == UNREACHED || after == UNREACHED ? UNREACHED : before + after;
}

/* In the other families the result is wrong however long the code takes. */
static bool depends_on_time(const struct finding *finding)
{
    const struct rule *rule = finding->rule;
    return finding->related.count && (finding->witness || rule_is_in(rule, "wait") ||
                                      rule_is_in(rule, "hazard") || rule_is_in(rule, "memory"));
}

/* The cause's operand through which the two instructions conflict; none if it is not a register. */
static struct operand shared_operand(const struct program *program, const struct mention *cause,
                                     uint32_t use)
{
    const struct insn *later = &program->insns.items[use];
    struct operand found = {0};
    FOR_EACH_OPERAND(operand, program, &program->insns.items[cause->insn]) {
        bool conflicts = program_access(program, later, true, operand->first, operand->count) ||
                         (operand->written &&
                          program_access(program, later, false, operand->first, operand->count));
        if (operand->count && conflicts && (!found.count || operand->position == cause->position))
            found = *operand;
    }
    return found;
}

static uint32_t slots_of(struct margin_search *search, const struct finding *finding)
{
    struct leg leg = {.causes = finding->related.items,
                      .cause_count = min_unsigned(finding->other_causes + 1, MAX_CAUSES),
                      .use = finding->at.insn,
                      .has_peers = !finding->witness};
    if (finding->witness) {
        uint32_t slots = slots_across_barrier(search, finding->witness);
        if (slots != UNREACHED || leg.causes->insn == leg.use)
            return slots;
    }
    for (uint32_t i = 0; i < leg.cause_count; i++)
        leg.shared[i] = shared_operand(search->analysis->program, &leg.causes[i], leg.use);
    return least_slots(search, &leg);
}

void measure_margins(const struct analysis *analysis, uint32_t first)
{
    struct margin_search *search = NULL;
    for (uint32_t i = first; i < analysis->findings->list.count; i++) {
        struct finding *finding = &analysis->findings->list.items[i];
        if (!depends_on_time(finding))
            continue;
        if (!search)
            search = search_of(analysis);
        uint32_t slots = slots_of(search, finding);
        finding->margin = slots == UNREACHED ? 0 : slots * cycles_per_slot(analysis->target);
        arena_spend(analysis->scratch, search->steps / 16);
    }
}
