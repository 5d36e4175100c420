/* The path of one wave, as a graph without branches. */
#ifndef WAVELINT_CHECKS_CONFIRM_PATH_H
#define WAVELINT_CHECKS_CONFIRM_PATH_H

#include "checks/confirm/methods.h"
#include "checks/race/run/run.h"

struct wave_path {
    struct graph graph;
    VECTOR(uint32_t) passages; /* The one that each node is, or is a part of. */
};

/* Of those passages of the wave that has just run, as far as the runner's budget goes. It pays for
 * one check of them. */
struct wave_path path_of_wave(struct arena *arena, struct group_runner *runner,
                              const struct method *method, uint32_t first, uint32_t end);

#endif
