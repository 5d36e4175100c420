/* Dominators and loops against their definitions, on random graphs with several roots. Sets of
 * nodes are masks. VALUES_SEED chooses other graphs. */
#include <criterion/criterion.h>

#include "model/graph/dominators.h"
#include "tests/support/generators/random.h"
#include "tests/support/scratch.h"

enum {
    MOST_NODES = 24,
    GRAPHS = 5000,
};

static struct graph random_graph(struct arena *arena, struct random *random)
{
    struct draft draft = {.arena = arena};
    uint32_t count = 1 + random_below(random, MOST_NODES), jumps = random_below(random, 2 * count);
    for (uint32_t i = 0; i < count; i++) {
        draft_add_node(&draft, (struct node){.root = !i                         ? ROOT_ENTRY
                                                     : random_below(random, 16) ? ROOT_NONE
                                                                                : ROOT_ORPHAN});
        if (i && random_below(random, 8))
            draft_add_edge(&draft, i - 1, i);
    }
    while (jumps--) {
        uint32_t from = random_below(random, count), to = random_below(random, count);
        draft_add_edge(&draft, from, random_below(random, 2) ? to : to % (from + 1));
    }
    return draft_finish(&draft);
}

static uint64_t successors_of(const struct graph *graph, uint32_t node)
{
    uint64_t successors = 0;
    for (uint32_t i = 0; i < graph->nodes.items[node].successor_count; i++)
        successors |= BIT(graph_successors(graph, &graph->nodes.items[node])[i]);
    return successors;
}

static uint64_t reached_from(const struct graph *graph, uint64_t starts, uint64_t barred)
{
    uint64_t reached = 0;
    for (uint64_t next = starts & ~barred; next & ~reached;) {
        uint64_t fresh = next & ~reached;
        reached = next;
        FOR_EACH_BIT(node, fresh)
            next |= successors_of(graph, node) & ~barred;
    }
    return reached;
}

static uint64_t all_nodes(const struct graph *graph)
{
    return BIT(graph->nodes.count) - 1;
}

/* Itself included. */
static uint64_t dominated_by(const struct graph *graph, uint32_t node)
{
    uint64_t roots = 0;
    FOR_EACH_BIT(each, all_nodes(graph))
        roots |= graph->nodes.items[each].root ? BIT(each) : 0;
    return all_nodes(graph) & ~reached_from(graph, roots, BIT(node));
}

/* Where no exit is reached, the last such node counts as one. */
static uint64_t post_dominated_by(const struct graph *graph, uint32_t node)
{
    uint64_t exits = 0, dominated = 0;
    FOR_EACH_BIT(each, all_nodes(graph))
        exits |= successors_of(graph, each) ? 0 : BIT(each);
    for (uint32_t each = graph->nodes.count; each-- > 0;)
        exits |= reached_from(graph, BIT(each), 0) & exits ? 0 : BIT(each);
    FOR_EACH_BIT(each, all_nodes(graph))
        dominated |= reached_from(graph, BIT(each), BIT(node)) & exits ? 0 : BIT(each);
    return dominated;
}

static bool tree_matches(const struct graph *graph, struct dominators tree,
                         uint64_t (*below)(const struct graph *, uint32_t))
{
    uint64_t subtrees[MOST_NODES] = {0};
    bool matches = true;
    FOR_EACH_BIT(node, all_nodes(graph)) {
        uint32_t depth = 0;
        for (uint32_t at = node; at != graph->nodes.count; at = tree.parent[at], depth++)
            subtrees[at] |= BIT(node);
        matches &= depth == tree.depth[node];
    }
    FOR_EACH_BIT(node, all_nodes(graph))
        matches &= subtrees[node] == below(graph, node);
    return matches;
}

Test(dominators, both_trees_match_their_definition)
{
    struct random random = random_seeded("VALUES_SEED", 1);
    struct arena *arena = arena_child(test_arena());
    for (unsigned number = 0; number < GRAPHS; number++) {
        struct graph graph = random_graph(arena, &random);
        if (!tree_matches(&graph, dominators_of(arena, &graph), dominated_by))
            cr_assert_fail("the dominators of graph %u", number);
        if (!tree_matches(&graph, post_dominators_of(arena, &graph), post_dominated_by))
            cr_assert_fail("the post-dominators of graph %u", number);
        arena_free(arena);
    }
}

/* The header, and what reaches an edge back to it without passing it. Empty if it has none. */
static uint64_t natural_loop(const struct graph *graph, uint32_t header)
{
    uint64_t latches = 0, body = BIT(header);
    FOR_EACH_BIT(node, dominated_by(graph, header))
        latches |= successors_of(graph, node) & BIT(header) ? BIT(node) : 0;
    FOR_EACH_BIT(node, all_nodes(graph))
        body |= reached_from(graph, BIT(node), BIT(header)) & latches ? BIT(node) : 0;
    return latches ? body : 0;
}

Test(dominators, loops_match_their_definition)
{
    struct random random = random_seeded("VALUES_SEED", 2);
    struct arena *arena = arena_child(test_arena());
    unsigned nested = 0;
    for (unsigned number = 0; number < GRAPHS; number++) {
        struct graph graph = random_graph(arena, &random);
        struct dominators tree = dominators_of(arena, &graph);
        struct loops loops = loops_of(arena, &graph, &tree);
        uint64_t bodies[MOST_NODES] = {0};
        FOR_EACH_BIT(node, all_nodes(&graph)) {
            for (uint32_t at = loops.header[node]; at != NO_NODE; at = loops.outer[at])
                bodies[at] |= BIT(node);
            nested += loops.outer[node] != NO_NODE;
        }
        FOR_EACH_BIT(node, all_nodes(&graph))
            if (bodies[node] != natural_loop(&graph, node))
                cr_assert_fail("the loop of node %u in graph %u", (unsigned)node, number);
        arena_free(arena);
    }
    cr_expect_gt(nested, GRAPHS / 4);
}
