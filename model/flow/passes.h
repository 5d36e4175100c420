/* The passes behind flow.h, in the order they run. Each may add problems, in any order. */
#ifndef WAVELINT_MODEL_FLOW_PASSES_H
#define WAVELINT_MODEL_FLOW_PASSES_H

#include "model/flow/flow.h"

/* Builds the graph of a wave that takes one side of every branch. */
void explore(struct arena *arena, const struct program *program, const struct function *function,
             uint64_t foreign_budget, struct flow *flow);

/* Gives operands the registers that gfx1250's banks, and indices in M0, select. */
void resolve_operands(struct resolved_program *resolved, struct flow *flow);

/* Adds the paths of a wave that takes several sides of a divergent branch. */
struct graph expand_divergence(struct arena *arena, const struct graph *graph,
                               const struct dominators *post_dominators);

/* The problems must be in order by now. */
void pin_jump_targets(struct resolved_program *resolved, struct flow *flow);

/* Removes the edges that no path takes, then splits nodes where only some paths take one. */
struct graph partition_traces(struct arena *arena, const struct values *values);

/* The program, once its instructions and operands are its own to change. */
struct program *program_to_change(struct resolved_program *resolved);

#endif
