#ifndef WAVELINT_CHECKS_MEMORY_SCALAR_STORES_H
#define WAVELINT_CHECKS_MEMORY_SCALAR_STORES_H

#include "checks/analysis.h"

extern const struct rule scalar_store_rule;

void check_scalar_stores(const struct analysis *analysis);

#endif
