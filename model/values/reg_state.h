/* What the registers of a wave may hold at one point, on every path to it.
 *
 * A vector register's value holds for each of its lanes. After a write to some lanes only, it has
 * two parts: what was written, and what the other lanes keep. The lanes that count are
 * those active on entry, so a write under that EXEC is a write to all. Nothing is known of
 * the others, so a scalar register learns only from lanes that are sure to count.
 *
 * On each path, the values that EXEC has had form a chain of nested masks, numbered by depth
 * from 1. The deepest is EXEC itself. That shows when a restored EXEC is again within the lanes
 * written. */
#ifndef WAVELINT_MODEL_VALUES_REG_STATE_H
#define WAVELINT_MODEL_VALUES_REG_STATE_H

#include "model/graph/graph.h"
#include "model/values/range.h"

/* The registers, and then what is kept like one. */
enum {
    SLOT_BANKS = REG_VGPR - 2,      /* gfx1250's MODE[19:12], in place. */
    SLOT_INDEX = REG_VGPR - 1,      /* The index in M0. */
    KEPT_PART = REG_END - REG_VGPR, /* Added to a vector register. */
    SLOT_END = REG_END + KEPT_PART,
    NO_REG = 0x7ff,
};

enum value_mark {
    /* Of half a lane mask. */
    MASK_HAS_ALL = 1 << 0,  /* It holds every lane that counts; in wave64, the high ones if odd. */
    MASK_HAS_SOME = 1 << 1, /* The whole mask is presumed to hold a lane. This rules out no path. */
    MASK_WITHIN_ENTRY = 1 << 2, /* It holds only lanes that count. */
    /* Of a vector register that was written in some lanes only. */
    PART_WRITTEN = 1 << 3,
    PART_IS_EXEC = 1 << 4, /* EXEC has not changed since. */

    BASE_IN_ONE_LANE = 1 << 5, /* The base is a vector register, of which one lane was read. */
    BANKS_PRESUMED = 1 << 6,   /* Of SLOT_BANKS: only code that nothing reaches leads here. */
};

/* A number in `range` that also equals the register `base`, as it is now, plus `offset`. */
struct reg_value {
    struct range range;
    uint64_t lanes; /* Of a written part; 0 if they are not known. */
    uint32_t offset;
    uint16_t base; /* Has no base of its own. May be NO_REG. */
    uint16_t marks;
    /* Half a lane mask lies within the mask of this depth, and a written part covers it, and so
     * covers EXEC. 0 if there is none. */
    uint16_t depth;
    uint16_t slot; /* Set in a stored state only. */
};

/* A test of scalar registers: `left` against `right`, or against `constant` if that is NO_REG. */
struct condition {
    uint16_t left, right;
    uint8_t width; /* In registers; 0 if there is no test. A constant's sign is extended. */
    uint8_t comparison;
    bool masks; /* Then the test is of `left & constant` against 0. */
    uint32_t constant;
};

enum mode {
    MODE_INDEX_SRC0 = 1, /* And so on for the others, as s_set_gpr_idx_on has them. */
    MODE_INDEX_DST = 8,
    MODE_INDEX = 15,
    MODE_VSKIP = 16,
};

/* What is known beside values. */
struct wave_status {
    struct condition scc; /* What SCC stands for. */
    uint32_t narrowed_by; /* The instruction that may have left EXEC empty, or NO_INSN. */
    uint16_t depth;       /* Of EXEC. */
    uint8_t modes;        /* Those that may be on. */
};

struct reg_state {
    const struct program *program;
    const struct target *target;
    bool follows_vectors;
    const uint64_t *slice; /* The instructions to evaluate, from `slice_first` on; NULL for all. */
    uint32_t slice_first;
    struct wave_status status;
    uint64_t known[WORDS_FOR(SLOT_END) + 1];
    uint64_t bases[WORDS_FOR(REG_END) + 1]; /* Registers that may be the base of some value. */
    struct reg_value slots[SLOT_END];       /* Valid where `known`. */
};

static inline struct reg_value value_in(struct range range)
{
    return (struct reg_value){range, .base = NO_REG};
}

static inline struct reg_value without_base(struct reg_value value)
{
    value.base = NO_REG;
    value.offset = 0;
    value.marks &= ~BASE_IN_ONE_LANE;
    return value;
}

static inline bool value_says_something(struct reg_value value)
{
    return !range_is_any(value.range) || value.base != NO_REG || value.marks || value.depth;
}

static inline struct reg_value regs_slot(const struct reg_state *state, unsigned slot)
{
    return bits_test(state->known, slot) ? state->slots[slot] : value_in(any_number);
}

/* Whether two conditions look at the same thing, whatever they ask of it. */
static inline bool same_operands(struct condition a, struct condition b)
{
    return a.left == b.left && a.right == b.right && a.width == b.width && a.masks == b.masks &&
           (!a.masks || a.constant == b.constant);
}

/* Runs with `slot` as each known one from `first` up to `end`, which is a multiple of 64. */
#define FOR_EACH_SLOT(slot, state, first, end)                                                     \
    for (unsigned(slot) = (first); ((slot) = bits_next((state)->known, slot, end)) < (end);        \
         (slot)++)

/* reg_state.c */

struct reg_state *regs_new(struct arena *arena, const struct program *program,
                           const struct target *target, bool follows_vectors);

/* Holds wherever either does. */
struct reg_value value_join(struct reg_value a, struct reg_value b);

void regs_put(struct reg_state *state, unsigned slot, struct reg_value value);

/* Bits of the lane mask that starts at the register: those that must be set, or that may be. */
uint64_t regs_mask(const struct reg_state *state, unsigned reg, bool certain);
bool regs_mask_has(const struct reg_state *state, unsigned reg, enum value_mark mark);

/* What the active lanes hold. A value without a base gets the register itself. */
struct reg_value regs_read(const struct reg_state *state, unsigned reg);

/* The one or two parts that active lanes may hold, the written first. */
unsigned regs_read_parts(const struct reg_state *state, unsigned reg, struct reg_value parts[2]);

/* Whether some active lane is taken to hold the kept part, unless a test went one way in all. */
bool regs_exposes_kept_part(const struct reg_state *state, unsigned reg);

/* Writes all lanes, or with PART_WRITTEN some. The value's base is as it was before. */
void regs_write(struct reg_state *state, unsigned reg, struct reg_value value);

void regs_forget(struct reg_state *state, unsigned first, unsigned count);

/* After a call or an unread instruction. Lane masks are presumed to be kept. */
void regs_forget_all(struct reg_state *state);

/* transfer.c */

static inline bool may_write_scalars(const struct insn *insn)
{
    return insn->traits & (T_SALU | T_PSEUDO | T_WRITES_SCALAR) || insn->op == OP_UNREAD;
}

/* Whether it may write scalar registers that no operand names. */
bool writes_unnamed_scalars(const struct insn *insn);

void regs_step(struct reg_state *state, uint32_t index);

/* What the instruction would write to the register, with a base as it is before. */
struct reg_value regs_preview(const struct reg_state *state, uint32_t index, unsigned reg);

/* modes.c */

void modes_start(struct reg_state *state, enum node_root root);
void modes_step(struct reg_state *state, const struct insn *insn);

/* After an instruction that writes M0, makes it and the index agree. */
void modes_follow_m0(struct reg_state *state, const struct insn *insn);

/* The lowest bank that the field may select. False if it may select others. */
bool regs_bank(const struct reg_state *state, enum bank_field field, unsigned *bank);

/* conditions.c. Those that return false have found that the state cannot be. */

/* When the node's branch is taken, as a test of SCC, VCC or EXEC. */
struct condition branch_condition(const struct program *program, const struct target *target,
                                  const struct node *node);

/* Keeps a scalar register, and those with the same base, within the range. */
bool regs_narrow(struct reg_state *state, unsigned reg, struct range range);

bool regs_assume(struct reg_state *state, struct condition condition, bool holds);

#endif
