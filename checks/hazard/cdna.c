/* The wait states that gfx942 and gfx950 add, matrix instructions aside. */
#include "checks/hazard/table.h"

const struct hazard_table cdna_hazards = {NULL, 0};
