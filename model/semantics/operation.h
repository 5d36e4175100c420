/* An instruction matched with its row of the table, for an evaluator to run. */
#ifndef WAVELINT_MODEL_SEMANTICS_OPERATION_H
#define WAVELINT_MODEL_SEMANTICS_OPERATION_H

#include "model/program.h"
#include "model/semantics/table.h"

enum {
    MAX_OPERATIONS = 2, /* Of one instruction: a VOPD pair reads all before it writes any. */
};

/* An operand that the instruction lacks is NULL. */
struct operation {
    const struct semantics *row;
    const struct insn *insn;
    bool wide;
    bool clamps;         /* The row's `clamped` applies. */
    uint8_t truth_table; /* TERM_TABLE */
    const struct operand *sources[3];
    const struct operand *result;
    const struct operand *swapped; /* ROUTE_SWAP's second operand. */
    const struct operand *mask_in, *mask_out;
    /* Only lane_operations_of sets these. */
    bool sets_flag;
    uint16_t inputs; /* A bit for each input term that it reads. */
};

/* How many operations are known. Whatever else the instruction writes is unknown. DPP and SDWA
 * are the evaluator's to apply, or to give up on. */
unsigned operations_of(const struct program *program, const struct insn *insn,
                       struct operation operations[MAX_OPERATIONS]);

/* The same for an evaluator of numbers, which can also run the rows on halves and on floats. */
unsigned lane_operations_of(const struct program *program, const struct insn *insn,
                            struct operation operations[MAX_OPERATIONS]);

/* Whether its result is its first source, unchanged. */
static inline bool operation_moves(const struct operation *operation)
{
    return operation->result && operation->row->result[0] == TERM_SRC0 &&
           !operation->row->result[1];
}

/* One 32-bit half of a source that is a constant. False if it is none, or if that half is in doubt.
 */
bool operation_constant(const struct operation *operation, unsigned source, unsigned half,
                        uint32_t *value);

/* Evaluates an expression on numbers. `inputs` is indexed by term. */
uint64_t terms_evaluate(const uint8_t *terms, const uint64_t inputs[TERM_INPUT_END], bool wide);

/* A bit for each input that the expression reads. It may be NULL. */
unsigned terms_inputs(const uint8_t *terms);

/* Whether each bit of the result comes from the same bit of the inputs. */
bool terms_are_bitwise(const uint8_t *terms);

/* For a scalar instruction whose result is one term applied to its sources, that term: TERM_ADD for
 * an addition, TERM_SRC0 for a move. Otherwise TERM_END. */
enum term scalar_term(const struct insn *insn);

#endif
