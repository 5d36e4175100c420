#include "model/semantics/lanes.h"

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
struct outcome {
    struct column result, swapped, flag;
    struct mask written;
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
    for (unsigned half = 0; half < wave->size / 32 && reg_is_scalar(reg + half); half++)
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
    fill(column, 0, count && (first <= REG_SCC || reg_is_vector(first)));
    for (unsigned half = 0; half < min_unsigned(count, 2) && column->known; half++) {
        bool vector = reg_is_vector(first);
        const struct lanes *lanes = &wave->vectors[vector ? first + half - REG_VGPR : 0];
        const struct scalar *scalar = &wave->scalars[vector ? 0 : first + half];
        column->known &= vector ? lanes->known : -(uint64_t)(scalar->known == UINT32_MAX);
        for (unsigned lane = 0; lane < MAX_LANES; lane++)
            column->values[lane] |= (uint64_t)(vector ? lanes->values[lane] : scalar->value)
                                    << 32 * half;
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

static void evaluate(const uint8_t *terms, const struct column inputs[TERM_INPUT_END], bool wide,
                     unsigned lane_count, struct column *result)
{
    unsigned used = terms_inputs(terms);
    fill(result, 0, terms);
    FOR_EACH_BIT(input, used)
        result->known &= inputs[input].known;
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

/* inputs[TERM_RESULT] holds the numbers of lanes. */
static void move_lanes(const struct wave *wave, const struct operation *operation,
                       const struct column inputs[TERM_INPUT_END], struct outcome *outcome)
{
    const struct column *numbers = &inputs[TERM_RESULT], *source = &inputs[TERM_SRC0];
    struct mask exec = outcome->written;
    unsigned named = numbers->values[0] % wave->size;
    outcome->result.known = 0;
    switch (operation->row->routing) {
    case ROUTE_READ_FIRST_LANE:
        named = exec.possible ? (unsigned)__builtin_ctzll(exec.possible) : named;
        if (!exec.possible || exec.certain >> named & 1)
            copy_lane(&outcome->result, 0, source, named);
        break;
    case ROUTE_READ_LANE:
        if (numbers->known & 1)
            copy_lane(&outcome->result, 0, source, named);
        break;
    case ROUTE_WRITE_LANE:
        outcome->result = *source;
        outcome->written = numbers->known & 1 ? (struct mask){BIT(named), BIT(named)}
                                              : (struct mask){0, UINT64_MAX};
        break;
    case ROUTE_PERMUTE:
        FOR_EACH_BIT(lane, numbers->known & all_lanes(wave))
            if (exec.certain >> numbers->values[lane] % wave->size & 1)
                copy_lane(&outcome->result, lane, source, numbers->values[lane] % wave->size);
        break;
    default: {
        struct column second;
        read_registers(wave, operation->swapped->first, 1, &second);
        outcome->result = inputs[TERM_OLD];
        outcome->swapped = second;
        FOR_EACH_BIT(lane, all_lanes(wave)) {
            unsigned other = (unsigned)numbers->values[lane];
            if (other >= wave->size)
                continue;
            copy_lane(&outcome->result, lane, &second, other);
            copy_lane(&outcome->swapped, other, &inputs[TERM_OLD], lane);
            if (!(exec.certain >> lane & exec.certain >> other & 1) && other != lane) {
                outcome->result.known &= ~BIT(lane);
                outcome->swapped.known &= ~BIT(other);
            }
        }
    }
    }
}

static void run(const struct wave *wave, const struct operation *operation, struct outcome *outcome)
{
    const struct semantics *row = operation->row;
    unsigned lane_count = operation->insn->traits & T_VALU ? wave->size : 1;
    struct column inputs[TERM_INPUT_END];
    read_inputs(wave, operation, inputs);
    outcome->written = read_mask(wave, REG_EXEC);
    evaluate(row->result, inputs, operation->wide, lane_count, &outcome->result);
    inputs[TERM_RESULT] = outcome->result;
    evaluate(row->flag, inputs, operation->wide, lane_count, &outcome->flag);
    if (operation->clamps)
        evaluate(row->clamped, inputs, operation->wide, lane_count, &outcome->result);
    if (row->routing >= ROUTE_READ_LANE)
        move_lanes(wave, operation, inputs, outcome);
    if (row->routing == ROUTE_SAVE_EXEC)
        outcome->swapped = inputs[TERM_EXEC];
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
                       const struct operation *operation, const struct outcome *outcome)
{
    const struct insn *insn = operation->insn;
    if (insn->traits & T_SALU) {
        if (program_access(program, insn, true, REG_SCC, 1))
            write_registers(wave, REG_SCC, 1, &outcome->flag, outcome->written);
        return;
    }
    struct mask mask = {0, ~outcome->flag.known};
    FOR_EACH_BIT(lane, outcome->flag.known)
        mask.certain |= outcome->flag.values[lane] << lane;
    mask.possible = (mask.possible | mask.certain) & outcome->written.possible;
    mask.certain &= outcome->written.certain;
    if (operation->mask_out && operation->mask_out->count)
        write_mask(wave, operation->mask_out->first, mask);
    if (program_operand(program, insn, ROLE_IMPLICIT) && insn->traits & T_COMPARE &&
        insn->traits & T_WRITES_EXEC)
        write_mask(wave, REG_EXEC, mask);
}

static void commit(struct wave *wave, const struct program *program,
                   const struct operation *operation, const struct outcome *outcome)
{
    unsigned routing = operation->row->routing;
    const struct operand *result = operation->result;
    if (routing == ROUTE_SAVE_EXEC || routing == ROUTE_WRITE_EXEC)
        write_registers(wave, REG_EXEC, 1 + operation->wide, &outcome->result, outcome->written);
    if (result)
        write_registers(wave, result->first, result->count,
                        routing == ROUTE_SAVE_EXEC ? &outcome->swapped : &outcome->result,
                        outcome->written);
    if (operation->swapped)
        write_registers(wave, operation->swapped->first, 1, &outcome->swapped, outcome->written);
    write_flag(wave, program, operation, outcome);
}

static bool is_result_of(const struct operand *operand, const struct operation *operations,
                         unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (operand == operations[i].result || operand == operations[i].swapped)
            return true;
    return false;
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
    struct outcome outcomes[MAX_OPERATIONS];
    unsigned count = insn->traits & (T_DPP | T_SDWA) ? 0 : operations_of(program, insn, operations);
    for (unsigned i = 0; i < count; i++)
        run(wave, &operations[i], &outcomes[i]);
    FOR_EACH_OPERAND(operand, program, insn)
        if (operand->written && !is_result_of(operand, operations, count))
            write_registers(wave, operand->first, operand->count, &unknown,
                            (struct mask){0, UINT64_MAX});
    for (unsigned i = 0; i < count; i++)
        commit(wave, program, &operations[i], &outcomes[i]);
}
