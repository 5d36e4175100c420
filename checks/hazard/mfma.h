/* How many wait states follow an MFMA, by its class and passes and by what comes next. */
#ifndef WAVELINT_CHECKS_HAZARD_MFMA_H
#define WAVELINT_CHECKS_HAZARD_MFMA_H

#include "checks/hazard/table.h"

enum {
    LONGEST_MFMA_DISTANCE = 20
};

enum mfma_class {
    GENERAL, /* XDL; before gfx942, all but f64. */
    SINGLE,  /* f32 inputs, from gfx942 on. */
    DOUBLE,
};

enum mfma_class mfma_class_of(const struct target *target, const struct insn *insn);

unsigned mfma_input_distance(const struct hazard_pair *pair);
unsigned mfma_overlapped_accumulator_distance(const struct hazard_pair *pair);
unsigned mfma_same_accumulator_distance(const struct hazard_pair *pair);
unsigned mfma_mixed_accumulator_distance(const struct hazard_pair *pair);
unsigned mfma_other_opcode_distance(const struct hazard_pair *pair);
unsigned mfma_read_distance(const struct hazard_pair *pair);
unsigned mfma_overwrite_distance(const struct hazard_pair *pair);
unsigned mfma_memory_distance(const struct hazard_pair *pair);
unsigned mfma_accumulator_overwrite_distance(const struct hazard_pair *pair);
unsigned mfma_long_accumulator_overwrite_distance(const struct hazard_pair *pair);

#endif
