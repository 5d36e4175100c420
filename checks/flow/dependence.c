/* Control dependence: a branch decides on the nodes that lie, in the post-dominator tree, between
 * its successors and its join. Two kinds of edge would put joins too late, and are changed first:
 * those that lead only to an abort, and those that start another round of an endless loop. */
#include "checks/flow/dependence.h"

#include "checks/flow/aborts.h"
#include "model/graph/dominators.h"

/* The same nodes and one more, which is empty and has no successors. */
static struct graph without_aborts(const struct analysis *analysis, const struct graph *graph)
{
    struct arena *arena = analysis->scratch;
    uint32_t count = graph->nodes.count;
    uint64_t *aborting = ARENA_NEW(arena, uint64_t, WORDS_FOR(count));
    struct graph pruned = {
        .nodes = {ARENA_NEW(arena, struct node, count + 1), count + 1, count + 1}};
    VECTOR(uint32_t) successors = {0};
    VECTOR_RESERVE(arena, &successors, count);
    for (uint32_t at = count; at-- > 0;) {
        const struct node *node = &graph->nodes.items[at];
        struct node *copy = &pruned.nodes.items[at];
        bool stops = node_aborts(analysis, graph, node);
        copy->successors = successors.count;
        for (uint32_t i = 0; !stops && i < node->successor_count; i++)
            if (!bits_test(aborting, graph_successors(graph, node)[i]))
                *VECTOR_PUSH(arena, &successors) = graph_successors(graph, node)[i];
        copy->successor_count = successors.count - copy->successors;
        if (stops || (node->successor_count && !copy->successor_count))
            bits_set(aborting, at);
    }
    pruned.successors = successors.items;
    return pruned;
}

/* The first node of each node's strongly connected component, by Kosaraju's algorithm. */
static const uint32_t *find_heads(struct arena *arena, const struct graph *graph)
{
    uint32_t count = graph->nodes.count;
    struct graph reversed = graph_reversed(arena, graph);
    uint32_t *heads = ARENA_NEW(arena, uint32_t, count);
    uint32_t *stack = ARENA_NEW(arena, uint32_t, count);
    memset(heads, 0xff, count * sizeof *heads);
    for (uint32_t head = 0; head < count; head++) {
        uint32_t depth = 0;
        if (heads[head] == NO_NODE)
            heads[head] = stack[depth++] = head;
        while (depth) {
            const struct node *node = &reversed.nodes.items[stack[--depth]];
            for (uint32_t i = 0; i < node->successor_count; i++) {
                uint32_t before = graph_successors(&reversed, node)[i];
                if (heads[before] == NO_NODE) {
                    heads[before] = head;
                    stack[depth++] = before;
                }
            }
        }
    }
    return heads;
}

/* Each round of a loop with no way out then ends at the graph's last node. */
static void open_endless_loops(struct arena *arena, struct graph *graph)
{
    uint32_t last = graph->nodes.count - 1;
    const uint32_t *heads = find_heads(arena, graph);
    uint64_t *has_exit = ARENA_NEW(arena, uint64_t, WORDS_FOR(graph->nodes.count));
    for (uint32_t at = 0; at < last; at++) {
        const struct node *node = &graph->nodes.items[at];
        for (uint32_t i = 0; i < node->successor_count; i++)
            if (heads[graph_successors(graph, node)[i]] != heads[at])
                bits_set(has_exit, heads[at]);
    }
    for (uint32_t at = 0; at < last; at++) {
        const struct node *node = &graph->nodes.items[at];
        uint32_t *successors = graph->successors + node->successors;
        for (uint32_t i = 0; i < node->successor_count; i++)
            if (successors[i] == heads[at] && !bits_test(has_exit, heads[at]))
                successors[i] = last;
    }
}

struct marking {
    struct graph graph;
    struct dominators tree;
    uint32_t *controlling;
    uint32_t *above; /* Leads up the tree past the marked nodes, so that none is walked twice. */
    uint32_t *pending, pending_count;
};

static void mark_dependents(struct marking *marking, uint32_t branch, uint32_t controller)
{
    const struct dominators *tree = &marking->tree;
    const struct node *node = &marking->graph.nodes.items[branch];
    for (uint32_t i = 0; i < node->successor_count; i++) {
        uint32_t at =
            find_representative(marking->above, graph_successors(&marking->graph, node)[i]);
        for (; tree->depth[at] >= tree->depth[branch];
             at = find_representative(marking->above, at)) {
            marking->controlling[at] = controller;
            marking->above[at] = tree->parent[at];
            marking->pending[marking->pending_count++] = at;
        }
    }
}

const uint32_t *find_controlling_branches(const struct analysis *analysis,
                                          const struct graph *graph, const uint64_t *branches)
{
    struct arena *arena = analysis->scratch;
    struct marking marking = {.graph = without_aborts(analysis, graph)};
    open_endless_loops(arena, &marking.graph);
    marking.tree = post_dominators_of(arena, &marking.graph);
    uint32_t size = marking.graph.nodes.count + 1;
    marking.controlling = ARENA_NEW(arena, uint32_t, size);
    marking.above = ARENA_NEW(arena, uint32_t, size);
    marking.pending = ARENA_NEW(arena, uint32_t, size);
    for (uint32_t at = 0; at < size; at++) {
        marking.controlling[at] = NO_NODE;
        marking.above[at] = at;
    }
    for (uint32_t branch = 0; branch < graph->nodes.count; branch++) {
        if (bits_test(branches, branch))
            mark_dependents(&marking, branch, branch);
        while (marking.pending_count)
            mark_dependents(&marking, marking.pending[--marking.pending_count], branch);
    }
    return marking.controlling;
}
