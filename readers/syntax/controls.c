/* Packs a statement's modifiers into insn.modifiers, with the assembler's defaults. */
#include "readers/syntax/statement.h"

enum {
    ALL_ROWS = 15,
    ALL_BANKS = 15,
};

static void keep_source_modifiers(const struct statement *statement, const struct isa_form *form,
                                  struct alu_modifiers *kept)
{
    for (unsigned i = 0; i < statement->token_count; i++) {
        const struct isa_slot *slot = isa_slot(form, i);
        unsigned flags = statement->tokens[i].flags;
        /* Where the encoding has no such bits, they were folded into a number. */
        if (flags & (TOKEN_NEGATED | TOKEN_ABSOLUTE) && slot->accepts & ACCEPTS_NEG_ABS)
            kept->other = 1;
        if (flags & TOKEN_SIGN_EXTENDED && form->traits & T_SDWA)
            modifier_field_set(
                kept, slot->operand.role == ROLE_SRC0 ? SDWA_SRC0_SEXT : SDWA_SRC1_SEXT, 1);
        else if (flags & TOKEN_SIGN_EXTENDED)
            kept->other = 1;
    }
}

/* Packed sources give their high halves to the high result. In v_fma_mix the bits mean f16. */
static bool has_default_op_sel_hi(const struct statement *statement)
{
    if (!(statement->modifiers.given & 1 << CONTROL_OP_SEL_HI))
        return true;
    unsigned sources = (1U << (statement->token_count - 1)) - 1;
    unsigned bits = statement->controls[CONTROL_OP_SEL_HI] & sources;
    return (!bits || bits == sources) &&
           !bits == (strstr(isa_mnemonic_name(statement->spelling->mnemonic), "_mix") != NULL);
}

static void keep_sdwa(const struct statement *statement, struct alu_modifiers *kept)
{
    modifier_field_set(kept, SDWA_SRC0_SEL, control_or(statement, CONTROL_SRC0_SEL, SDWA_DWORD));
    modifier_field_set(kept, SDWA_SRC1_SEL, control_or(statement, CONTROL_SRC1_SEL, SDWA_DWORD));
    modifier_field_set(kept, SDWA_DST_SEL, control_or(statement, CONTROL_DST_SEL, SDWA_DWORD));
    modifier_field_set(kept, SDWA_DST_UNUSED,
                       control_or(statement, CONTROL_DST_UNUSED, SDWA_UNUSED_PRESERVE));
}

static void keep_dpp(const struct statement *statement, struct alu_modifiers *kept)
{
    modifier_field_set(kept, DPP_FETCH_INACTIVE, control_or(statement, CONTROL_FI, 0));
    if (statement->modifiers.groups & GROUP_DPP8) {
        modifier_field_set(kept, DPP_IS_DPP8, 1);
        modifier_field_set(kept, DPP_SELECTS, control_or(statement, CONTROL_DPP, 0));
        return;
    }
    modifier_field_set(kept, DPP_CTRL, control_or(statement, CONTROL_DPP, 0));
    modifier_field_set(kept, DPP_BOUND_CTRL, control_or(statement, CONTROL_BOUND_CTRL, 0));
    modifier_field_set(kept, DPP_ROW_MASK, control_or(statement, CONTROL_ROW_MASK, ALL_ROWS));
    modifier_field_set(kept, DPP_BANK_MASK, control_or(statement, CONTROL_BANK_MASK, ALL_BANKS));
}

void keep_alu_modifiers(const struct statement *statement, const struct isa_form *form,
                        struct insn *insn)
{
    struct alu_modifiers kept = insn->modifiers;
    kept.clamp |= control_or(statement, CONTROL_CLAMP, 0);
    kept.op_sel |= control_or(statement, CONTROL_OP_SEL, 0);
    kept.other |= statement->modifiers.other || !has_default_op_sel_hi(statement);
    if (statement->flags)
        keep_source_modifiers(statement, form, &kept);
    if (form->traits & T_SDWA) {
        keep_sdwa(statement, &kept);
    } else if (form->traits & T_DPP) {
        keep_dpp(statement, &kept);
        kept.other |= (form->allowed & GROUP_BITOP3) != 0;
    } else {
        if (form->allowed & GROUP_BITOP3)
            modifier_field_set(&kept, PLAIN_BITOP3, control_or(statement, CONTROL_BITOP3, 0));
        kept.op_sel |= control_or(statement, CONTROL_FI, 0) * PERMUTE_FETCH_INACTIVE |
                       control_or(statement, CONTROL_BOUND_CTRL, 0) * PERMUTE_BOUND_CTRL;
    }
    insn->modifiers = kept;
}
