/* The accesses that a kernel makes through what its launch put in SGPRs: the pointer to its
 * arguments and the descriptor of its scratch memory. */
#ifndef WAVELINT_CHECKS_STATE_POINTERS_H
#define WAVELINT_CHECKS_STATE_POINTERS_H

#include "checks/analysis.h"

/* An access to scratch memory, or else a scalar load that reaches past the arguments. */
struct pointer_use {
    uint32_t insn;
    bool is_scratch;
    uint32_t offset, size; /* Of the load's start, and of the arguments. */
};

typedef VECTOR(struct pointer_use) pointer_uses; /* By instruction. */

pointer_uses find_pointer_uses(const struct analysis *analysis);

/* NULL if the instruction makes none. */
const struct pointer_use *pointer_use_at(const pointer_uses *uses, uint32_t insn);

#endif
