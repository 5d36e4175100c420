/* Runs instructions on one wave, lane by lane, with numbers. What is not known stays so. */
#ifndef WAVELINT_MODEL_SEMANTICS_LANES_H
#define WAVELINT_MODEL_SEMANTICS_LANES_H

#include "model/program.h"

enum {
    MAX_LANES = 64,
};

struct lanes {
    uint32_t values[MAX_LANES];
    uint64_t known; /* A bit for each lane. */
};

/* A lane mask can be known in part, so this is by bits. */
struct scalar {
    uint32_t value, known;
};

/* Zeroed but for `size`, it knows nothing. */
struct wave {
    unsigned size;
    struct scalar scalars[REG_SCC + 1];
    struct lanes vectors[REG_END - REG_VGPR];
};

/* Runs an instruction whose operands are resolved. It does not branch, and loads give unknowns. */
void wave_step(struct wave *wave, const struct program *program, const struct insn *insn);

#endif
