/* Solves a backward problem whose states are bit sets that join by union. */
#ifndef WAVELINT_MODEL_DATAFLOW_LIVENESS_H
#define WAVELINT_MODEL_DATAFLOW_LIVENESS_H

#include "model/graph/graph.h"

struct liveness {
    size_t words; /* Of one state. */
    unsigned max_passes;
    /* Turns the state at a node's end into that at its start. A spare word follows `live`. */
    void (*run_back)(void *self, const struct node *node, uint64_t *live);
    void *self;

    /* liveness_solve sets these. */
    uint64_t *at_ends; /* A state for each node. */
    bool converged;
};

void liveness_solve(struct arena *arena, const struct graph *graph, struct liveness *problem);

#endif
