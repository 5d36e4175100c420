/* M0 where the calling convention leaves it unknown: after a call, and at a function's start. */
#ifndef WAVELINT_CHECKS_STATE_M0_H
#define WAVELINT_CHECKS_STATE_M0_H

#include "checks/analysis.h"

/* `callees` has a byte for each function, 0 at first, in which what is learnt of it is kept. */
void check_m0_across_calls(const struct analysis *analysis, uint8_t *callees);

#endif
