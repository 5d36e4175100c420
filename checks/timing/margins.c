/* A finding's margin is the least time from a cause to the instruction that it stands on.
 * Dijkstra's algorithm finds it backwards from there. Each node is timed on its own, and a search
 * that runs out of budget gives the time that it has reached, so the result is always a lower
 * bound. */
#include <stdlib.h>

#include "base/search.h"
#include "checks/checks.h"
#include "checks/timing/issue_clock.h"

enum {
    MAX_EDGES = 2048,      /* For one search. */
    LONGEST_RUN = 8 * 1024 /* Instructions of one node that are timed. */
};

#define UNREACHED UINT32_MAX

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
    struct graph reversed;
    const struct node **by_first; /* Those that hold instructions. */
    uint32_t held_count;
    struct timed_node *timed;
    VECTOR(struct lead) heap;
    uint32_t number, edges;
};

static int compare_nodes(const void *left, const void *right)
{
    return compare_unsigned((*(const struct node *const *)left)->first,
                            (*(const struct node *const *)right)->first);
}

static struct margin_search search_of(const struct analysis *analysis)
{
    struct arena *arena = analysis->scratch;
    uint32_t count = analysis->graph->nodes.count;
    struct margin_search search = {.analysis = analysis,
                                   .reversed = graph_reversed(arena, analysis->graph),
                                   .by_first = ARENA_NEW(arena, const struct node *, count),
                                   .timed = ARENA_NEW(arena, struct timed_node, count)};
    for (uint32_t i = 0; i < count; i++)
        if (search.reversed.nodes.items[i].first < search.reversed.nodes.items[i].end)
            search.by_first[search.held_count++] = &search.reversed.nodes.items[i];
    qsort((void *)search.by_first, search.held_count, sizeof(void *), compare_nodes);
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
static bool push_predecessors(struct margin_search *search, const struct node *node, uint32_t slots)
{
    search->edges += node->successor_count + 1;
    for (uint32_t i = 0; search->edges <= MAX_EDGES && i < node->successor_count; i++)
        heap_push(search, (struct lead){slots, graph_successors(&search->reversed, node)[i]});
    return search->edges <= MAX_EDGES;
}

/* From the last cause before `end` in the node. */
static uint32_t slots_from_cause(const struct margin_search *search, const struct finding *finding,
                                 const struct node *node, uint32_t end)
{
    uint32_t after_latest = 0;
    for (uint32_t i = 0; i <= finding->other_causes; i++) {
        uint32_t cause = finding->related.items[i].insn;
        if (cause >= node->first && cause < end)
            after_latest = max_unsigned(after_latest, cause + 1);
    }
    return after_latest ? slots_between(search, after_latest - 1, end) : UNREACHED;
}

static uint32_t slots_across_nodes(struct margin_search *search, const struct finding *finding)
{
    uint32_t least = UNREACHED;
    while (search->heap.count && search->heap.items[0].slots < least) {
        struct lead lead = heap_pop(search);
        struct timed_node *timed = &search->timed[lead.node];
        const struct node *node = &search->reversed.nodes.items[lead.node];
        if (timed->settled_by == search->number)
            continue;
        timed->settled_by = search->number;
        uint32_t own = slots_from_cause(search, finding, node, node->end);
        if (own != UNREACHED) {
            least = min_unsigned(least, lead.slots + own);
            continue;
        }
        if (!timed->slots)
            timed->slots = slots_between(search, node->first, node->end) + 1;
        if (!push_predecessors(search, node, lead.slots + timed->slots - 1))
            return lead.slots;
    }
    return least;
}

static uint32_t least_slots(struct margin_search *search, const struct finding *finding)
{
    uint32_t use = finding->at.insn, after;
    BISECT(after, search->held_count, search->by_first[after]->first <= use);
    if (!after || search->by_first[after - 1]->end <= use)
        return UNREACHED;
    const struct node *block = search->by_first[after - 1];
    uint32_t slots = slots_from_cause(search, finding, block, use);
    if (slots != UNREACHED)
        return slots;
    search->number++;
    search->edges = search->heap.count = 0;
    slots = slots_between(search, block->first, use);
    while (after-- && search->by_first[after]->first == block->first)
        if (!push_predecessors(search, search->by_first[after], slots))
            return slots;
    return slots_across_nodes(search, finding);
}

/* In the other families the result is wrong however long the code takes. */
static bool depends_on_time(const struct finding *finding)
{
    return finding->related.count &&
           (rule_is_in(finding->rule, "wait") || rule_is_in(finding->rule, "hazard") ||
            rule_is_in(finding->rule, "memory") ||
            (rule_is_in(finding->rule, "race") &&
             finding->related.items->insn != finding->at.insn));
}

void measure_margins(const struct analysis *analysis, uint32_t first)
{
    struct margin_search search = {0};
    for (uint32_t i = first; i < analysis->findings->list.count; i++) {
        struct finding *finding = &analysis->findings->list.items[i];
        if (!depends_on_time(finding))
            continue;
        if (!search.analysis)
            search = search_of(analysis);
        uint32_t slots = least_slots(&search, finding);
        finding->margin = slots == UNREACHED ? 0 : slots * cycles_per_slot(analysis->target);
    }
}
