/* What is known of the scalar registers that feed jumps. Only the low 32 bits of an address are
 * followed: a program is smaller than 4 GiB, so they name the instruction. */
#ifndef WAVELINT_MODEL_FLOW_JUMP_VALUES_H
#define WAVELINT_MODEL_FLOW_JUMP_VALUES_H

#include "model/flow/choices.h"

enum jump_value_kind {
    JUMP_UNKNOWN,
    /* Not written since the entry. It is unknown too, but paths that have written it stay apart, so
     * that a loop's first round does not spoil an offset which only later rounds select. */
    JUMP_UNSET,
    /* These survive a meeting of paths that agree on them. */
    JUMP_CONSTANT,
    JUMP_CONSTANTS, /* One of several; `bits` is the index of their set. */
    JUMP_FOREIGN,   /* A function's address, inverted; or with 0, one that the linker supplies. */
    /* Paths that differ in these do not meet: they get a node each. */
    JUMP_ADDRESS,
    JUMP_RETURN,    /* The address after a call of a local subroutine. */
    JUMP_ADDRESSES, /* One of several, as for JUMP_CONSTANTS. */
    /* Addresses that are no longer known. The later kind wins a meeting, or a computation. */
    JUMP_LOST,   /* Combined with something unknown. */
    JUMP_CAPPED, /* Given up to bound the number of nodes. */
    JUMP_SPENT,  /* Jumped through, and presumed dead; `bits` is the register that held it. */
};

enum {
    /* Not a register: JUMP_LOST once a return address has gone to a VGPR or to memory. */
    SLOT_ESCAPED = REG_SCC + 1,
    SLOT_COUNT,
    SLOT_WORDS = WORDS_FOR(SLOT_COUNT),
};

struct jump_value {
    uint32_t bits;
    uint8_t kind;
    uint8_t slot; /* Where it is held; only set in a list. */
};

/* The known values, by ascending slot. */
struct jump_values {
    struct jump_value *items;
    uint32_t count;
};

/* The working state, as one node's instructions are run. */
struct jump_state {
    const struct program *program;
    const struct function *function;
    struct choices *choices; /* NULL unless a register may hold one of several values. */
    uint64_t tracked[SLOT_WORDS];
    uint64_t selected[SLOT_WORDS]; /* Tracked registers that an s_cselect may pick. */
    uint64_t reused[SLOT_WORDS];   /* Registers whose address a jump does not use up. */
    uint64_t known[SLOT_WORDS];
    struct jump_value slots[SLOT_COUNT]; /* Valid where `known`. */
};

static inline bool is_address(struct jump_value value)
{
    return value.kind >= JUMP_ADDRESS && value.kind <= JUMP_ADDRESSES;
}

static inline bool is_constant(struct jump_value value)
{
    return value.kind == JUMP_CONSTANT || value.kind == JUMP_CONSTANTS;
}

static inline bool is_choice(struct jump_value value)
{
    return value.kind == JUMP_CONSTANTS || value.kind == JUMP_ADDRESSES;
}

static inline bool same_value(struct jump_value a, struct jump_value b)
{
    return a.kind == b.kind && a.bits == b.bits;
}

static inline uint32_t address_after(const struct insn *insn)
{
    return insn->address + insn->size;
}

/* jump_values.c: the effect of instructions. */

struct jump_value jump_state_get(const struct jump_state *state, unsigned slot);
void jump_state_set(struct jump_state *state, unsigned slot, struct jump_value value);

/* The values that a choice is between. Any other value is its own only member. */
uint32_t jump_state_member_count(const struct jump_state *state, struct jump_value value);
struct jump_value jump_state_member(const struct jump_state *state, struct jump_value value,
                                    uint32_t nth);

/* What is known of a register that holds one or the other. */
struct jump_value jump_state_either(const struct jump_state *state, struct jump_value a,
                                    struct jump_value b);

/* Runs any instruction but a jump or a call. */
void jump_state_step(struct jump_state *state, const struct insn *insn);

/* Where an s_setpc, s_swappc or s_add_pc leads. The address is used up. */
struct jump_value jump_state_take_target(struct jump_state *state, const struct insn *jump);

/* Before a jump: takes note of an SCC left by the carry into its address's upper half. */
void jump_state_settle_carry(struct jump_state *state, uint32_t first, uint32_t jump);

/* Writes a call's return address. Unless `followed`, the callee has also run. */
void jump_state_call(struct jump_state *state, const struct insn *call, bool followed);

/* Whether a conditional branch can be taken, or fall through. It is decided only while an address
 * is being computed, where the wrong side of a sign test would jump to nonsense. */
bool jump_state_allow(const struct jump_state *state, const struct insn *branch, bool taken);

/* The function that starts at the instruction, which may be NO_INSN, if it obeys the calling
 * convention; otherwise NULL. */
const struct function *conventional_callee(const struct program *program, uint32_t insn);

/* jump_slice.c: which registers matter. */

/* Tracks the registers that can feed a jump of the function, in any order of execution. With
 * `choices`, those that decide a selection count too. */
void jump_state_track_slice(struct jump_state *state);

#endif
