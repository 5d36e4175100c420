#include "checks/race/run/reliance.h"

#include "checks/race/run/slice.h"

void reliance_reset(struct reliance *reliance)
{
    reliance->inputs.count = 0;
    reliance->of_path = 0;
    memset(reliance->of_registers, 0, sizeof reliance->of_registers);
}

uint64_t reliance_of(const struct reliance *reliance, unsigned first, unsigned count)
{
    uint64_t set = 0;
    for (unsigned i = 0; i < count; i++)
        set |= reliance->of_registers[first + i];
    return set;
}

static void assign(struct reliance *reliance, size_t first, size_t count, uint64_t set)
{
    for (size_t reg = first; reg < first + count && reg < REG_END; reg++)
        reliance->of_registers[reg] = set;
}

void reliance_step(struct reliance *reliance, const struct wave *wave,
                   const struct program *program, const struct plan_step *step)
{
    const struct insn *insn = &program->insns.items[step->insn];
    uint64_t set = insn->traits & (T_SALU | T_SMEM) ? 0 : reliance_of(reliance, REG_EXEC, 2);
    set |= insn->op == OP_S_BARRIER_SIGNAL_ISFIRST ? BIT(RELIES_ON_WAVE) : 0;
    bool keeps = keeps_part(insn, step->operations, step->operation_count) ||
                 mask_certain(wave_mask(wave, REG_EXEC)) != wave_all_lanes(wave);
    FOR_EACH_OPERAND(operand, program, insn)
        if (operand->read || (keeps && reg_is_vector(operand->first)))
            set |= reliance_of(reliance, operand->first, operand->count);
    FOR_EACH_OPERAND(operand, program, insn)
        if (operand->written)
            assign(reliance, operand->first, operand->count, set);
}

void reliance_load(struct reliance *reliance, unsigned reg, struct run_input *input)
{
    if (input->place >= reliance->inputs.count || reliance->inputs.items[input->place] != input) {
        input->place = reliance->inputs.count;
        *VECTOR_PUSH(reliance->arena, &reliance->inputs) = input;
    }
    reliance->of_registers[reg] |= BIT(min_unsigned(input->place, RELIES_ON_REST));
}
