#include "checks/race/run/loads.h"

#include "model/isa.h"

enum {
    LONGEST_MOVE = 32, /* Instructions from a move to the load that it is for. */
};

/* Words of a mnemonic. The first that it holds decides. */
static const struct {
    const char *word;
    uint8_t size;
    bool is_signed;
} load_types[] = {
    {"format", 0, false}, {"d16", 0, false},    {"_tr", 0, false},  {"addtid", 0, false},
    {"block", 0, false},  {"ubyte", 1, false},  {"_u8", 1, false},  {"sbyte", 1, true},
    {"_i8", 1, true},     {"ushort", 2, false}, {"_u16", 2, false}, {"sshort", 2, true},
    {"_i16", 2, true},    {"", 4, false},
};

static size_t load_type_of(const struct insn *insn)
{
    size_t row = 0;
    while (!strstr(isa_mnemonic_name(insn->mnemonic), load_types[row].word))
        row++;
    return row;
}

static bool is_moved(const struct program *program, uint32_t index, unsigned reg)
{
    for (uint32_t back = 1; back <= index && back < LONGEST_MOVE; back++) {
        const struct insn *insn = &program->insns.items[index - back];
        if (program_access(program, insn, true, reg, 1))
            return !program_source(program, insn, 1) && program_source(program, insn, 0) &&
                   !reg_is_vector(program_source(program, insn, 0)->first);
    }
    return false;
}

bool may_load_input(const struct program *program, uint32_t index)
{
    const struct insn *insn = &program->insns.items[index];
    if (!(insn->traits & T_LOAD) ||
        insn->traits & (T_STORE | T_TO_LDS | T_IMAGE | T_SCRATCH | T_GDS | T_DS_PAIR))
        return false;
    const struct operand *address = program_operand(program, insn, ROLE_ADDRESS);
    /* A compiler that knows a 64-bit address to be the same in all lanes makes it in SGPRs. */
    return load_types[load_type_of(insn)].size &&
           (!address || address->count < 2 || is_moved(program, index, address->first));
}

static uint32_t register_value(const struct wave *wave, unsigned reg, unsigned lane)
{
    return reg_is_vector(reg) ? wave->vectors[reg - REG_VGPR].values[lane]
           : reg <= REG_SCC   ? wave->scalars[reg].value
                              : 0;
}

static uint32_t element_size(const struct program *program, const struct insn *insn)
{
    const struct operand *result = program_operand(program, insn, ROLE_DST);
    return result ? result->count * load_types[load_type_of(insn)].size : insn->access_size;
}

uint64_t memory_address(const struct group_runner *runner, const struct insn *insn, unsigned lane)
{
    /* These count a constant scalar offset in words. */
    int64_t unit =
        insn->traits & T_SMEM && target_in(runner->plan->analysis->target, GFX6 | GFX7) ? 4 : 1;
    uint64_t address = (uint64_t)(unit * insn->immediate);
    FOR_EACH_OPERAND(operand, runner->program, insn) {
        int32_t constant;
        if (!operand_addresses(*operand))
            continue;
        if (operand_constant(insn, *operand, &constant))
            address += (uint64_t)(unit * constant);
        bool is_scaled = insn->policy & POLICY_SCALE_OFFSET && operand->count == 1;
        if (is_scaled)
            address += (uint64_t)register_value(runner->wave, operand->first, lane) *
                       element_size(runner->program, insn);
        else if (operand->count)
            address += register_value(runner->wave, operand->first, lane);
        /* A descriptor has other fields above its 48 bits. */
        if (operand->count > 1)
            address += (uint64_t)(register_value(runner->wave, operand->first + 1, lane) &
                                  (operand->count > 2 ? UINT16_MAX : UINT32_MAX))
                       << 32;
    }
    return address;
}

bool is_uniform(const struct wave *wave, unsigned reg, struct mask exec)
{
    if (!reg_is_vector(reg))
        return reg <= REG_SCC && wave->scalars[reg].known == UINT32_MAX;
    const struct lanes *lanes = &wave->vectors[reg - REG_VGPR];
    uint64_t active = mask_possible(exec);
    if (!active || active & ~lanes_known(lanes, exec))
        return false;
    FOR_EACH_BIT(lane, active)
        if (lanes->values[lane] != lanes->values[__builtin_ctzll(active)])
            return false;
    return true;
}

void load_input(struct group_runner *runner, unsigned reg, uint64_t key, unsigned size,
                bool is_signed)
{
    struct run_input *input = input_at(&runner->inputs, key & ~UINT64_C(3));
    unsigned shift = (unsigned)key % 4 * 8, spare = 32 - 8 * size;
    uint32_t whole = input_value(input, runner->run->choices), value = whole >> shift << spare;
    value = is_signed ? (uint32_t)((int32_t)value >> spare) : value >> spare;
    unsigned taints = input->kind == INPUT_DATA ? TAINT_DATA : TAINT_ARGUMENT;
    taints |= key >> 32 == INPUTS_GROUP_ID ? TAINT_GROUP_ID : 0;
    bool is_known = input->kind == INPUT_FIXED || !runner->run->is_blind;
    bool is_chosen = input->kind != INPUT_FIXED && is_known;
    runner->recorder->references[reg] =
        is_chosen ? record_input(runner->recorder, input, shift, 8 * size, taints) : 0;
    if (runner->reliance && is_chosen)
        reliance_load(runner->reliance, reg, input);
    if (reg_is_vector(reg)) {
        struct lane_column column;
        column_fill(&column, value, false);
        wave_write_lanes(runner->wave, reg, column.low, is_known ? UINT64_MAX : 0,
                         wave_mask(runner->wave, REG_EXEC));
    } else if (reg <= REG_SCC) {
        runner->wave->scalars[reg] = (struct scalar){value, is_known ? UINT32_MAX : 0, false};
    }
}

/* Whether the host decides what the load gives. It does not for LDS, for memory that the kernel may
 * have written, or where a descriptor's range and stride have a say. */
static bool reads_host_data(const struct group_runner *runner, const struct insn *insn,
                            uint64_t address)
{
    FOR_EACH_OPERAND(operand, runner->program, insn)
        if (operand_addresses(*operand) && operand->count > 2)
            return false;
    uint32_t space = (uint32_t)(address >> 32);
    bool is_constant = space >= INPUTS_KERNARG && space <= INPUTS_QUEUE;
    return !(insn->traits & T_DS) && space != SHARED_APERTURE && space < INPUTS_GROUP_ID &&
           (is_constant || !runner->may_have_stored);
}

bool load_inputs(struct group_runner *runner, const struct insn *insn, bool if_used)
{
    struct mask exec = wave_mask(runner->wave, REG_EXEC);
    const struct operand *result = program_operand(runner->program, insn, ROLE_DST);
    FOR_EACH_OPERAND(operand, runner->program, insn)
        for (unsigned i = 0; operand_addresses(*operand) && i < min_unsigned(operand->count, 2);
             i++)
            if (!is_uniform(runner->wave, operand->first + i, exec))
                return false;
    uint64_t active = mask_possible(exec);
    uint64_t address = memory_address(runner, insn, active ? (unsigned)__builtin_ctzll(active) : 0);
    size_t type = load_type_of(insn);
    if (!result || address % load_types[type].size ||
        (runner->plan->subject == PLAN_PATHS && !reads_host_data(runner, insn, address)))
        return false;
    if (insn->traits & T_DS || address >> 32 == SHARED_APERTURE)
        address = input_key(INPUTS_LDS + runner->barriers, (uint32_t)address);
    bool is_used = !if_used;
    for (unsigned i = 0; !is_used && i < result->count; i++) {
        const struct run_input *input =
            input_at(&runner->inputs, (address & ~UINT64_C(3)) + UINT64_C(4) * i);
        is_used = input->uses || input->kind == INPUT_FIXED;
    }
    if (!is_used)
        return false;
    FOR_EACH_OPERAND(operand, runner->program, insn)
        for (unsigned i = 0; operand_addresses(*operand) && i < min_unsigned(operand->count, 2);
             i++)
            record_use(runner->recorder, operand->first + i, USE_OTHER);
    for (unsigned i = 0; i < result->count; i++)
        load_input(runner, result->first + i, address + UINT64_C(4) * i, load_types[type].size,
                   load_types[type].is_signed);
    runner_spend(runner, 4U * result->count);
    return true;
}
