#include "checks/wait/lds_places.h"

enum {
    ADDRESS_MASK = (1 << 21) - 1, /* Sums are compared modulo this, well past any LDS. */
};

static struct lds_place place_at(struct reg_value address, uint32_t offset, uint32_t size)
{
    if (range_is_constant(address.range))
        return (struct lds_place){NO_REG, address.range.low + offset, size, false};
    return (struct lds_place){address.base, address.offset + offset, size, false};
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
        return place_at(regs_read(state, address->first), offset, insn->access_size);
    if (insn->op != OP_DS_ADDTID &&
        !(insn->traits & T_VMEM && insn->traits & (T_TO_LDS | T_FROM_LDS)))
        return (struct lds_place){0};
    /* Without an address per lane, the lanes follow one another from M0, 4 or 16 bytes apart. */
    return place_at(regs_read(state, REG_M0), offset,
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
            places[count] = place_at(parts[part], offsets[i], insn->access_size);
            places[count++].uncertain = part && !regs_exposes_kept_part(state, address->first);
        }
    }
    return count;
}

enum relation lds_places_relate(const struct reg_state *state, struct lds_place earlier,
                                struct lds_place now)
{
    if (earlier.size && earlier.base != now.base && earlier.base != NO_REG)
        earlier = place_at(regs_read(state, earlier.base), earlier.offset, earlier.size);
    if (!earlier.size || !now.size || earlier.base != now.base)
        return UNRELATED;
    uint32_t ahead = now.offset - earlier.offset;
    if ((ahead & ADDRESS_MASK) >= earlier.size && (-ahead & ADDRESS_MASK) >= now.size)
        return DISJOINT;
    return now.uncertain ? UNRELATED : OVERLAPPING;
}
