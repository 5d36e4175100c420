/* The bytes of LDS that an instruction touches, as the value analysis gives them. */
#ifndef WAVELINT_CHECKS_WAIT_LDS_PLACES_H
#define WAVELINT_CHECKS_WAIT_LDS_PLACES_H

#include "checks/wait/wait_ctx.h"

enum {
    MAX_ACCESS_PLACES = 4, /* Two addresses, from two parts of a register. */
};

/* From the register `base` plus `offset` on, unless that is NO_REG; and from `address` on, if that
 * is known. Two places can be compared by either. */
struct lds_place {
    uint32_t base, offset;
    uint32_t address;
    bool has_address;
    uint32_t size;  /* 0 when neither is known. */
    bool uncertain; /* Perhaps no active lane goes there. */
};

/* For when the base is lost. */
static inline struct lds_place lds_place_without_base(struct lds_place place)
{
    place.base = NO_REG;
    place.offset = 0;
    place.size = place.has_address ? place.size : 0;
    return place;
}

/* Returns how many there are, at least one. */
unsigned lds_places_of(const struct reg_state *state, const struct insn *insn,
                       struct lds_place places[MAX_ACCESS_PLACES]);

/* The one place that a copy is remembered by. */
struct lds_place lds_place_of_copy(const struct reg_state *state, const struct insn *insn);

/* `earlier` is in terms of the registers as they are now. */
enum relation lds_places_relate(const struct reg_state *state, struct lds_place earlier,
                                struct lds_place now);

#endif
