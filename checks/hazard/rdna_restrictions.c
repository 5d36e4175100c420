/* What one instruction may not do on gfx10 and later. */
#include "checks/hazard/restrictions.h"

const struct restriction_table rdna_restrictions = {NULL, 0};
