/* Finds the instructions that feed LDS addresses, EXEC, barriers and branches. */
#ifndef WAVELINT_CHECKS_RACE_RUN_SLICE_H
#define WAVELINT_CHECKS_RACE_RUN_SLICE_H

#include "checks/race/run/plan.h"

/* For each node, a bit for each of its instructions; NULL for a tail. Needs the plan's nodes but
 * for their steps, and sets its `complete` and `entry_reads`. */
uint64_t **slice_of(struct run_plan *plan);

/* Whether some of a vector result stays as it was in the active lanes. An instruction without a row
 * makes what it writes unknown, even the half that hardware keeps. */
bool keeps_part(const struct insn *insn, const struct operation *operations, unsigned count);

#endif
