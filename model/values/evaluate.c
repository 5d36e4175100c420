#include "model/values/evaluate.h"

#include <assert.h>

static struct subterm in_range(struct range range)
{
    struct subterm subterm = {value_in(range), NO_REG, UINT32_MAX};
    if (range.ones == UINT32_MAX)
        subterm.value.marks = MASK_HAS_ALL | MASK_HAS_SOME;
    if (range.zeros == UINT32_MAX)
        subterm.value.depth = UINT16_MAX;
    return subterm;
}

static struct subterm read_register(const struct evaluation *evaluation, unsigned reg)
{
    const struct reg_state *state = evaluation->state;
    const struct insn *insn = evaluation->operation->insn;
    if (reg == evaluation->split)
        return (struct subterm){evaluation->part, NO_REG, UINT32_MAX};
    if (reg > REG_SCC && !reg_is_vector(reg))
        return in_range(any_number);
    struct subterm subterm = {regs_read(state, reg), NO_REG, UINT32_MAX};
    const struct operand *result = evaluation->operation->result;
    bool stays_in_its_half = evaluation->operation->wide || state->target->wave == 32 ||
                             (result && result->first % 2 == reg % 2);
    if (reg - REG_EXEC < state->target->wave / 32U)
        subterm.value.depth = state->status.depth;
    if (!stays_in_its_half) {
        subterm.value.depth = 0;
        subterm.value.marks &=
            ~(MASK_WITHIN_ENTRY | (subterm.value.range.ones == UINT32_MAX ? 0 : MASK_HAS_ALL));
    }
    if (insn->traits & T_SALU && reg_is_scalar(reg) &&
        !program_access(state->program, insn, true, reg, 1))
        subterm.reg = reg;
    return subterm;
}

static struct subterm read_operand(const struct evaluation *evaluation,
                                   const struct operand *operand, unsigned half)
{
    if (!operand || !operand->count)
        return in_range(any_number);
    return half < operand->count ? read_register(evaluation, operand->first + half)
                                 : in_range(range_of(0));
}

static struct range flag_read(const struct evaluation *evaluation)
{
    const struct reg_state *state = evaluation->state;
    const struct operand *mask = evaluation->operation->mask_in;
    struct range flag = range_with_bits(~UINT32_C(1), 0);
    if (evaluation->operation->insn->traits & T_SALU) {
        (void)range_meet(&flag, regs_slot(state, REG_SCC).range);
    } else if (mask && reg_is_scalar(mask->first)) {
        uint64_t active = regs_mask(state, REG_EXEC, false);
        if (!(active & regs_mask(state, mask->first, false)))
            return range_of(0);
        if (!(active & ~regs_mask(state, mask->first, true)))
            return range_of(1);
    }
    return flag;
}

static struct subterm read_input(const struct evaluation *evaluation, unsigned term, unsigned half)
{
    const struct operation *operation = evaluation->operation;
    uint32_t constant;
    switch (term) {
    case TERM_OLD:
        return read_operand(evaluation, operation->result, half);
    case TERM_EXEC:
        return read_register(evaluation, REG_EXEC + half);
    case TERM_FLAG:
        return in_range(flag_read(evaluation));
    case TERM_LANE:
        return in_range(range_between(0, evaluation->state->target->wave - 1U));
    case TERM_TABLE:
        return in_range(range_of(operation->truth_table));
    case TERM_RESULT:
        return evaluation->result[half];
    default:
        if (operation_constant(operation, term - TERM_SRC0, half, &constant))
            return in_range(range_of(constant));
        return read_operand(evaluation, operation->sources[term - TERM_SRC0], half);
    }
}

static bool is_constant(const struct subterm *subterm)
{
    /* NOLINTNEXTLINE(*.ArrayBound): every term of a row finds its arguments on the stack */
    return range_is_constant(subterm->value.range);
}

static void relate(struct reg_value *value, const struct subterm *to, uint32_t offset)
{
    if (to->value.base == NO_REG)
        return;
    value->base = to->value.base;
    value->offset = to->value.offset + offset;
    value->marks |= to->value.marks & BASE_IN_ONE_LANE;
}

/* What the result keeps of its arguments beside their ranges. A constant is `b` if either is. */
static void inherit(unsigned term, const struct subterm *a, const struct subterm *b,
                    struct subterm *result)
{
    unsigned either = a->value.marks | b->value.marks, both = a->value.marks & b->value.marks;
    uint32_t constant = b->value.range.low;
    if ((term == TERM_ADD || term == TERM_SUB) && is_constant(b)) {
        relate(&result->value, a, term == TERM_ADD ? constant : -constant);
    } else if (term == TERM_SUB && a->value.base != NO_REG && a->value.base == b->value.base &&
               !(either & BASE_IN_ONE_LANE)) {
        *result = in_range(range_of(a->value.offset - b->value.offset));
    } else if (term == TERM_AND) {
        if (is_constant(b) && !(~a->value.range.zeros & ~constant))
            result->value = a->value;
        result->value.marks |=
            (either & MASK_WITHIN_ENTRY) | (both & MASK_HAS_ALL ? MASK_HAS_ALL | MASK_HAS_SOME : 0);
        result->value.depth = max_unsigned(a->value.depth, b->value.depth);
        result->reg = is_constant(b) ? a->reg : NO_REG;
        result->mask = a->mask & constant;
    } else if (term == TERM_OR || term == TERM_XOR) {
        result->value.depth = min_unsigned(a->value.depth, b->value.depth);
        result->value.marks |= (both & MASK_WITHIN_ENTRY) |
                               (term == TERM_OR ? either & (MASK_HAS_ALL | MASK_HAS_SOME) : 0);
    }
}

static struct condition condition_of(enum comparison test, const struct subterm *a,
                                     const struct subterm *b)
{
    if (b->reg < a->reg)
        return condition_of(comparison_swapped(test), b, a);
    struct condition condition = {a->reg, b->reg, 1, test, false, 0};
    if (a->reg == NO_REG || (b->reg == NO_REG ? !is_constant(b) : b->mask != UINT32_MAX))
        return (struct condition){0};
    if (a->mask == UINT32_MAX) {
        condition.constant = b->reg == NO_REG ? b->value.range.low : 0;
        return condition;
    }
    condition.masks = true;
    condition.constant = a->mask;
    bool tests_bits =
        b->reg == NO_REG && !b->value.range.low && (test == COMPARE_EQ || test == COMPARE_NE);
    return tests_bits ? condition : (struct condition){0};
}

static struct subterm apply(unsigned term, const struct subterm *arguments, unsigned arity)
{
    if (term == TERM_SELECT) {
        if (is_constant(arguments) || !range_holds(arguments->value.range, 0))
            return arguments[range_holds(arguments->value.range, 0) ? 2 : 1];
        return (struct subterm){value_join(arguments[1].value, arguments[2].value), NO_REG, 0};
    }
    struct range ranges[4] = {0};
    for (unsigned i = 0; i < arity; i++)
        ranges[i] = arguments[i].value.range; /* NOLINT(*.ArrayBound): as in is_constant */
    struct subterm result = in_range(range_apply(term, ranges));
    if (arity == 2) {
        bool swaps = term != TERM_SUB && is_constant(arguments) &&
                     (!is_constant(arguments + 1) || arguments->value.base == NO_REG);
        inherit(term, arguments + swaps, arguments + !swaps, &result);
    }
    return result;
}

static struct subterm evaluate_half(struct evaluation *evaluation, const uint8_t *terms,
                                    unsigned half)
{
    struct subterm stack[MAX_TERM_DEPTH];
    stack[0] = in_range(any_number);
    for (unsigned depth = 0; *terms; terms++, depth++) {
        unsigned arity = term_arity(*terms);
        depth -= arity;
        assert(depth < MAX_TERM_DEPTH);
        if (term_compares(*terms) && !terms[1])
            evaluation->condition = condition_of(*terms - TERM_COMPARE, stack, stack + 1);
        stack[depth] = *terms < TERM_INPUT_END ? read_input(evaluation, *terms, half)
                                               : apply(*terms, stack + depth, arity);
    }
    return stack[0];
}

static bool tests_equality(const uint8_t *terms)
{
    return terms[1] && terms[2] && !terms[3] &&
           (terms[2] == TERM_COMPARE + COMPARE_EQ || terms[2] == TERM_COMPARE + COMPARE_NE);
}

/* The only number in such a test is 0, whose halves are alike. */
static struct subterm evaluate_wide_equality(struct evaluation *evaluation, const uint8_t *terms)
{
    struct subterm halves[2] = {evaluate_half(evaluation, terms, 0)};
    struct condition low = evaluation->condition;
    halves[1] = evaluate_half(evaluation, terms, 1);
    struct condition high = evaluation->condition;
    bool continues = low.right == NO_REG
                         ? high.constant == -(low.constant >> 31) && high.right == NO_REG
                         : high.right == low.right + 1;
    continues &= low.width && high.width && high.left == low.left + 1 && !low.masks && !high.masks;
    low.width = 2;
    evaluation->condition = continues ? low : (struct condition){0};
    return apply(terms[2] == TERM_COMPARE + COMPARE_EQ ? TERM_AND : TERM_OR, halves, 2);
}

static bool fold_wide(const struct evaluation *evaluation, const uint8_t *terms, uint64_t *result)
{
    uint64_t inputs[TERM_INPUT_END] = {0};
    FOR_EACH_BIT(term, terms_inputs(terms)) {
        for (unsigned half = 0; half < (term == TERM_FLAG ? 1 : 2); half++) {
            struct subterm input = read_input(evaluation, (unsigned)term, half);
            if (!is_constant(&input))
                return false;
            inputs[term] |= (uint64_t)input.value.range.low << 32 * half;
        }
    }
    *result = terms_evaluate(terms, inputs, true);
    return true;
}

void evaluate(struct evaluation *evaluation, const uint8_t *terms, struct subterm halves[2])
{
    uint64_t folded;
    evaluation->condition = (struct condition){0};
    halves[0] = halves[1] = in_range(any_number);
    if (!terms)
        return;
    if (!evaluation->operation->wide) {
        halves[0] = evaluate_half(evaluation, terms, 0);
    } else if (terms_are_bitwise(terms)) {
        halves[0] = evaluate_half(evaluation, terms, 0);
        halves[1] = evaluate_half(evaluation, terms, 1);
    } else if (tests_equality(terms)) {
        halves[0] = evaluate_wide_equality(evaluation, terms);
    } else if (fold_wide(evaluation, terms, &folded)) {
        halves[0] = in_range(range_of((uint32_t)folded));
        halves[1] = in_range(range_of((uint32_t)(folded >> 32)));
    }
}
