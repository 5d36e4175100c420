/* Before gfx11 a load writes only its own lanes, and the others can be used while it is pending.
 * Source: Mesa ACO, aco_insert_waitcnt.cpp, get_imm.
 *
 * One entry in flight stands for several loads. So for a register and a counter, this follows any
 * lane that such a load may still write, until a wait for zero or a use that needs a wait. It runs
 * only where a wait seems to be missing. */
#include "checks/wait/wait_ctx.h"
#include "model/masks/lane_group.h"

#define SPARING_FAMILIES (GFX6_TO_9 | GFX10)

enum {
    /* Instructions to follow; past it, lanes are taken to meet. */
    BUDGET_FLOOR = 1 << 22,
    BUDGET_PER_INSN = 16,
};

/* What is known of every lane that is still to be written. */
struct awaited {
    struct lane_group group;
    uint64_t lanes; /* By number; 0 if there is none. */
};

struct load_lanes {
    const struct analysis *analysis;
    const struct counters *counters;
    const struct masks *masks;
    struct value_cursor *values; /* NULL unless EXEC is set from a number. */
    struct mask_cursor cursor;
    uint32_t *places; /* Of each node's first instruction, in the sets below. */
    int64_t budget;
    /* The uses that meet no such lane, for each register and for vmcnt and lgkmcnt. */
    uint64_t *apart[REG_END - REG_VGPR][2];

    /* Of the search that is running. */
    unsigned reg;
    enum counter counter;
    uint64_t *found;
    struct awaited awaited, arriving;
};

static struct awaited either(struct awaited a, struct awaited b)
{
    if (!a.lanes || !b.lanes)
        return a.lanes ? a : b;
    return (struct awaited){group_union(a.group, b.group), a.lanes | b.lanes};
}

static bool crosses_lanes(const struct insn *insn)
{
    return insn->traits & (T_DPP | T_MFMA | T_WMMA) || insn->op == OP_V_READLANE ||
           insn->op == OP_V_WRITELANE || insn->op == OP_V_PERMLANE ||
           insn->op == OP_V_PERMLANE_SWAP || insn->op == OP_DS_ALWAYS_GDS ||
           insn_is_ds_without_memory(insn) || transposes_lanes(insn);
}

static uint64_t active_lanes(struct load_lanes *search, const struct node *node, uint32_t index)
{
    return search->values
               ? regs_mask(value_cursor_seek(search->values, node, index), REG_EXEC, false)
               : UINT64_MAX;
}

static bool counts_on(const struct load_lanes *search, uint32_t index)
{
    FOR_EACH_BIT(queue,
                 queues_joined(search->counters, search->analysis->program, index) & RESULT_QUEUES)
        if (search->counters->counter_of[queue] == search->counter)
            return true;
    return false;
}

/* Whether the instruction gets a finding if it overtakes any load of the register. */
static bool demands_wait(const struct load_lanes *search, uint32_t index,
                         const struct operand *read)
{
    const struct analysis *analysis = search->analysis;
    return (analysis_insn(analysis, index)->traits & T_VALU || (read && read->role != ROLE_DST)) &&
           !analysis_accepts(analysis, &wait_rules[FAULT_READ].rule, index) &&
           !analysis_accepts(analysis, &wait_rules[FAULT_OVERWRITE].rule, index);
}

static void run_use(struct load_lanes *search, const struct node *node, uint32_t index,
                    const struct operand *read, const struct operand *written)
{
    const struct insn *insn = analysis_insn(search->analysis, index);
    struct awaited *awaited = &search->awaited;
    uint64_t active = active_lanes(search, node, index);
    bool apart = !crosses_lanes(insn) && awaited->lanes &&
                 (group_is_inactive(awaited->group) || !(awaited->lanes & active));
    (apart ? bits_set : bits_clear)(search->found,
                                    search->places[node->number] + (index - node->first));
    if (!apart && demands_wait(search, index, read))
        awaited->lanes = 0;
    if (!written || !counts_on(search, index))
        return;
    struct awaited loaded = {group_of_active(mask_cursor_seek(&search->cursor, index)), active};
    *awaited = either(
        *awaited, transposes_lanes(insn) ? (struct awaited){group_of_all(), UINT64_MAX} : loaded);
}

static bool run_node(void *self, const struct node *node, void *entry)
{
    struct load_lanes *search = self;
    const struct program *program = search->analysis->program;
    search->awaited = *(struct awaited *)entry;
    mask_cursor_enter(&search->cursor, search->masks, node);
    const struct mask_step *step = search->cursor.step;
    for (uint32_t index = node->first; index < node->end; index++) {
        const struct insn *insn = analysis_insn(search->analysis, index);
        struct wait wait;
        if (insn->traits & T_WAIT && wait_of(search->counters, program, insn, &wait) &&
            !wait.count[search->counter])
            search->awaited.lanes = 0;
        const struct operand *read = program_access(program, insn, false, search->reg, 1);
        const struct operand *written = program_access(program, insn, true, search->reg, 1);
        if (read || written)
            run_use(search, node, index, read, written);
        for (; step < search->cursor.end && step->insn == index; step++)
            search->awaited.group = group_after(search->awaited.group, step);
    }
    if (node->exit == EXIT_CALL)
        search->awaited.lanes = 0;
    arena_spend(search->analysis->scratch, node->end - node->first + 1);
    search->budget -= node->end - node->first + 1;
    return search->budget > 0;
}

static void start_root(void *self, const struct node *root)
{
    (void)root;
    ((struct load_lanes *)self)->arriving.lanes = 0;
}

static bool take_edge(void *self, const struct node *from, const struct node *to)
{
    struct load_lanes *search = self;
    search->arriving = search->awaited;
    search->arriving.group =
        group_outside(search->awaited.group, mask_empty_on(search->masks, from, to));
    return true;
}

static bool join_entry(void *self, void *state, bool first_arrival)
{
    struct awaited *entry = state;
    struct awaited joined = either(((struct load_lanes *)self)->arriving, *entry);
    bool changed = first_arrival || memcmp(&joined, entry, sizeof joined) != 0;
    *entry = joined;
    return changed;
}

static bool is_apart(struct wait_ctx *ctx, unsigned reg, enum counter counter)
{
    static const struct domain domain = {sizeof(struct awaited), start_root, run_node, take_edge,
                                         .join = join_entry};
    struct load_lanes *search = ctx->load_lanes;
    const struct graph *graph = &search->masks->graph;
    uint64_t **apart = &search->apart[reg - REG_VGPR][counter == COUNTER_DS];
    if (!*apart && search->budget > 0) {
        struct arena *arena = arena_child(ctx->analysis->scratch);
        search->reg = reg;
        search->counter = counter;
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
    if (!target_in(analysis->target, SPARING_FAMILIES) || !(analysis->traits & T_WRITES_EXEC) ||
        !held.count || !reg_is_vector(held.first) || follows_under_same_exec(ctx, entry->origin) ||
        !flow_masks(analysis->flow)->slot_count)
        return false;
    if (!ctx->load_lanes)
        ctx->load_lanes = load_lanes_new(ctx, flow_masks(analysis->flow));
    unsigned end = min_unsigned(operand.first + operand.count, held.first + held.count);
    for (unsigned reg = max_unsigned(operand.first, held.first); reg < end; reg++)
        if (!is_apart(ctx, reg, ctx->inflight.counters.counter_of[entry->queue]))
            return false;
    return true;
}
