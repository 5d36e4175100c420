#include "checks/race/run/formulas.h"

#include "model/semantics/scalars.h"

void recorder_reset(struct recorder *recorder)
{
    struct formulas *formulas = &recorder->formulas;
    formulas->list.count = formulas->operands.count = formulas->decisions.count = 0;
    *VECTOR_PUSH(recorder->arena, &formulas->list) = (struct formula){0};
    memset(recorder->references, 0, sizeof recorder->references);
}

static uint32_t add(struct recorder *recorder, struct formula formula)
{
    *VECTOR_PUSH(recorder->arena, &recorder->formulas.list) = formula;
    return (recorder->formulas.list.count - 1) * FORMULA_PARTS;
}

uint32_t record_input(struct recorder *recorder, struct input *input, unsigned shift,
                      unsigned width, unsigned taints)
{
    return add(recorder, (struct formula){.input = input,
                                          .shift = (uint8_t)shift,
                                          .width = (uint8_t)width,
                                          .taints = (uint8_t)taints});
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

/* A mask or a remainder gives a small result for any argument. */
static bool keeps_within_bounds(const struct semantics *row)
{
    const char *terms = row->result ? (const char *)row->result : "";
    return strchr(terms, TERM_UMUL_HIGH) || (strchr(terms, TERM_AND) && !strchr(terms, TERM_MUL));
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
    struct formulas *formulas = &recorder->formulas;
    struct formula formula = {.operation = operation, .operands = formulas->operands.count};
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
            formula.taints |= formulas->list.items[reference / FORMULA_PARTS].taints;
            formula.operand_count++;
            *VECTOR_PUSH(recorder->arena, &formulas->operands) = (struct formula_operand){
                reference, (uint32_t)(value >> 32 * half), (uint8_t)term, (uint8_t)half};
        }
    }
    if (keeps_within_bounds(operation->row))
        formula.taints &= ~TAINT_SMALL;
    if (formula.taints == TAINT_ROWS && extracts_x(operation))
        formula.taints = 0;
    if (formula.taints)
        return add(recorder, formula);
    formulas->operands.count = formula.operands;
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
        insn->op == OP_OTHER && !mask_possible(wave_mask(wave, REG_EXEC)))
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
    struct formulas *formulas = &recorder->formulas;
    for (uint32_t at = formulas->list.count; at-- > 1;) {
        const struct formula *formula = &formulas->list.items[at];
        if (formula->input && formula->uses) {
            formula->input->uses |= formula->uses;
            formula->input->seen = formula->uses & ~USE_OTHER ? run : formula->input->seen;
        }
        for (unsigned i = 0; formula->uses && i < formula->operand_count; i++)
            formulas->list
                .items[formulas->operands.items[formula->operands + i].reference / FORMULA_PARTS]
                .uses |= formula->uses;
    }
}
