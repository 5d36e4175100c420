/* How much of each resource a function uses, alone and with those that it calls. */
#ifndef WAVELINT_CHECKS_STATE_USAGE_H
#define WAVELINT_CHECKS_STATE_USAGE_H

#include "checks/analysis.h"

enum resource {
    RESOURCE_VGPRS,
    RESOURCE_AGPRS,
    RESOURCE_SGPRS,
    RESOURCE_SCRATCH_BYTES, /* As far as constant addresses show. */
    RESOURCE_SCRATCH,       /* This and the rest are 0 or 1. */
    RESOURCE_ALLOCATED_END,
    RESOURCE_VCC = RESOURCE_ALLOCATED_END,
    RESOURCE_FLAT_SCRATCH,
    RESOURCE_DYNAMIC_VGPRS,
    RESOURCE_COUNT,
};

struct use {
    uint32_t amount;
    uint32_t insn; /* One that needs so much. */
};

struct usage {
    struct use uses[RESOURCE_COUNT];
};

struct call {
    uint32_t caller, callee; /* Functions. */
    uint32_t insn;
};

struct usage_table {
    struct usage *usages; /* One for each function. */
    VECTOR(struct call) calls;
};

static inline void usage_raise(struct usage *usage, enum resource resource, uint32_t amount,
                               uint32_t insn)
{
    if (amount > usage->uses[resource].amount)
        usage->uses[resource] = (struct use){amount, insn};
}

void usage_add_registers(struct usage *usage, const struct program *program, uint32_t index);
void usage_add_scratch(struct usage *usage, const struct analysis *analysis, uint32_t index);
void usage_add_node(struct usage_table *table, const struct analysis *analysis, uint32_t function,
                    const struct node *node);

/* Gives each function the greatest uses of those that it calls, directly or not. */
void usage_add_callees(struct usage_table *table, struct arena *scratch, uint32_t function_count);

#endif
