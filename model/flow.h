/* From a function's instructions to the graph that the checks run on. */
#ifndef WAVELINT_MODEL_FLOW_H
#define WAVELINT_MODEL_FLOW_H

#include "model/graph.h"
#include "model/problem.h"

struct flow_problem {
    enum problem kind;
    uint32_t insn;
    const char *message; /* A string literal, so it outlives the arena. */
};

struct flow {
    struct graph graph;
    struct graph lane_graph; /* Without the paths from one arm of a divergent branch to another. */
    VECTOR(struct flow_problem) problems; /* In program order, at most one an instruction. */
};

/* Also resolves gfx1250's VGPR banks and register indexing in the function's operands, in place. */
struct flow flow_of(struct arena *arena, struct program *program, const struct function *function);

/* Removes paths that cannot run, since their tests of one scalar value disagree. Says whether it
 * found any. It frees `scratch`. */
bool correlate_branches(struct arena *arena, struct arena *scratch, const struct program *program,
                        struct graph *graph);

#endif
