/* What is in flight across barriers. */
#ifndef WAVELINT_CHECKS_WAIT_CROSSINGS_H
#define WAVELINT_CHECKS_WAIT_CROSSINGS_H

#include "checks/analysis.h"
#include "checks/counters/counters.h"

struct need {
    uint32_t barrier;
    struct wait wait;
};

/* For one finding. */
struct needs {
    VECTOR(struct need) at_barriers;
    struct wait in_place; /* For copies of its own that crossed none. */
    bool moves;           /* One of its own did cross one. */
};

/* For each finding from `first` on. It gives up if there are too many ways to follow. */
struct needs *crossings_needs(const struct analysis *analysis, uint32_t first, bool *given_up);

#endif
