/* What a wave does with the value that ends its spin loop. */
#ifndef WAVELINT_CHECKS_MEMORY_POLLED_VALUES_H
#define WAVELINT_CHECKS_MEMORY_POLLED_VALUES_H

#include "checks/memory/spins.h"

/* Whether the polled word is itself what is handed over, as in a look-back scan: the wave computes
 * with it before any cached load, and makes no address of it. */
bool flag_carries_data(const struct analysis *analysis, const struct memory_model *model,
                       const struct spin_access *poll);

#endif
