/* How a wave computed its values from the inputs. A formula follows one lane and ignores some
 * modifiers. That is enough, since it only suggests arguments, which are then really run. */
#ifndef WAVELINT_CHECKS_RACE_RUN_FORMULAS_H
#define WAVELINT_CHECKS_RACE_RUN_FORMULAS_H

#include "checks/race/run/inputs.h"
#include "checks/race/run/plan.h"

/* A reference is a formula's index times this, plus a part. 0 is none. */
enum formula_part {
    PART_LOW,
    PART_HIGH,
    PART_FLAG,
    PART_MASK, /* The flag, in every bit. */
    FORMULA_PARTS,
};

enum taint {
    TAINT_ARGUMENT = 1,
    TAINT_DATA = 2,
    TAINT_SMALL = 4, /* An argument that is less than the number of work-items. */
    TAINT_ROWS = 8,  /* INPUTS_ROWS */
};

struct formula_operand {
    uint32_t reference, constant;
    uint8_t term, half;
};

struct formula {
    const struct operation *operation; /* NULL for an input. */
    struct input *input;
    uint32_t operands;
    uint8_t operand_count;
    uint8_t shift, width; /* Of an input: the bits that were loaded. */
    uint8_t taints, uses;
};

/* A branch whose condition has a formula. */
struct decision {
    uint32_t reference;
    uint32_t node, trip;
    uint8_t way;
};

struct formulas {
    VECTOR(struct formula) list; /* Each after those that it reads. The first is unused. */
    VECTOR(struct formula_operand) operands;
    VECTOR(struct decision) decisions;
};

struct recorder {
    struct arena *arena;
    struct formulas formulas;
    uint32_t references[REG_END];
};

/* Forgets all registers, and reuses the room of the formulas. */
void recorder_reset(struct recorder *recorder);

uint32_t record_input(struct recorder *recorder, struct input *input, unsigned shift,
                      unsigned width, unsigned taints);

/* Call it before the wave runs the instruction. */
void record_step(struct recorder *recorder, const struct wave *wave, const struct program *program,
                 const struct insn *insn, const struct operation *operations, unsigned count);

/* Notes the use, and gives the taints. */
static inline unsigned record_use(struct recorder *recorder, unsigned reg, enum input_use use)
{
    struct formula *formula =
        &recorder->formulas.list.items[recorder->references[reg] / FORMULA_PARTS];
    formula->uses |= use;
    return formula->taints;
}

/* Passes the uses on to the inputs, and marks those as seen in that run. */
void recorder_finish(struct recorder *recorder, uint32_t run);

#endif
