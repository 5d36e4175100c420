/* What an instruction does to a state. All that it writes is worked out first, then written. */
#include "model/values/evaluate.h"

enum {
    MAX_WRITES = 8,
};

struct write {
    unsigned reg;
    struct reg_value value;
};

/* A register that is written twice gets its kept part, then its written part. */
struct effects {
    struct write writes[MAX_WRITES];
    unsigned count;
    struct condition scc;
};

static void add_write(struct effects *effects, unsigned reg, struct reg_value value)
{
    if (reg <= REG_SCC || reg_is_vector(reg))
        effects->writes[effects->count++] = (struct write){reg, value};
}

static void add_write_under_exec(const struct reg_state *state, struct effects *effects,
                                 unsigned reg, struct reg_value value)
{
    if (reg_is_vector(reg) && !regs_mask_has(state, REG_EXEC, MASK_HAS_ALL)) {
        uint64_t lanes = regs_mask(state, REG_EXEC, true);
        value.lanes = lanes == regs_mask(state, REG_EXEC, false) ? lanes : 0;
        value.marks |= PART_WRITTEN | PART_IS_EXEC;
        value.depth = state->status.depth;
    }
    add_write(effects, reg, value);
}

static void add_mask(const struct reg_state *state, struct effects *effects, unsigned reg,
                     struct range flag)
{
    for (unsigned half = 0; half < state->target->wave / 32U; half++) {
        struct reg_value exec = regs_slot(state, REG_EXEC + half);
        struct reg_value mask = value_in(range_with_bits(
            flag.zeros & 1 ? UINT32_MAX : exec.range.zeros, flag.ones & 1 ? exec.range.ones : 0));
        mask.depth = state->status.depth;
        mask.marks = flag.ones & 1 ? exec.marks & (MASK_HAS_ALL | MASK_HAS_SOME) : 0;
        mask.marks |= reg == REG_EXEC ? exec.marks & MASK_WITHIN_ENTRY : 0;
        add_write(effects, reg + half, mask);
    }
}

/* `to` is where the result goes. */
static void add_flag(struct evaluation *evaluation, struct effects *effects, unsigned to)
{
    const struct reg_state *state = evaluation->state;
    const struct operation *operation = evaluation->operation;
    const struct insn *insn = operation->insn;
    bool sets_scc = insn->traits & T_SALU && program_access(state->program, insn, true, REG_SCC, 1);
    bool sets_mask = insn->traits & T_VALU && insn->traits & T_WRITES_SCALAR;
    const uint8_t *terms = operation->row->flag;
    /* Only compares and logic decide a branch. One on the SCC of arithmetic is checked both ways.
     */
    if (!terms || !(sets_scc ? !operation->row->result || terms_are_bitwise(operation->row->result)
                             : sets_mask))
        return;
    for (unsigned half = 0; reg_is_scalar(to) && half < operation->result->count; half++)
        if (evaluation->result[half].reg == NO_REG || operation->wide)
            evaluation->result[half] =
                (struct subterm){evaluation->result[half].value, to + half, UINT32_MAX};
    struct subterm flag[2];
    evaluate(evaluation, terms, flag);
    struct range bit =
        range_with_bits(flag->value.range.zeros | ~UINT32_C(1), flag->value.range.ones & 1);
    if (sets_scc) {
        add_write(effects, REG_SCC, value_in(bit));
        effects->scc = evaluation->condition;
        return;
    }
    if (!regs_mask_has(state, REG_EXEC, MASK_WITHIN_ENTRY))
        bit = range_between(0, 1);
    unsigned mask = operation->mask_out ? operation->mask_out->first : NO_REG;
    if (reg_is_scalar(mask))
        add_mask(state, effects, mask, bit);
    if (mask != REG_EXEC && program_access(state->program, insn, true, REG_EXEC, 1))
        add_mask(state, effects, REG_EXEC, bit);
}

/* With all lanes active, a source's two parts give two for the result. */
static bool add_result_in_parts(struct evaluation evaluation, struct effects *effects,
                                const uint8_t *terms)
{
    const struct operation *operation = evaluation.operation;
    const struct reg_state *state = evaluation.state;
    for (size_t i = 0; i < COUNT_OF(operation->sources); i++) {
        struct reg_value parts[2];
        evaluation.split = operation->sources[i] ? operation->sources[i]->first : NO_REG;
        if (!reg_is_vector(evaluation.split) || operation->wide || operation->clamps ||
            regs_read_parts(state, evaluation.split, parts) < 2 ||
            !regs_mask_has(state, REG_EXEC, MASK_HAS_ALL))
            continue;
        for (unsigned part = 2; part-- > 0;) {
            struct subterm result[2];
            evaluation.part = parts[part];
            evaluate(&evaluation, terms, result);
            result->value.marks |= part ? 0 : PART_WRITTEN;
            result->value.depth = 0;
            result->value.lanes = part ? 0 : regs_slot(state, evaluation.split).lanes;
            add_write(effects, operation->result->first, result->value);
        }
        return true;
    }
    return false;
}

static struct reg_value first_lane_of(const struct reg_state *state, unsigned reg)
{
    struct reg_value value = regs_read(state, reg);
    bool has_lane =
        regs_mask_has(state, REG_EXEC, MASK_HAS_ALL) || regs_mask(state, REG_EXEC, true);
    bool counts = has_lane && regs_mask_has(state, REG_EXEC, MASK_WITHIN_ENTRY);
    if (!counts)
        value.range = any_number;
    /* Only addresses are compared by a base in one lane, so it can stay where no other may. */
    if (!counts && (!reg_is_vector(value.base) || regs_slot(state, reg).marks & PART_WRITTEN))
        value = (struct reg_value){any_number, .base = reg};
    value.marks |= reg_is_vector(value.base) ? BASE_IN_ONE_LANE : 0;
    return value;
}

/* The lane that v_readlane names may not count, so its result is unknown. */
static void add_lane_move(struct evaluation *evaluation, struct effects *effects)
{
    const struct reg_state *state = evaluation->state;
    const struct operation *operation = evaluation->operation;
    const struct operand *source = operation->sources[0];
    struct range number = evaluation->result->value.range;
    uint64_t lane = range_is_constant(number) ? BIT(number.low % state->target->wave) : 0;
    unsigned routing = operation->row->routing;
    if (routing == ROUTE_WRITE_LANE) {
        struct subterm written[2];
        evaluate(evaluation, (const uint8_t[]){TERM_SRC0, TERM_END}, written);
        written->value.marks |= PART_WRITTEN;
        written->value.lanes = lane;
        written->value.depth = 0;
        add_write(effects, operation->result->first, written->value);
    } else if (routing == ROUTE_READ_FIRST_LANE && source && reg_is_vector(source->first)) {
        add_write(effects, operation->result->first, first_lane_of(state, source->first));
    }
}

static void add_operation(const struct reg_state *state, const struct operation *operation,
                          struct effects *effects)
{
    const struct semantics *row = operation->row;
    const struct operand *result = operation->result;
    struct evaluation evaluation = {state, operation, .split = NO_REG};
    struct subterm values[2];
    /* A saveexec into EXEC itself, or of half of it, is left unknown. */
    if ((row->routing == ROUTE_SAVE_EXEC || row->routing == ROUTE_WRITE_EXEC) &&
        (operand_covers(*result, REG_EXEC, 2) || state->target->wave > 32U << operation->wide))
        return;
    evaluate(&evaluation, row->result, values);
    memcpy(evaluation.result, values, sizeof values);
    if (routing_is_between_lanes(row->routing)) {
        add_lane_move(&evaluation, effects);
        return;
    }
    if (operation->clamps)
        evaluate(&evaluation, row->clamped, values);
    for (unsigned half = 0; row->routing != ROUTE_PLAIN && half <= operation->wide; half++) {
        add_write(effects, REG_EXEC + half, values[half].value);
        if (row->routing == ROUTE_SAVE_EXEC) {
            values[half].value = regs_slot(state, REG_EXEC + half);
            values[half].value.depth = half < state->target->wave / 32U ? state->status.depth : 0;
        }
    }
    if (result &&
        !(reg_is_vector(result->first) && add_result_in_parts(evaluation, effects, row->result)))
        for (unsigned half = 0; half < min_unsigned(result->count, 1U + operation->wide); half++)
            add_write_under_exec(state, effects, result->first + half, values[half].value);
    add_flag(&evaluation, effects,
             row->routing != ROUTE_PLAIN ? REG_EXEC
             : result                    ? result->first
                                         : NO_REG);
}

static void find_effects(const struct reg_state *state, const struct insn *insn,
                         struct effects *effects)
{
    effects->count = 0;
    effects->scc = (struct condition){0};
    if (insn->traits & T_VALU &&
        (!state->follows_vectors || state->status.modes || insn->traits & (T_DPP | T_SDWA)))
        return;
    struct operation operations[MAX_OPERATIONS];
    unsigned count = operations_of(state->program, insn, operations);
    for (unsigned i = 0; i < count; i++)
        add_operation(state, &operations[i], effects);
}

struct reg_value regs_preview(const struct reg_state *state, uint32_t index, unsigned reg)
{
    struct effects effects;
    find_effects(state, &state->program->insns.items[index], &effects);
    struct reg_value value = value_in(any_number);
    for (unsigned i = 0, found = 0; i < effects.count; i++)
        if (effects.writes[i].reg == reg)
            value = found++ ? value_join(value, effects.writes[i].value) : effects.writes[i].value;
    return value;
}

static unsigned writes_to(const struct effects *effects, unsigned reg)
{
    unsigned count = 0;
    for (unsigned i = 0; i < effects->count; i++)
        count += effects->writes[i].reg == reg;
    return count;
}

/* A base must not change before the value that has it is written. */
static void drop_stale_bases(const struct reg_state *state, const struct insn *insn,
                             struct effects *effects)
{
    for (struct write *write = effects->writes; write < effects->writes + effects->count; write++) {
        unsigned base = write->value.base;
        if (base != NO_REG &&
            (base == write->reg ? writes_to(effects, base) > 1
                                : !!program_access(state->program, insn, true, base, 1)))
            write->value = without_base(write->value);
    }
}

/* The depth of the mask that the new EXEC lies within. */
static unsigned enclosing_depth(const struct reg_state *state, const struct insn *insn)
{
    unsigned depth = min_unsigned(state->status.depth, UINT16_MAX - 1);
    for (unsigned half = 0; half < state->target->wave / 32U; half++)
        if (!(insn->traits & T_COMPARE) &&
            program_access(state->program, insn, true, REG_EXEC + half, 1))
            depth = min_unsigned(depth, regs_slot(state, REG_EXEC + half).depth);
    return depth;
}

/* The new EXEC takes the place of all masks deeper than that. */
static void nest_exec(struct reg_state *state, unsigned enclosing)
{
    FOR_EACH_SLOT(slot, state, 0, REG_END) {
        struct reg_value *value = &state->slots[slot];
        value->marks &= ~PART_IS_EXEC;
        if (value->depth > enclosing)
            value->depth = reg_is_vector(slot) ? 0 : enclosing;
    }
    state->status.depth = enclosing + 1;
}

/* Compilers restore EXEC with an `or`, so that is presumed to leave a lane active. */
static void follow_exec(struct reg_state *state, uint32_t index)
{
    const struct insn *insn = &state->program->insns.items[index];
    nest_exec(state, enclosing_depth(state, insn));
    bool has_lane = regs_mask_has(state, REG_EXEC, MASK_HAS_SOME) ||
                    regs_mask(state, REG_EXEC, true) || scalar_term(insn) == TERM_OR;
    state->status.narrowed_by = has_lane ? NO_INSN : index;
    for (unsigned half = 0; half < state->target->wave / 32U; half++) {
        struct reg_value exec = regs_slot(state, REG_EXEC + half);
        exec.depth = 0;
        exec.marks = (exec.marks & ~MASK_HAS_SOME) | (has_lane ? MASK_HAS_SOME : 0);
        regs_put(state, REG_EXEC + half, exec);
    }
}

static bool has_bounded_result(const struct insn *insn)
{
    return insn->marks & MARK_INDEXED && !(insn->marks & MARK_UNBOUNDED_RESULT);
}

bool writes_unnamed_scalars(const struct insn *insn)
{
    /* A subvector loop keeps half of EXEC in the register that it names. */
    return insn->op == OP_UNREAD ||
           (insn->op == OP_S_CBRANCH_OTHER && insn->traits & T_WRITES_EXEC) ||
           ((insn->op == OP_S_MOVRELD || insn->op == OP_S_MOVRELSD) && !has_bounded_result(insn));
}

static bool writes_unnamed_vectors(const struct reg_state *state, const struct insn *insn)
{
    return insn->traits & T_VALU && state->follows_vectors && !has_bounded_result(insn) &&
           (insn->op == OP_V_MOVRELD || insn->op == OP_V_MOVRELSD ||
            state->status.modes & MODE_INDEX_DST);
}

/* A pseudo of MIR's structured control flow. There the blocks say which lanes run them, and values
 * are those of one lane. */
static bool is_unlowered_control(const struct insn *insn)
{
    return insn->traits & T_PSEUDO && insn->traits & T_WRITES_EXEC;
}

static void forget_exec_bits(struct reg_state *state)
{
    for (unsigned half = 0; half < 2; half++) {
        struct reg_value exec = value_in(any_number);
        exec.marks = regs_slot(state, REG_EXEC + half).marks & (MASK_HAS_ALL | MASK_HAS_SOME);
        regs_write(state, REG_EXEC + half, exec);
    }
}

static void forget_other_results(struct reg_state *state, const struct insn *insn,
                                 const struct effects *effects)
{
    FOR_EACH_OPERAND(operand, state->program, insn) {
        if (!operand->written ||
            (is_unlowered_control(insn) && operand_covers(*operand, REG_EXEC, 2)))
            continue;
        if (!effects->count)
            regs_forget(state, operand->first, operand->count);
        for (unsigned i = 0; effects->count && i < operand->count; i++)
            if (!writes_to(effects, operand->first + i))
                regs_forget(state, operand->first + i, 1);
    }
}

void regs_step(struct reg_state *state, uint32_t index)
{
    const struct insn *insn = &state->program->insns.items[index];
    if (!state->follows_vectors && !may_write_scalars(insn))
        return;
    if (is_unlowered_control(insn))
        forget_exec_bits(state);
    struct effects effects;
    effects.count = effects.scc.width = 0;
    if (!state->slice || bits_test(state->slice, index - state->slice_first)) {
        find_effects(state, insn, &effects);
        drop_stale_bases(state, insn, &effects);
    }
    if (insn->op != OP_OTHER)
        modes_step(state, insn);
    forget_other_results(state, insn, &effects);
    for (unsigned i = 0; i < effects.count; i++)
        regs_write(state, effects.writes[i].reg, effects.writes[i].value);
    if (effects.scc.width)
        state->status.scc = effects.scc;
    if (writes_unnamed_scalars(insn))
        regs_forget_all(state);
    else if (writes_unnamed_vectors(state, insn))
        regs_forget(state, REG_VGPR, REG_END - REG_VGPR);
    if (insn->traits & T_WRITES_EXEC && !is_unlowered_control(insn))
        follow_exec(state, index);
    if (insn->traits & T_WRITES_M0)
        modes_follow_m0(state, insn);
}
