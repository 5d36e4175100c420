/* What one instruction may not do on gfx6 to gfx9. */
#include "checks/hazard/restrictions.h"

const struct restriction_table gcn_restrictions = {NULL, 0};
