/* Finds the nodes that one wave of a work-group may pass more or less often than another. */
#ifndef WAVELINT_CHECKS_RACE_JUDGE_UNIFORMITY_H
#define WAVELINT_CHECKS_RACE_JUDGE_UNIFORMITY_H

#include "checks/race/run/run.h"

/* A flag for each node. It holds whatever the arguments are, and errs on the side of true. */
const bool *find_uneven_nodes(struct arena *arena, const struct run_plan *plan);

#endif
