/* How lane masks relate on every path: which lie within which, which share no lane, and so which
 * are empty. Only the registers that EXEC is made from are followed, each in a slot. */
#ifndef WAVELINT_MODEL_MASKS_MASKS_H
#define WAVELINT_MODEL_MASKS_MASKS_H

#include "model/masks/mask_op.h"

enum {
    MASK_ALL, /* Every lane. */
    MASK_EXEC,
    MASK_SPARE, /* Holds a value within one instruction. */
    MASK_SLOTS = 64,
    NO_MASK = MASK_SLOTS,
};

/* One slot gets a function of others. An instruction is any number of steps. */
struct mask_step {
    uint32_t insn;
    uint8_t inputs[MASK_INPUTS]; /* NO_MASK for a bit that is not known. */
    uint8_t result;
    uint8_t table;
};

/* Each is a set of slots. */
struct mask_row {
    uint64_t supersets, subsets, disjoint;
};

struct mask_state {
    /* Slots presumed to hold a lane. A branch on one of them teaches nothing, since compilers use
     * such branches as jumps. */
    uint64_t occupied;
    uint32_t emptied_by;              /* While EXEC is empty, the write or branch that showed it. */
    struct mask_row rows[MASK_SLOTS]; /* A stored state has only those in use. */
};

struct node_masks {
    uint32_t first_step, end_step;
    struct mask_test test;
    bool meets_empty_exec; /* Somewhere in the node. */
};

struct masks {
    struct arena *arena;
    const struct program *program;
    const struct target *target;
    struct graph graph;
    unsigned slot_count; /* 0 where control flow is not lowered to EXEC yet: nothing is known. */
    uint8_t slot_of[REG_SCALAR_END]; /* For each half; or NO_MASK. */
    uint8_t reg_of[MASK_SLOTS];
    VECTOR(struct mask_step) steps;
    struct node_masks *nodes;
    char *entries;
};

struct masks masks_of(struct arena *arena, const struct program *program,
                      const struct function *function, const struct graph *graph);

/* steps.c. Chooses the slots, and fills `steps` and `nodes`. */
void masks_find_steps(struct masks *masks);

/* NO_MASK unless a mask that is followed starts at the register. */
static inline unsigned mask_slot(const struct masks *masks, unsigned reg)
{
    unsigned slot = reg_is_scalar(reg) ? masks->slot_of[reg] : NO_MASK;
    return slot != NO_MASK && masks->reg_of[slot] == reg ? slot : NO_MASK;
}

/* The slot that is empty whenever a wave takes the edge, or NO_MASK. */
unsigned mask_empty_on(const struct masks *masks, const struct node *from, const struct node *to);

struct mask_cursor {
    const struct masks *masks;
    const struct mask_step *step, *end;
    struct mask_state state;
};

/* To the entry of a node of the masks' graph. Nothing is known of one that no wave reaches. */
void mask_cursor_enter(struct mask_cursor *cursor, const struct masks *masks,
                       const struct node *node);

/* Forward, to before an instruction of that node or to its end. A slot that the node overwrites
 * without reading it may be out of date until then. */
const struct mask_state *mask_cursor_seek(struct mask_cursor *cursor, uint32_t index);

static inline bool mask_is_empty(const struct mask_state *state, unsigned slot)
{
    return state->rows[slot].disjoint & BIT(slot);
}

/* The slots that are known to hold a lane, and to lack it. */
struct lane_bits {
    uint64_t ones, zeros;
};

static inline bool lane_can_be(struct lane_bits lane)
{
    return !(lane.ones & lane.zeros);
}

static inline struct lane_bits lane_within(const struct mask_state *state, unsigned slot)
{
    return (struct lane_bits){state->rows[slot].supersets, state->rows[slot].disjoint};
}

#endif
