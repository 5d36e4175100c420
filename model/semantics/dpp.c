#include "model/semantics/dpp.h"

enum {
    ROW = 16,
    WAVE = 64,
};

static unsigned across_rows(unsigned control, unsigned lane)
{
    switch (control) {
    case DPP_WAVE_SHL1:
        return lane + 1 < WAVE ? lane + 1 : DPP_OUT_OF_RANGE;
    case DPP_WAVE_ROL1:
        return (lane + 1) % WAVE;
    case DPP_WAVE_SHR1:
        return lane ? lane - 1 : DPP_OUT_OF_RANGE;
    case DPP_WAVE_ROR1:
        return (lane - 1) % WAVE;
    case DPP_ROW_BCAST15:
        return lane >= ROW ? lane - lane % ROW - 1 : DPP_UNDEFINED;
    case DPP_ROW_BCAST31:
        return lane >= 2 * ROW ? 2 * ROW - 1 : DPP_UNDEFINED;
    default:
        return DPP_UNDEFINED;
    }
}

static unsigned dpp16_source(unsigned control, unsigned lane)
{
    if (control < DPP_ROW_SHL)
        return lane - lane % 4 + (control >> 2 * (lane % 4) & 3);
    if (control == DPP_ROW_MIRROR || control == DPP_ROW_HALF_MIRROR)
        return lane ^ (control == DPP_ROW_MIRROR ? ROW - 1 : ROW / 2 - 1);
    unsigned place = lane % ROW, count = control % ROW;
    if (!count && control <= DPP_ROW_ROR)
        return DPP_UNDEFINED;
    switch (control - count) {
    case DPP_ROW_SHL:
        return place + count < ROW ? lane + count : DPP_OUT_OF_RANGE;
    case DPP_ROW_SHR:
        return place >= count ? lane - count : DPP_OUT_OF_RANGE;
    case DPP_ROW_ROR:
        return lane - place + (place - count) % ROW;
    case DPP_ROW_SHARE:
        return lane - place + count;
    case DPP_ROW_XMASK:
        return lane ^ count;
    default:
        return across_rows(control, lane);
    }
}

unsigned dpp_source_lane(struct alu_modifiers modifiers, unsigned lane)
{
    if (modifier_field_of(modifiers, DPP_IS_DPP8))
        return lane - lane % 8 + (modifier_field_of(modifiers, DPP_SELECTS) >> 3 * (lane % 8) & 7);
    unsigned source = dpp16_source(modifier_field_of(modifiers, DPP_CTRL), lane);
    /* RDNA4's table of BC and FI denies its own text here. */
    bool in_doubt = source == DPP_OUT_OF_RANGE && modifier_field_of(modifiers, DPP_FETCH_INACTIVE);
    return in_doubt ? DPP_UNDEFINED : source;
}

uint64_t dpp_enabled_lanes(struct alu_modifiers modifiers)
{
    if (modifier_field_of(modifiers, DPP_IS_DPP8))
        return UINT64_MAX;
    uint64_t in_row = 0, lanes = 0;
    FOR_EACH_BIT(bank, modifier_field_of(modifiers, DPP_BANK_MASK))
        in_row |= UINT64_C(15) << 4 * bank;
    FOR_EACH_BIT(row, modifier_field_of(modifiers, DPP_ROW_MASK))
        lanes |= in_row << ROW * row;
    return lanes;
}
