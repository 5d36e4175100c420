/* Registers that the compiler keeps in scratch for a while. Each word of scratch is given a vector
 * register that the target does not have. */
#ifndef WAVELINT_CHECKS_RACE_RUN_SPILLS_H
#define WAVELINT_CHECKS_RACE_RUN_SPILLS_H

#include "checks/race/run/plan.h"

struct spill {
    unsigned to, from, count; /* No count if the instruction is no spill or reload. */
};

/* Whether every write to scratch goes to a constant address, and in whole words. */
bool spills_can_be_followed(const struct analysis *analysis);

struct spill spill_of(const struct run_plan *plan, const struct insn *insn);

void spill_move(struct wave *wave, struct spill spill);

#endif
