/* The instructions whose results can reach a branch, a mode, EXEC, or an address that a copy to LDS
 * is compared by. Treating the others as if they had no row loses nothing that a check uses. */
#ifndef WAVELINT_MODEL_VALUES_SLICE_H
#define WAVELINT_MODEL_VALUES_SLICE_H

#include "model/graph/graph.h"

/* For each node, a bit for each of its instructions. Without `follows_lanes` it leaves out
 * addresses, vector instructions, and those that make a new EXEC from the old. */
uint64_t **control_slice_of(struct arena *arena, const struct program *program,
                            const struct graph *graph, bool follows_lanes);

bool graph_has_lds_copy(const struct program *program, const struct graph *graph);

#endif
