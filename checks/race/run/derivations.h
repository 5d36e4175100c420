/* How a wave computed its values from the inputs. A derivation follows one lane and ignores some
 * modifiers. That is enough, since it only suggests arguments, which are then really run. */
#ifndef WAVELINT_CHECKS_RACE_RUN_DERIVATIONS_H
#define WAVELINT_CHECKS_RACE_RUN_DERIVATIONS_H

#include "checks/race/run/inputs.h"
#include "checks/race/run/plan.h"

/* A reference is a derivation's index times this, plus a part. 0 is none. */
enum derivation_part {
    PART_LOW,
    PART_HIGH,
    PART_FLAG,
    PART_MASK, /* The flag, in every bit. */
    DERIVATION_PARTS,
};

enum taint {
    TAINT_ARGUMENT = 1,
    TAINT_DATA = 2,
    TAINT_ROWS = 4,     /* INPUTS_ROWS */
    TAINT_GROUP_ID = 8, /* Which is an argument too. */
};

struct derivation_operand {
    uint32_t reference, constant;
    uint8_t term, half;
};

struct derivation {
    const struct operation *operation; /* NULL for an input. */
    struct run_input *input;
    uint32_t operands;
    uint8_t operand_count;
    uint8_t shift, width; /* Of an input: the bits that were loaded. */
    bool negates;         /* Of an input: its flag is that it is 0, and not that it is not. */
    uint8_t taints, uses;
};

/* A branch whose condition has a derivation. */
struct decision {
    uint32_t reference;
    uint32_t node, trip;
    uint8_t way;
};

struct derivations {
    VECTOR(struct derivation) list; /* Each after those that it reads. The first is unused. */
    VECTOR(struct derivation_operand) operands;
    VECTOR(struct decision) decisions;
};

typedef uint32_t derivation_value[DERIVATION_PARTS];
typedef VECTOR(derivation_value) derivation_values;

enum {
    LARGE_DRIFT = 1 << 20,
};

struct recorder {
    struct arena *arena;
    struct derivations derivations;
    uint32_t references[REG_END];
    derivation_values values[2]; /* For record_drift: in this run, and with all inputs changed. */
};

/* Forgets all registers, and reuses the room of the derivations. */
void recorder_reset(struct recorder *recorder);

uint32_t record_input(struct recorder *recorder, struct run_input *input, unsigned shift,
                      unsigned width, unsigned taints);

/* For an input that stands for the outcome of a test. */
uint32_t record_test(struct recorder *recorder, struct run_input *input, bool negates);

/* Call it before the wave runs the instruction. */
void record_step(struct recorder *recorder, const struct wave *wave, const struct program *program,
                 const struct insn *insn, const struct operation *operations, unsigned count);

/* Notes the use, and gives the taints. */
static inline unsigned record_use(struct recorder *recorder, unsigned reg, enum input_use use)
{
    struct derivation *derivation =
        &recorder->derivations.list.items[recorder->references[reg] / DERIVATION_PARTS];
    derivation->uses |= use;
    return derivation->taints;
}

/* How far the register would move if every input were different. It is LARGE_DRIFT or more if an
 * argument is added to it, and less if only a remainder or some bits of one are. `items` is the
 * size of the work-group. */
int32_t record_drift(struct recorder *recorder, unsigned reg, const struct input_choice *choices,
                     uint32_t items);

/* Passes the uses on to the inputs, and marks those as seen in that run. */
void recorder_finish(struct recorder *recorder, uint32_t run);

/* The inputs of its operation. */
void derivation_gather(const struct derivations *derivations, const struct derivation *derivation,
                       derivation_value *values, uint64_t inputs[TERM_INPUT_END]);

/* Sets values[at] from those before it. */
void derivation_evaluate(const struct derivations *derivations, uint32_t at,
                         const struct input_choice *choices, derivation_value *values);

#endif
