/* Follows some lanes through the steps of masks.h, to tell whether any is active later. */
#ifndef WAVELINT_MODEL_MASKS_LANE_GROUP_H
#define WAVELINT_MODEL_MASKS_LANE_GROUP_H

#include "model/masks/masks.h"

/* What holds of all its inactive lanes, then of all its active ones. Kept apart, these stay known
 * through a branch that splits the group. */
struct lane_group {
    struct lane_bits parts[2];
};

struct lane_group group_of_none(void);
struct lane_group group_of_all(void);
struct lane_group group_of_active(const struct mask_state *state);
struct lane_group group_union(struct lane_group a, struct lane_group b);
struct lane_group group_after(struct lane_group group, const struct mask_step *step);

/* Where the slot is known to be empty. It may be NO_MASK. */
struct lane_group group_outside(struct lane_group group, unsigned slot);

static inline bool group_is_inactive(struct lane_group group)
{
    return !lane_can_be(group.parts[true]);
}

#endif
