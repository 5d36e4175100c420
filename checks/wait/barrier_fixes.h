/* Waits that belong before a barrier. */
#ifndef WAVELINT_CHECKS_WAIT_BARRIER_FIXES_H
#define WAVELINT_CHECKS_WAIT_BARRIER_FIXES_H

#include "checks/analysis.h"

/* Amends the fixes of the function's findings from `first` on. */
void wait_before_barriers(const struct analysis *analysis, uint32_t first);

#endif
