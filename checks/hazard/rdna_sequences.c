/* Orders of instructions that the RDNA manuals forbid. */
#include "checks/hazard/table.h"

const struct hazard_table rdna_sequences = {NULL, 0};
