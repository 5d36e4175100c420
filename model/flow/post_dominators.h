#ifndef WAVELINT_MODEL_FLOW_POST_DOMINATORS_H
#define WAVELINT_MODEL_FLOW_POST_DOMINATORS_H

#include "model/graph.h"

/* Both arrays have an item for each node, and a last one for the virtual exit, the tree's root.
 * A loop that never ends counts as leaving from its last node. */
struct post_dominators {
    uint32_t *parent; /* The immediate post-dominator. */
    uint32_t *depth;
};

struct post_dominators post_dominators_of(struct arena *arena, const struct graph *graph);

#endif
