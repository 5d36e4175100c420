/* Spin loops: those that are left only when a read of an unchanging address gives another value. */
#ifndef WAVELINT_CHECKS_MEMORY_SPINS_H
#define WAVELINT_CHECKS_MEMORY_SPINS_H

#include "checks/analysis.h"
#include "checks/memory/requirements.h"

enum spin_part {
    SPIN_POLL,        /* A load or an atomic on which the way out depends. */
    SPIN_PEELED_POLL, /* A copy of one, which runs once before the loop. */
    SPIN_OTHER_LOAD,  /* Any other load of a loop that stores nothing. */
};

struct spin_access {
    uint32_t insn;
    uint32_t node;                 /* In the lane graph. */
    uint32_t loop_poll, loop_node; /* The same, but for a peeled poll those of its original. */
    enum spin_part part;
    /* Of its loop. */
    const uint32_t *nodes;
    uint32_t node_count;
    uint32_t exit;           /* A branch that leaves it. */
    uint16_t invalidates;    /* The cache steps in it. */
    bool invalidates_scalar; /* It invalidates the scalar cache. */
    bool has_coherent_load;  /* Among its polls. */
};

typedef VECTOR(struct spin_access) spin_accesses;

/* In the order of their instructions. One that has several parts comes first as a poll. */
spin_accesses find_spins(const struct analysis *analysis, const struct memory_model *model);

/* Whether it reads global memory, and so may read what another work-group has stored. */
bool reads_global_memory(const struct analysis *analysis, uint32_t index);

static inline bool stores_globally(const struct insn *insn)
{
    return insn->traits & T_STORE && !(insn->traits & (T_DS | T_SCRATCH));
}

static inline bool invalidates_scalar_cache(const struct insn *insn)
{
    return insn->traits & T_SMEM && insn->traits & T_CACHE && insn->op != OP_S_DCACHE_WB;
}

static inline bool branches_on_lanes(const struct insn *insn)
{
    return insn->op == OP_S_CBRANCH_EXECZ || insn->op == OP_S_CBRANCH_EXECNZ ||
           insn->op == OP_DIVERGENT_BRANCH;
}

#endif
