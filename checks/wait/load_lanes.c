/* Before gfx11 a load writes only its own lanes, and the others can be used while it is pending.
 * From gfx11 on, only another load of the same kind may use them. And no wave skips both arms of a
 * divergent branch, so a wait in each arm is enough, for a scalar load too.
 * Source: Mesa ACO, aco_insert_waitcnt.cpp, get_imm, check_instr and wait_ctx::join.
 *
 * One entry in flight stands for several loads. So for a register and a queue, this follows any
 * lane that such a load may still write, until a wait retires it or a use needs a wait. Lanes are
 * kept apart by the age of their load, which differs between the arms of a branch. It runs only
 * where a wait seems to be missing. */
#include "checks/wait/wait_ctx.h"
#include "model/masks/lane_group.h"

#define SPARING_FAMILIES (GFX6_TO_9 | GFX10)

enum {
    /* Instructions to follow; past it, lanes are taken to meet. */
    BUDGET_FLOOR = 1 << 22,
    BUDGET_PER_INSN = 16,
    AGE_COUNT = 8, /* The last stands for all greater ages too. */
};

/* What is known of every lane that is still to be written. */
struct awaited {
    struct lane_group group;
    uint64_t lanes; /* By number; 0 if there is none. */
    /* Some lanes of which the wave has at least one. A path that none of them fits cannot run. */
    struct lane_group witnesses;
};

struct by_age {
    struct awaited of[AGE_COUNT];
    struct lane_group launched; /* The lanes that were active at the start: the first witnesses. */
};

struct load_lanes {
    const struct analysis *analysis;
    const struct counters *counters;
    const struct masks *masks;
    struct value_cursor *values; /* NULL unless EXEC is set from a number. */
    struct mask_cursor cursor;
    uint32_t *places; /* Of each node's first instruction, in the sets below. */
    int64_t budget;
    /* The uses that meet no such lane, for each queue, once needed, and each register. */
    uint64_t **apart[QUEUE_FIRST_SOURCE];

    /* Of the search that is running. */
    unsigned reg;
    enum queue queue;
    uint64_t *found;
    struct by_age awaited, arriving;
    uint64_t fresh_slots; /* Those that the latest scalar write has set. */
};

static struct awaited either(struct awaited a, struct awaited b)
{
    if (!a.lanes || !b.lanes)
        return a.lanes ? a : b;
    return (struct awaited){group_union(a.group, b.group), a.lanes | b.lanes,
                            group_union(a.witnesses, b.witnesses)};
}

static bool is_empty(struct lane_group group)
{
    return !lane_can_be(group.parts[false]) && !lane_can_be(group.parts[true]);
}

static void narrow(struct awaited *awaited, struct lane_group group, struct lane_group witnesses)
{
    *awaited = is_empty(group) || is_empty(witnesses)
                   ? (struct awaited){0}
                   : (struct awaited){group, awaited->lanes, witnesses};
}

/* ds_swizzle and the permutes of LDS do not: they read and write only active lanes. Source: the
 * Vega and RDNA2 manuals, under DS_SWIZZLE_B32, DS_PERMUTE_B32 and DS_BPERMUTE_B32. */
static bool reaches_inactive_lanes(const struct insn *insn)
{
    return insn->traits & (T_DPP | T_MFMA | T_WMMA) || insn->op == OP_V_READLANE ||
           insn->op == OP_V_WRITELANE || insn->op == OP_V_PERMLANE ||
           insn->op == OP_V_PERMLANE_SWAP || insn->op == OP_DS_ALWAYS_GDS || transposes_lanes(insn);
}

static uint64_t active_lanes(struct load_lanes *search, const struct node *node, uint32_t index)
{
    return search->values
               ? regs_mask(value_cursor_seek(search->values, node, index), REG_EXEC, false)
               : UINT64_MAX;
}

static uint64_t queues_of(const struct load_lanes *search, uint32_t index)
{
    return queues_joined(search->counters, search->analysis->program, index);
}

/* Whether the instruction gets a finding if it overtakes any load of the register. */
static bool demands_wait(const struct load_lanes *search, uint32_t index,
                         const struct operand *read, const struct operand *written)
{
    const struct analysis *analysis = search->analysis;
    return (read ? read : written)->halves == HALF_BOTH &&
           (analysis_insn(analysis, index)->traits & (T_VALU | T_SALU) ||
            (read && read->role != ROLE_DST)) &&
           !analysis_accepts(analysis, &wait_rules[FAULT_READ].rule, index) &&
           !analysis_accepts(analysis, &wait_rules[FAULT_OVERWRITE].rule, index);
}

/* The code there may use any lane of any register. */
static bool leaves_function(const struct insn *insn)
{
    return insn->op == OP_S_SETPC || insn_calls(insn);
}

static bool may_use_other_lanes(const struct load_lanes *search, uint32_t index,
                                const struct operand *read)
{
    const struct insn *insn = analysis_insn(search->analysis, index);
    if (!reg_is_vector(search->reg) || reaches_inactive_lanes(insn) || leaves_function(insn))
        return false;
    return target_in(search->analysis->target, SPARING_FAMILIES) ||
           (insn->traits & T_VMEM && (!read || read->role == ROLE_DST) &&
            (queues_of(search, index) & RESULT_QUEUES) == BIT(search->queue));
}

/* Whether it is a v_cndmask that takes its other source in all of those lanes. That is how ACO
 * hides inactive lanes from a subgroup operation. */
static bool is_deselected(const struct load_lanes *search, const struct insn *insn,
                          struct lane_bits lane)
{
    const struct program *program = search->analysis->program;
    const struct operand *mask = program_operand(program, insn, ROLE_MASK_IN);
    if (!mask || insn->op == OP_V_DIV_FMAS || program_operand(program, insn, ROLE_MASK_OUT))
        return false;
    unsigned slot = mask_slot(search->masks, mask->first);
    if (slot == NO_MASK || !(search->fresh_slots & BIT(slot)))
        return false;
    FOR_EACH_OPERAND(operand, program, insn)
        if (operand_covers(*operand, search->reg, 1) &&
            !(operand->role == ROLE_SRC0 && lane.ones & BIT(slot)) &&
            !(operand->role == ROLE_SRC1 && lane.zeros & BIT(slot)))
            return false;
    return true;
}

static void run_use(struct load_lanes *search, const struct node *node, uint32_t index,
                    const struct operand *read, const struct operand *written)
{
    const struct insn *insn = analysis_insn(search->analysis, index);
    uint64_t active = active_lanes(search, node, index);
    bool spares = may_use_other_lanes(search, index, read), apart = true;
    for (unsigned age = 0; age < AGE_COUNT; age++) {
        const struct awaited *awaited = &search->awaited.of[age];
        apart &= !awaited->lanes ||
                 (spares && (group_is_inactive(awaited->group) || !(awaited->lanes & active) ||
                             is_deselected(search, insn, awaited->group.parts[true])));
    }
    (apart ? bits_set : bits_clear)(search->found,
                                    search->places[node->number] + (index - node->first));
    if (!apart && (read || written) && demands_wait(search, index, read, written))
        memset(search->awaited.of, 0, sizeof search->awaited.of);
}

static void run_issue(struct load_lanes *search, const struct node *node, uint32_t index,
                      bool loads)
{
    struct awaited *of = search->awaited.of;
    if (queue_is_ordered(search->queue) && !analysis_has_op(search->analysis, OP_S_SETVSKIP)) {
        of[AGE_COUNT - 1] = either(of[AGE_COUNT - 1], of[AGE_COUNT - 2]);
        memmove(of + 1, of, (AGE_COUNT - 2) * sizeof *of);
        of[0] = (struct awaited){0};
    }
    if (!loads)
        return;
    struct awaited loaded = {group_of_all(), UINT64_MAX, search->awaited.launched};
    if (reg_is_vector(search->reg) && !transposes_lanes(analysis_insn(search->analysis, index))) {
        loaded.group = group_of_active(mask_cursor_seek(&search->cursor, index));
        loaded.lanes = active_lanes(search, node, index);
    }
    of[0] = either(of[0], loaded);
}

/* The lanes that enter a branch are the ones that show where it can go. Witnesses that are all
 * active already are at least as good. */
static void choose_witnesses(struct load_lanes *search, uint32_t index)
{
    for (unsigned age = 0; age < AGE_COUNT; age++) {
        const struct awaited *awaited = &search->awaited.of[age];
        if (!awaited->lanes || !lane_can_be(awaited->witnesses.parts[false]))
            continue;
        const struct mask_state *state = mask_cursor_seek(&search->cursor, index);
        if (state->occupied & BIT(MASK_EXEC))
            search->awaited.of[age].witnesses = group_of_active(state);
    }
}

static void run_insn(struct load_lanes *search, const struct node *node, uint32_t index)
{
    const struct program *program = search->analysis->program;
    const struct insn *insn = analysis_insn(search->analysis, index);
    struct wait wait;
    if (insn->traits & T_WAIT && wait_of(search->counters, program, insn, &wait))
        for (unsigned age = wait.count[search->counters->counter_of[search->queue]];
             age < AGE_COUNT; age++)
            search->awaited.of[age] = (struct awaited){0};
    const struct operand *read = program_access(program, insn, false, search->reg, 1);
    const struct operand *written = program_access(program, insn, true, search->reg, 1);
    if (read || written || leaves_function(insn))
        run_use(search, node, index, read, written);
    if (!(insn->traits & T_VALU) && queues_of(search, index) & BIT(search->queue))
        run_issue(search, node, index, written);
    if (insn->traits & T_WRITES_EXEC)
        choose_witnesses(search, index);
    if (insn->traits & T_WRITES_SCALAR)
        search->fresh_slots = 0;
}

static void run_step(struct load_lanes *search, const struct mask_step *step)
{
    search->fresh_slots |= BIT(step->result);
    search->awaited.launched = group_after(search->awaited.launched, step);
    for (unsigned age = 0; age < AGE_COUNT; age++) {
        struct awaited *awaited = &search->awaited.of[age];
        if (awaited->lanes)
            narrow(awaited, group_after(awaited->group, step),
                   group_after(awaited->witnesses, step));
    }
}

static bool run_node(void *self, const struct node *node, void *entry)
{
    struct load_lanes *search = self;
    search->awaited = *(struct by_age *)entry;
    search->fresh_slots = 0;
    mask_cursor_enter(&search->cursor, search->masks, node);
    const struct mask_step *step = search->cursor.step;
    for (uint32_t index = node->first; index < node->end; index++) {
        run_insn(search, node, index);
        for (; step < search->cursor.end && step->insn == index; step++)
            run_step(search, step);
    }
    arena_spend(search->analysis->scratch, node->end - node->first + 1);
    search->budget -= node->end - node->first + 1;
    return search->budget > 0;
}

static void start_root(void *self, const struct node *root)
{
    (void)root;
    ((struct load_lanes *)self)->arriving =
        (struct by_age){.launched = {{group_of_none().parts[false], group_of_all().parts[true]}}};
}

static bool take_edge(void *self, const struct node *from, const struct node *to)
{
    struct load_lanes *search = self;
    unsigned empty = mask_empty_on(search->masks, from, to);
    search->arriving = search->awaited;
    search->arriving.launched = group_outside(search->awaited.launched, empty);
    for (unsigned age = 0; age < AGE_COUNT; age++) {
        struct awaited *arriving = &search->arriving.of[age];
        if (arriving->lanes)
            narrow(arriving, group_outside(arriving->group, empty),
                   group_outside(arriving->witnesses, empty));
    }
    return true;
}

static bool join_entry(void *self, void *state, bool first_arrival)
{
    const struct by_age *arriving = &((struct load_lanes *)self)->arriving;
    struct by_age *entry = state, joined;
    joined.launched =
        first_arrival ? arriving->launched : group_union(entry->launched, arriving->launched);
    for (unsigned age = 0; age < AGE_COUNT; age++)
        joined.of[age] = either(entry->of[age], arriving->of[age]);
    bool changed = first_arrival || memcmp(&joined, entry, sizeof joined) != 0;
    *entry = joined;
    return changed;
}

static bool is_apart(struct wait_ctx *ctx, unsigned reg, enum queue queue)
{
    static const struct domain domain = {sizeof(struct by_age), start_root, run_node, take_edge,
                                         .join = join_entry};
    struct load_lanes *search = ctx->load_lanes;
    const struct graph *graph = &search->masks->graph;
    if (!search->apart[queue])
        search->apart[queue] = ARENA_NEW(ctx->analysis->scratch, uint64_t *, REG_END);
    uint64_t **apart = &search->apart[queue][reg];
    if (!*apart && search->budget > 0) {
        struct arena *arena = arena_child(ctx->analysis->scratch);
        search->reg = reg;
        search->queue = queue;
        search->found = ARENA_NEW(ctx->analysis->scratch, uint64_t,
                                  WORDS_FOR(search->places[graph->nodes.count]));
        solve_domain(arena, graph, &domain, search);
        arena_free(arena);
        *apart = search->budget > 0 ? search->found : NULL;
    }
    uint32_t node = ctx->visit->node->origin;
    return *apart &&
           bits_test(*apart, search->places[node] + (ctx->index - graph->nodes.items[node].first));
}

static bool sets_exec_by_number(const struct masks *masks)
{
    FOR_EACH(const struct mask_step, step, &masks->steps)
        if (step->table == TABLE_FIRST && step->inputs[0] == NO_MASK)
            return true;
    return false;
}

static struct load_lanes *load_lanes_new(const struct wait_ctx *ctx, const struct masks *masks)
{
    struct arena *arena = ctx->analysis->scratch;
    struct load_lanes *search = ARENA_NEW(arena, struct load_lanes, 1);
    search->analysis = ctx->analysis;
    search->counters = &ctx->inflight.counters;
    search->masks = masks;
    search->budget = BUDGET_FLOOR + BUDGET_PER_INSN * (int64_t)graph_size(&masks->graph);
    if (sets_exec_by_number(masks))
        search->values = value_cursor_new(arena, flow_values(ctx->analysis->flow));
    search->places = ARENA_NEW(arena, uint32_t, masks->graph.nodes.count + 1);
    FOR_EACH(const struct node, node, &masks->graph.nodes)
        search->places[node->number + 1] = search->places[node->number] + (node->end - node->first);
    return search;
}

/* The usual missing wait, which needs no search. */
static bool follows_under_same_exec(const struct wait_ctx *ctx, uint32_t load)
{
    if (load < ctx->visit->node->first || load >= ctx->index)
        return false;
    for (uint32_t index = ctx->index; --index > load;)
        if (analysis_insn(ctx->analysis, index)->traits & T_WRITES_EXEC)
            return false;
    return true;
}

bool loads_other_lanes(struct wait_ctx *ctx, struct operand operand, const struct pending *entry)
{
    const struct analysis *analysis = ctx->analysis;
    struct holding held = entry->holding;
    if (!(analysis->traits & T_WRITES_EXEC) || entry->queue == QUEUE_LDS_DIRECT ||
        entry->queue >= QUEUE_FIRST_SOURCE || !held.count ||
        follows_under_same_exec(ctx, entry->origin) || !flow_masks(analysis->flow)->slot_count)
        return false;
    if (!ctx->load_lanes)
        ctx->load_lanes = load_lanes_new(ctx, flow_masks(analysis->flow));
    if (!operand.count)
        operand = (struct operand){.first = held.first, .count = held.count};
    unsigned end = min_unsigned(operand.first + operand.count, held.first + held.count);
    for (unsigned reg = max_unsigned(operand.first, held.first); reg < end; reg++)
        if (!is_apart(ctx, reg, entry->queue))
            return false;
    return true;
}
