/* The small language in which the table says what an instruction computes. An expression is a
 * list of terms in postfix order, ended by TERM_END. An evaluator gives a meaning to each term,
 * and so to every instruction. */
#ifndef WAVELINT_MODEL_SEMANTICS_TERMS_H
#define WAVELINT_MODEL_SEMANTICS_TERMS_H

#include "base/bits.h"

/* The five ways in which two numbers can compare, unsigned and signed at once. A comparison is
 * the set of those in which it holds. */
enum comparison {
    COMPARE_EQ = 1,
    COMPARE_BELOW_LESS = 2,
    COMPARE_BELOW_GREATER = 4,
    COMPARE_ABOVE_LESS = 8,
    COMPARE_ABOVE_GREATER = 16,

    COMPARE_NEVER = 0,
    COMPARE_ALWAYS = 31,
    COMPARE_NE = COMPARE_ALWAYS - COMPARE_EQ,
    COMPARE_ULT = COMPARE_BELOW_LESS | COMPARE_BELOW_GREATER,
    COMPARE_UGT = COMPARE_ABOVE_LESS | COMPARE_ABOVE_GREATER,
    COMPARE_SLT = COMPARE_BELOW_LESS | COMPARE_ABOVE_LESS,
    COMPARE_SGT = COMPARE_BELOW_GREATER | COMPARE_ABOVE_GREATER,
    COMPARE_ULE = COMPARE_ULT | COMPARE_EQ,
    COMPARE_UGE = COMPARE_UGT | COMPARE_EQ,
    COMPARE_SLE = COMPARE_SLT | COMPARE_EQ,
    COMPARE_SGE = COMPARE_SGT | COMPARE_EQ,
};

enum term {
    TERM_END,

    /* Inputs. */
    TERM_SRC0,
    TERM_SRC1,
    TERM_SRC2,
    TERM_OLD,    /* The destination, before it is written. */
    TERM_EXEC,   /* The whole mask. */
    TERM_FLAG,   /* SCC, or this lane's bit of the mask that is read: 0 or 1. */
    TERM_LANE,   /* This lane's number. */
    TERM_TABLE,  /* bitop3's truth table. */
    TERM_RESULT, /* In a row's other expressions, the value of its `result`. */
    TERM_INPUT_END,

    TERM_ONES = TERM_INPUT_END,

    /* One argument. Counting zeros in 0 gives all ones. */
    TERM_POPCOUNT,
    TERM_LEADING_ZEROS,
    TERM_TRAILING_ZEROS,
    TERM_REVERSE,
    TERM_TO_FLOAT, /* From and to unsigned numbers. These, and TERM_FLOAT_MUL, have 32 bits. */
    TERM_FROM_FLOAT,
    TERM_RECIPROCAL,

    /* Two. A shift takes its amount modulo the width. */
    TERM_ADD,
    TERM_SUB,
    TERM_MUL,
    TERM_UMUL_HIGH, /* These two are for 32 bits only. */
    TERM_SMUL_HIGH,
    TERM_AND,
    TERM_OR,
    TERM_XOR,
    TERM_SHL,
    TERM_LSHR,
    TERM_ASHR,
    TERM_UMIN,
    TERM_UMAX,
    TERM_SMIN,
    TERM_SMAX,
    TERM_FLOAT_MUL,

    /* Three. */
    TERM_SELECT,  /* The second if the first is not 0, else the third. */
    TERM_PERMUTE, /* Bytes of the first two, picked by the third as v_perm_b32 does. */

    /* Four. */
    TERM_BITOP3, /* Each bit is looked up in the fourth, at first * 4 + second * 2 + third. */

    TERM_COMPARE = 64, /* Plus an enum comparison. Two arguments; gives 0 or 1. */
    TERM_NUMBER = 128, /* Plus a number below 128. */
};

enum {
    MAX_TERM_DEPTH = 8, /* Of the stack that any expression needs. */
    MAX_LANES = 64,
};

/* A number for each lane. `high` is used only where they have 64 bits. */
struct lane_column {
    uint32_t low[MAX_LANES], high[MAX_LANES];
    uint64_t known; /* A bit for each lane. */
};

/* Applies a term that is no input to numbers of 32 bits, or of 64 if `wide`. */
uint64_t term_apply(unsigned term, const uint64_t *arguments, bool wide);

/* The same in every lane, known or not. `result` may be one of the arguments. */
void term_apply_to_lanes(unsigned term, const struct lane_column *const *arguments, bool wide,
                         struct lane_column *result);

/* The one way in which the two compare. */
enum comparison comparison_of(uint64_t a, uint64_t b, bool wide);

/* The same test with its operands exchanged. */
enum comparison comparison_swapped(enum comparison comparison);

static inline void column_fill(struct lane_column *column, uint64_t number, bool wide)
{
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        column->low[lane] = (uint32_t)number;
    for (unsigned lane = 0; wide && lane < MAX_LANES; lane++)
        column->high[lane] = (uint32_t)(number >> 32);
}

static inline bool term_compares(unsigned term)
{
    return term >= TERM_COMPARE && term < TERM_NUMBER;
}

static inline unsigned term_arity(unsigned term)
{
    if (term < TERM_POPCOUNT || term >= TERM_NUMBER)
        return 0;
    if (term < TERM_SELECT || term_compares(term))
        return term < TERM_ADD ? 1 : 2;
    return term == TERM_BITOP3 ? 4 : 3;
}

#endif
