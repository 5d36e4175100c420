/* The control-flow graph of one function. A node is a run of instructions, and the same run is
 * several nodes where its context matters: a local subroutine is one copy per caller, an arm of a
 * divergent branch one copy for running first and one for running second. */
#ifndef WAVELINT_MODEL_GRAPH_GRAPH_H
#define WAVELINT_MODEL_GRAPH_GRAPH_H

#include "model/program.h"

#define NO_NODE UINT32_MAX

/* What a node's last instruction does besides going to the successors. */
enum node_exit {
    EXIT_PLAIN,
    EXIT_CALL, /* Of a function that follows the calling convention. */
    EXIT_TAIL_CALL,
    EXIT_RETURN,
    EXIT_UNRESOLVED, /* May go somewhere unknown. */
};

enum node_root {
    ROOT_NONE,
    ROOT_ENTRY,
    ROOT_ORPHAN, /* Code that the entry never reaches; it starts with nothing in flight. */
};

struct node {
    uint32_t first, end;                  /* Instructions; may be empty. */
    uint32_t successors, successor_count; /* In graph.successors. */
    uint32_t number;                      /* Its place in its graph. */
    uint32_t origin;               /* The node of the lane graph that this is, or is a copy of. */
    const struct function *callee; /* Of a call or tail call, if it is in the program. */
    uint8_t exit;
    uint8_t root;
    bool divergent;
};

struct edge {
    uint32_t from, to;
};

/* Nodes are in reverse post-order, and each is reachable from a root. */
struct graph {
    VECTOR(struct node) nodes;
    uint32_t *successors;
};

/* A graph under construction: nodes in any order, and edges that may repeat. */
struct draft {
    struct arena *arena;
    VECTOR(struct node) nodes;
    VECTOR(struct edge) edges;
};

uint32_t draft_add_node(struct draft *draft, struct node node);
void draft_add_edge(struct draft *draft, uint32_t from, uint32_t to);
struct graph draft_finish(struct draft *draft);

/* Its instructions and its nodes together. */
uint64_t graph_size(const struct graph *graph);

bool graph_has_cycle(const struct graph *graph);

struct graph graph_copy(struct arena *arena, const struct graph *graph);

/* With one node for all that hold the same instructions. */
struct graph graph_without_copies(struct arena *arena, const struct graph *graph);

/* The same nodes with every edge turned round, and one more node at the end, whose successors are
 * the nodes that had none. Its nodes are not in reverse post-order. */
struct graph graph_reversed(struct arena *arena, const struct graph *graph);

enum way {
    WAY_EITHER, /* Also where the node does not end in a conditional branch. */
    WAY_TAKEN,
    WAY_NOT_TAKEN,
};

enum way way_to(const struct program *program, const struct node *from, const struct node *to);

/* Follows `links` to the node that links to itself, and halves the way there: union-find's `find`.
 */
static inline uint32_t find_representative(uint32_t *links, uint32_t node)
{
    while (links[node] != node) {
        links[node] = links[links[node]];
        node = links[node];
    }
    return node;
}

static inline const uint32_t *graph_successors(const struct graph *graph, const struct node *node)
{
    return graph->successors + node->successors;
}

#endif
