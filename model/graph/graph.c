#include "model/graph/graph.h"

#include <stdlib.h>

#include "model/flow/blocks.h"

uint32_t draft_add_node(struct draft *draft, struct node node)
{
    node.number = draft->nodes.count;
    *VECTOR_PUSH(draft->arena, &draft->nodes) = node;
    return draft->nodes.count - 1;
}

void draft_add_edge(struct draft *draft, uint32_t from, uint32_t to)
{
    *VECTOR_PUSH(draft->arena, &draft->edges) = (struct edge){from, to};
}

/* Groups the edges by node, in the order they were added and without repeats. */
static struct graph link_edges(struct draft *draft)
{
    struct graph graph = {.nodes = {draft->nodes.items, draft->nodes.count, draft->nodes.capacity}};
    struct node *nodes = graph.nodes.items;
    FOR_EACH(struct node, node, &graph.nodes)
        node->successor_count = 0;
    FOR_EACH(const struct edge, edge, &draft->edges)
        nodes[edge->from].successor_count++;
    uint32_t taken = 0;
    FOR_EACH(struct node, node, &graph.nodes) {
        node->successors = taken;
        taken += node->successor_count;
        node->successor_count = 0;
    }
    graph.successors = ARENA_NEW(draft->arena, uint32_t, taken);
    FOR_EACH(const struct edge, edge, &draft->edges) {
        struct node *from = &nodes[edge->from];
        graph.successors[from->successors + from->successor_count++] = edge->to;
    }
    uint32_t *seen_from = ARENA_NEW(draft->arena, uint32_t, graph.nodes.count);
    for (uint32_t from = 0; from < graph.nodes.count; from++) {
        uint32_t *successors = graph.successors + nodes[from].successors;
        uint32_t kept = 0;
        for (uint32_t i = 0; i < nodes[from].successor_count; i++) {
            if (seen_from[successors[i]] != from + 1)
                successors[kept++] = successors[i];
            seen_from[successors[i]] = from + 1;
        }
        nodes[from].successor_count = kept;
    }
    return graph;
}

/* Writes the nodes reachable from `roots` to `order`, and returns how many they are. */
static uint32_t post_order(struct arena *arena, const struct graph *graph, const uint32_t *roots,
                           uint32_t root_count, uint32_t *order)
{
    /* One more than the successors taken so far; 0 until the node is reached. */
    uint32_t *progress = ARENA_NEW(arena, uint32_t, graph->nodes.count);
    uint32_t *stack = ARENA_NEW(arena, uint32_t, graph->nodes.count);
    uint32_t count = 0;
    for (uint32_t i = root_count; i-- > 0;) {
        uint32_t depth = 0;
        if (!progress[roots[i]]) {
            progress[roots[i]] = 1;
            stack[depth++] = roots[i];
        }
        while (depth) {
            uint32_t top = stack[depth - 1];
            const struct node *node = &graph->nodes.items[top];
            if (progress[top] > node->successor_count) {
                order[count++] = stack[--depth];
                continue;
            }
            /* Last successor first, so that the reversed order follows the layout. */
            uint32_t next = graph_successors(graph, node)[node->successor_count - progress[top]++];
            if (!progress[next]) {
                progress[next] = 1;
                stack[depth++] = next;
            }
        }
    }
    return count;
}

struct graph draft_finish(struct draft *draft)
{
    struct graph unordered = link_edges(draft);
    uint32_t total = unordered.nodes.count;
    if (total == 1)
        return unordered;

    VECTOR(uint32_t) roots = {0};
    for (uint32_t i = 0; i < total; i++)
        if (unordered.nodes.items[i].root)
            *VECTOR_PUSH(draft->arena, &roots) = i;
    uint32_t *order = ARENA_NEW(draft->arena, uint32_t, total);
    uint32_t count = post_order(draft->arena, &unordered, roots.items, roots.count, order);

    struct graph graph = {{ARENA_NEW(draft->arena, struct node, count), count, count},
                          unordered.successors};
    uint32_t *number = ARENA_NEW(draft->arena, uint32_t, total);
    for (uint32_t i = 0; i < count; i++) {
        number[order[i]] = count - 1 - i;
        graph.nodes.items[count - 1 - i] = unordered.nodes.items[order[i]];
        graph.nodes.items[count - 1 - i].number = count - 1 - i;
    }
    FOR_EACH(const struct node, node, &graph.nodes)
        for (uint32_t i = node->successors; i < node->successors + node->successor_count; i++)
            graph.successors[i] = number[graph.successors[i]];
    return graph;
}

uint64_t graph_size(const struct graph *graph)
{
    uint64_t size = 0;
    FOR_EACH(const struct node, node, &graph->nodes)
        size += node->end - node->first + 1;
    return size;
}

bool graph_has_cycle(const struct graph *graph)
{
    FOR_EACH(const struct node, node, &graph->nodes)
        for (uint32_t i = 0; i < node->successor_count; i++)
            if (graph_successors(graph, node)[i] <= node->number)
                return true;
    return false;
}

struct graph graph_copy(struct arena *arena, const struct graph *graph)
{
    uint32_t count = graph->nodes.count, edges = 0;
    FOR_EACH(const struct node, node, &graph->nodes)
        edges = max_unsigned(edges, node->successors + node->successor_count);
    struct graph copy = {{ARENA_NEW(arena, struct node, count), count, count},
                         ARENA_NEW(arena, uint32_t, edges)};
    memcpy(copy.nodes.items, graph->nodes.items, count * sizeof(struct node));
    memcpy(copy.successors, graph->successors, edges * sizeof(uint32_t));
    return copy;
}

struct graph graph_reversed(struct arena *arena, const struct graph *graph)
{
    struct draft draft = {.arena = arena};
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        const struct node *node = &graph->nodes.items[i];
        draft_add_node(&draft, *node);
        for (uint32_t k = 0; k < node->successor_count; k++)
            draft_add_edge(&draft, graph_successors(graph, node)[k], i);
        if (!node->successor_count)
            draft_add_edge(&draft, graph->nodes.count, i);
    }
    draft_add_node(&draft, (struct node){0});
    return link_edges(&draft);
}

enum way way_to(const struct program *program, const struct node *from, const struct node *to)
{
    if (from->first == from->end)
        return WAY_EITHER;
    const struct insn *last = &program->insns.items[from->end - 1];
    if (control_of(last) != CONTROL_CONDITIONAL || last->destination == NO_INSN ||
        last->destination == from->end)
        return WAY_EITHER;
    if (to->first == last->destination)
        return WAY_TAKEN;
    return to->first == from->end ? WAY_NOT_TAKEN : WAY_EITHER;
}

struct node_start {
    uint32_t first, node;
};

static int compare_starts(const void *left, const void *right)
{
    const struct node_start *a = left, *b = right;
    return a->first == b->first ? compare_unsigned(a->node, b->node)
                                : compare_unsigned(a->first, b->first);
}

struct graph graph_without_copies(struct arena *arena, const struct graph *graph)
{
    uint32_t count = graph->nodes.count;
    struct node_start *starts = ARENA_NEW(arena, struct node_start, count);
    uint32_t *merged = ARENA_NEW(arena, uint32_t, count);
    struct draft draft = {.arena = arena};
    for (uint32_t at = 0; at < count; at++)
        starts[at] = (struct node_start){graph->nodes.items[at].first, at};
    qsort(starts, count, sizeof *starts, compare_starts);
    for (uint32_t i = 0; i < count; i++) {
        const struct node *node = &graph->nodes.items[starts[i].node];
        const struct node *last = i ? &draft.nodes.items[draft.nodes.count - 1] : NULL;
        if (!last || last->first != node->first || last->end != node->end || node->root)
            draft_add_node(&draft, *node);
        merged[starts[i].node] = draft.nodes.count - 1;
    }
    FOR_EACH(const struct node, node, &graph->nodes)
        for (uint32_t i = 0; i < node->successor_count; i++)
            draft_add_edge(&draft, merged[node->number], merged[graph_successors(graph, node)[i]]);
    return draft_finish(&draft);
}
