/* An instruction as one lane sees it: a function of up to three bits of lane masks. */
#ifndef WAVELINT_MODEL_MASKS_MASK_OP_H
#define WAVELINT_MODEL_MASKS_MASK_OP_H

#include "model/values/reg_state.h"

enum {
    MASK_INPUTS = 3,
    MASK_NUMBER = NO_REG - 1, /* As an input, a constant other than 0 and -1. */
};

/* Truth tables. Bit n is the result where the inputs are the bits of n. */
enum {
    TABLE_FIRST = 0xaa,
    TABLE_SECOND = 0xcc,
    TABLE_THIRD = 0xf0,
    TABLE_ALL = 0xff,
};

struct mask_op {
    /* First registers. NO_REG is unused, or a bit that nothing is known of, such as a compare's. */
    uint16_t inputs[MASK_INPUTS];
    uint16_t result;
    uint16_t copy;  /* Gets the result too; or NO_REG. */
    uint16_t saved; /* Gets EXEC as it was; or NO_REG. */
    uint8_t table;
    uint8_t width; /* In registers. */
};

/* False unless it is a scalar move, select or logic, or writes a mask under EXEC. */
bool mask_op_of(const struct program *program, const struct target *target, const struct insn *insn,
                struct mask_op *op);

/* The rows of a truth table in which the input is 1. */
static inline unsigned table_of_input(unsigned input)
{
    return input == 0 ? TABLE_FIRST : input == 1 ? TABLE_SECOND : TABLE_THIRD;
}

/* The table once the input is known. */
static inline unsigned table_given(unsigned table, unsigned input, bool bit)
{
    unsigned rows = table & (bit ? table_of_input(input) : ~table_of_input(input));
    return rows | (bit ? rows >> (1U << input) : rows << (1U << input));
}

static inline bool table_reads(unsigned table, unsigned input)
{
    return table_given(table, input, false) != table_given(table, input, true);
}

/* A load that deals out a matrix among all lanes. It ignores EXEC, or needs all of it set. */
bool transposes_lanes(const struct insn *insn);

/* A branch on whether a mask holds any lane. */
struct mask_test {
    uint16_t reg;      /* NO_REG if the node ends otherwise. */
    uint8_t empty_way; /* enum way */
};

struct mask_test mask_test_of(const struct program *program, const struct target *target,
                              const struct node *node);

#endif
