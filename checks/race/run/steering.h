/* Finds a value of one input that turns a branch the other way, by trying some on its formula. */
#ifndef WAVELINT_CHECKS_RACE_RUN_STEERING_H
#define WAVELINT_CHECKS_RACE_RUN_STEERING_H

#include "checks/race/run/run.h"

/* One wave's formulas, kept after its run. */
struct course {
    struct formulas formulas;
    const struct choice *choices;
    uint32_t (*values)[FORMULA_PARTS]; /* With those choices; made on demand. */
};

/* The choices with which the wave makes its earlier decisions as before and that one otherwise.
 * Failing that, with `may_detour`, a few of those may turn too. NULL if none is found. */
const struct choice *steer(struct runner *runner, struct course *course, uint32_t decision,
                           bool may_detour);

#endif
