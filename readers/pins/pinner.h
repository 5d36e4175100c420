/* The state of the search for measured code, shared by the files of this folder. */
#ifndef WAVELINT_READERS_PINS_PINNER_H
#define WAVELINT_READERS_PINS_PINNER_H

#include "readers/pins/pins.h"

enum {
    MAX_FOLLOWED = 4096, /* Instructions, for one address. */
    MAX_SEQUENCE = 16,   /* Instructions between the parts of one address. */
};

/* The instructions among which lie all branches to one place; `end` is 0 if there are none. */
struct branch_sources {
    uint32_t first, end;
};

struct pinner {
    struct program *program;
    struct symbols *symbols;
    const link_list *links;
    const struct placement *placements, *section;
    uint32_t placement_count;
    /* These are by instruction, and made when first needed. */
    uint32_t *until;     /* For the first of a pinned range, the end of that range. */
    uint32_t *link_plus; /* Its link's index plus one. */
    uint32_t *seen_by;   /* The last walk that passed it. */
    struct branch_sources *branches;
    uint32_t walks;
};

/* pins.c */

/* NULL if the instruction has none. */
const struct link *link_of(const struct pinner *pinner, uint32_t index);

/* Where a label of code stands, whether on an instruction or on the data before it; or NO_INSN.
 * An assigned address counts as the label that it was made from. */
uint32_t label_place(const struct pinner *pinner, const struct definition *label);

/* Code may still go before the later of the two. */
void pin_between(struct pinner *pinner, uint32_t a, uint32_t b);

/* From the end of the instruction, as far as the offset in bytes. */
void pin_offset(struct pinner *pinner, uint32_t from, int64_t offset);

void pin_function(struct pinner *pinner, uint32_t index);

/* For a formula that leads to an address: from each label that it names, but the one at `base`. */
void pin_from_labels(struct pinner *pinner, const struct formula *formula, uint32_t address,
                     uint32_t base);

/* addresses.c */

/* For an s_getpc, s_add_pc or s_call. */
void pin_computed_address(struct pinner *pinner, uint32_t index);

/* offsets.c */

struct offset {
    uint32_t insn; /* Its literal is the symbol; NO_INSN for a plain number. */
    int32_t extra;
};

struct offset_list {
    struct offset items[32];
    uint32_t count;
};

/* What the addition or subtraction at `add` may combine with the register. False if that is
 * anything but numbers and symbols. */
bool offsets_added(struct pinner *pinner, uint32_t add, unsigned reg, struct offset_list *offsets);

static inline const struct insn *insn_at(const struct pinner *pinner, uint32_t index)
{
    return &pinner->program->insns.items[index];
}

static inline bool pinner_touches(const struct pinner *pinner, uint32_t index, unsigned reg,
                                  bool written)
{
    return program_access(pinner->program, insn_at(pinner, index), written, reg, 1);
}

#endif
