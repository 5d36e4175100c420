/* Takes a wave past a branch that it cannot decide, without a guess. */
#ifndef WAVELINT_CHECKS_RACE_RUN_BYPASS_H
#define WAVELINT_CHECKS_RACE_RUN_BYPASS_H

#include "checks/race/run/run.h"

/* Returns the node where the ways out of this one meet again, and makes unknown whatever any of
 * them may write. NO_NODE if some way does not lead there. */
uint32_t bypass_branch(struct group_runner *runner, uint32_t node);

/* Makes unknown what the instruction writes, in every lane. */
void forget_results(struct group_runner *runner, const struct insn *insn);

#endif
