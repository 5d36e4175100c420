/* Finds the races of one run, phase by phase. */
#ifndef WAVELINT_CHECKS_RACE_JUDGE_JUDGE_H
#define WAVELINT_CHECKS_RACE_JUDGE_JUDGE_H

#include "checks/race/judge/causes.h"

/* Adds the causes of the run's races. */
void judge_run(struct race_verdict *verdict, struct group_runner *runner, struct run *run);

/* Its parts. */
void find_missing_barriers(struct judged_phase *phase);
void find_missing_waits(struct judged_phase *phase);
void find_own_copies(struct judged_phase *phase, unsigned wave);

/* Whether a barrier that is missing is taken to stand before the access. */
bool follows_gap(const struct judged_phase *phase, const struct lifetime *lifetime);

#endif
