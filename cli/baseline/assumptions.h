/* Checks a unit so that no finding which a baseline accepts hides another. */
#ifndef WAVELINT_CLI_BASELINE_ASSUMPTIONS_H
#define WAVELINT_CLI_BASELINE_ASSUMPTIONS_H

#include "cli/baseline/baseline.h"

/* Any thread may call this. The report is ready for baseline_match. */
struct checked check_under_baseline(const struct baseline *baseline, struct checker *checker,
                                    const struct unit *unit);

#endif
