/* Which lanes DPP reads and writes. From "Data Parallel Processing" and the table of DPP_CTRL in
 * AMD's manuals for CDNA4 and RDNA3.5. */
#ifndef WAVELINT_MODEL_SEMANTICS_DPP_H
#define WAVELINT_MODEL_SEMANTICS_DPP_H

#include "model/modifiers.h"

enum {
    DPP_OUT_OF_RANGE = 64,
    DPP_UNDEFINED, /* The manuals do not say, or contradict themselves. */
};

/* The lane whose first source `lane` takes, or one of the above. */
unsigned dpp_source_lane(struct alu_modifiers modifiers, unsigned lane);

/* The lanes that row_mask and bank_mask let it write. */
uint64_t dpp_enabled_lanes(struct alu_modifiers modifiers);

#endif
