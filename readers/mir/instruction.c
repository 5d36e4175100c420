#include "readers/mir/instruction.h"

static bool is_register_flag(struct span word)
{
    static const char *const flags[] = {"killed",   "renamable",     "undef", "dead",
                                        "internal", "early-clobber", "def",   "debug-use"};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (span_is(word, flags[i]))
            return true;
    return false;
}

static void add_operands(struct mir_instruction *instruction, struct span list)
{
    while (list.length) {
        struct span rest = cut_item(&list, ","), operand, word;
        do {
            operand = rest;
            word = cut_item(&rest, " \t(");
        } while (is_register_flag(word));
        if (span_is(word, "mmra"))
            instruction->mmra = rest;
        else if (!span_has_prefix(word, "implicit") && instruction->count < MAX_MIR_OPERANDS)
            instruction->operands[instruction->count++] =
                span_has_prefix(word, "target-flags") || span_has_prefix(word, "<") ? operand
                                                                                    : word;
    }
}

void mir_split(struct span text, struct mir_instruction *instruction)
{
    instruction->text = text;
    instruction->count = 0;
    instruction->mmra = (struct span){0};
    instruction->memory = text;
    struct span code = cut_item(&instruction->memory, ":");
    cut_prefix(&instruction->memory, ":");

    struct span rest = code, results = cut_item(&rest, "=");
    if (rest.length)
        add_operands(instruction, results);
    else
        rest = code;
    instruction->results = instruction->count;
    /* Flags such as `nofpexcept` come first, and are in lower case. */
    do
        instruction->opcode = cut_item(&rest, " \t");
    while (rest.length && instruction->opcode.length &&
           ascii_lower(instruction->opcode.data[0]) == instruction->opcode.data[0]);
    add_operands(instruction, rest);
}

struct span mir_virtual_register(struct span text)
{
    static const char *const others[] = {"bb.",    "ir.",         "ir-block.", "stack.",
                                         "const.", "jump-table.", "subreg.",   "fixed-stack."};
    for (cut_item(&text, "%"); text.length; cut_item(&text, "%")) {
        size_t i = 0, length = 0;
        while (i < COUNT_OF(others) && !span_has_prefix(text, others[i]))
            i++;
        if (i < COUNT_OF(others))
            continue;
        while (length < text.length && char_in_name(text.data[length]))
            length++;
        return (struct span){text.data - 1, length + 1};
    }
    return (struct span){0};
}

/* From LLVM's SIRegisterInfo.td. The last three stand for what the calling convention assigns. */
static const struct {
    const char *mir, *assembly;
    unsigned first, count;
} named_registers[] = {
    {"vcc", "vcc", REG_VCC, 2},
    {"vcc_lo", "vcc_lo", REG_VCC, 1},
    {"vcc_hi", "vcc_hi", REG_VCC + 1, 1},
    {"exec", "exec", REG_EXEC, 2},
    {"exec_lo", "exec_lo", REG_EXEC, 1},
    {"exec_hi", "exec_hi", REG_EXEC + 1, 1},
    {"m0", "m0", REG_M0, 1},
    {"sgpr_null", "null", REG_NULL, 0},
    {"sgpr_null64", "null", REG_NULL, 0},
    {"noreg", "off", REG_NULL, 0},
    {"scc", "src_scc", REG_SCC, 1},
    {"src_scc", "src_scc", REG_SCC, 1},
    {"src_vccz", "src_vccz", REG_OPAQUE, 0},
    {"src_execz", "src_execz", REG_OPAQUE, 0},
    {"flat_scr", "flat_scratch", REG_FLAT_SCRATCH, 2},
    {"flat_scr_lo", "flat_scratch_lo", REG_FLAT_SCRATCH, 1},
    {"flat_scr_hi", "flat_scratch_hi", REG_FLAT_SCRATCH + 1, 1},
    {"xnack_mask", "xnack_mask", REG_XNACK_MASK, 2},
    {"xnack_mask_lo", "xnack_mask_lo", REG_XNACK_MASK, 1},
    {"xnack_mask_hi", "xnack_mask_hi", REG_XNACK_MASK + 1, 1},
    {"tba", "tba", REG_TBA, 2},
    {"tba_lo", "tba_lo", REG_TBA, 1},
    {"tba_hi", "tba_hi", REG_TBA + 1, 1},
    {"tma", "tma", REG_TMA, 2},
    {"tma_lo", "tma_lo", REG_TMA, 1},
    {"tma_hi", "tma_hi", REG_TMA + 1, 1},
    {"lds_direct", "lds_direct", REG_LDS_DIRECT, 1},
    {"src_shared_base", "src_shared_base", REG_SHARED_BASE, 0},
    {"src_shared_base_lo", "src_shared_base", REG_SHARED_BASE, 0},
    {"src_shared_limit", "src_shared_limit", REG_OPAQUE, 0},
    {"src_shared_limit_lo", "src_shared_limit", REG_OPAQUE, 0},
    {"src_private_base", "src_private_base", REG_OPAQUE, 0},
    {"src_private_base_lo", "src_private_base", REG_OPAQUE, 0},
    {"src_private_limit", "src_private_limit", REG_OPAQUE, 0},
    {"src_private_limit_lo", "src_private_limit", REG_OPAQUE, 0},
    {"src_pops_exiting_wave_id", "src_pops_exiting_wave_id", REG_OPAQUE, 0},
    {"src_flat_scratch_base", "src_flat_scratch_base_lo", REG_FLAT_SCRATCH_BASE, 2},
    {"src_flat_scratch_base_lo", "src_flat_scratch_base_lo", REG_FLAT_SCRATCH_BASE, 1},
    {"src_flat_scratch_base_hi", "src_flat_scratch_base_hi", REG_FLAT_SCRATCH_BASE + 1, 1},
    {"private_rsrc_reg", "s[0:3]", REG_SGPR, 4},
    {"sp_reg", "s32", REG_SGPR + 32, 1},
    {"fp_reg", "s33", REG_SGPR + 33, 1},
};

static const struct register_file {
    const char *mir, *assembly;
    unsigned first, end;
} files[] = {
    {"vgpr", "v", REG_VGPR, REG_AGPR},
    {"sgpr", "s", REG_SGPR, REG_VCC},
    {"agpr", "a", REG_AGPR, REG_END},
    {"ttmp", "ttmp", REG_TTMP, REG_M0},
};

/* `vgpr4`, `vgpr4_vgpr5` or `vgpr4_hi16` */
static bool read_numbered(struct span text, const struct register_file *file,
                          struct mir_register *reg)
{
    enum {
        WIDEST = 32
    };
    uint32_t number, next;
    if (!cut_prefix(&text, file->mir) || !cut_number(&text, &number) || number >= file->end)
        return false;
    *reg = (struct mir_register){file->first + number, 1, HALF_BOTH, file->assembly, number, true};
    if (span_is(text, "_lo16") || span_is(text, "_hi16")) {
        if (file->first == REG_VGPR)
            reg->halves = span_is(text, "_lo16") ? HALF_LOW : HALF_HIGH;
        text.length = 0;
    }
    for (; text.length; reg->count++)
        if (!cut_prefix(&text, "_") || !cut_prefix(&text, file->mir) || !cut_number(&text, &next) ||
            next != number + reg->count)
            return false;
    return reg->count <= WIDEST && reg->first + reg->count <= file->end;
}

bool mir_register(struct span text, struct mir_register *reg)
{
    if (!cut_prefix(&text, "$"))
        return false;
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (read_numbered(text, &files[i], reg))
            return true;
    for (size_t i = 0; i < COUNT_OF(named_registers); i++)
        if (span_is(text, named_registers[i].mir)) {
            *reg = (struct mir_register){.first = named_registers[i].first,
                                         .count = named_registers[i].count,
                                         .halves = HALF_BOTH,
                                         .name = named_registers[i].assembly};
            return true;
        }
    return false;
}

void mir_register_write(struct arena *arena, text_buffer *text, struct mir_register reg)
{
    static const char *const halves[] = {[HALF_LOW] = ".l", [HALF_HIGH] = ".h", [HALF_BOTH] = ""};
    unsigned number = reg.number;
    if (!reg.numbered)
        text_append(arena, text, span_of(reg.name));
    else if (reg.count == 1)
        text_printf(arena, text, "%s%u%s", reg.name, number, halves[reg.halves]);
    else
        text_printf(arena, text, "%s[%u:%u]", reg.name, number, number + reg.count - 1);
}
