/* The modifiers of a vector ALU instruction that change what it computes. Readers keep them in
 * insn.modifiers, with the defaults filled in and the hardware's own numbers. */
#ifndef WAVELINT_MODEL_MODIFIERS_H
#define WAVELINT_MODEL_MODIFIERS_H

#include "base/bits.h"

struct alu_modifiers {
    unsigned clamp : 1;
    /* As written, from bit 0: one bit for each source, then the result's. The lane permutes have
     * `fi` and `bound_ctrl` there. The half that `.l` or `.h` names is in the operand. */
    unsigned op_sel : 4;
    /* Has another modifier that changes the result: neg, abs, omod, byte_sel, an op_sel_hi that is
     * not the default, or bitop3 together with DPP. */
    unsigned other : 1;
    /* For T_DPP, the DPP_ fields; for T_SDWA, the SDWA_ fields; otherwise the PLAIN_ fields. */
    unsigned controls : 26;
};

/* A field of `controls`, as its first bit and, from bit 8, its width. */
enum modifier_field {
    DPP_CTRL = 0 | 9 << 8, /* dpp_ctrl; these four are for DPP16. */
    DPP_BOUND_CTRL = 9 | 1 << 8,
    DPP_BANK_MASK = 10 | 4 << 8,
    DPP_ROW_MASK = 14 | 4 << 8,
    DPP_SELECTS = 0 | 24 << 8, /* DPP8: three bits for each of eight lanes. */
    DPP_IS_DPP8 = 24 | 1 << 8,
    DPP_FETCH_INACTIVE = 25 | 1 << 8,

    SDWA_SRC0_SEL = 0 | 3 << 8, /* enum sdwa_select */
    SDWA_SRC0_SEXT = 3 | 1 << 8,
    SDWA_SRC1_SEL = 4 | 3 << 8,
    SDWA_SRC1_SEXT = 7 | 1 << 8,
    SDWA_DST_SEL = 8 | 3 << 8,     /* SDWA_DWORD for a compare. */
    SDWA_DST_UNUSED = 11 | 2 << 8, /* enum sdwa_unused */

    PLAIN_BITOP3 = 0 | 8 << 8,      /* The truth table of v_bitop3 and v_dual_bitop2. */
    PLAIN_Y_MNEMONIC = 8 | 16 << 8, /* T_VOPD: the second half's; insn.mnemonic is the first's. */
};

/* Values of DPP_CTRL, as DppCtrl in LLVM's SIDefines.h. A count or a lane is added to some. */
enum dpp_ctrl {
    DPP_QUAD_PERM = 0, /* Two bits for each of four lanes. */
    DPP_ROW_SHL = 0x100,
    DPP_ROW_SHR = 0x110,
    DPP_ROW_ROR = 0x120,
    DPP_WAVE_SHL1 = 0x130,
    DPP_WAVE_ROL1 = 0x134,
    DPP_WAVE_SHR1 = 0x138,
    DPP_WAVE_ROR1 = 0x13c,
    DPP_ROW_MIRROR = 0x140,
    DPP_ROW_HALF_MIRROR = 0x141,
    DPP_ROW_BCAST15 = 0x142,
    DPP_ROW_BCAST31 = 0x143,
    DPP_ROW_SHARE = 0x150, /* row_newbcast on CDNA */
    DPP_ROW_XMASK = 0x160,
};

/* The bits of a lane permute's op_sel. */
enum {
    PERMUTE_FETCH_INACTIVE = 1,
    PERMUTE_BOUND_CTRL = 2,
};

enum sdwa_select {
    SDWA_BYTE_0,
    SDWA_WORD_0 = 4,
    SDWA_DWORD = 6,
};

enum sdwa_unused {
    SDWA_UNUSED_PAD,
    SDWA_UNUSED_SEXT,
    SDWA_UNUSED_PRESERVE,
};

static inline unsigned modifier_field_of(struct alu_modifiers modifiers, enum modifier_field field)
{
    return modifiers.controls >> (field & 0xff) & ((1U << (field >> 8)) - 1);
}

static inline void modifier_field_set(struct alu_modifiers *modifiers, enum modifier_field field,
                                      unsigned value)
{
    unsigned mask = ((1U << (field >> 8)) - 1) << (field & 0xff);
    modifiers->controls = (modifiers->controls & ~mask) | (value << (field & 0xff) & mask);
}

#endif
