/* Dominator trees, and the loops that they show. */
#ifndef WAVELINT_MODEL_GRAPH_DOMINATORS_H
#define WAVELINT_MODEL_GRAPH_DOMINATORS_H

#include "model/graph/graph.h"

/* Both arrays have an item for each node, and a last one for the tree's root, which is virtual. */
struct dominators {
    uint32_t *parent; /* The immediate dominator or post-dominator. */
    uint32_t *depth;
};

/* The virtual root comes before each of the graph's roots. */
struct dominators dominators_of(struct arena *arena, const struct graph *graph);

/* The virtual root follows each exit. A loop that never ends counts as leaving from its last node.
 */
struct dominators post_dominators_of(struct arena *arena, const struct graph *graph);

/* Natural loops, with an item for each node. A cycle with several ways in is none. */
struct loops {
    uint32_t
        *header; /* Of the innermost loop that holds the node, or NO_NODE. A header has itself. */
    uint32_t *outer; /* For a header, that of the next loop out, or NO_NODE. */
};

struct loops loops_of(struct arena *arena, const struct graph *graph,
                      const struct dominators *dominators);

/* Whether `node` is in the loop of `header`, or in one inside it. */
bool loop_holds(struct arena *arena, const struct loops *loops, uint32_t header, uint32_t node);

#endif
