#include "checks/race/run/specials.h"

#include "checks/race/run/loads.h"
#include "model/isa.h"

enum {
    FLOAT_MAGNITUDE = INT32_MAX,
    FLOAT_FRACTION_BITS = 23,
    USUAL_FLOAT = 0x40400000, /* 3.0, which is no inline constant. */
};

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

static void set_vskip(struct group_runner *runner, const struct insn *insn)
{
    uint32_t bits, bit;
    bool is_known = scalar_source(runner, insn, 0, &bits) && scalar_source(runner, insn, 1, &bit);
    runner->skips_vectors = is_known && bits >> bit % 32 & 1;
    if (runner->plan->subject != PLAN_PATHS)
        return;
    *VECTOR_PUSH(runner->run->arena, &runner->trace->vskips) =
        (struct vskip){runner->trace->passages.count - 1, runner->skips_vectors};
    runner->route += stirred(insn->address, runner->skips_vectors);
    if (!is_known)
        runner->trace->stop = (uint32_t)(insn - runner->program->insns.items);
    FOR_EACH_OPERAND(operand, runner->program, insn) {
        runner->reliance->of_path |= reliance_of(runner->reliance, operand->first, operand->count);
        if (operand->count)
            record_use(runner->recorder, operand->first, USE_MASK);
    }
}

void compute_special(struct group_runner *runner, const struct insn *insn)
{
    struct scalar *scalars = runner->wave->scalars;
    const struct operand *result = program_operand(runner->program, insn, ROLE_DST);
    if (insn->op == OP_S_BARRIER_SIGNAL_ISFIRST)
        scalars[REG_SCC] = (struct scalar){!runner->wave_number, UINT32_MAX, false};
    else if (insn->op == OP_S_SETVSKIP)
        set_vskip(runner, insn);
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

static void set_outcome(struct group_runner *runner, const struct insn *insn, bool holds,
                        uint32_t reference)
{
    const struct operand *mask = program_operand(runner->program, insn, ROLE_MASK_OUT);
    if (!mask) {
        runner->wave->scalars[REG_SCC] = (struct scalar){holds, UINT32_MAX, false};
        runner->recorder->references[REG_SCC] = reference ? reference + PART_FLAG : 0;
    }
    for (unsigned i = 0; mask && i < mask->count; i++) {
        runner->wave->scalars[mask->first + i] =
            holds ? runner->wave->scalars[REG_EXEC + i] : (struct scalar){0, UINT32_MAX, true};
        runner->recorder->references[mask->first + i] = reference ? reference + PART_MASK : 0;
    }
}

/* Zero or a normal number, so that the wave's modes do not change how it compares. */
static bool is_plain_float(uint32_t bits)
{
    uint32_t exponent = (bits & FLOAT_MAGNITUDE) >> FLOAT_FRACTION_BITS;
    return !(bits & FLOAT_MAGNITUDE) || (exponent && exponent < UINT8_MAX);
}

/* Of an SGPR and a constant, both of 32 bits. Signs are ignored, since modifiers may change them.
 */
static bool compare_exactly(struct group_runner *runner, const struct insn *insn, bool tests_equal)
{
    const struct operand *first = program_source(runner->program, insn, 0);
    unsigned nth = !first || !reg_is_scalar(first->first);
    const struct operand *tested = program_source(runner->program, insn, nth);
    const struct operand *other = program_source(runner->program, insn, !nth);
    uint32_t value, constant = 0;
    if (!strstr(isa_mnemonic_name(insn->mnemonic), "32") || insn->traits & T_SDWA || !tested ||
        !other || !tested->count || other->count || !scalar_source(runner, insn, nth, &value))
        return false;
    struct recorder *recorder = runner->recorder;
    struct run_input *input =
        recorder->derivations.list.items[recorder->references[tested->first] / DERIVATION_PARTS]
            .input;
    if (input && !input->is_pointer && value == input->usual && !is_plain_float(value)) {
        input->usual = input->most = USUAL_FLOAT;
        runner->must_restart = true;
    }
    bool is_known = scalar_source(runner, insn, !nth, &constant);
    bool are_zero = !((value | constant) & FLOAT_MAGNITUDE);
    if (is_known ? !is_plain_float(value) || !is_plain_float(constant) ||
                       !(are_zero || (value ^ constant) & FLOAT_MAGNITUDE)
                 : other->first != REG_OPAQUE || value != USUAL_FLOAT)
        return false;
    set_outcome(runner, insn, tests_equal == are_zero,
                input && is_known && !constant ? record_test(recorder, input, tests_equal) : 0);
    return true;
}

bool compare_uniform_floats(struct group_runner *runner, const struct insn *insn)
{
    bool tests_equal = strstr(isa_mnemonic_name(insn->mnemonic), "cmp_eq_");
    if (runner->plan->subject == PLAN_PATHS)
        return compare_exactly(runner, insn, tests_equal);
    uint32_t key = key_of_test(runner, insn);
    if (!key)
        return false;
    /* It is as if an integer that is usually 0 said whether the two are equal. */
    struct run_input *input = input_at(&runner->inputs, input_key(INPUTS_GUESS, key << 2));
    set_outcome(runner, insn, tests_equal == (input_value(input, runner->run->choices) != 0),
                record_test(runner->recorder, input, !tests_equal));
    return true;
}
