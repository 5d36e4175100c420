/* The nodes found so far: one for each start of a run and set of addresses held there. */
#ifndef WAVELINT_MODEL_FLOW_CONTEXTS_H
#define WAVELINT_MODEL_FLOW_CONTEXTS_H

#include "model/flow/blocks.h"
#include "model/flow/jump_values.h"
#include "model/graph/graph.h"

enum {
    NODE_COST = 8, /* What a node adds to a budget of instructions, besides those that it holds. */
};

/* Stands beside the node of the same index. */
struct context {
    struct jump_values entry;
    uint32_t hash;    /* Of the addresses in `entry`. */
    uint32_t sibling; /* The previous node that starts at the same instruction, or NO_NODE. */
    bool queued;
};

struct contexts {
    struct draft draft;
    const struct blocks *blocks;
    VECTOR(struct context) list;
    VECTOR(uint32_t) queue; /* Nodes whose entry values have changed since they last ran. */
    uint32_t *table;        /* By first instruction: one more than the latest node, or 0. */
    unsigned table_bits;
    uint32_t settled; /* Nodes below this take no more values. */
    int64_t budget;   /* For second and later copies of runs, in instructions. */
};

struct contexts contexts_new(struct arena *arena, const struct blocks *blocks);

/* The first node made that starts at the instruction, or NO_NODE. */
uint32_t contexts_first_at(const struct contexts *contexts, uint32_t insn);

/* The node that `state` leads to at the instruction. It is queued if it is new or that changes it.
 */
uint32_t contexts_enter(struct contexts *contexts, uint32_t insn, const struct jump_state *state);

/* Takes a queued node and loads its entry values. NO_NODE when there is none. */
uint32_t contexts_next(struct contexts *contexts, struct jump_state *state);

#endif
