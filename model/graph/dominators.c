/* Lengauer and Tarjan's algorithm with path compression. The simpler
 * iterative algorithms take quadratic time on a long chain of early exits. */
#include "model/graph/dominators.h"

/* Vertices are numbered from 1 in the order of a depth-first search; 0 is none. */
struct vertex {
    uint32_t node, parent, progress;
    uint32_t semi, dominator;
    uint32_t ancestor, best; /* In the forest of finished vertices. */
    uint32_t bucket, next_in_bucket;
};

struct tree_search {
    const struct graph *away, *towards; /* The edges that lead from the root, and to it. */
    bool forward;
    struct vertex *vertices;
    uint32_t *number; /* Of each node. */
    uint32_t *path;
    uint32_t count;
};

enum {
    ROOT = 1
};

static uint32_t add_vertex(struct tree_search *search, uint32_t node, uint32_t parent)
{
    uint32_t at = search->number[node] = ++search->count;
    search->vertices[at] = (struct vertex){.node = node, .parent = parent, .semi = at, .best = at};
    return at;
}

static void number_from(struct tree_search *search, uint32_t node, uint32_t parent)
{
    for (uint32_t at = add_vertex(search, node, parent); at != parent;) {
        struct vertex *vertex = &search->vertices[at];
        const struct node *from = &search->away->nodes.items[vertex->node];
        if (vertex->progress == from->successor_count) {
            at = vertex->parent;
            continue;
        }
        uint32_t next = graph_successors(search->away, from)[vertex->progress++];
        if (!search->number[next])
            at = add_vertex(search, next, at);
    }
}

/* The vertex with the least semidominator on the forest's path to `from`. */
static uint32_t best_above(struct tree_search *search, uint32_t from)
{
    struct vertex *vertices = search->vertices;
    uint32_t length = 0;
    for (uint32_t at = from; vertices[vertices[at].ancestor].ancestor; at = vertices[at].ancestor)
        search->path[length++] = at;
    while (length) {
        struct vertex *vertex = &vertices[search->path[--length]];
        const struct vertex *above = &vertices[vertex->ancestor];
        if (vertices[above->best].semi < vertices[vertex->best].semi)
            vertex->best = above->best;
        vertex->ancestor = above->ancestor;
    }
    return vertices[from].best;
}

static void finish_vertex(struct tree_search *search, uint32_t at)
{
    struct vertex *vertices = search->vertices;
    struct vertex *vertex = &vertices[at];
    const struct node *node = &search->towards->nodes.items[vertex->node];
    vertex->semi = search->forward && node->root ? ROOT : vertex->parent;
    for (uint32_t i = 0; i < node->successor_count; i++) {
        uint32_t successor = search->number[graph_successors(search->towards, node)[i]];
        vertex->semi = min_unsigned(vertex->semi, vertices[best_above(search, successor)].semi);
    }
    vertex->next_in_bucket = vertices[vertex->semi].bucket;
    vertices[vertex->semi].bucket = at;
    vertex->ancestor = vertex->parent;

    struct vertex *parent = &vertices[vertex->parent];
    for (uint32_t each = parent->bucket; each; each = vertices[each].next_in_bucket) {
        uint32_t best = best_above(search, each);
        vertices[each].dominator =
            vertices[best].semi < vertices[each].semi ? best : vertex->parent;
    }
    parent->bucket = 0;
}

static struct dominators tree_of(struct arena *arena, const struct graph *graph, bool forward)
{
    uint32_t root = graph->nodes.count;
    struct graph reversed = graph_reversed(arena, graph);
    struct tree_search search = {
        .away = forward ? graph : &reversed,
        .towards = forward ? &reversed : graph,
        .forward = forward,
        .vertices = ARENA_NEW(arena, struct vertex, root + 2),
        .number = ARENA_NEW(arena, uint32_t, root + 1),
        .path = ARENA_NEW(arena, uint32_t, root + 1),
    };
    if (forward)
        add_vertex(&search, root, 0);
    else
        number_from(&search, root, 0);
    for (uint32_t node = root; node-- > 0;)
        if (!search.number[node] && (!forward || graph->nodes.items[node].root))
            number_from(&search, node, ROOT);
    for (uint32_t at = search.count; at > ROOT; at--) {
        finish_vertex(&search, at);
        arena_spend(arena, 1);
    }

    struct dominators tree = {ARENA_NEW(arena, uint32_t, root + 1),
                              ARENA_NEW(arena, uint32_t, root + 1)};
    tree.parent[root] = root;
    for (uint32_t at = ROOT + 1; at <= search.count; at++) {
        struct vertex *vertex = &search.vertices[at];
        if (vertex->dominator != vertex->semi)
            vertex->dominator = search.vertices[vertex->dominator].dominator;
        tree.parent[vertex->node] = search.vertices[vertex->dominator].node;
        tree.depth[vertex->node] = tree.depth[tree.parent[vertex->node]] + 1;
    }
    return tree;
}

struct dominators dominators_of(struct arena *arena, const struct graph *graph)
{
    return tree_of(arena, graph, true);
}

struct dominators post_dominators_of(struct arena *arena, const struct graph *graph)
{
    return tree_of(arena, graph, false);
}
