#include "model/flow/scalars.h"

static bool is_compare(enum op op)
{
    return op >= OP_S_CMP_EQ && op <= OP_S_CMP_GE_U32;
}

bool scalar_test_of(const struct program *program, const struct insn *insn, struct test *test)
{
    bool masks = insn->op == OP_S_AND || insn->op == OP_S_BITCMP0 || insn->op == OP_S_BITCMP1;
    if (!masks && !is_compare(insn->op))
        return false;
    const struct operand *left = program_source(program, insn, 0);
    const struct operand *right = program_source(program, insn, 1);
    if (!left || !right)
        return false;
    test->swapped = right->count && (!left->count || right->first < left->first);
    const struct operand *own = test->swapped ? right : left;
    const struct operand *other = test->swapped ? left : right;
    int32_t constant = 0;
    if (!reg_is_scalar(own->first) ||
        !(operand_constant(insn, *other, &constant) || (reg_is_scalar(other->first) && !masks)))
        return false;
    test->constant = (uint32_t)constant;
    struct subject *subject = &test->subject;
    subject->reg = own->first;
    subject->width = own->count;
    subject->kind = other->count ? SUBJECT_PAIR : SUBJECT_VALUE;
    subject->other = other->count ? other->first : 0;
    if (masks) {
        subject->kind = SUBJECT_BITS;
        subject->other = insn->op == OP_S_AND ? test->constant : 1U << test->constant % 32;
        return own->count == 1 && (insn->op == OP_S_AND || !test->swapped);
    }
    return true;
}

unsigned branch_flag(const struct insn *branch, bool *on_zero)
{
    *on_zero = branch->op == OP_S_CBRANCH_SCC0 || branch->op == OP_S_CBRANCH_VCCZ ||
               branch->op == OP_S_CBRANCH_EXECZ;
    switch (branch->op) {
    case OP_S_CBRANCH_SCC0:
    case OP_S_CBRANCH_SCC1:
        return REG_SCC;
    case OP_S_CBRANCH_VCCZ:
    case OP_S_CBRANCH_VCCNZ:
        return REG_VCC;
    case OP_S_CBRANCH_EXECZ:
    case OP_S_CBRANCH_EXECNZ:
        return REG_EXEC;
    default:
        return REG_END;
    }
}

bool scalar_step_of(const struct program *program, const struct insn *insn, struct step *step)
{
    if (insn->op != OP_S_MOV && insn->op != OP_S_ADD && insn->op != OP_S_SUB &&
        insn->op != OP_S_XOR)
        return false;
    const struct operand *result = program_operand(program, insn, ROLE_DST);
    const struct operand *left = program_source(program, insn, 0);
    const struct operand *right = program_source(program, insn, 1);
    if (!result || !left || result->count != 1)
        return false;
    bool swapped = right && !left->count && insn->op != OP_S_SUB;
    const struct operand *from = swapped ? right : left;
    int32_t constant = 0;
    if (from->count != 1 || (right && !operand_constant(insn, swapped ? *left : *right, &constant)))
        return false;
    *step =
        (struct step){result->first, from->first, right ? insn->op : OP_S_ADD, (uint32_t)constant};
    return true;
}
