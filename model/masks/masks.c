/* A step is solved by cases. Each row of its truth table says which inputs hold a lane, and the
 * relations then say which other masks must hold or lack that lane. What all rows with one result
 * agree on holds of the new mask. Where paths meet, the relations of both remain. */
#include "model/masks/masks.h"

#include "model/dataflow/solver.h"

struct mask_solver {
    struct masks *masks;
    bool starts_occupied;
    struct mask_cursor cursor;
    const struct mask_state *arriving; /* The cursor's, or `narrowed`. */
    struct mask_state narrowed;
};

static size_t state_size(const struct masks *masks)
{
    return offsetof(struct mask_state, rows) + masks->slot_count * sizeof(struct mask_row);
}

static uint64_t with_bit(uint64_t set, unsigned bit, uint64_t value)
{
    return (set & ~BIT(bit)) | (value & 1) << bit;
}

/* Gives the slot those relations to the others, and the others theirs to it. */
static void put_row(struct mask_state *state, unsigned count, unsigned slot, struct mask_row row)
{
    for (unsigned other = 0; other < count; other++) {
        struct mask_row *theirs = &state->rows[other];
        theirs->supersets = with_bit(theirs->supersets, slot, row.subsets >> other);
        theirs->subsets = with_bit(theirs->subsets, slot, row.supersets >> other);
        theirs->disjoint = with_bit(theirs->disjoint, slot, row.disjoint >> other);
    }
    row.supersets |= BIT(slot);
    row.subsets |= BIT(slot);
    row.disjoint = with_bit(row.disjoint, slot, row.disjoint >> MASK_ALL);
    state->rows[slot] = row;
}

static struct lane_bits lane_in_case(const struct mask_state *state, const struct mask_step *step,
                                     unsigned bits)
{
    struct lane_bits lane = lane_within(state, MASK_ALL);
    for (unsigned input = 0; input < MASK_INPUTS; input++) {
        if (step->inputs[input] == NO_MASK)
            continue;
        const struct mask_row *row = &state->rows[step->inputs[input]];
        lane.ones |= bits >> input & 1 ? row->supersets : 0;
        lane.zeros |= bits >> input & 1 ? row->disjoint : row->subsets;
    }
    return lane;
}

/* Compilers restore EXEC with an `or`, and only logic is taken to empty it. */
static bool leaves_exec_occupied(const struct mask_state *state, const struct mask_step *step)
{
    bool is_unknown = step->table == TABLE_FIRST && step->inputs[0] == NO_MASK;
    return step->table == (TABLE_FIRST | TABLE_SECOND) ||
           (is_unknown && state->occupied & BIT(MASK_EXEC));
}

static void run_step(struct mask_state *state, unsigned count, const struct mask_step *step)
{
    struct mask_row row = {UINT64_MAX, UINT64_MAX, UINT64_MAX};
    /* The third input is never a mask, so half the cases do. */
    for (unsigned bits = 0; bits < 4; bits++) {
        struct lane_bits lane = lane_in_case(state, step, bits);
        unsigned results = step->table >> bits & 0x11;
        if (!lane_can_be(lane))
            continue;
        if (results) {
            row.supersets &= lane.ones;
            row.disjoint &= lane.zeros;
        }
        if (results != 0x11)
            row.subsets &= lane.zeros;
    }
    bool is_exec = step->result == MASK_EXEC;
    bool occupied =
        !(row.disjoint & BIT(MASK_ALL)) &&
        (row.subsets & state->occupied || (is_exec && leaves_exec_occupied(state, step)));
    if (is_exec && !mask_is_empty(state, MASK_EXEC))
        state->emptied_by = step->insn;
    state->occupied = with_bit(state->occupied, step->result, occupied);
    put_row(state, count, step->result, row);
}

static void load(struct mask_cursor *cursor, const struct masks *masks, const struct node *node,
                 const void *entry)
{
    cursor->masks = masks;
    cursor->step = masks->steps.items + masks->nodes[node->number].first_step;
    cursor->end = masks->steps.items + masks->nodes[node->number].end_step;
    memcpy(&cursor->state, entry, state_size(masks));
}

void mask_cursor_enter(struct mask_cursor *cursor, const struct masks *masks,
                       const struct node *node)
{
    load(cursor, masks, node, masks->entries + node->number * state_size(masks));
}

const struct mask_state *mask_cursor_seek(struct mask_cursor *cursor, uint32_t index)
{
    for (; cursor->step < cursor->end && cursor->step->insn < index; cursor->step++)
        run_step(&cursor->state, cursor->masks->slot_count, cursor->step);
    return &cursor->state;
}

static void start_root(void *self, const struct node *root)
{
    struct mask_solver *solver = self;
    struct mask_state *state = &solver->cursor.state;
    for (unsigned slot = 0; slot < solver->masks->slot_count; slot++)
        state->rows[slot] = (struct mask_row){BIT(slot) | BIT(MASK_ALL), BIT(slot), 0};
    state->rows[MASK_ALL].subsets = UINT64_MAX;
    state->occupied = BIT(MASK_ALL);
    if (solver->starts_occupied || root->root == ROOT_ORPHAN)
        state->occupied |= BIT(MASK_EXEC);
    solver->arriving = state;
}

static bool run_node(void *self, const struct node *node, void *entry)
{
    struct mask_solver *solver = self;
    struct mask_cursor *cursor = &solver->cursor;
    load(cursor, solver->masks, node, entry);
    bool meets_empty = mask_is_empty(&cursor->state, MASK_EXEC);
    while (cursor->step < cursor->end)
        meets_empty |= mask_is_empty(mask_cursor_seek(cursor, cursor->step->insn + 1), MASK_EXEC);
    solver->masks->nodes[node->number].meets_empty_exec = meets_empty;
    arena_spend(solver->masks->arena, node->end - node->first + 1);
    return true;
}

unsigned mask_empty_on(const struct masks *masks, const struct node *from, const struct node *to)
{
    struct mask_test test = masks->nodes[from->number].test;
    return test.reg != NO_REG && way_to(masks->program, from, to) == test.empty_way
               ? mask_slot(masks, test.reg)
               : NO_MASK;
}

static void assume_empty(struct mask_state *state, unsigned count, unsigned slot)
{
    uint64_t empty = state->rows[slot].subsets;
    for (unsigned other = 0; other < count; other++) {
        struct mask_row *row = &state->rows[other];
        row->subsets |= empty;
        row->disjoint |= empty;
        if (empty & BIT(other))
            row->supersets = row->disjoint = UINT64_MAX;
    }
}

static bool take_edge(void *self, const struct node *from, const struct node *to)
{
    struct mask_solver *solver = self;
    const struct masks *masks = solver->masks;
    const struct mask_state *state = solver->arriving = &solver->cursor.state;
    struct mask_test test = masks->nodes[from->number].test;
    unsigned slot = mask_slot(masks, test.reg);
    if (slot == NO_MASK || state->rows[slot].subsets & state->occupied ||
        way_to(masks->program, from, to) == WAY_EITHER)
        return true;
    struct mask_state *narrowed = memcpy(&solver->narrowed, state, state_size(masks));
    solver->arriving = narrowed;
    if (mask_empty_on(masks, from, to) == NO_MASK) {
        narrowed->occupied |= state->rows[slot].supersets;
        return !mask_is_empty(state, slot);
    }
    if (!mask_is_empty(state, MASK_EXEC))
        narrowed->emptied_by = from->end - 1;
    assume_empty(narrowed, masks->slot_count, slot);
    return true;
}

static bool join_entry(void *self, void *entry, bool first_arrival)
{
    const struct mask_solver *solver = self;
    const struct mask_state *other = solver->arriving;
    if (first_arrival) {
        memcpy(entry, other, state_size(solver->masks));
        return true;
    }
    /* The stored state is shorter than its type. */
    uint64_t *occupied = entry;
    struct mask_row *rows = (struct mask_row *)((char *)entry + offsetof(struct mask_state, rows));
    uint64_t lost = *occupied & ~other->occupied;
    *occupied &= other->occupied;
    for (unsigned slot = 0; slot < solver->masks->slot_count; slot++) {
        const struct mask_row *theirs = &other->rows[slot];
        lost |=
            (rows[slot].supersets & ~theirs->supersets) | (rows[slot].disjoint & ~theirs->disjoint);
        rows[slot].supersets &= theirs->supersets;
        rows[slot].subsets &= theirs->subsets;
        rows[slot].disjoint &= theirs->disjoint;
    }
    return lost;
}

struct masks masks_of(struct arena *arena, const struct program *program,
                      const struct function *function, const struct graph *graph)
{
    struct masks masks = {arena, program, &function->target, .graph = *graph};
    masks_find_steps(&masks);
    if (!masks.slot_count)
        return masks;
    struct mask_solver solver;
    solver.masks = &masks;
    solver.starts_occupied = function->kind != FUNCTION_SNIPPET;
    solver.cursor.state.emptied_by = NO_INSN;
    struct domain domain = {state_size(&masks), start_root, run_node, take_edge,
                            .join = join_entry};
    masks.entries = solve_domain(arena, graph, &domain, &solver);
    return masks;
}
