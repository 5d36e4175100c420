#ifndef WAVELINT_CHECKS_FLOW_DEPENDENCE_H
#define WAVELINT_CHECKS_FLOW_DEPENDENCE_H

#include "checks/analysis.h"

/* For each node, one of the `branches` (a set of nodes) that decides whether or how often it runs,
 * directly or through other branches; NO_NODE if none does. */
const uint32_t *find_controlling_branches(const struct analysis *analysis,
                                          const struct graph *graph, const uint64_t *branches);

#endif
