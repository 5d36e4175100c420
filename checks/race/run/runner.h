/* Runs all waves of a work-group, within a budget. */
#ifndef WAVELINT_CHECKS_RACE_RUN_RUNNER_H
#define WAVELINT_CHECKS_RACE_RUN_RUNNER_H

#include "checks/race/run/agenda.h"

/* Registers that all functions of a program use in turn. Makes them on the first call. */
struct wave *kept_wave(const struct analysis *analysis, struct wave **kept);

void runner_open(struct group_runner *runner, struct arena *arena, const struct run_plan *plan,
                 struct group group, struct wave *wave);

/* `agenda` may be NULL. False if the wave that it steered did nothing new, so that the others were
 * not run. */
bool run_group(struct group_runner *runner, struct run *run, struct agenda *agenda);

/* Frees the run before, which starts zeroed, and makes the next new one that the agenda wants.
 * False if there is none. */
bool run_next(struct agenda *agenda, struct run *run);

#endif
