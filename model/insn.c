#include "model/insn.h"

static const struct {
    unsigned first, count;
    const char *name;
} named_registers[] = {
    {REG_VCC, 2, "vcc"},
    {REG_M0, 1, "m0"},
    {REG_EXEC, 2, "exec"},
    {REG_FLAT_SCRATCH, 2, "flat_scratch"},
    {REG_XNACK_MASK, 2, "xnack_mask"},
    {REG_TBA, 2, "tba"},
    {REG_TMA, 2, "tma"},
    {REG_SCC, 1, "scc"},
    {REG_LDS_DIRECT, 1, "lds_direct"},
    {REG_FLAT_SCRATCH_BASE, 2, "src_flat_scratch_base"},
};

static const struct {
    unsigned first;
    const char *prefix;
} register_files[] = {{REG_AGPR, "a"}, {REG_VGPR, "v"}, {REG_TTMP, "ttmp"}, {REG_SGPR, "s"}};

const char *reg_name(struct arena *arena, unsigned first, unsigned count, unsigned halves)
{
    for (size_t i = 0; i < COUNT_OF(named_registers); i++) {
        unsigned part = first - named_registers[i].first;
        if (part >= named_registers[i].count)
            continue;
        if (count >= named_registers[i].count)
            return named_registers[i].name;
        return arena_printf(arena, "%s_%s", named_registers[i].name, part ? "hi" : "lo");
    }
    size_t file = 0;
    while (first < register_files[file].first)
        file++;
    const char *prefix = register_files[file].prefix;
    unsigned number = first - register_files[file].first;
    if (count > 1)
        return arena_printf(arena, "%s[%u:%u]", prefix, number, number + count - 1);
    static const char *const half_suffixes[] = {"", ".l", ".h", ""};
    return arena_printf(arena, "%s%u%s", prefix, number, half_suffixes[halves]);
}

static uint64_t traits_of_operand(struct operand operand)
{
    if (operand.first >= REG_VGPR)
        return operand.written && operand.count ? T_WRITES_VECTOR : 0;
    if (!reg_is_scalar(operand.first))
        return operand.first == REG_LDS_DIRECT ? T_READS_LDS_DIRECT : 0;
    bool exec = (operand.first & ~1U) == REG_EXEC;
    uint64_t traits = 0;
    if (operand.read)
        traits |= T_READS_SCALAR | (exec ? T_READS_EXEC : 0);
    if (operand.written)
        traits |= T_WRITES_SCALAR | (exec ? T_WRITES_EXEC : 0) |
                  (operand.first == REG_M0 ? T_WRITES_M0 : 0);
    return traits;
}

uint64_t traits_of_operands(const struct operand *operands, unsigned count)
{
    uint64_t traits = 0;
    for (unsigned i = 0; i < count; i++)
        traits |= traits_of_operand(operands[i]);
    return traits;
}
