/* Hand-offs between work-groups, in code with no stated intent. */
#ifndef WAVELINT_CHECKS_MEMORY_HAND_OFFS_H
#define WAVELINT_CHECKS_MEMORY_HAND_OFFS_H

#include "checks/analysis.h"

void check_hand_offs(const struct analysis *analysis);

#endif
