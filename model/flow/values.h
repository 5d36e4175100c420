/* What is known of the scalar registers that feed jumps. Only the low 32 bits of an address are
 * followed: a program is smaller than 4 GiB, so they name the instruction. */
#ifndef WAVELINT_MODEL_FLOW_VALUES_H
#define WAVELINT_MODEL_FLOW_VALUES_H

#include "model/flow/choices.h"

enum value_kind {
    VALUE_UNKNOWN,
    /* Not written since the entry. It is unknown too, but paths that have written it stay apart, so
     * that a loop's first round does not spoil an offset which only later rounds select. */
    VALUE_UNSET,
    /* These survive a meeting of paths that agree on them. */
    VALUE_CONSTANT,
    VALUE_CONSTANTS, /* One of several; `bits` is the index of their set. */
    VALUE_FOREIGN,   /* A function's address, inverted; or with 0, one that the linker supplies. */
    /* Paths that differ in these do not meet: they get a node each. */
    VALUE_ADDRESS,
    VALUE_RETURN,    /* The address after a call of a local subroutine. */
    VALUE_ADDRESSES, /* One of several, as for VALUE_CONSTANTS. */
    /* Addresses that are no longer known. The later kind wins a meeting, or a computation. */
    VALUE_LOST,   /* Combined with something unknown. */
    VALUE_CAPPED, /* Given up to bound the number of nodes. */
    VALUE_SPENT,  /* Jumped through, and presumed dead; `bits` is the register that held it. */
};

enum {
    /* Not a register: VALUE_LOST once a return address has gone to a VGPR or to memory. */
    SLOT_ESCAPED = REG_SCC + 1,
    SLOT_COUNT,
    SLOT_WORDS = WORDS_FOR(SLOT_COUNT),
};

struct value {
    uint32_t bits;
    uint8_t kind;
    uint8_t slot; /* Where it is held; only set in a value_list. */
};

/* The known values, by ascending slot. */
struct value_list {
    struct value *items;
    uint32_t count;
};

/* The working state, as one node's instructions are run. */
struct values {
    const struct program *program;
    const struct function *function;
    struct choices *choices; /* NULL unless a register may hold one of several values. */
    uint64_t tracked[SLOT_WORDS];
    uint64_t selected[SLOT_WORDS]; /* Tracked registers that an s_cselect may pick. */
    uint64_t reused[SLOT_WORDS];   /* Registers whose address a jump does not use up. */
    uint64_t known[SLOT_WORDS];
    struct value slots[SLOT_COUNT]; /* Valid where `known`. */
};

static inline bool value_is_address(struct value value)
{
    return value.kind >= VALUE_ADDRESS && value.kind <= VALUE_ADDRESSES;
}

static inline bool value_is_constant(struct value value)
{
    return value.kind == VALUE_CONSTANT || value.kind == VALUE_CONSTANTS;
}

static inline bool value_is_choice(struct value value)
{
    return value.kind == VALUE_CONSTANTS || value.kind == VALUE_ADDRESSES;
}

static inline bool same_value(struct value a, struct value b)
{
    return a.kind == b.kind && a.bits == b.bits;
}

static inline uint32_t address_after(const struct insn *insn)
{
    return insn->address + insn->size;
}

/* values.c: the effect of instructions. */

struct value values_get(const struct values *values, unsigned slot);
void values_set(struct values *values, unsigned slot, struct value value);

/* The values that a choice is between. Any other value is its own only member. */
uint32_t values_member_count(const struct values *values, struct value value);
struct value values_member(const struct values *values, struct value value, uint32_t nth);

/* What is known of a register that holds one or the other. */
struct value values_either(const struct values *values, struct value a, struct value b);

/* Runs any instruction but a jump or a call. */
void values_step(struct values *values, const struct insn *insn);

/* Where an s_setpc, s_swappc or s_add_pc leads. The address is used up. */
struct value values_take_target(struct values *values, const struct insn *jump);

/* Before a jump: takes note of an SCC left by the carry into its address's upper half. */
void values_settle_carry(struct values *values, uint32_t first, uint32_t jump);

/* Writes a call's return address. Unless `followed`, the callee has also run. */
void values_call(struct values *values, const struct insn *call, bool followed);

/* Whether a conditional branch can be taken, or fall through. It is decided only while an address
 * is being computed, where the wrong side of a sign test would jump to nonsense. */
bool values_allow(const struct values *values, const struct insn *branch, bool taken);

/* The function that starts at the instruction, which may be NO_INSN, if it obeys the calling
 * convention; otherwise NULL. */
const struct function *conventional_callee(const struct program *program, uint32_t insn);

/* slice.c: which registers matter. */

/* Tracks the registers that can feed a jump of the function, in any order of execution. With
 * `choices`, those that decide a selection count too. */
void values_track_slice(struct values *values);

#endif
