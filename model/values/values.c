/* States as a domain of the solver. A stored state lists the slots that say something, in order.
 * Joining only takes from that list, so it is done in place. */
#include "model/values/values.h"

#include "model/dataflow/solver.h"
#include "model/values/slice.h"

enum {
    /* How often a cycle may change its head's state: by joining, then by widening. After that it
     * gives up each value that still changes. */
    JOINED_ROUNDS = 1,
    WIDENED_ROUNDS = 4,
    /* Budgets: a floor, and more for each instruction and node. */
    STORED_FLOOR = 1 << 20,
    STORED_PER_INSN = 1,
    WORK_FLOOR = 1 << 22,
    WORK_PER_INSN = 32,
    SCALAR_WORDS = REG_VGPR / 64,
};

struct stored_state {
    struct reg_value *items;
    uint32_t count;
    struct wave_status status;
    uint8_t rounds;
    bool reached;
};

struct values_solver {
    struct arena *arena;
    const struct graph *graph;
    struct reg_state *state;
    uint64_t **slices;
    struct node_end *ends;
    enum values_scope scope;
    int64_t room, work;
    /* The test at the end of the node that ran last, and its scalars before any edge narrows them.
     */
    struct condition branch;
    uint64_t exit_known[SCALAR_WORDS];
    struct reg_value exit_scalars[REG_SCC + 1];
};

static void load(const struct stored_state *entry, struct reg_state *state)
{
    memset(state->known, 0, sizeof state->known);
    memset(state->bases, 0, sizeof state->bases);
    state->status =
        entry->reached ? entry->status : (struct wave_status){.narrowed_by = NO_INSN, .depth = 1};
    FOR_EACH(const struct reg_value, value, entry) {
        if (value->slot >= REG_VGPR && !state->follows_vectors)
            break;
        regs_put(state, value->slot, *value);
    }
}

static void enter_slice(struct reg_state *state, uint64_t *const *slices, const struct graph *graph,
                        uint32_t node)
{
    state->slice = slices ? slices[node] : NULL;
    state->slice_first = graph->nodes.items[node].first;
}

static void start(void *self, const struct node *root)
{
    struct reg_state *state = ((struct values_solver *)self)->state;
    struct reg_value exec = value_in(any_number);
    exec.marks = MASK_HAS_ALL | MASK_HAS_SOME | MASK_WITHIN_ENTRY;
    load(&(struct stored_state){0}, state);
    for (unsigned half = 0; half < state->target->wave / 32U; half++)
        regs_put(state, REG_EXEC + half, exec);
    modes_start(state, root->root);
}

static bool run(void *self, const struct node *node, void *entry)
{
    struct values_solver *solver = self;
    struct reg_state *state = solver->state;
    uint32_t steps = node->end - node->first + ((struct stored_state *)entry)->count / 4 + 1;
    solver->work -= steps;
    arena_spend(solver->arena, steps);
    load(entry, state);
    enter_slice(state, solver->slices, solver->graph,
                (uint32_t)(node - solver->graph->nodes.items));
    for (uint32_t index = node->first; index < node->end; index++)
        regs_step(state, index);
    if (node->exit == EXIT_CALL) {
        regs_forget_all(state);
        modes_start(state, ROOT_ENTRY);
    }
    solver->ends[node - solver->graph->nodes.items] =
        (struct node_end){state->status.scc, state->status.narrowed_by, 0};
    solver->branch = branch_condition(state->program, state->target, node);
    if (solver->branch.width) {
        memcpy(solver->exit_known, state->known, sizeof solver->exit_known);
        FOR_EACH_SLOT(slot, state, 0, REG_VGPR)
            if (slot <= REG_SCC)
                solver->exit_scalars[slot] = state->slots[slot];
    }
    return true;
}

static void restore_exit(struct values_solver *solver)
{
    memcpy(solver->state->known, solver->exit_known, sizeof solver->exit_known);
    FOR_EACH_SLOT(slot, solver->state, 0, REG_VGPR)
        if (slot <= REG_SCC)
            solver->state->slots[slot] = solver->exit_scalars[slot];
}

static bool refine(void *self, const struct node *from, const struct node *to)
{
    struct values_solver *solver = self;
    /* A wave takes both sides of a divergent branch. */
    if (!solver->branch.width || from->divergent)
        return true;
    restore_exit(solver);
    enum way way = way_to(solver->state->program, from, to);
    if (way == WAY_EITHER || regs_assume(solver->state, solver->branch, way == WAY_TAKEN))
        return true;
    restore_exit(solver);
    solver->ends[from - solver->graph->nodes.items].closed_ways |= 1U << way;
    return solver->scope == VALUES_SCALAR;
}

static bool is_always_kept(unsigned slot)
{
    return slot == SLOT_BANKS || slot == SLOT_INDEX || slot == REG_M0 || slot - REG_EXEC < 2;
}

static void store(struct values_solver *solver, struct stored_state *entry)
{
    const struct reg_state *state = solver->state;
    bool frugal = solver->room < 0 || solver->work < 0;
    uint32_t count = 0;
    FOR_EACH_SLOT(slot, state, 0, SLOT_END)
        count += !frugal || is_always_kept(slot);
    *entry = (struct stored_state){arena_grow(solver->arena, NULL, 0, count * sizeof *entry->items),
                                   .status = state->status, .reached = true};
    solver->room -= count;
    FOR_EACH_SLOT(slot, state, 0, SLOT_END) {
        if (frugal && !is_always_kept(slot))
            continue;
        entry->items[entry->count] = state->slots[slot];
        entry->items[entry->count++].slot = slot;
    }
}

static bool same_value(const struct reg_value *a, const struct reg_value *b)
{
    return range_equals(a->range, b->range) && a->base == b->base && a->offset == b->offset &&
           a->marks == b->marks && a->lanes == b->lanes && a->depth == b->depth;
}

/* A whole register counts as two parts that are alike, in whichever lanes suit the other side. */
static struct reg_value arriving_in(const struct reg_state *state, unsigned slot)
{
    bool whole = slot >= REG_END && !(regs_slot(state, slot - KEPT_PART).marks & PART_WRITTEN);
    return regs_slot(state, whole ? slot - KEPT_PART : slot);
}

static struct reg_value join_slot(struct reg_value old, struct reg_value next)
{
    /* Code that nothing reaches presumes bank 0, but does not impose it on the code that it joins.
     */
    if ((old.marks ^ next.marks) & BANKS_PRESUMED)
        return old.marks & BANKS_PRESUMED ? next : old;
    struct reg_value both = value_join(old, next);
    if (!((old.marks | next.marks) & PART_WRITTEN))
        return both;
    const struct reg_value *a = old.marks & PART_WRITTEN ? &old : &next;
    const struct reg_value *b = next.marks & PART_WRITTEN ? &next : &old;
    both.marks |= a->marks & b->marks & (PART_WRITTEN | PART_IS_EXEC);
    both.depth = a->depth && b->depth ? max_unsigned(a->depth, b->depth) : 0;
    both.lanes = a->lanes == b->lanes ? a->lanes : 0;
    return both;
}

static bool join_status(struct wave_status *old, struct wave_status next)
{
    const struct condition *a = &old->scc, *b = &next.scc;
    bool loses_test = a->width && !(same_operands(*a, *b) && a->comparison == b->comparison &&
                                    a->constant == b->constant);
    bool narrows = old->narrowed_by == NO_INSN && next.narrowed_by != NO_INSN;
    bool changed = loses_test || narrows || next.modes & ~old->modes || next.depth < old->depth;
    if (loses_test)
        old->scc = (struct condition){0};
    if (narrows)
        old->narrowed_by = next.narrowed_by;
    old->modes |= next.modes;
    old->depth = min_unsigned(old->depth, next.depth);
    return changed;
}

/* The number that a loop's test compares with, where a counter is likely to stop. */
static uint32_t loop_limit(const struct reg_state *state)
{
    struct condition test = state->status.scc;
    if (!test.width || test.right == NO_REG)
        return test.constant;
    struct range left = regs_slot(state, test.left).range;
    return range_is_constant(left) ? left.low : range_max(regs_slot(state, test.right).range);
}

static bool join_round(struct values_solver *solver, struct stored_state *entry, unsigned round)
{
    const struct reg_state *state = solver->state;
    bool same_depth = entry->status.depth == state->status.depth;
    bool changed = join_status(&entry->status, state->status);
    uint32_t kept = 0;
    solver->work -= entry->count / 4;
    FOR_EACH(const struct reg_value, old, entry) {
        unsigned slot = old->slot;
        struct reg_value value = arriving_in(state, slot);
        if (!same_value(old, &value))
            value = join_slot(*old, value);
        /* On the deeper path, EXEC takes the place of the mask at the depth that is left. */
        if (!same_depth)
            value.depth = min_unsigned(value.depth, entry->status.depth - (slot < REG_VGPR));
        bool grows = slot != SLOT_BANKS && !range_equals(value.range, old->range);
        if (grows && (round >= WIDENED_ROUNDS || solver->work < 0))
            value.range = any_number;
        else if (grows && round >= JOINED_ROUNDS)
            value.range = range_widen(old->range, value.range, loop_limit(state));
        if (solver->work < 0 && !is_always_kept(slot))
            value = value_in(any_number);
        changed |= !same_value(old, &value);
        value.slot = slot;
        if (value_says_something(value))
            entry->items[kept++] = value;
    }
    entry->count = kept;
    return changed;
}

static bool join(void *self, void *entry, bool first_arrival)
{
    if (first_arrival)
        store(self, entry);
    return first_arrival || join_round(self, entry, 0);
}

static bool widen(void *self, void *state)
{
    struct stored_state *entry = state;
    bool changed = join_round(self, entry, entry->rounds);
    entry->rounds += changed && entry->rounds < WIDENED_ROUNDS;
    return changed;
}

static void print(void *self, const void *state, struct arena *arena, text_buffer *text)
{
    const struct stored_state *entry = state;
    (void)self;
    FOR_EACH(const struct reg_value, value, entry) {
        if (value->slot >= REG_END)
            break;
        const struct reg_value *kept = NULL;
        FOR_EACH(const struct reg_value, other, entry)
            if (reg_is_vector(value->slot) && other->slot == value->slot + KEPT_PART)
                kept = other;
        text_printf(arena, text, "    ");
        value_print(arena, text, value->slot, *value, kept);
        text_printf(arena, text, "\n");
    }
}

static const struct domain values_domain = {
    sizeof(struct stored_state), start, run, refine, join, widen, print,
};

struct values values_of(struct arena *arena, const struct program *program,
                        const struct target *target, const struct graph *graph,
                        enum values_scope scope)
{
    int64_t size = (int64_t)graph_size(graph);
    bool follows_lanes = scope == VALUES_ALL || scope == VALUES_SLICED;
    bool is_sliced = scope == VALUES_SLICED || scope == VALUES_BRANCHES;
    struct values_solver solver = {
        .arena = arena,
        .graph = graph,
        .state = regs_new(arena, program, target, follows_lanes),
        .slices = is_sliced ? control_slice_of(arena, program, graph, follows_lanes) : NULL,
        .ends = ARENA_NEW(arena, struct node_end, graph->nodes.count),
        .scope = scope,
        .room = STORED_FLOOR + STORED_PER_INSN * size,
        .work = WORK_FLOOR + WORK_PER_INSN * size,
    };
    for (uint32_t node = 0; node < graph->nodes.count; node++)
        solver.ends[node].narrowed_by = NO_INSN;
    return (struct values){program,
                           target,
                           *graph,
                           solver.slices,
                           solve_domain(arena, graph, &values_domain, &solver),
                           solver.ends,
                           false};
}

static uint32_t analysed_as(const struct values *values, const struct node *node)
{
    return values->by_number ? node->number : node->origin;
}

void values_load(const struct values *values, const struct node *node, struct reg_state *state)
{
    load(&values->entries[analysed_as(values, node)], state);
    enter_slice(state, values->slices, &values->graph, analysed_as(values, node));
}

bool values_reach(const struct values *values, const struct node *node)
{
    return values->entries[analysed_as(values, node)].reached;
}

struct value_cursor *value_cursor_new(struct arena *arena, const struct values *values)
{
    struct value_cursor *cursor = ARENA_NEW(arena, struct value_cursor, 1);
    *cursor = (struct value_cursor){values, regs_new(arena, values->program, values->target, true),
                                    NO_NODE, 0};
    return cursor;
}

const struct reg_state *value_cursor_seek(struct value_cursor *cursor, const struct node *node,
                                          uint32_t index)
{
    uint32_t analysed = analysed_as(cursor->values, node);
    if (cursor->node != analysed || cursor->index > index) {
        values_load(cursor->values, node, cursor->state);
        cursor->node = analysed;
        cursor->index = cursor->values->graph.nodes.items[analysed].first;
    }
    for (; cursor->index < index; cursor->index++)
        regs_step(cursor->state, cursor->index);
    return cursor->state;
}

void values_print(const struct values *values, const struct node *node, struct arena *arena,
                  text_buffer *text)
{
    values_domain.print(NULL, &values->entries[analysed_as(values, node)], arena, text);
}
