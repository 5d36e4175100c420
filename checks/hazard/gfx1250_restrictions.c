/* What one instruction may not do on gfx1250 alone. */
#include "checks/hazard/restrictions.h"

const struct restriction_table gfx1250_restrictions = {NULL, 0};
