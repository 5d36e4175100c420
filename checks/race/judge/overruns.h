/* Finds accesses past the end of the work-group's LDS. */
#ifndef WAVELINT_CHECKS_RACE_JUDGE_OVERRUNS_H
#define WAVELINT_CHECKS_RACE_JUDGE_OVERRUNS_H

#include "checks/race/judge/replay.h"

/* Of one kernel. Starts zeroed. */
struct overruns {
    uint64_t *reported; /* A bit for each instruction, as runner.sightings; made on demand. */
    uint32_t finding;   /* The one that stands for all that follow, plus 1; or 0. */
    uint64_t work;
};

/* Reports those of a run that has just ended. */
void find_overruns(struct overruns *overruns, struct group_runner *runner, struct run *run);

/* Makes runs for them alone. */
void search_overruns(struct overruns *overruns, const struct run_plan *plan, struct group group,
                     struct wave *wave);

#endif
