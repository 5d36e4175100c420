/* A kernel's descriptor against its metadata. */
#ifndef WAVELINT_CHECKS_STATE_RECORD_H
#define WAVELINT_CHECKS_STATE_RECORD_H

#include "checks/analysis.h"

/* Also says which checks the record does not allow. The function must have a descriptor. */
void check_record(const struct analysis *analysis, const struct function *function);

#endif
