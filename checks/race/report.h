/* Makes findings of the causes of races. */
#ifndef WAVELINT_CHECKS_RACE_REPORT_H
#define WAVELINT_CHECKS_RACE_REPORT_H

#include "checks/race/judge/causes.h"

/* `recheck` is the verdict with the missing barriers added, or NULL if that was not reached. The
 * function's other findings begin at `first_finding`. */
void report_races(const struct group_runner *runner, const struct race_verdict *verdict,
                  const struct race_verdict *recheck, uint32_t first_finding);

#endif
