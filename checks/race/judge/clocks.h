/* Lets the waves of a run through their barriers. */
#ifndef WAVELINT_CHECKS_RACE_JUDGE_CLOCKS_H
#define WAVELINT_CHECKS_RACE_JUDGE_CLOCKS_H

#include "checks/race/judge/order.h"

/* Fills in the state after each sync. A wave that gets stuck loses its later syncs and accesses. */
void set_clocks(struct group_runner *runner, const struct run *run, struct order *order);

#endif
