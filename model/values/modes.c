/* The modes that decide which registers an instruction means, and whether it runs. gfx1250's
 * layouts are from LLVM 22, AMDGPULowerVGPREncoding.cpp. */
#include "model/values/reg_state.h"

enum {
    BANKS_SHIFT = 12, /* MODE[19:12] holds the banks of dst, src0, src1 and src2, lowest first. */
    BANK_BITS = 0xff << BANKS_SHIFT,
    INDEX_BITS = 0xff, /* Of M0. Vega ISA, S_SET_GPR_IDX_ON. */
};

static void set_banks(struct reg_state *state, uint32_t written, struct range bits)
{
    struct range old = regs_slot(state, SLOT_BANKS).range;
    written &= BANK_BITS;
    regs_put(state, SLOT_BANKS,
             value_in(range_with_bits((old.zeros & ~written) | (bits.zeros & written) | ~BANK_BITS,
                                      (old.ones & ~written) | (bits.ones & written))));
}

void modes_start(struct reg_state *state, enum node_root root)
{
    if (!target_in(state->target, GFX125))
        return;
    set_banks(state, BANK_BITS, range_of(0));
    state->slots[SLOT_BANKS].marks = root == ROOT_ORPHAN ? BANKS_PRESUMED : 0;
}

static void set_index(struct reg_state *state, struct range m0)
{
    if (range_max(m0) > INDEX_BITS)
        m0 = range_apply(TERM_AND, (struct range[]){m0, range_of(INDEX_BITS)});
    regs_put(state, SLOT_INDEX, value_in(m0.span < INDEX_BITS ? m0 : any_number));
}

static struct range source_range(const struct reg_state *state, const struct insn *insn,
                                 unsigned nth)
{
    const struct operand *source = program_source(state->program, insn, nth);
    int32_t constant;
    if (source && operand_constant(insn, *source, &constant))
        return range_of((uint32_t)constant);
    return source && reg_is_scalar(source->first) ? regs_slot(state, source->first).range
                                                  : any_number;
}

static void follow_setreg(struct reg_state *state, const struct insn *insn)
{
    struct range source = source_range(state, insn, 0);
    /* The constant's own bits 19 to 12 are written there, whatever field is named. */
    if (insn->op == OP_S_SETREG_IMM32 &&
        state->target->processor->features & FEATURE_SETREG_CLOBBERS_BANKS)
        set_banks(state, BANK_BITS, source);
    else
        set_banks(state, hwreg_mask(insn),
                  range_apply(TERM_SHL, (struct range[]){source, range_of(hwreg_offset(insn))}));
}

/* s_setvskip takes one bit of its first operand, which the second picks. */
static bool may_turn_vskip_on(const struct reg_state *state, const struct insn *insn)
{
    struct range sources[] = {source_range(state, insn, 0), source_range(state, insn, 1)};
    return !(range_apply(TERM_LSHR, sources).zeros & 1);
}

void modes_follow_m0(struct reg_state *state, const struct insn *insn)
{
    struct range index = regs_slot(state, SLOT_INDEX).range;
    if (insn->op == OP_S_SET_GPR_IDX_ON || insn->op == OP_S_SET_GPR_IDX_IDX ||
        insn->op == OP_S_SET_GPR_IDX_MODE)
        regs_put(state, REG_M0,
                 value_in(range_with_bits(index.zeros & INDEX_BITS, index.ones & INDEX_BITS)));
    else
        set_index(state, regs_slot(state, REG_M0).range);
}

void modes_step(struct reg_state *state, const struct insn *insn)
{
    uint8_t *modes = &state->status.modes;
    unsigned immediate = (unsigned)insn->immediate;
    if (insn->op == OP_S_SET_GPR_IDX_ON || insn->op == OP_S_SET_GPR_IDX_IDX)
        set_index(state, source_range(state, insn, 0));
    switch (insn->op) {
    case OP_S_SET_GPR_IDX_ON:
    case OP_S_SET_GPR_IDX_MODE:
        *modes = (*modes & ~MODE_INDEX) | (immediate & MODE_INDEX);
        break;
    case OP_S_SET_GPR_IDX_OFF:
        *modes &= ~MODE_INDEX;
        break;
    case OP_S_SETVSKIP:
        *modes = (*modes & ~MODE_VSKIP) | (may_turn_vskip_on(state, insn) ? MODE_VSKIP : 0);
        break;
    case OP_S_SET_VGPR_MSB: /* Its low byte has dst last. */
        set_banks(state, BANK_BITS,
                  range_of((immediate << 2 | (immediate >> 6 & 3)) << BANKS_SHIFT));
        break;
    case OP_S_SETREG:
    case OP_S_SETREG_IMM32:
        if (hwreg_id(insn) == HWREG_MODE && target_in(state->target, GFX125))
            follow_setreg(state, insn);
        break;
    default:
        break;
    }
}

bool regs_bank(const struct reg_state *state, enum bank_field field, unsigned *bank)
{
    struct range banks = regs_slot(state, SLOT_BANKS).range;
    unsigned shift = BANKS_SHIFT + 2 * ((field + 1) % 4);
    *bank = banks.ones >> shift & 3;
    return ((banks.zeros | banks.ones) >> shift & 3) == 3;
}
