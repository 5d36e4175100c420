/* Narrows a state to the paths on which a test has one outcome. */
#include "model/values/reg_state.h"

static const struct {
    uint8_t op, flag, comparison;
} branches[] = {
    {OP_S_CBRANCH_SCC0, REG_SCC, COMPARE_EQ},   {OP_S_CBRANCH_SCC1, REG_SCC, COMPARE_NE},
    {OP_S_CBRANCH_VCCZ, REG_VCC, COMPARE_EQ},   {OP_S_CBRANCH_VCCNZ, REG_VCC, COMPARE_NE},
    {OP_S_CBRANCH_EXECZ, REG_EXEC, COMPARE_EQ}, {OP_S_CBRANCH_EXECNZ, REG_EXEC, COMPARE_NE},
};

struct condition branch_condition(const struct program *program, const struct target *target,
                                  const struct node *node)
{
    for (size_t i = 0; i < COUNT_OF(branches) && node->first < node->end; i++)
        if (program->insns.items[node->end - 1].op == branches[i].op)
            return (struct condition){
                branches[i].flag,       NO_REG, branches[i].flag == REG_SCC ? 1 : target->wave / 32,
                branches[i].comparison, false,  0};
    return (struct condition){0};
}

static bool narrow_slot(struct reg_state *state, unsigned slot, struct range range, uint32_t offset)
{
    struct reg_value value = regs_slot(state, slot);
    if (offset)
        range = range_apply(TERM_ADD, (struct range[]){range, range_of(offset)});
    if (!range_meet(&value.range, range))
        return false;
    regs_put(state, slot, value);
    return true;
}

bool regs_narrow(struct reg_state *state, unsigned reg, struct range range)
{
    struct reg_value value = regs_read(state, reg);
    if (!narrow_slot(state, reg, range, 0))
        return false;
    if (reg_is_vector(value.base) || !bits_test(state->bases, value.base))
        return true;
    range = regs_slot(state, reg).range;
    bool possible = narrow_slot(state, value.base, range, -value.offset);
    FOR_EACH_SLOT(slot, state, 0, REG_VGPR)
        if (state->slots[slot].base == value.base)
            possible &= narrow_slot(state, slot, range, state->slots[slot].offset - value.offset);
    return possible;
}

static bool assume_of(struct reg_state *state, unsigned reg, enum comparison test,
                      struct range other)
{
    struct range range = regs_slot(state, reg).range;
    return range_assume(&range, test, other) && regs_narrow(state, reg, range);
}

static struct range right_side(const struct reg_state *state, struct condition condition,
                               unsigned half)
{
    if (condition.right != NO_REG)
        return regs_slot(state, condition.right + half).range;
    return range_of(half ? -(condition.constant >> 31) : condition.constant);
}

static bool assume_half(struct reg_state *state, struct condition condition, enum comparison test,
                        unsigned half)
{
    return assume_of(state, condition.left + half, test, right_side(state, condition, half)) &&
           (condition.right == NO_REG ||
            assume_of(state, condition.right + half, comparison_swapped(test),
                      regs_slot(state, condition.left + half).range));
}

static bool assume_bits(struct reg_state *state, unsigned reg, uint32_t mask, bool some)
{
    uint32_t possible = mask & ~regs_slot(state, reg).range.zeros;
    if (!some)
        return regs_narrow(state, reg, range_with_bits(mask, 0));
    return possible &&
           (possible & (possible - 1) || regs_narrow(state, reg, range_with_bits(0, possible)));
}

bool regs_assume(struct reg_state *state, struct condition condition, bool holds)
{
    enum comparison test = holds ? condition.comparison : COMPARE_ALWAYS - condition.comparison;
    if (!condition.width)
        return true;
    if (condition.masks)
        return assume_bits(state, condition.left, condition.constant, test == COMPARE_NE);
    if (condition.width == 1)
        return assume_half(state, condition, test, 0) &&
               (condition.left != REG_SCC ||
                regs_assume(state, state->status.scc, test == COMPARE_NE));
    if (test == COMPARE_EQ)
        return assume_half(state, condition, test, 0) && assume_half(state, condition, test, 1);
    for (unsigned half = 0; half < 2; half++)
        if (range_comparisons(regs_slot(state, condition.left + half).range,
                              right_side(state, condition, half)) == COMPARE_EQ)
            return assume_half(state, condition, test, !half);
    return true;
}
