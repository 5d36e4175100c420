/* Where GCC and ACO pad more than the manuals ask, gfx6 to gfx9. */
#include "checks/hazard/table.h"

const struct hazard_table gcn_margins = {NULL, 0};
