/* The forward dataflow solver. A domain says what a state is, and the solver finds the state at
 * each node's entry that holds for all paths. */
#ifndef WAVELINT_MODEL_DATAFLOW_SOLVER_H
#define WAVELINT_MODEL_DATAFLOW_SOLVER_H

#include "model/graph/graph.h"

/* The solver stores an entry state for each node, zeroed at first. The domain keeps a working state
 * of its own in `self`, which is the one that arrives in `join` and `widen`. */
struct domain {
    size_t state_size;
    /* Makes the working state that of a root. */
    void (*start)(void *self, const struct node *root);
    /* Makes it the one at the node's exit. Returns false to stop solving. */
    bool (*run)(void *self, const struct node *node, void *entry);
    /* Narrows that exit state to one edge, and says whether a wave can take it. May be NULL. */
    bool (*refine)(void *self, const struct node *from, const struct node *to);
    /* Makes `entry` hold for the working state too, and says whether that changed it. */
    bool (*join)(void *self, void *entry, bool first_arrival);
    /* Takes the place of `join` on an edge that closes a cycle, and must change a state only a few
     * times. NULL where that holds of `join` itself. */
    bool (*widen)(void *self, void *entry);
    /* Appends an entry state, as whole lines. */
    void (*print)(void *self, const void *entry, struct arena *arena, text_buffer *text);
};

/* Returns the entry states, in the order of the nodes. */
void *solve_domain(struct arena *arena, const struct graph *graph, const struct domain *domain,
                   void *self);

#endif
