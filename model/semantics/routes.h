/* The part of lanes.h that moves values between lanes, and between the parts of a register. */
#ifndef WAVELINT_MODEL_SEMANTICS_ROUTES_H
#define WAVELINT_MODEL_SEMANTICS_ROUTES_H

#include "model/semantics/lanes.h"

/* What an operation will write, once all of its instruction has been read. */
struct pending_write {
    struct lane_column result, swapped, flag;
    struct mask exec, written;
    uint64_t known_halves[2]; /* As in struct lanes. */
};

void route_dpp(struct alu_modifiers modifiers, struct lane_column *source,
               struct pending_write *write);

/* Leaves the part that an enum sdwa_select names, extended to 32 bits. */
void route_from_part(struct lane_column *source, unsigned select, bool is_signed);

/* Puts the result into such a part of `old`. `unused` is an enum sdwa_unused. */
void route_to_part(const struct lanes *old, unsigned select, unsigned unused,
                   struct pending_write *write);

/* For routing_is_between_lanes. inputs[TERM_RESULT] holds the numbers of lanes, and
 * `write->swapped` the second operand of a swap. */
void route_between_lanes(const struct wave *wave, const struct operation *operation,
                         const struct lane_column inputs[TERM_INPUT_END],
                         struct pending_write *write);

#endif
