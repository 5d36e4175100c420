/* What the integer instructions compute. An instruction without a row computes something unknown.
 */
#ifndef WAVELINT_MODEL_SEMANTICS_TABLE_H
#define WAVELINT_MODEL_SEMANTICS_TABLE_H

#include "model/semantics/terms.h"

/* Where inputs come from and results go, beyond the operands' roles. */
enum routing {
    ROUTE_PLAIN,
    ROUTE_SAVE_EXEC,  /* The result goes to EXEC, and the old EXEC to the destination. */
    ROUTE_WRITE_EXEC, /* The result goes to both. */

    /* These copy a source. The row's `result` is the number of a lane, modulo the wave's size. */
    ROUTE_READ_LANE,       /* From that lane, active or not. */
    ROUTE_READ_FIRST_LANE, /* From the first active lane, or from that one if there is none. */
    ROUTE_WRITE_LANE,      /* To that lane, active or not. */
    ROUTE_PERMUTE,         /* To each lane from that one. */
    /* The two operands exchange values. A lane of the first takes from that lane of the second,
     * unless the number is all ones, and gives its own in return. */
    ROUTE_SWAP,
};

static inline bool routing_is_between_lanes(enum routing routing)
{
    return routing != ROUTE_PLAIN && routing != ROUTE_SAVE_EXEC && routing != ROUTE_WRITE_EXEC;
}

enum {
    HALF_RESULT = 8,
};

struct semantics {
    /* Mnemonics with a space after each but the last: those that work on 32 bits, and on 64. */
    const char *names, *wide_names;
    const uint8_t *result;  /* NULL for a compare. */
    const uint8_t *flag;    /* SCC, or each lane's bit of the mask. NULL leaves those unknown. */
    const uint8_t *clamped; /* The result under `clamp`. NULL leaves that unknown. */
    uint8_t routing;
    uint8_t narrow_sources; /* A bit for each source that has 32 bits under a wide name. */
    uint8_t halves;         /* A bit for each source that has 16 bits, and HALF_RESULT. */
    bool signed_halves;
    bool keeps_half; /* On gfx9 too, where most 16-bit results clear the other half. */
    bool floating;
    bool through_lds; /* A DS instruction: its data is source 0, its address source 1, and
                         TERM_TABLE its offset. */
};

extern const struct semantics semantics_table[];
extern const unsigned semantics_count;

#endif
