#include "checks/race/run/derivations.h"

#include "model/semantics/scalars.h"

void recorder_reset(struct recorder *recorder)
{
    struct derivations *derivations = &recorder->derivations;
    derivations->list.count = derivations->operands.count = derivations->decisions.count = 0;
    *VECTOR_PUSH(recorder->arena, &derivations->list) = (struct derivation){0};
    recorder->values[0].count = recorder->values[1].count = 0;
    memset(recorder->references, 0, sizeof recorder->references);
}

static uint32_t add(struct recorder *recorder, struct derivation derivation)
{
    *VECTOR_PUSH(recorder->arena, &recorder->derivations.list) = derivation;
    return (recorder->derivations.list.count - 1) * DERIVATION_PARTS;
}

uint32_t record_input(struct recorder *recorder, struct run_input *input, unsigned shift,
                      unsigned width, unsigned taints)
{
    return add(recorder, (struct derivation){.input = input,
                                             .shift = (uint8_t)shift,
                                             .width = (uint8_t)width,
                                             .taints = (uint8_t)taints});
}

uint32_t record_test(struct recorder *recorder, struct run_input *input, bool negates)
{
    return add(recorder,
               (struct derivation){
                   .input = input, .width = 32, .negates = negates, .taints = TAINT_ARGUMENT});
}

/* The registers behind an input term; none for a constant. */
static struct operand registers_of(const struct operation *operation, unsigned term)
{
    const struct operand *operand = term <= TERM_SRC2   ? operation->sources[term - TERM_SRC0]
                                    : term == TERM_OLD  ? operation->result
                                    : term == TERM_FLAG ? operation->mask_in
                                                        : NULL;
    if (operand)
        return *operand;
    if (term == TERM_EXEC)
        return (struct operand){.first = REG_EXEC, .count = 1U + operation->wide};
    return (struct operand){.first = REG_SCC, .count = term == TERM_FLAG};
}

static uint64_t value_of(const struct wave *wave, const struct operation *operation, unsigned term,
                         unsigned lane)
{
    struct operand operand = registers_of(operation, term);
    if (term == TERM_LANE)
        return lane;
    if (term == TERM_FLAG && operation->insn->traits & T_VALU)
        return wave_mask(wave, operand.first).worlds[0] >> lane & 1;
    if (!reg_is_vector(operand.first))
        return scalar_input(wave, operation, term).value;
    const struct lanes *lanes = &wave->vectors[operand.first - REG_VGPR];
    return (operand.count > 1 ? (uint64_t)lanes[1].values[lane] << 32 : 0) | lanes->values[lane];
}

/* Where the three ids share a register, that for x has the low 10 bits. */
static bool extracts_x(const struct operation *operation)
{
    const char *name = operation->row->names ? operation->row->names : "";
    uint32_t first, second, third;
    if (!operation_constant(operation, 0, 0, &first) &&
        !operation_constant(operation, 1, 0, &first))
        return false;
    if (!strcmp(name, "v_bfe_u32"))
        return operation_constant(operation, 1, 0, &second) &&
               operation_constant(operation, 2, 0, &third) && second + third <= 10;
    return strstr(name, "v_and_") && first < MAX_WORKGROUP_SIZE && !operation->sources[2];
}

static uint32_t record_operation(struct recorder *recorder, const struct wave *wave,
                                 const struct operation *operation)
{
    struct derivations *derivations = &recorder->derivations;
    struct derivation derivation = {.operation = operation,
                                    .operands = derivations->operands.count};
    if (routing_is_between_lanes(operation->row->routing)) {
        const struct operand *source = operation->sources[0];
        return source && source->count ? recorder->references[source->first] : 0;
    }
    uint64_t active = mask_possible(wave_mask(wave, REG_EXEC));
    FOR_EACH_BIT(term, operation->inputs) {
        struct operand operand = registers_of(operation, (unsigned)term);
        uint64_t value = value_of(wave, operation, (unsigned)term,
                                  active ? (unsigned)__builtin_ctzll(active) : 0);
        for (unsigned half = 0; half <= (operation->wide && term != TERM_FLAG); half++) {
            uint32_t reference =
                half < operand.count ? recorder->references[operand.first + half] : 0;
            derivation.taints |= derivations->list.items[reference / DERIVATION_PARTS].taints;
            derivation.operand_count++;
            *VECTOR_PUSH(recorder->arena, &derivations->operands) = (struct derivation_operand){
                reference, (uint32_t)(value >> 32 * half), (uint8_t)term, (uint8_t)half};
        }
    }

    if (derivation.taints == TAINT_ROWS && extracts_x(operation))
        derivation.taints = 0;
    if (derivation.taints)
        return add(recorder, derivation);
    derivations->operands.count = derivation.operands;
    return 0;
}

static void assign(struct recorder *recorder, unsigned first, unsigned count, uint32_t reference,
                   unsigned step)
{
    for (unsigned i = 0; i < count; i++)
        recorder->references[first + i] = reference ? reference + step * (i % 2) : 0;
}

static void assign_results(struct recorder *recorder, const struct wave *wave,
                           const struct operation *operation, uint32_t reference)
{
    const struct operand *result = operation->result, *mask = operation->mask_out;
    const struct insn *insn = operation->insn;
    unsigned routing = operation->row->routing, mask_size = wave->size / 32;
    if (routing == ROUTE_SWAP || (routing == ROUTE_WRITE_LANE && !reference))
        return;
    if (routing == ROUTE_SAVE_EXEC && result)
        memcpy(recorder->references + result->first, recorder->references + REG_EXEC,
               result->count * sizeof reference);
    else if (result)
        assign(recorder, result->first, result->count, reference, 1);
    if (routing == ROUTE_SAVE_EXEC || routing == ROUTE_WRITE_EXEC)
        assign(recorder, REG_EXEC, 1 + operation->wide, reference, 1);
    if (!operation->sets_flag)
        return;
    if (insn->traits & T_SALU)
        assign(recorder, REG_SCC, 1, reference ? reference + PART_FLAG : 0, 0);
    else if (mask)
        assign(recorder, mask->first, mask->count, reference ? reference + PART_MASK : 0, 0);
    if (insn->traits & T_COMPARE && insn->traits & T_WRITES_EXEC)
        assign(recorder, REG_EXEC, mask_size, reference ? reference + PART_MASK : 0, 0);
}

void record_step(struct recorder *recorder, const struct wave *wave, const struct program *program,
                 const struct insn *insn, const struct operation *operations, unsigned count)
{
    uint32_t reads = 0, references[MAX_OPERATIONS] = {0};
    if ((insn->traits & (T_WRITES_VECTOR | T_WRITES_SCALAR)) == T_WRITES_VECTOR &&
        !insn_may_ignore_exec(insn) && !mask_possible(wave_mask(wave, REG_EXEC)))
        return;
    FOR_EACH_OPERAND(operand, program, insn)
        for (unsigned i = 0; count && operand->read && i < operand->count; i++)
            reads |= recorder->references[operand->first + i];
    for (unsigned i = 0; reads && i < count; i++)
        references[i] = record_operation(recorder, wave, &operations[i]);
    if (!reads && insn->op != OP_V_WRITELANE)
        FOR_EACH_OPERAND(operand, program, insn)
            if (operand->written)
                assign(recorder, operand->first, operand->count, 0, 0);
    for (unsigned i = 0; reads && i < count; i++)
        assign_results(recorder, wave, &operations[i], references[i]);
}

void recorder_finish(struct recorder *recorder, uint32_t run)
{
    struct derivations *derivations = &recorder->derivations;
    for (uint32_t at = derivations->list.count; at-- > 1;) {
        const struct derivation *derivation = &derivations->list.items[at];
        if (derivation->input && derivation->uses) {
            derivation->input->uses |= derivation->uses;
            derivation->input->seen = derivation->uses & ~USE_OTHER ? run : derivation->input->seen;
        }
        for (unsigned i = 0; derivation->uses && i < derivation->operand_count; i++)
            derivations->list
                .items[derivations->operands.items[derivation->operands + i].reference /
                       DERIVATION_PARTS]
                .uses |= derivation->uses;
    }
}

void derivation_gather(const struct derivations *derivations, const struct derivation *derivation,
                       derivation_value *values, uint64_t inputs[TERM_INPUT_END])
{
    memset(inputs, 0, TERM_INPUT_END * sizeof *inputs);
    for (unsigned i = 0; i < derivation->operand_count; i++) {
        const struct derivation_operand *operand =
            &derivations->operands.items[derivation->operands + i];
        uint32_t reference = operand->reference;
        uint32_t value = reference
                             ? values[reference / DERIVATION_PARTS][reference % DERIVATION_PARTS]
                             : operand->constant;
        inputs[operand->term] |= (uint64_t)(operand->term == TERM_FLAG ? value != 0 : value)
                                 << 32 * operand->half;
    }
}

void derivation_evaluate(const struct derivations *derivations, uint32_t at,
                         const struct input_choice *choices, derivation_value *values)
{
    const struct derivation *derivation = &derivations->list.items[at];
    const struct operation *operation = derivation->operation;
    if (!operation) {
        values[at][PART_LOW] = input_value(derivation->input, choices) >> derivation->shift &
                               UINT32_MAX >> (32 - derivation->width);
        values[at][PART_FLAG] = !values[at][PART_LOW] == derivation->negates;
        values[at][PART_MASK] = -values[at][PART_FLAG];
        return;
    }
    const struct semantics *row = operation->row;
    uint64_t inputs[TERM_INPUT_END];
    derivation_gather(derivations, derivation, values, inputs);
    if (row->result)
        inputs[TERM_RESULT] = terms_evaluate(row->result, inputs, operation->wide);
    uint32_t flag =
        row->flag && operation->sets_flag && terms_evaluate(row->flag, inputs, operation->wide);
    values[at][PART_LOW] = (uint32_t)inputs[TERM_RESULT];
    values[at][PART_HIGH] = (uint32_t)(inputs[TERM_RESULT] >> 32);
    values[at][PART_FLAG] = flag;
    values[at][PART_MASK] = -flag;
}

/* Arguments grow by different amounts, each far more than there is LDS. One that may well be the
 * number of elements grows by 2^31, which moves no address that counts in elements. */
static uint32_t shifted_value(const struct run_input *input, uint32_t value, uint32_t items)
{
    if (input->kind == INPUT_DATA)
        return 3 * value + 1237 + input->number;
    if (input->is_lds_pointer)
        return value + LARGE_DRIFT * (16 + (uint32_t)input->key / 4 % 1024);
    if (input->most <= GRID_GROUPS || input->is_pointer ||
        (input_is_selector(input) && value < input->usual))
        return value;
    bool is_count = value == items || (value > items && input->uses & (USE_BRANCH | USE_MASK));
    return value + (is_count ? 1U << 31 : LARGE_DRIFT * (2 + input->number % 8));
}

int32_t record_drift(struct recorder *recorder, unsigned reg, const struct input_choice *choices,
                     uint32_t items)
{
    uint32_t reference = recorder->references[reg], at = reference / DERIVATION_PARTS;
    if (!reference)
        return 0;
    for (unsigned world = 0; world < 2; world++) {
        derivation_values *values = &recorder->values[world];
        VECTOR_RESERVE(recorder->arena, values, recorder->derivations.list.count - values->count);
        for (; values->count <= at; values->count++) {
            const struct derivation *derivation = &recorder->derivations.list.items[values->count];
            const struct run_input *input = derivation->input;
            struct input_choice shifted = {
                input, input ? shifted_value(input, input_value(input, choices), items) : 0, NULL};
            /* A derivation ignores that SDWA keeps a byte or two of an argument, which cannot drift
             * far. */
            if (world && derivation->operation && derivation->operation->insn->traits & T_SDWA &&
                !(derivation->taints & TAINT_DATA))
                memcpy(values->items[values->count], recorder->values[0].items[values->count],
                       sizeof *values->items);
            else if (values->count)
                derivation_evaluate(&recorder->derivations, values->count,
                                    world ? &shifted : choices, values->items);
        }
    }
    unsigned part = reference % DERIVATION_PARTS;
    return (int32_t)(recorder->values[1].items[at][part] - recorder->values[0].items[at][part]);
}
