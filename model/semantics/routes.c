#include "model/semantics/routes.h"

#include "model/semantics/dpp.h"

/* What a lane gets from another that is not active. */
struct fetch_rule {
    bool fetches_inactive; /* Its value all the same. */
    bool gives_zero;       /* Otherwise 0, or else the lane is not written. */
};

static void copy_lane(struct lane_column *to, unsigned lane, const struct lane_column *from,
                      unsigned source)
{
    to->low[lane] = from->low[source];
    to->high[lane] = from->high[source];
    to->known = (to->known & ~BIT(lane)) | (from->known >> source & 1) << lane;
}

static void write_only(struct pending_write *write, uint64_t lanes)
{
    write->written.worlds[0] &= lanes;
    write->written.worlds[1] &= lanes;
}

/* Gives `lane` the value of lane `source`, which may be DPP_OUT_OF_RANGE or DPP_UNDEFINED. */
static void fetch_lane(struct lane_column *to, unsigned lane, const struct lane_column *from,
                       unsigned source, struct fetch_rule rule, struct pending_write *write)
{
    struct mask valid =
        rule.fetches_inactive ? (struct mask){{UINT64_MAX, UINT64_MAX}} : write->exec;
    bool in_range = source < MAX_LANES;
    to->known &= ~BIT(lane);
    if (in_range && mask_certain(valid) >> source & 1) {
        copy_lane(to, lane, from, source);
    } else if (in_range ? mask_possible(valid) >> source & 1 : source == DPP_UNDEFINED) {
        return;
    } else if (rule.gives_zero) {
        to->low[lane] = to->high[lane] = 0;
        to->known |= BIT(lane);
    } else {
        write_only(write, ~BIT(lane));
    }
}

void route_dpp(struct alu_modifiers modifiers, struct lane_column *source,
               struct pending_write *write)
{
    struct fetch_rule rule = {modifier_field_of(modifiers, DPP_FETCH_INACTIVE),
                              modifier_field_of(modifiers, DPP_IS_DPP8) ||
                                  modifier_field_of(modifiers, DPP_BOUND_CTRL)};
    const struct lane_column before = *source;
    write_only(write, dpp_enabled_lanes(modifiers));
    FOR_EACH_BIT(lane, mask_possible(write->written))
        fetch_lane(source, lane, &before, dpp_source_lane(modifiers, lane), rule, write);
}

/* The bits that an enum sdwa_select names. */
static uint32_t sdwa_bits(unsigned select)
{
    if (select >= SDWA_DWORD)
        return UINT32_MAX;
    return select >= SDWA_WORD_0 ? 0xffffU << 16 * (select - SDWA_WORD_0) : 0xffU << 8 * select;
}

/* Fills what is above `bits` with the highest of them. */
static uint32_t sign_extended(uint32_t value, uint32_t bits)
{
    return value - ((value & bits & ~(bits >> 1)) << 1);
}

void route_from_part(struct lane_column *source, unsigned select, bool is_signed)
{
    uint32_t bits = sdwa_bits(select);
    unsigned shift = (unsigned)__builtin_ctz(bits);
    for (unsigned lane = 0; lane < MAX_LANES; lane++) {
        uint32_t part = (source->low[lane] & bits) >> shift;
        source->low[lane] = is_signed ? sign_extended(part, bits >> shift) : part;
    }
}

void route_to_part(const struct lanes *old, unsigned select, unsigned unused,
                   struct pending_write *write)
{
    struct lane_column *result = &write->result;
    uint32_t bits = sdwa_bits(select);
    if (unused == SDWA_UNUSED_PRESERVE && select >= SDWA_WORD_0) {
        bool half = select != SDWA_WORD_0;
        uint64_t kept = old->known | old->known_halves[!half];
        write->known_halves[half] = result->known;
        write->known_halves[!half] = kept & ~old->absent[0] & ~old->absent[1];
        result->known &= write->known_halves[!half];
    } else if (unused == SDWA_UNUSED_PRESERVE) {
        result->known &= lanes_known(old, write->exec);
    }
    for (unsigned lane = 0; lane < MAX_LANES; lane++) {
        uint32_t part = result->low[lane] << __builtin_ctz(bits) & bits;
        result->low[lane] = unused == SDWA_UNUSED_PAD    ? part
                            : unused == SDWA_UNUSED_SEXT ? sign_extended(part, bits)
                                                         : part | (old->values[lane] & ~bits);
    }
}

static void swap_lanes(const struct wave *wave, const struct lane_column inputs[TERM_INPUT_END],
                       struct pending_write *write)
{
    const struct lane_column second = write->swapped;
    uint64_t active = mask_certain(write->exec);
    write->result = inputs[TERM_OLD];
    FOR_EACH_BIT(lane, wave_all_lanes(wave)) {
        unsigned other = inputs[TERM_RESULT].low[lane];
        if (other >= wave->size)
            continue;
        copy_lane(&write->result, lane, &second, other);
        copy_lane(&write->swapped, other, &inputs[TERM_OLD], lane);
        if (!(active >> lane & active >> other & 1) && other != lane) {
            write->result.known &= ~BIT(lane);
            write->swapped.known &= ~BIT(other);
        }
    }
}

void route_between_lanes(const struct wave *wave, const struct operation *operation,
                         const struct lane_column inputs[TERM_INPUT_END],
                         struct pending_write *write)
{
    const struct lane_column *numbers = &inputs[TERM_RESULT], *source = &inputs[TERM_SRC0];
    uint64_t possible = mask_possible(write->exec);
    bool through_lds = operation->row->through_lds;
    unsigned op_sel = through_lds ? PERMUTE_BOUND_CTRL : operation->insn->modifiers.op_sel;
    unsigned reach = through_lds && wave->families & (GFX10 | GFX11) ? 32 : wave->size;
    struct fetch_rule rule = {op_sel & PERMUTE_FETCH_INACTIVE, op_sel & PERMUTE_BOUND_CTRL};
    unsigned named = numbers->low[0] % wave->size;
    write->result.known = 0;
    switch (operation->row->routing) {
    case ROUTE_READ_FIRST_LANE:
        named = possible ? (unsigned)__builtin_ctzll(possible) : named;
        copy_lane(&write->result, 0, source, named);
        write->result.known &= !possible || mask_certain(write->exec) >> named & 1;
        break;
    case ROUTE_READ_LANE:
        copy_lane(&write->result, 0, source, named);
        write->result.known &= numbers->known;
        break;
    case ROUTE_WRITE_LANE:
        write->result = *source;
        write->result.known &= numbers->known & 1 ? UINT64_MAX : 0;
        write->written.worlds[0] = write->written.worlds[1] =
            numbers->known & 1 ? BIT(named) : UINT64_MAX;
        break;
    case ROUTE_PERMUTE:
        FOR_EACH_BIT(lane, numbers->known & wave_all_lanes(wave))
            fetch_lane(&write->result, lane, source,
                       lane / reach * reach + numbers->low[lane] % reach, rule, write);
        break;
    default:
        swap_lanes(wave, inputs, write);
    }
}
