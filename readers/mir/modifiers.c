/* Takes insn.modifiers from a machine instruction's operands, which hold the hardware's numbers. */
#include "readers/mir/reader.h"

enum {
    DPP8_FI_1 = 0xea, /* From LLVM's SIDefines.h. */
};

static const struct {
    const char *name;
    enum modifier_field field;
} fields[] = {
    {"src0_sel", SDWA_SRC0_SEL}, {"src1_sel", SDWA_SRC1_SEL},  {"dpp_ctrl", DPP_CTRL},
    {"row_mask", DPP_ROW_MASK},  {"bank_mask", DPP_BANK_MASK}, {"bound_ctrl", DPP_BOUND_CTRL},
    {"fi", DPP_FETCH_INACTIVE},  {"bitop3", PLAIN_BITOP3},     {"dpp8", DPP_SELECTS},
};

static void keep_source(struct insn *insn, unsigned source, unsigned bits)
{
    struct alu_modifiers *kept = &insn->modifiers;
    kept->other |= (bits & MODIFIER_NEG_ABS) != 0;
    kept->op_sel |= (bits & MODIFIER_OP_SEL ? 1U : 0) << source;
    if (bits & MODIFIER_SEXT && insn->traits & T_SDWA)
        modifier_field_set(kept, source ? SDWA_SRC1_SEXT : SDWA_SRC0_SEXT, 1);
    else if (bits & MODIFIER_SEXT)
        kept->other = 1;
}

static void keep_field(struct insn *insn, enum modifier_field field, unsigned value)
{
    struct alu_modifiers *kept = &insn->modifiers;
    bool is_dpp = insn->traits & T_DPP;
    if (field == PLAIN_BITOP3 && is_dpp)
        kept->other = 1;
    else if (field == DPP_FETCH_INACTIVE)
        kept->op_sel |= value ? PERMUTE_FETCH_INACTIVE : 0;
    else if (field == DPP_BOUND_CTRL && !is_dpp)
        kept->op_sel |= value ? PERMUTE_BOUND_CTRL : 0;
    else
        modifier_field_set(kept, field, value);
}

/* `srcN` and `pkN` are the modifiers of source N, plain or packed. `dstN` holds bit N of op_sel. */
static void keep(struct insn *insn, struct span name, unsigned value)
{
    struct alu_modifiers *kept = &insn->modifiers;
    unsigned digit = (unsigned)(span_end(name)[-1] - '0');
    if (name.length == strlen("src0") && span_has_prefix(name, "src")) {
        keep_source(insn, digit, value);
    } else if (span_has_prefix(name, "pk")) {
        keep_source(insn, digit, value);
        kept->other |= !(value & MODIFIER_OP_SEL_HI);
    } else if (span_has_prefix(name, "dst")) {
        kept->op_sel |= (value & MODIFIER_DST_OP_SEL ? 1U : 0) << digit;
    } else if (span_is(name, "clamp")) {
        kept->clamp = value != 0;
    } else if (span_is(name, "dpp8_fi")) {
        modifier_field_set(kept, DPP_FETCH_INACTIVE, value == DPP8_FI_1);
    } else if (span_is(name, "other")) {
        kept->other |= value != 0;
    } else {
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            if (span_is(name, fields[i].name))
                keep_field(insn, fields[i].field, value);
    }
}

void mir_keep_modifiers(const struct mir_instruction *instruction, const char *words,
                        struct insn *insn)
{
    for (struct span rest = span_of(words); cut_prefix(&rest, " ");) {
        struct span name = {rest.data, strcspn(rest.data, "=")};
        rest = span_between(span_end(name) + 1, span_end(rest));
        uint32_t index;
        int64_t value;
        cut_number(&rest, &index);
        if (index < instruction->count && span_integer(instruction->operands[index], &value))
            keep(insn, name, (unsigned)value);
        else
            insn->modifiers.other = 1;
    }
}

void mir_mark_inexact(struct mir_reader *reader, uint32_t first)
{
    struct program *program = &reader->reading->program;
    for (uint32_t i = first; i < program->insns.count; i++)
        if (insn_has_modifiers(&program->insns.items[i]))
            program->insns.items[i].modifiers.other = 1;
}
