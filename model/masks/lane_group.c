#include "model/masks/lane_group.h"

/* Everything holds of no lane, so a union need not look for it. */
static const struct lane_bits no_lane = {UINT64_MAX, UINT64_MAX};

static struct lane_bits either(struct lane_bits a, struct lane_bits b)
{
    return (struct lane_bits){a.ones & b.ones, a.zeros & b.zeros};
}

static struct lane_bits given(struct lane_bits lane, unsigned slot, bool bit)
{
    if (slot != NO_MASK)
        *(bit ? &lane.ones : &lane.zeros) |= BIT(slot);
    return lane_can_be(lane) ? lane : no_lane;
}

struct lane_group group_of_none(void)
{
    return (struct lane_group){{no_lane, no_lane}};
}

struct lane_group group_of_all(void)
{
    return (struct lane_group){{{.zeros = BIT(MASK_EXEC)}, {.ones = BIT(MASK_EXEC)}}};
}

struct lane_group group_of_active(const struct mask_state *state)
{
    return (struct lane_group){{no_lane, given(lane_within(state, MASK_EXEC), MASK_EXEC, true)}};
}

struct lane_group group_union(struct lane_group a, struct lane_group b)
{
    return (struct lane_group){{either(a.parts[0], b.parts[0]), either(a.parts[1], b.parts[1])}};
}

struct lane_group group_after(struct lane_group group, const struct mask_step *step)
{
    struct lane_group after = group_of_none();
    for (unsigned active = 0; active < 2; active++) {
        for (unsigned row = 0; row < 1U << MASK_INPUTS; row++) {
            struct lane_bits lane = group.parts[active];
            for (unsigned input = 0; input < MASK_INPUTS; input++)
                lane = given(lane, step->inputs[input], row >> input & 1);
            if (!lane_can_be(lane))
                continue;
            lane.ones &= ~BIT(step->result);
            lane.zeros &= ~BIT(step->result);
            lane = given(lane, step->result, step->table >> row & 1);
            struct lane_bits *part = &after.parts[lane.ones >> MASK_EXEC & 1];
            *part = either(*part, lane);
        }
    }
    return after;
}

struct lane_group group_outside(struct lane_group group, unsigned slot)
{
    return (struct lane_group){
        {given(group.parts[0], slot, false), given(group.parts[1], slot, false)}};
}
