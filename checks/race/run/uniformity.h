/* Finds the nodes that one wave of a work-group may pass more or less often than another. */
#ifndef WAVELINT_CHECKS_RACE_RUN_UNIFORMITY_H
#define WAVELINT_CHECKS_RACE_RUN_UNIFORMITY_H

#include "checks/race/run/run.h"

/* A flag for each node. It holds whatever the arguments are, and errs on the side of true. */
const bool *find_uneven_nodes(struct arena *arena, const struct run_plan *plan);

/* These two find those flags on the first call. */
bool is_uneven(struct group_runner *runner, uint32_t node);

/* Whether waves may leave the node by different ways. */
bool branch_varies(struct group_runner *runner, uint32_t node);

#endif
