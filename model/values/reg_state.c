#include "model/values/reg_state.h"

enum {
    MASK_MARKS = MASK_HAS_ALL | MASK_HAS_SOME,
    PART_MARKS = PART_WRITTEN | PART_IS_EXEC,
};

struct reg_state *regs_new(struct arena *arena, const struct program *program,
                           const struct target *target, bool follows_vectors)
{
    struct reg_state *state = arena_grow(arena, NULL, 0, sizeof *state);
    memset(state, 0, offsetof(struct reg_state, slots));
    state->program = program;
    state->target = target;
    state->follows_vectors = follows_vectors;
    state->status = (struct wave_status){.narrowed_by = NO_INSN, .depth = 1};
    return state;
}

struct reg_value value_join(struct reg_value a, struct reg_value b)
{
    struct reg_value both =
        value_in(range_equals(a.range, b.range) ? a.range : range_join(a.range, b.range));
    both.marks = a.marks & b.marks & (MASK_MARKS | MASK_WITHIN_ENTRY);
    both.depth = min_unsigned(a.depth, b.depth);
    if (a.base == b.base && a.offset == b.offset) {
        both.base = a.base;
        both.offset = a.offset;
        both.marks |= (a.marks | b.marks) & BASE_IN_ONE_LANE;
    }
    return both;
}

void regs_put(struct reg_state *state, unsigned slot, struct reg_value value)
{
    state->slots[slot] = value;
    (value_says_something(value) ? bits_set : bits_clear)(state->known, slot);
    if (value.base != NO_REG)
        bits_set(state->bases, value.base);
}

uint64_t regs_mask(const struct reg_state *state, unsigned reg, bool certain)
{
    uint64_t mask = 0;
    for (unsigned half = 0; half < state->target->wave / 32U; half++) {
        struct range range = regs_slot(state, reg + half).range;
        mask |= (uint64_t)(certain ? range.ones : ~range.zeros) << 32 * half;
    }
    return mask;
}

bool regs_mask_has(const struct reg_state *state, unsigned reg, enum value_mark mark)
{
    return regs_slot(state, reg).marks & regs_slot(state, reg + (state->target->wave == 64)).marks &
           mark;
}

static struct reg_value as_read(struct reg_value value, unsigned reg)
{
    value.marks &= ~PART_MARKS;
    value.lanes = 0;
    if (reg >= REG_VGPR)
        value.depth = 0;
    if (value.base == NO_REG)
        value.base = reg;
    return value;
}

unsigned regs_read_parts(const struct reg_state *state, unsigned reg, struct reg_value parts[2])
{
    struct reg_value written = regs_slot(state, reg);
    bool uncovered = written.marks & PART_WRITTEN && !written.depth;
    uint64_t lanes = uncovered ? regs_mask(state, REG_EXEC, false) : 0;
    bool shows_kept = lanes & ~written.lanes;
    unsigned count = 0;
    if (!shows_kept || !written.lanes || lanes & written.lanes)
        parts[count++] = as_read(written, reg);
    if (shows_kept)
        parts[count++] = as_read(regs_slot(state, reg + KEPT_PART), reg);
    return count;
}

struct reg_value regs_read(const struct reg_state *state, unsigned reg)
{
    if (!bits_test(state->known, reg))
        return (struct reg_value){any_number, .base = reg};
    if (!(state->slots[reg].marks & PART_WRITTEN))
        return as_read(state->slots[reg], reg);
    struct reg_value parts[2];
    return regs_read_parts(state, reg, parts) == 1 ? parts[0]
                                                   : as_read(value_join(parts[0], parts[1]), reg);
}

bool regs_exposes_kept_part(const struct reg_state *state, unsigned reg)
{
    uint64_t written = regs_slot(state, reg).lanes;
    return regs_mask_has(state, REG_EXEC, MASK_HAS_ALL) ||
           (written && regs_mask(state, REG_EXEC, true) & ~written);
}

/* Restates the values that have the register as their base, which is about to advance; or, with no
 * `advance`, to change in some other way. */
static void release_base(struct reg_state *state, unsigned reg, const uint32_t *advance)
{
    if (!bits_test(state->bases, reg))
        return;
    FOR_EACH_SLOT(slot, state, 0, SLOT_END) {
        if (state->slots[slot].base != reg)
            continue;
        if (advance)
            state->slots[slot].offset -= *advance;
        else
            regs_put(state, slot, without_base(state->slots[slot]));
    }
    if (!advance)
        bits_clear(state->bases, reg);
}

static void release_condition(struct reg_state *state, unsigned reg)
{
    struct condition *scc = &state->status.scc;
    if (reg == REG_SCC || reg - scc->left < scc->width || reg - scc->right < scc->width)
        *scc = (struct condition){0};
}

/* What the lanes outside a new written part hold. */
static struct reg_value left_under(const struct reg_state *state, unsigned reg,
                                   struct reg_value written)
{
    struct reg_value old = regs_slot(state, reg), kept = regs_slot(state, reg + KEPT_PART);
    if (!(old.marks & PART_WRITTEN))
        return old;
    bool replaced =
        old.marks & written.marks & PART_IS_EXEC || (old.lanes && !(old.lanes & ~written.lanes));
    return replaced ? kept : value_join(old, kept);
}

void regs_write(struct reg_state *state, unsigned reg, struct reg_value value)
{
    bool advances = value.base == reg && !(value.marks & (PART_WRITTEN | BASE_IN_ONE_LANE));
    release_base(state, reg, advances ? &value.offset : NULL);
    if (value.base == reg)
        value = without_base(value);
    if (!reg_is_vector(reg)) {
        value.depth = min_unsigned(value.depth, state->status.depth);
        release_condition(state, reg);
        regs_put(state, reg, value);
        return;
    }
    value.marks &= PART_MARKS | BASE_IN_ONE_LANE;
    /* Something unknown in unknown lanes leaves little worth keeping. */
    if (range_is_any(value.range) && value.base == NO_REG && !value.lanes)
        value.marks = 0;
    if (!(value.marks & PART_WRITTEN))
        value.depth = 0;
    regs_put(state, reg + KEPT_PART,
             value.marks & PART_WRITTEN ? left_under(state, reg, value) : value_in(any_number));
    regs_put(state, reg, value);
}

void regs_forget(struct reg_state *state, unsigned first, unsigned count)
{
    if (!count ||
        (count < 64 && !bits_range(state->known, first, count) &&
         !bits_range(state->bases, first, count) && (first > REG_SCC || !state->status.scc.width)))
        return;
    for (unsigned reg = first; reg < min_unsigned(first + count, REG_END); reg++)
        regs_write(state, reg, value_in(any_number));
}

void regs_forget_all(struct reg_state *state)
{
    FOR_EACH_SLOT(slot, state, 0, SLOT_END) {
        struct reg_value left = value_in(any_number);
        left.marks = reg_is_scalar(slot) ? state->slots[slot].marks & MASK_MARKS : 0;
        if (slot != SLOT_BANKS)
            regs_put(state, slot, left);
    }
    state->status.scc = (struct condition){0};
}
