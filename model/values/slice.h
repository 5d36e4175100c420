/* The instructions whose results can reach a branch, a mode, EXEC, or an address that a copy to LDS
 * is compared by. Treating the others as if they had no row loses nothing that a check uses. */
#ifndef WAVELINT_MODEL_VALUES_SLICE_H
#define WAVELINT_MODEL_VALUES_SLICE_H

#include "model/graph/graph.h"

/* For each node, a bit for each of its instructions. */
uint64_t **control_slice_of(struct arena *arena, const struct program *program,
                            const struct graph *graph);

#endif
