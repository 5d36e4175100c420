/* Finds a value of one input that turns a branch the other way, by trying some on its derivation.
 */
#ifndef WAVELINT_CHECKS_RACE_RUN_STEERING_H
#define WAVELINT_CHECKS_RACE_RUN_STEERING_H

#include "checks/race/run/run.h"

/* One wave's derivations, kept after its run. */
struct course {
    struct derivations derivations;
    const struct input_choice *choices;
    derivation_value *values; /* With those choices; made on demand. */
};

/* The choices with which the wave makes its earlier decisions as before and that one otherwise.
 * Failing that, with `may_detour`, a few of those may turn too. NULL if none is found. */
const struct input_choice *steer(struct group_runner *runner, struct course *course,
                                 uint32_t decision, bool may_detour);

#endif
