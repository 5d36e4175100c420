#include "model/semantics/lanes.h"

#include "model/isa.h"
#include "model/semantics/dpp.h"
#include "model/semantics/operation.h"

/* Numbers of up to 64 bits in each lane. */
struct column {
    uint64_t values[MAX_LANES];
    uint64_t known;
};

/* Bits that are known to be set, and that may be. */
struct mask {
    uint64_t certain, possible;
};

/* What an operation will write, once all of its instruction has been read. */
struct pending_write {
    struct column result, swapped, flag;
    struct mask exec, written;
};

/* What a lane gets from another that is not active. */
struct fetch_rule {
    bool fetches_inactive; /* Its value all the same. */
    bool gives_zero;       /* Otherwise 0, or else the lane is not written. */
};

static uint64_t all_lanes(const struct wave *wave)
{
    return UINT64_MAX >> (MAX_LANES - wave->size);
}

static struct mask read_mask(const struct wave *wave, unsigned reg)
{
    if (reg + 1 >= REG_SCC)
        return (struct mask){0, all_lanes(wave)};
    struct scalar low = wave->scalars[reg], high = wave->scalars[reg + 1];
    uint64_t value = (uint64_t)high.value << 32 | low.value;
    uint64_t known = (uint64_t)high.known << 32 | low.known;
    return (struct mask){value & known & all_lanes(wave), (value | ~known) & all_lanes(wave)};
}

static void write_mask(struct wave *wave, unsigned reg, struct mask mask)
{
    for (unsigned half = 0; half < (wave->size == MAX_LANES ? 2 : 1) && reg_is_scalar(reg + half);
         half++)
        wave->scalars[reg + half] =
            (struct scalar){(uint32_t)(mask.certain >> 32 * half),
                            (uint32_t)((mask.certain | ~mask.possible) >> 32 * half)};
}

static void fill(struct column *column, uint64_t value, bool known)
{
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        column->values[lane] = value;
    column->known = known ? UINT64_MAX : 0;
}

static void read_registers(const struct wave *wave, unsigned first, unsigned count,
                           struct column *column)
{
    fill(column, 0, count);
    for (unsigned half = 0; half < min_unsigned(count, 2); half++) {
        unsigned reg = first + half;
        if (reg <= REG_SCC && wave->scalars[reg].known == UINT32_MAX) {
            for (unsigned lane = 0; lane < MAX_LANES; lane++)
                column->values[lane] |= (uint64_t)wave->scalars[reg].value << 32 * half;
        } else if (reg - REG_VGPR < COUNT_OF(wave->vectors)) {
            const struct lanes *lanes = &wave->vectors[reg - REG_VGPR];
            column->known &= lanes->known;
            for (unsigned lane = 0; lane < MAX_LANES; lane++)
                column->values[lane] |= (uint64_t)lanes->values[lane] << 32 * half;
        } else {
            column->known = 0;
        }
    }
}

static void read_source(const struct wave *wave, const struct operation *operation, unsigned source,
                        struct column *column)
{
    const struct operand *operand = operation->sources[source];
    uint32_t low = 0, high = 0;
    if (operand && operand->count) {
        read_registers(wave, operand->first, operand->count, column);
        return;
    }
    bool known = operation_constant(operation, source, 0, &low) &&
                 (!operation->wide || operation_constant(operation, source, 1, &high));
    fill(column, (uint64_t)high << 32 | low, known);
}

static void read_inputs(const struct wave *wave, const struct operation *operation,
                        struct column inputs[TERM_INPUT_END])
{
    for (unsigned source = 0; source < 3; source++)
        read_source(wave, operation, source, &inputs[TERM_SRC0 + source]);
    const struct operand *old = operation->result;
    read_registers(wave, old ? old->first : 0, old ? old->count : 0, &inputs[TERM_OLD]);
    read_registers(wave, REG_EXEC, 1 + operation->wide, &inputs[TERM_EXEC]);
    read_registers(wave, REG_SCC, 1, &inputs[TERM_FLAG]);
    fill(&inputs[TERM_TABLE], operation->truth_table, true);
    fill(&inputs[TERM_RESULT], 0, false);
    inputs[TERM_LANE].known = UINT64_MAX;
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        inputs[TERM_LANE].values[lane] = lane;
    if (!(operation->insn->traits & T_VALU))
        return;
    struct mask flags = read_mask(wave, operation->mask_in ? operation->mask_in->first : REG_END);
    inputs[TERM_FLAG].known = flags.certain | ~flags.possible;
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        inputs[TERM_FLAG].values[lane] = flags.certain >> lane & 1;
}

/* The lanes in which all that the expression needs is known. A plain select needs only the input
 * that it picks, as where llc gives inactive lanes a neutral value. */
static uint64_t evaluable_lanes(const uint8_t *terms, const struct column inputs[TERM_INPUT_END])
{
    if (terms[0] == TERM_FLAG && terms[1] < TERM_INPUT_END && terms[2] < TERM_INPUT_END &&
        terms[3] == TERM_SELECT && !terms[4]) {
        uint64_t known = 0;
        FOR_EACH_BIT(lane, inputs[TERM_FLAG].known)
            known |= inputs[terms[inputs[TERM_FLAG].values[lane] ? 1 : 2]].known & BIT(lane);
        return known;
    }
    uint64_t known = UINT64_MAX;
    FOR_EACH_BIT(input, terms_inputs(terms))
        known &= inputs[input].known;
    return known;
}

static void evaluate(const uint8_t *terms, const struct column inputs[TERM_INPUT_END], bool wide,
                     unsigned lane_count, struct column *result)
{
    unsigned used = terms_inputs(terms);
    fill(result, 0, false);
    result->known = terms ? evaluable_lanes(terms, inputs) : 0;
    FOR_EACH_BIT(lane, result->known & UINT64_MAX >> (MAX_LANES - lane_count)) {
        uint64_t numbers[TERM_INPUT_END] = {0};
        FOR_EACH_BIT(input, used)
            numbers[input] = inputs[input].values[lane];
        result->values[lane] = terms_evaluate(terms, numbers, wide);
    }
}

static void copy_lane(struct column *to, unsigned lane, const struct column *from, unsigned source)
{
    to->values[lane] = from->values[source];
    to->known = (to->known & ~BIT(lane)) | (from->known >> source & 1) << lane;
}

/* Gives `lane` the value of lane `source`, which may be DPP_OUT_OF_RANGE or DPP_UNDEFINED. */
static void fetch_lane(struct column *to, unsigned lane, const struct column *from, unsigned source,
                       struct fetch_rule rule, struct pending_write *write)
{
    struct mask valid = rule.fetches_inactive ? (struct mask){UINT64_MAX, UINT64_MAX} : write->exec;
    bool in_range = source < MAX_LANES;
    to->known &= ~BIT(lane);
    if (in_range && valid.certain >> source & 1) {
        copy_lane(to, lane, from, source);
    } else if (in_range ? valid.possible >> source & 1 : source == DPP_UNDEFINED) {
        return;
    } else if (rule.gives_zero) {
        to->values[lane] = 0;
        to->known |= BIT(lane);
    } else {
        write->written.certain &= ~BIT(lane);
        write->written.possible &= ~BIT(lane);
    }
}

static void apply_dpp(struct alu_modifiers modifiers, struct column *source,
                      struct pending_write *write)
{
    struct fetch_rule rule = {modifier_field_of(modifiers, DPP_FETCH_INACTIVE),
                              modifier_field_of(modifiers, DPP_IS_DPP8) ||
                                  modifier_field_of(modifiers, DPP_BOUND_CTRL)};
    const struct column before = *source;
    write->written.certain &= dpp_enabled_lanes(modifiers);
    write->written.possible &= dpp_enabled_lanes(modifiers);
    FOR_EACH_BIT(lane, write->written.possible)
        fetch_lane(source, lane, &before, dpp_source_lane(modifiers, lane), rule, write);
}

/* The bits that an enum sdwa_select names. */
static uint32_t sdwa_bits(unsigned select)
{
    if (select >= SDWA_DWORD)
        return UINT32_MAX;
    return select >= SDWA_WORD_0 ? 0xffffU << 16 * (select - SDWA_WORD_0) : 0xffU << 8 * select;
}

/* Fills what is above `bits` with the highest of them. */
static uint32_t sign_extended(uint32_t value, uint32_t bits)
{
    return value - ((value & bits & ~(bits >> 1)) << 1);
}

static void select_source(struct column *source, unsigned select, bool is_signed)
{
    uint32_t bits = sdwa_bits(select);
    unsigned shift = (unsigned)__builtin_ctz(bits);
    for (unsigned lane = 0; lane < MAX_LANES; lane++) {
        uint32_t part = ((uint32_t)source->values[lane] & bits) >> shift;
        source->values[lane] = is_signed ? sign_extended(part, bits >> shift) : part;
    }
}

static void place_result(struct alu_modifiers modifiers, const struct column *old,
                         struct column *result)
{
    uint32_t bits = sdwa_bits(modifier_field_of(modifiers, SDWA_DST_SEL));
    unsigned unused = modifier_field_of(modifiers, SDWA_DST_UNUSED);
    if (bits == UINT32_MAX)
        return;
    if (modifiers.clamp) /* The manuals do not say to which width. */
        result->known = 0;
    if (unused == SDWA_UNUSED_PRESERVE)
        result->known &= old->known;
    for (unsigned lane = 0; lane < MAX_LANES; lane++) {
        uint32_t part = (uint32_t)result->values[lane] << __builtin_ctz(bits) & bits;
        result->values[lane] = unused == SDWA_UNUSED_PAD    ? part
                               : unused == SDWA_UNUSED_SEXT ? sign_extended(part, bits)
                                                            : part | (old->values[lane] & ~bits);
    }
}

/* inputs[TERM_RESULT] holds the numbers of lanes. */
static void move_lanes(const struct wave *wave, const struct operation *operation,
                       const struct column inputs[TERM_INPUT_END], struct pending_write *write)
{
    const struct column *numbers = &inputs[TERM_RESULT], *source = &inputs[TERM_SRC0];
    struct mask exec = write->exec;
    unsigned op_sel = operation->insn->modifiers.op_sel;
    struct fetch_rule rule = {op_sel & PERMUTE_FETCH_INACTIVE, op_sel & PERMUTE_BOUND_CTRL};
    unsigned named = numbers->values[0] % wave->size;
    write->result.known = 0;
    switch (operation->row->routing) {
    case ROUTE_READ_FIRST_LANE:
        named = exec.possible ? (unsigned)__builtin_ctzll(exec.possible) : named;
        if (!exec.possible || exec.certain >> named & 1)
            copy_lane(&write->result, 0, source, named);
        break;
    case ROUTE_READ_LANE:
        if (numbers->known & 1)
            copy_lane(&write->result, 0, source, named);
        break;
    case ROUTE_WRITE_LANE:
        write->result = *source;
        write->written = numbers->known & 1 ? (struct mask){BIT(named), BIT(named)}
                                            : (struct mask){0, UINT64_MAX};
        break;
    case ROUTE_PERMUTE:
        FOR_EACH_BIT(lane, numbers->known & all_lanes(wave))
            fetch_lane(&write->result, lane, source, numbers->values[lane] % wave->size, rule,
                       write);
        break;
    default: {
        struct column second;
        read_registers(wave, operation->swapped->first, 1, &second);
        write->result = inputs[TERM_OLD];
        write->swapped = second;
        FOR_EACH_BIT(lane, all_lanes(wave)) {
            unsigned other = (unsigned)numbers->values[lane];
            if (other >= wave->size)
                continue;
            copy_lane(&write->result, lane, &second, other);
            copy_lane(&write->swapped, other, &inputs[TERM_OLD], lane);
            if (!(exec.certain >> lane & exec.certain >> other & 1) && other != lane) {
                write->result.known &= ~BIT(lane);
                write->swapped.known &= ~BIT(other);
            }
        }
    }
    }
}

static void run(const struct wave *wave, const struct operation *operation,
                struct pending_write *write)
{
    const struct semantics *row = operation->row;
    const struct insn *insn = operation->insn;
    unsigned lane_count = insn->traits & T_VALU ? wave->size : 1;
    struct column inputs[TERM_INPUT_END];
    read_inputs(wave, operation, inputs);
    write->exec = write->written = read_mask(wave, REG_EXEC);
    if (insn->traits & T_DPP)
        apply_dpp(insn->modifiers, &inputs[TERM_SRC0], write);
    if (insn->traits & T_SDWA) {
        select_source(&inputs[TERM_SRC0], modifier_field_of(insn->modifiers, SDWA_SRC0_SEL),
                      modifier_field_of(insn->modifiers, SDWA_SRC0_SEXT));
        select_source(&inputs[TERM_SRC1], modifier_field_of(insn->modifiers, SDWA_SRC1_SEL),
                      modifier_field_of(insn->modifiers, SDWA_SRC1_SEXT));
    }
    evaluate(row->result, inputs, operation->wide, lane_count, &write->result);
    inputs[TERM_RESULT] = write->result;
    evaluate(row->flag, inputs, operation->wide, lane_count, &write->flag);
    if (operation->clamps)
        evaluate(row->clamped, inputs, operation->wide, lane_count, &write->result);
    if (insn->traits & T_SDWA)
        place_result(insn->modifiers, &inputs[TERM_OLD], &write->result);
    if (routing_is_between_lanes(row->routing))
        move_lanes(wave, operation, inputs, write);
    if (row->routing == ROUTE_SAVE_EXEC)
        write->swapped = inputs[TERM_EXEC];
}

static void write_registers(struct wave *wave, unsigned first, unsigned count,
                            const struct column *column, struct mask written)
{
    for (unsigned i = 0; i < count; i++) {
        unsigned shift = 32 * (i % 2);
        if (first + i <= REG_SCC)
            wave->scalars[first + i] = (struct scalar){(uint32_t)(column->values[0] >> shift),
                                                       column->known & 1 ? UINT32_MAX : 0};
        if (!reg_is_vector(first + i))
            continue;
        struct lanes *lanes = &wave->vectors[first + i - REG_VGPR];
        lanes->known = (lanes->known & ~written.possible) | (column->known & written.certain);
        FOR_EACH_BIT(lane, column->known & written.certain)
            lanes->values[lane] = (uint32_t)(column->values[lane] >> shift);
    }
}

static void write_flag(struct wave *wave, const struct program *program,
                       const struct operation *operation, const struct pending_write *write)
{
    const struct insn *insn = operation->insn;
    if (insn->traits & T_SALU) {
        if (program_access(program, insn, true, REG_SCC, 1))
            write_registers(wave, REG_SCC, 1, &write->flag, write->written);
        return;
    }
    /* An inactive lane's bit is 0. That of a lane which DPP does not write is in doubt. */
    uint64_t known = write->flag.known & write->written.possible;
    struct mask mask = {0, ~known};
    FOR_EACH_BIT(lane, known)
        mask.certain |= write->flag.values[lane] << lane;
    mask.possible = (mask.possible | mask.certain) & write->exec.possible;
    mask.certain &= write->exec.certain;
    if (operation->mask_out && operation->mask_out->count)
        write_mask(wave, operation->mask_out->first, mask);
    if (insn->traits & T_COMPARE && program_access(program, insn, true, REG_EXEC, 1))
        write_mask(wave, REG_EXEC, mask);
}

static void commit(struct wave *wave, const struct program *program,
                   const struct operation *operation, const struct pending_write *write)
{
    unsigned routing = operation->row->routing;
    const struct operand *result = operation->result;
    if (routing == ROUTE_SAVE_EXEC || routing == ROUTE_WRITE_EXEC)
        write_registers(wave, REG_EXEC, 1 + operation->wide, &write->result, write->written);
    if (result)
        write_registers(wave, result->first, result->count,
                        routing == ROUTE_SAVE_EXEC ? &write->swapped : &write->result,
                        write->written);
    if (operation->swapped)
        write_registers(wave, operation->swapped->first, 1, &write->swapped, write->written);
    write_flag(wave, program, operation, write);
}

static bool is_result_of(const struct operand *operand, const struct operation *operations,
                         unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (operand == operations[i].result || operand == operations[i].swapped)
            return true;
    return false;
}

/* Against the manuals, some hardware applies DPP to the second source of v_subrev, v_lshlrev and
 * their like: llvm-project pull request 216835. */
static bool is_reversed_dpp(const struct program *program, const struct insn *insn)
{
    return insn->traits & T_DPP && program_operand(program, insn, ROLE_SRC1) &&
           strstr(isa_mnemonic_name(insn->mnemonic), "rev_");
}

void wave_step(struct wave *wave, const struct program *program, const struct insn *insn)
{
    static const struct column unknown;
    if (insn->op == OP_UNREAD || insn->marks & MARK_UNBOUNDED_RESULT) {
        memset(wave->scalars, 0, sizeof wave->scalars);
        write_registers(wave, REG_VGPR, REG_END - REG_VGPR, &unknown, (struct mask){0, UINT64_MAX});
        return;
    }
    struct operation operations[MAX_OPERATIONS];
    struct pending_write writes[MAX_OPERATIONS];
    unsigned count = is_reversed_dpp(program, insn) ? 0 : operations_of(program, insn, operations);
    for (unsigned i = 0; i < count; i++)
        run(wave, &operations[i], &writes[i]);
    FOR_EACH_OPERAND(operand, program, insn)
        if (operand->written && !is_result_of(operand, operations, count))
            write_registers(wave, operand->first, operand->count, &unknown,
                            (struct mask){0, UINT64_MAX});
    for (unsigned i = 0; i < count; i++)
        commit(wave, program, &operations[i], &writes[i]);
}
