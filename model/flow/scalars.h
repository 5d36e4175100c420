/* Reads the scalar instructions that test or change a subject. */
#ifndef WAVELINT_MODEL_FLOW_SCALARS_H
#define WAVELINT_MODEL_FLOW_SCALARS_H

#include "model/flow/subjects.h"

/* An instruction that sets SCC from a subject. */
struct test {
    struct subject subject; /* Without its cuts. */
    uint32_t constant;
    bool swapped; /* The subject's register is the second source. */
};

/* An instruction that makes one register from another, or from itself, and a constant. */
struct step {
    unsigned to, from;
    enum op op; /* A move adds 0. */
    uint32_t constant;
};

/* False for an instruction of another kind. */
bool scalar_test_of(const struct program *program, const struct insn *insn, struct test *test);
bool scalar_step_of(const struct program *program, const struct insn *insn, struct step *step);

/* The flag that a conditional branch tests, or REG_END; and whether it is taken on zero. */
unsigned branch_flag(const struct insn *branch, bool *on_zero);

static inline bool writes_anything(const struct insn *insn)
{
    return insn->op == OP_UNREAD || insn->op == OP_S_MOVRELD || insn->op == OP_S_MOVRELSD;
}

static inline bool writes(const struct program *program, const struct insn *insn, unsigned reg,
                          unsigned count)
{
    return program_access(program, insn, true, reg, count) || writes_anything(insn);
}

#endif
