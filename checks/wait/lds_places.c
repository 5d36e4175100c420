#include "checks/wait/lds_places.h"

enum {
    ADDRESS_MASK = (1 << 21) - 1, /* Sums are compared modulo this, well past any LDS. */
};

/* `value` was read from `reg`. A test may have made its base a constant since it was computed. */
static struct lds_place place_at(const struct reg_state *state, unsigned reg,
                                 struct reg_value value, uint32_t offset, uint32_t size)
{
    struct lds_place place = {value.base, value.offset + offset, .size = size};
    if (!range_is_constant(value.range) && reg_is_scalar(value.base)) {
        value.range = regs_slot(state, value.base).range;
        offset += value.offset;
    }
    place.has_address = range_is_constant(value.range);
    place.address = place.has_address ? value.range.low + offset : 0;
    return place.has_address && place.base == reg ? lds_place_without_base(place) : place;
}

static struct lds_place place_in(const struct reg_state *state, unsigned reg, uint32_t offset,
                                 uint32_t size)
{
    return place_at(state, reg, regs_read(state, reg), offset, size);
}

static const struct operand *lane_address(const struct reg_state *state, const struct insn *insn)
{
    const struct operand *address = program_operand(
        state->program, insn, insn->traits & T_DS ? ROLE_ADDRESS : ROLE_LDS_ADDRESS);
    return address && address->count ? address : NULL;
}

struct lds_place lds_place_of_copy(const struct reg_state *state, const struct insn *insn)
{
    const struct operand *address = lane_address(state, insn);
    uint32_t offset = (uint32_t)insn->immediate;
    if (address)
        return place_in(state, address->first, offset, insn->access_size);
    if (insn->op != OP_DS_ADDTID &&
        !(insn->traits & T_VMEM && insn->traits & (T_TO_LDS | T_FROM_LDS)))
        return (struct lds_place){0};
    /* Without an address per lane, the lanes follow one another from M0, 4 or 16 bytes apart. */
    return place_in(state, REG_M0, offset,
                    (insn->access_size > 4 ? 16U : 4U) * state->target->wave);
}

unsigned lds_places_of(const struct reg_state *state, const struct insn *insn,
                       struct lds_place places[MAX_ACCESS_PLACES])
{
    const struct operand *address = lane_address(state, insn);
    if (!address) {
        places[0] = lds_place_of_copy(state, insn);
        return 1;
    }
    bool pair = insn->traits & T_DS_PAIR;
    uint32_t immediate = (uint32_t)insn->immediate;
    uint32_t unit = insn->access_size * (insn->traits & T_DS_STRIDE64 ? 64U : 1U);
    uint32_t offsets[] = {pair ? (immediate & 0xff) * unit : immediate, (immediate >> 8) * unit};
    struct reg_value parts[2];
    unsigned part_count = regs_read_parts(state, address->first, parts), count = 0;
    for (unsigned part = 0; part < part_count; part++) {
        for (unsigned i = 0; i <= pair; i++) {
            places[count] =
                place_at(state, address->first, parts[part], offsets[i], insn->access_size);
            places[count++].uncertain = part && !regs_exposes_kept_part(state, address->first);
        }
    }
    return count;
}

enum relation lds_places_relate(const struct reg_state *state, struct lds_place earlier,
                                struct lds_place now)
{
    if (!earlier.size || !now.size)
        return UNRELATED;
    if (earlier.base != now.base && earlier.base != NO_REG &&
        !(earlier.has_address && now.has_address))
        earlier = place_in(state, earlier.base, earlier.offset, earlier.size);
    bool by_address = earlier.has_address && now.has_address;
    if (!by_address && (earlier.base != now.base || now.base == NO_REG))
        return UNRELATED;
    uint32_t ahead = by_address ? now.address - earlier.address : now.offset - earlier.offset;
    if ((ahead & ADDRESS_MASK) >= earlier.size && (-ahead & ADDRESS_MASK) >= now.size)
        return DISJOINT;
    return now.uncertain ? UNRELATED : OVERLAPPING;
}
