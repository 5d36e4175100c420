/* Inner loops come later in reverse post-order, so they are found first. Each is then collapsed
 * into its header, and no node is walked twice. */
#include "model/graph/dominators.h"

struct nesting {
    struct loops loops;
    uint32_t *collapsed;    /* Leads towards the header of the outermost loop found so far. */
    uint32_t *start, *size; /* Of each node's subtree, in the dominator tree's pre-order. */
};

/* A node comes after its dominator, so two passes do. */
static void number_subtrees(struct arena *arena, struct nesting *nesting, const uint32_t *parent,
                            uint32_t count)
{
    uint32_t *taken = ARENA_NEW(arena, uint32_t, count + 1);
    for (uint32_t node = count; node-- > 0;)
        nesting->size[parent[node]] += ++nesting->size[node];
    for (uint32_t node = 0; node < count; node++) {
        nesting->start[node] = nesting->start[parent[node]] + 1 + taken[parent[node]];
        taken[parent[node]] += nesting->size[node];
    }
}

static bool dominates(const struct nesting *nesting, uint32_t a, uint32_t b)
{
    return nesting->start[b] - nesting->start[a] < nesting->size[a];
}

static void collapse_loop(struct nesting *nesting, const struct graph *reversed, uint32_t header,
                          uint32_t *stack)
{
    stack[0] = header;
    for (uint32_t depth = 1; depth;) {
        const struct node *node = &reversed->nodes.items[stack[--depth]];
        for (uint32_t i = 0; i < node->successor_count; i++) {
            uint32_t member = graph_successors(reversed, node)[i];
            if (!dominates(nesting, header, member))
                continue;
            nesting->loops.header[header] = header;
            member = find_representative(nesting->collapsed, member);
            if (member == header)
                continue;
            bool heads_inner_loop = nesting->loops.header[member] == member;
            (heads_inner_loop ? nesting->loops.outer : nesting->loops.header)[member] = header;
            nesting->collapsed[member] = header;
            stack[depth++] = member;
        }
    }
}

struct loops loops_of(struct arena *arena, const struct graph *graph,
                      const struct dominators *dominators)
{
    uint32_t count = graph->nodes.count;
    struct nesting nesting = {
        .loops = {ARENA_NEW(arena, uint32_t, count), ARENA_NEW(arena, uint32_t, count)},
        .collapsed = ARENA_NEW(arena, uint32_t, count),
        .start = ARENA_NEW(arena, uint32_t, count + 1),
        .size = ARENA_NEW(arena, uint32_t, count + 1),
    };
    for (uint32_t node = 0; node < count; node++) {
        nesting.loops.header[node] = nesting.loops.outer[node] = NO_NODE;
        nesting.collapsed[node] = node;
    }
    number_subtrees(arena, &nesting, dominators->parent, count);
    struct graph reversed = graph_reversed(arena, graph);
    uint32_t *stack = ARENA_NEW(arena, uint32_t, count);
    for (uint32_t header = count; header-- > 0;)
        collapse_loop(&nesting, &reversed, header, stack);
    return nesting.loops;
}

bool loop_holds(struct arena *arena, const struct loops *loops, uint32_t header, uint32_t node)
{
    uint32_t loop = loops->header[node];
    for (; loop != NO_NODE && loop > header; loop = loops->outer[loop])
        arena_spend(arena, 1);
    return loop == header;
}
