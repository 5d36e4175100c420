/* From a function's instructions to the graph that the checks run on, and what follows from that
 * graph. */
#ifndef WAVELINT_MODEL_FLOW_FLOW_H
#define WAVELINT_MODEL_FLOW_FLOW_H

#include "model/graph/dominators.h"
#include "model/masks/masks.h"
#include "model/problem.h"
#include "model/values/values.h"

/* A program with what only its graphs show: the VGPRs that banks and indices select, and code that
 * jumps pin in place. It shares the original's arrays until a pass has something to write, and then
 * copies them. Start one as `{.program = *original}`. */
struct resolved_program {
    struct program program;
    bool copied;
    struct register_selection
        *selections;       /* One an instruction, zeroed between functions; or NULL. */
    uint64_t *holds_cases; /* Functions that a jump which is not followed may land in; or NULL. */
};

struct flow_problem {
    enum problem kind;
    uint32_t insn;
    const char *message; /* A string literal, so it outlives the arena. */
    bool counts_bytes;   /* The jump may go by a number to anywhere in its function. */
};

struct flow {
    struct arena *arena;
    const struct program *program; /* The resolved one. */
    const struct function *function;
    struct graph graph;
    struct graph lane_graph; /* Without the paths from one arm of a divergent branch to another. */
    VECTOR(struct flow_problem) problems; /* In program order, at most one an instruction. */
    uint64_t
        foreign_work; /* Instructions followed in other functions, a node counting as several. */

    enum values_scope values_scope; /* May be set before values are asked for. */

    /* Zero until the functions below are asked for them. */
    struct values values, feasible_values;
    struct dominators dominators, post_dominators;
    struct loops loops;
    struct masks masks;
    struct graph feasible_graph;
};

/* `function` may span several of the program's, each of which is then an entry. Other functions are
 * followed up to `foreign_budget`. */
struct flow flow_of(struct arena *arena, struct resolved_program *resolved,
                    const struct function *function, uint64_t foreign_budget);

/* Each is worked out on the first call. These five are of the lane graph. */
const struct values *flow_values(struct flow *flow);
const struct dominators *flow_dominators(struct flow *flow);
const struct dominators *flow_post_dominators(struct flow *flow);
const struct loops *flow_loops(struct flow *flow);
const struct masks *flow_masks(struct flow *flow);

/* The graph without the paths that the values of registers rule out. */
const struct graph *flow_feasible_graph(struct flow *flow);

/* The most that is known for one of this flow's graphs. In the feasible graph, each copy of a block
 * has values of its own. */
const struct values *flow_values_on(struct flow *flow, const struct graph *graph);

#endif
