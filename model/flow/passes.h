/* The passes behind flow_of, in the order they run. Each may add problems, in any order. */
#ifndef WAVELINT_MODEL_FLOW_PASSES_H
#define WAVELINT_MODEL_FLOW_PASSES_H

#include "model/flow.h"

/* Builds the graph of a wave that takes one side of every branch. */
void explore(struct arena *arena, const struct program *program, const struct function *function,
             uint64_t foreign_budget, struct flow *flow);

/* Adds the paths of a wave that takes several sides of a divergent branch. */
struct graph expand_divergence(struct arena *arena, const struct graph *graph);

void resolve_banks(struct arena *arena, struct program *program, const struct target *target,
                   struct flow *flow);

void resolve_indexing(struct arena *arena, struct program *program, const struct function *function,
                      const struct graph *graph);

/* The problems must be in order by now. */
void pin_jump_targets(struct program *program, struct flow *flow);

#endif
