#ifndef WAVELINT_CHECKS_FLOW_EXEC_H
#define WAVELINT_CHECKS_FLOW_EXEC_H

#include "checks/analysis.h"

/* For each node that ends in a branch on EXEC, the instruction that may have left EXEC empty;
 * NO_INSN for every other node, and where the branch always goes one way. */
const uint32_t *find_narrowings(const struct analysis *analysis, const struct graph *graph);

#endif
