/* Evaluates the expressions of the semantics table on what a state knows. */
#ifndef WAVELINT_MODEL_VALUES_EVALUATE_H
#define WAVELINT_MODEL_VALUES_EVALUATE_H

#include "model/semantics/operation.h"
#include "model/values/reg_state.h"

/* The value of part of an expression, and the register whose bits in `mask` it is, or NO_REG. */
struct subterm {
    struct reg_value value;
    unsigned reg;
    uint32_t mask;
};

struct evaluation {
    const struct reg_state *state;
    const struct operation *operation;
    struct subterm result[2];   /* TERM_RESULT, by halves. */
    struct condition condition; /* What the latest expression tests, after the instruction. */
    unsigned split;             /* A vector register to read as `part` instead; or NO_REG. */
    struct reg_value part;
};

/* The second half is set for a wide operation only. */
void evaluate(struct evaluation *evaluation, const uint8_t *terms, struct subterm halves[2]);

#endif
