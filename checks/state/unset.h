/* Values that nothing has given a kernel: unset registers, and words past its arguments. */
#ifndef WAVELINT_CHECKS_STATE_UNSET_H
#define WAVELINT_CHECKS_STATE_UNSET_H

#include "checks/state/pointers.h"

void check_unset_values(const struct analysis *analysis, const pointer_uses *pointers);

#endif
