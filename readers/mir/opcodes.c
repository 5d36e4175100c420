/* What an opcode stands for: a row of the generated table, or one of the pseudo-instructions that
 * LLVM expands by code of its own. The names are from SIInstructions.td and TargetOpcodes.def. */
#include <fnmatch.h>

#include "model/isa.h"
#include "readers/mir/reader.h"

enum {
    MAX_OPCODE = 128,
};

static bool read_meta(struct mir_reader *reader)
{
    (void)reader;
    return true;
}

/* Its registers count as read and written, but it is no wait state. */
static bool append_outline(struct mir_reader *reader, enum op op)
{
    const struct mir_instruction *instruction = &reader->instruction;
    struct operand operands[POSITION_NONE];
    unsigned count = 0, sources = 0;
    for (unsigned i = 0; i < instruction->count && count < POSITION_NONE; i++) {
        struct mir_register reg;
        if (!span_has_prefix(instruction->operands[i], "$"))
            continue;
        if (!mir_register_at(reader, i, &reg))
            return false;
        bool result = i < instruction->results;
        reader->origin.operands[count] = (uint8_t)(i + 1);
        operands[count] =
            (struct operand){.first = reg.first,
                             .count = reg.count,
                             .halves = reg.halves,
                             .read = !result,
                             .written = result,
                             .role = result ? ROLE_DST : ROLE_SRC0 + min_unsigned(sources++, 2),
                             .position = count};
        count++;
    }
    mir_append(reader, (struct insn){.traits = T_PSEUDO, .op = op, .operand_count = (uint8_t)count},
               operands);
    return true;
}

static bool read_outline(struct mir_reader *reader)
{
    return append_outline(reader, OP_OTHER);
}

static bool read_divergent_branch(struct mir_reader *reader)
{
    return append_outline(reader, OP_DIVERGENT_BRANCH);
}

static bool read_inline_assembly(struct mir_reader *reader)
{
    const struct mir_instruction *instruction = &reader->instruction;
    return (instruction->count && span_is(instruction->operands[0], "&\"\"")) ||
           mir_fail(reader, PROBLEM_UNSUPPORTED, instruction->text,
                    "inline assembly in MIR is not read; check llc's assembly output instead");
}

static const struct pseudo_expansion {
    const char *pattern; /* As for a shell. */
    bool (*read)(struct mir_reader *reader);
    const char *mnemonic, *shape; /* Without `read`. */
} expansions[] = {
    {"BUNDLE", .read = read_meta},
    {"KILL", .read = read_meta},
    {"IMPLICIT_DEF", .read = read_meta},
    {"DBG_*", .read = read_meta},
    {"CFI_INSTRUCTION", .read = read_meta},
    {"*_LABEL", .read = read_meta},
    {"LIFETIME_*", .read = read_meta},
    {"FAKE_USE", .read = read_meta},
    {"PSEUDO_PROBE", .read = read_meta},
    {"MEMBARRIER", .read = read_meta},
    {"WAVE_BARRIER", .read = read_meta},
    {"SCHED_*BARRIER", .read = read_meta},
    {"IGLP_OPT", .read = read_meta},
    {"SI_MASKED_UNREACHABLE", .read = read_meta},
    {"S_WAITCNT_lds_direct", .read = read_meta},
    {"ADJCALLSTACK*", .read = read_meta},

    {"IMAGE_*", .read = mir_lower_image},
    {"ATOMIC_FENCE", .read = mir_read_fence},
    {"INLINEASM*", .read = read_inline_assembly},
    {"COPY", .read = mir_lower_copy},
    {"WWM_COPY", .read = mir_lower_copy},
    {"V_MOV_B64_PSEUDO", .read = mir_lower_copy},
    {"*_MOV_B??_IMM_PSEUDO", .read = mir_lower_copy},

    {"SI_CALL", .mnemonic = "s_swappc_b64", " %0 %1"},
    {"SI_RETURN", .mnemonic = "s_setpc_b64", " s[30:31]"},
    {"SI_WHOLE_WAVE_FUNC_RETURN", .mnemonic = "s_setpc_b64", " s[30:31]"},
    {"S_SETPC_B64_return", .mnemonic = "s_setpc_b64", " %0"},
    {"SI_TCRETURN*", .mnemonic = "s_setpc_b64", " %0"},
    {"SI_CS_CHAIN_TC_*", .mnemonic = "s_setpc_b64", " %0"},
    {"ENDPGM_TRAP", .mnemonic = "s_endpgm", ""},
    {"SI_SPILL_S32_TO_VGPR", .mnemonic = "v_writelane_b32", " %0 %1 %2"},
    {"SI_RESTORE_S32_FROM_VGPR", .mnemonic = "v_readlane_b32", " %0 %1 %2"},
    {"V_MOV_B32_indirect_*", .mnemonic = "v_mov_b32", "_e32 %0 %1"},
    {"V_MOV_B32_dpp8_gfx1?", .mnemonic = "v_mov_b32",
     "_dpp %0 %2 dpp8:[0,1,2,3,4,5,6,7] dpp8=3 dpp8_fi=4"},
    {"V_FMA_MIX_F16_t16", .mnemonic = "v_fma_mixlo_f16", " %0 %2 %4 %6"},
    {"V_FMA_MIX_BF16_t16", .mnemonic = "v_fma_mixlo_bf16", " %0 %2 %4 %6"},

    {"SI_SPILL_S[0-9]*", .read = read_outline},
    {"SI_SPILL_*", .read = mir_lower_spill},
    {"[SV]_INDIRECT_REG_*", .read = read_outline},
    {"V_SET_INACTIVE_*", .read = read_outline},
    {"V_MOV_B64_DPP_PSEUDO", .read = read_outline},
    {"SI_PC_ADD_REL_OFFSET*", .read = read_outline},
    {"E*_STRICT_W?M", .read = read_outline},
    {"SI_INIT_*", .read = read_outline},
    {"SI_WHOLE_WAVE_FUNC_SETUP", .read = read_outline},
    {"SI_RETURN_TO_EPILOG", .read = read_outline},
    {"SI_EARLY_TERMINATE_SCC0", .read = read_outline},
    {"SI_KILL_*", .read = read_outline},
    {"SI_DEMOTE_I1", .read = read_outline},
    {"SI_IF_BREAK", .read = read_outline},
    {"SI_END_CF", .read = read_outline},
    {"SI_IF", .read = read_divergent_branch},
    {"SI_ELSE", .read = read_divergent_branch},
    {"SI_LOOP", .read = read_divergent_branch},
    {"SI_WATERFALL_LOOP", .read = read_divergent_branch},
    {"SI_NON_UNIFORM_BRCOND_PSEUDO", .read = read_divergent_branch},
};

/* Variants that differ only in what the compiler may do with them. */
static const struct isa_pseudo *find_plain(const char *opcode, uint32_t sets)
{
    static const char *const marks[] = {"_soft", "_term",   "_pseudo", "_mac",
                                        "_t16",  "_vgprcd", "_mode",   "_pad_s_nop"};
    static const char without_m0[] = "_gfx9";
    char name[MAX_OPCODE + sizeof without_m0];
    memcpy(name, opcode, MAX_OPCODE);
    const struct isa_pseudo *row = NULL;
    for (size_t i = 0; !row && i < COUNT_OF(marks); i++) {
        char *mark = strstr(name, marks[i]);
        if (!mark)
            continue;
        const char *rest = mark + strlen(marks[i]);
        if (!strcmp(mark, "_t16") && span_has_prefix(span_of(name), "DS_"))
            memcpy(mark, without_m0, sizeof without_m0);
        else
            memmove(mark, rest, strlen(rest) + 1);
        row = isa_find_pseudo(name, sets);
    }
    return row;
}

/* Where assembly has an opcode for each half, MIR has one and names the half in the operand. */
static bool lower_whole_registers(struct mir_reader *reader, const char *mnemonic,
                                  const char *shape)
{
    struct mir_instruction *instruction = &reader->instruction;
    unsigned result_halves = HALF_BOTH;
    bool widened = false;
    for (unsigned i = 0; i < instruction->count; i++) {
        struct mir_register reg;
        if (!mir_register(instruction->operands[i], &reg) || reg.halves == HALF_BOTH)
            continue;
        instruction->operands[i].length -= strlen("_lo16");
        widened = true;
        if (i < instruction->results)
            result_halves = reg.halves;
    }
    struct program *program = &reader->reading->program;
    uint32_t first = program->operands.count, insn = program->insns.count;
    if (!mir_lower(reader, mnemonic, shape))
        return false;
    if (result_halves != HALF_BOTH)
        program->operands.items[first].halves = result_halves;
    if (widened)
        mir_mark_inexact(reader, insn);
    return true;
}

static bool lower_row(struct mir_reader *reader, const struct isa_pseudo *row, bool exact)
{
    if (!(exact ? mir_lower : lower_whole_registers)(reader, isa_mnemonic_name(row->mnemonic),
                                                     isa_pseudo_text + row->shape))
        return false;
    mir_read_memory(reader);
    return true;
}

bool mir_read_instruction(struct mir_reader *reader)
{
    struct span opcode = reader->instruction.opcode;
    char name[MAX_OPCODE] = {0};
    if (opcode.length < sizeof name && !memchr(opcode.data, 0, opcode.length))
        memcpy(name, opcode.data, opcode.length);
    uint32_t sets = isa_set_of(reader->target.processor);
    const struct isa_pseudo *row = isa_find_pseudo(name, sets);
    if (row)
        return lower_row(reader, row, true);
    for (size_t i = 0; i < COUNT_OF(expansions); i++) {
        const struct pseudo_expansion *expansion = &expansions[i];
        if (!fnmatch(expansion->pattern, name, 0))
            return expansion->read
                       ? expansion->read(reader)
                       : lower_whole_registers(reader, expansion->mnemonic, expansion->shape);
    }
    row = find_plain(name, sets);
    if (row)
        return lower_row(reader, row, false);
    if (isa_find_pseudo(name, UINT32_MAX) || find_plain(name, UINT32_MAX))
        return mir_fail(reader, PROBLEM_UNKNOWN_INSTRUCTION, opcode, "%s has no `%s`",
                        reader->target.processor->name, name);
    return mir_fail(reader, PROBLEM_UNKNOWN_INSTRUCTION, opcode, "unknown opcode `%s`",
                    problems_quote(reader->arena, opcode));
}
