/* Lets the waves of a run through their barriers. */
#ifndef WAVELINT_CHECKS_RACE_JUDGE_CLOCKS_H
#define WAVELINT_CHECKS_RACE_JUDGE_CLOCKS_H

#include "checks/race/judge/order.h"

enum {
    NAMED_BARRIERS = 16, /* Numbered from 1. Number 0 does nothing. */
    GROUP_BARRIER,
    CLUSTER_BARRIER,
    BARRIER_COUNT,
    MEMBERS_SHIFT = 16, /* In M0. */
    MEMBERS_MASK = 127,
};

/* One of the above, or 0. */
unsigned barrier_of(const struct sync *sync);

/* The count that it gives a named barrier, or 0. */
static inline unsigned members_of(const struct sync *sync)
{
    return sync->operand >> MEMBERS_SHIFT & MEMBERS_MASK;
}

/* Fills in the state after each sync. A wave that gets stuck loses its later syncs and accesses. */
void set_clocks(struct group_runner *runner, const struct run *run, struct order *order);

#endif
