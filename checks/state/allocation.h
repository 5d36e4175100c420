/* What kernels use, against what their descriptors allocate. */
#ifndef WAVELINT_CHECKS_STATE_ALLOCATION_H
#define WAVELINT_CHECKS_STATE_ALLOCATION_H

#include "checks/state/usage.h"

/* For the whole program, once the table holds every function. */
void check_allocations(const struct analysis *analysis, struct usage_table *table);

#endif
