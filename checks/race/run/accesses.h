/* The bytes of LDS that an instruction touches in a running wave. */
#ifndef WAVELINT_CHECKS_RACE_RUN_ACCESSES_H
#define WAVELINT_CHECKS_RACE_RUN_ACCESSES_H

#include "checks/race/run/run.h"

/* Adds to the set the registers that decide them. */
void access_registers(const struct program *program, const struct insn *insn, uint64_t *set);

/* Adds the step's accesses to the trace, after its event, and notes what was seen of it. */
void place_accesses(struct group_runner *runner, const struct plan_step *step);

/* The lane's first byte, which may be negative. */
static inline int64_t access_start(const struct lds_access *access, unsigned lane)
{
    return (int64_t)access->footprint->starts[lane] + (int32_t)access->offset;
}

static inline bool insn_is_copy(const struct insn *insn)
{
    return insn->traits & (T_TO_LDS | T_FROM_LDS);
}

#endif
