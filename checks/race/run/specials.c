#include "checks/race/run/specials.h"

#include "checks/race/run/loads.h"
#include "model/isa.h"

/* What s_getreg gives. A run has no cluster, whose id is in IB_STS2. */
static const struct {
    enum hwreg id;
    unsigned families;
    uint32_t value;
} known_hwregs[] = {
    {HWREG_SH_MEM_BASES, GFX9 | GFX10 | GFX11, SHARED_APERTURE},
    {HWREG_IB_STS2, GFX125, 0},
};

bool scalar_source(const struct group_runner *runner, const struct insn *insn, unsigned nth,
                   uint32_t *value)
{
    const struct operand *source = program_source(runner->program, insn, nth);
    int32_t constant = 0;
    if (source && reg_is_scalar(source->first)) {
        *value = runner->wave->scalars[source->first].value;
        return runner->wave->scalars[source->first].known == UINT32_MAX;
    }
    bool known = source && operand_constant(insn, *source, &constant);
    *value = (uint32_t)constant;
    return known;
}

void compute_special(struct group_runner *runner, const struct insn *insn)
{
    struct scalar *scalars = runner->wave->scalars;
    const struct operand *result = program_operand(runner->program, insn, ROLE_DST);
    uint32_t bits, bit;
    if (insn->op == OP_S_BARRIER_SIGNAL_ISFIRST)
        scalars[REG_SCC] = (struct scalar){!runner->wave_number, UINT32_MAX, false};
    else if (insn->op == OP_S_SETVSKIP)
        runner->skips_vectors = scalar_source(runner, insn, 0, &bits) &&
                                scalar_source(runner, insn, 1, &bit) && bits >> bit % 32 & 1;
    for (size_t i = 0; insn->op == OP_S_GETREG && i < COUNT_OF(known_hwregs); i++)
        if (known_hwregs[i].id == hwreg_id(insn) && result && reg_is_scalar(result->first) &&
            target_in(runner->plan->analysis->target, known_hwregs[i].families))
            scalars[result->first] =
                (struct scalar){(known_hwregs[i].value & hwreg_mask(insn)) >> hwreg_offset(insn),
                                UINT32_MAX, false};
}

/* Two tests of the same argument against the same constant get one key. 0 if any operand varies. */
static uint32_t key_of_test(const struct group_runner *runner, const struct insn *insn)
{
    const struct recorder *recorder = runner->recorder;
    struct mask exec = wave_mask(runner->wave, REG_EXEC);
    uint32_t key = 0;
    FOR_EACH_OPERAND(operand, runner->program, insn) {
        if (operand->role != ROLE_SRC0 && operand->role != ROLE_SRC1)
            continue;
        uint32_t name = operand->first == REG_LITERAL ? insn->literal : operand->first;
        if (operand->first < REG_END) {
            const struct run_input *input =
                recorder->derivations.list
                    .items[recorder->references[operand->first] / DERIVATION_PARTS]
                    .input;
            if (!input || !is_uniform(runner->wave, operand->first, exec))
                return 0;
            name = REG_NULL + 1 + input->number;
        }
        key += name * name * 0x9e3779b1U;
    }
    return key | 1U << 29; /* Above the numbers of nodes. */
}

bool compare_uniform_floats(struct group_runner *runner, const struct insn *insn)
{
    const struct operand *mask = program_operand(runner->program, insn, ROLE_MASK_OUT);
    bool tests_equal = strstr(isa_mnemonic_name(insn->mnemonic), "cmp_eq_");
    uint32_t key = key_of_test(runner, insn);
    if (!key)
        return false;
    /* It is as if an integer that is usually 0 said whether the two are equal. */
    struct run_input *input = input_at(&runner->inputs, input_key(INPUTS_GUESS, key << 2));
    bool holds = tests_equal == (input_value(input, runner->run->choices) != 0);
    uint32_t reference = record_test(runner->recorder, input, !tests_equal);
    if (!mask) {
        runner->wave->scalars[REG_SCC] = (struct scalar){holds, UINT32_MAX, false};
        runner->recorder->references[REG_SCC] = reference + PART_FLAG;
    }
    for (unsigned i = 0; mask && i < mask->count; i++) {
        runner->wave->scalars[mask->first + i] =
            holds ? runner->wave->scalars[REG_EXEC + i] : (struct scalar){0, UINT32_MAX, true};
        runner->recorder->references[mask->first + i] = reference + PART_MASK;
    }
    return true;
}
