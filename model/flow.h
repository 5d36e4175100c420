/* From a function's instructions to the graph that the checks run on. */
#ifndef WAVELINT_MODEL_FLOW_H
#define WAVELINT_MODEL_FLOW_H

#include "model/graph.h"
#include "model/problem.h"

struct flow_problem {
    enum problem kind;
    uint32_t insn;
    const char *message; /* A string literal, so it outlives the arena. */
    bool counts_bytes;   /* The jump may go by a number to anywhere in its function. */
};

struct flow {
    struct graph graph;
    struct graph lane_graph; /* Without the paths from one arm of a divergent branch to another. */
    VECTOR(struct flow_problem) problems; /* In program order, at most one an instruction. */
    uint64_t
        foreign_work; /* Instructions followed in other functions, a node counting as several. */
};

/* `function` may span several of the program's, each of which is then an entry. Other functions are
 * followed up to `foreign_budget`. Also resolves gfx1250's VGPR banks and register indexing in the
 * function's operands, in place. */
struct flow flow_of(struct arena *arena, struct program *program, const struct function *function,
                    uint64_t foreign_budget);

/* Removes paths that cannot run, since their tests of one scalar value disagree. Says whether it
 * found any. It frees `scratch`. */
bool correlate_branches(struct arena *arena, struct arena *scratch, const struct program *program,
                        struct graph *graph);

#endif
