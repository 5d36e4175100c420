#ifndef WAVELINT_CHECKS_FLOW_DEPENDENCE_H
#define WAVELINT_CHECKS_FLOW_DEPENDENCE_H

#include "checks/analysis.h"

/* Of a node that ends in two branches, the conditional one. */
static inline uint32_t branch_of(const struct analysis *analysis, const struct node *node)
{
    uint32_t last = node->end - 1;
    return last - (last > node->first && analysis_insn(analysis, last)->op == OP_S_BRANCH);
}

/* For each node, one of the `branches` (a set of nodes) that decides whether or how often it runs,
 * directly or through other branches; NO_NODE if none does. */
const uint32_t *find_controlling_branches(const struct analysis *analysis,
                                          const struct graph *graph, const uint64_t *branches);

#endif
