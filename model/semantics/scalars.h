/* The part of lanes.h that runs scalar instructions. */
#ifndef WAVELINT_MODEL_SEMANTICS_SCALARS_H
#define WAVELINT_MODEL_SEMANTICS_SCALARS_H

#include "model/semantics/lanes.h"

/* One or two scalar registers, or a constant. */
struct wide_scalar {
    uint64_t value, known;
    bool is_mask;
};

/* An input term of the operation that is the same in every lane. */
struct wide_scalar scalar_input(const struct wave *wave, const struct operation *operation,
                                unsigned term);

void scalar_run(struct wave *wave, const struct operation *operation);

#endif
