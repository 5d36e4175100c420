/* Finds the loops that lanes leave one by one, and the registers that are stale where they end.
 * Such a loop ends on an empty mask; a lane that is out of that mask stays out, and misses work. */
#include <stdlib.h>

#include "checks/divergence/trips.h"
#include "model/dataflow/liveness.h"
#include "model/semantics/operation.h"

enum {
    /* Instructions and nodes to run; past it, later loops are not followed. */
    BUDGET_FLOOR = 1 << 22,
    BUDGET_PER_INSN = 32,
    LIVENESS_PASSES = 8,
};

struct loop_search {
    const struct analysis *analysis;
    const struct masks *masks;
    const struct loops *loops;
    struct liveness liveness; /* Solved when first needed. */
    uint32_t *copies;         /* Of each node, its place in the draft of a loop; 0 between loops. */
    uint64_t *solved;         /* Headers. */
    uint64_t judged[WORDS_FOR(REG_END)], uniform[WORDS_FOR(REG_END)]; /* VGPRs. */
    int64_t budget;
    stale_regs stale;
};

static const struct node *node_at(const struct loop_search *search, uint32_t number)
{
    return &search->masks->graph.nodes.items[number];
}

static void mark_accessed(const struct program *program, const struct insn *insn, bool written,
                          uint64_t *regs)
{
    FOR_EACH_OPERAND(operand, program, insn)
        if (operand->first < FOLLOWED_REGS && (written ? operand->written : operand->read))
            bits_set_range(regs, operand->first, operand->count);
}

static void run_back(void *self, const struct node *node, uint64_t *live)
{
    const struct analysis *analysis = self;
    for (uint32_t index = node->end; index-- > node->first;) {
        const struct insn *insn = analysis_insn(analysis, index);
        uint64_t written[FOLLOWED_WORDS + 1] = {0};
        if (!(insn->traits & (T_SALU | T_READS_SCALAR | T_WRITES_SCALAR)))
            continue;
        mark_accessed(analysis->program, insn, true, written);
        for (unsigned word = 0; word < FOLLOWED_WORDS; word++)
            live[word] &= ~written[word];
        mark_accessed(analysis->program, insn, false, live);
    }
}

static void find_live(struct loop_search *search, const struct node *node, uint64_t *live)
{
    struct liveness *liveness = &search->liveness;
    if (search->budget <= 0)
        return;
    if (!liveness->at_ends)
        liveness_solve(search->analysis->scratch, &search->masks->graph, liveness);
    memcpy(live, liveness->at_ends + (size_t)node->number * FOLLOWED_WORDS,
           FOLLOWED_WORDS * sizeof *live);
    run_back(liveness->self, node, live);
    search->budget -= node->end - node->first;
}

static struct graph cut_open(struct loop_search *search, struct arena *arena,
                             const struct node *branch, uint32_t stay, uint32_t header)
{
    const struct graph *graph = &search->masks->graph;
    struct draft draft = {.arena = arena};
    draft_add_node(&draft,
                   (struct node){branch->end, branch->end, .origin = NO_NODE, .root = ROOT_ENTRY});
    for (uint32_t at = 0; at < draft.nodes.count; at++) {
        const struct node *from = at ? node_at(search, draft.nodes.items[at].origin) : NULL;
        for (uint32_t i = 0; i < (from ? from->successor_count : 1); i++) {
            uint32_t to = from ? graph_successors(graph, from)[i] : stay;
            if (!loop_holds(search->analysis->scratch, search->loops, header, to))
                continue;
            struct node copy = *node_at(search, to);
            copy.root = ROOT_NONE;
            if (!search->copies[to])
                search->copies[to] = draft_add_node(&draft, copy);
            draft_add_edge(&draft, at, search->copies[to]);
        }
    }
    for (uint32_t at = 1; at < draft.nodes.count; at++)
        search->copies[draft.nodes.items[at].origin] = 0;
    return draft_finish(&draft);
}

/* What a loop's own instructions show, apart from those of inner loops. */
struct loop_shape {
    uint32_t read_lane[REG_SCALAR_END]; /* The last read of a lane into each register, plus 1. */
    bool chooses_lanes; /* Scalar code picks the lanes of each trip, so its sums are the wave's. */
    bool is_unread;
    uint64_t replaced[FOLLOWED_WORDS + 1]; /* Written otherwise than by an `or` into itself. */
};

static void note_choice(const struct masks *masks, struct trips *trips, struct loop_shape *shape,
                        uint32_t index)
{
    const struct program *program = trips->analysis->program;
    const struct insn *insn = analysis_insn(trips->analysis, index);
    enum term term = scalar_term(insn);
    const struct operand *mask = term == TERM_TRAILING_ZEROS || term == TERM_LEADING_ZEROS
                                     ? program_source(program, insn, 0)
                                     : program_operand(program, insn, ROLE_MASK_OUT);
    bool feeds_exec =
        insn->traits & T_WRITES_EXEC || (mask && mask_slot(masks, mask->first) != NO_MASK);
    shape->chooses_lanes |=
        feeds_exec && (term == TERM_TRAILING_ZEROS || term == TERM_LEADING_ZEROS);
    FOR_EACH_OPERAND(operand, program, insn) {
        if (!reg_is_scalar(operand->first))
            continue;
        uint32_t *read = &shape->read_lane[operand->first];
        struct operation operations[MAX_OPERATIONS];
        if (operand->written) {
            *read = insn->op == OP_V_READFIRSTLANE ? index + 1 : 0;
        } else if (*read && insn->traits & T_COMPARE && feeds_exec) {
            shape->chooses_lanes = true;
            if (operations_of(program, insn, operations) &&
                operations->row->flag[2] == TERM_COMPARE + COMPARE_EQ)
                trips->pick = *read - 1;
        }
    }
}

/* As LLVM gathers the lanes that have left. */
static bool accumulates(const struct program *program, const struct insn *insn)
{
    const struct operand *result = program_operand(program, insn, ROLE_DST);
    return result && scalar_term(insn) == TERM_OR &&
           program_access(program, insn, false, result->first, result->count);
}

static void find_shape(const struct loop_search *search, struct trips *trips, uint32_t header,
                       struct loop_shape *shape)
{
    FOR_EACH(const struct node, node, &trips->graph.nodes) {
        for (uint32_t index = node->first; index < node->end; index++) {
            const struct insn *insn = analysis_insn(search->analysis, index);
            shape->is_unread |= insn->op != OP_OTHER && writes_unnamed_scalars(insn);
            if (!(insn->traits & (T_SALU | T_WRITES_SCALAR)))
                continue;
            mark_accessed(search->analysis->program, insn, true, trips->written);
            if (!accumulates(search->analysis->program, insn))
                mark_accessed(search->analysis->program, insn, true, shape->replaced);
            if (search->loops->header[node->origin] == header)
                note_choice(search->masks, trips, shape, index);
        }
    }
}

static unsigned staleness_of(const struct trips *trips, unsigned reg,
                             const struct loop_shape *shape)
{
    struct trip_value value = trips->values[reg];
    unsigned lacks = value.bit == BIT_CLEAR && value.kind == TRIP_OVERWRITTEN ? LACKS_LANE : 0;
    if (reg == REG_EXEC || reg == REG_EXEC + 1 || (lacks && bits_test(trips->lacking, reg)))
        return lacks;
    if (value.kind == TRIP_OVERWRITTEN)
        return STALE_MASK | lacks;
    if (value.kind == TRIP_ADVANCED && !shape->chooses_lanes)
        return STALE_ADVANCED;
    return value.kind == TRIP_PICKED ? STALE_PICKED : 0;
}

static void add_exit(struct loop_search *search, const struct trips *trips,
                     const struct loop_shape *shape, const struct node *to, uint32_t branch)
{
    uint64_t live[FOLLOWED_WORDS + 1] = {0};
    find_live(search, to, live);
    bits_set_range(live, REG_EXEC, 2);
    uint32_t before = search->stale.count;
    unsigned found = 0;
    for (const uint8_t *reg = trips->regs; reg < trips->regs + trips->count; reg++) {
        unsigned staleness = staleness_of(trips, *reg, shape);
        if (!staleness || !bits_test(live, *reg))
            continue;
        found |= staleness;
        *VECTOR_PUSH(search->analysis->scratch, &search->stale) =
            (struct stale_reg){to->number, trips->values[*reg].cause, branch, *reg, staleness};
    }
    if (!(found & STALE))
        search->stale.count = before;
}

static void add_exits(struct loop_search *search, struct trips *trips,
                      const struct loop_shape *shape, const struct node *branch, uint32_t header)
{
    const struct graph *graph = &search->masks->graph;
    FOR_EACH(const struct node, copy, &trips->graph.nodes) {
        const struct node *node = copy->root ? NULL : node_at(search, copy->origin);
        if (!node || node->successor_count == copy->successor_count)
            continue;
        trips_run(trips, copy);
        for (uint32_t i = 0; i < node->successor_count; i++)
            if (!loop_holds(search->analysis->scratch, search->loops, header,
                            graph_successors(graph, node)[i]))
                add_exit(search, trips, shape, node_at(search, graph_successors(graph, node)[i]),
                         branch->end - 1);
    }
}

static void mark_lacking(const struct loop_search *search, const struct node *branch,
                         struct trips *trips)
{
    const struct masks *masks = search->masks;
    struct mask_cursor cursor;
    mask_cursor_enter(&cursor, masks, branch);
    const struct mask_state *state = mask_cursor_seek(&cursor, branch->end);
    unsigned tested = mask_slot(masks, masks->nodes[branch->number].test.reg);
    if (tested == NO_MASK)
        return;
    for (unsigned slot = MASK_EXEC; slot < masks->slot_count; slot++)
        if (slot != MASK_SPARE && state->rows[tested].subsets & BIT(slot) &&
            !mask_is_empty(state, slot))
            bits_set_range(trips->lacking, masks->reg_of[slot], masks->target->wave / 32);
}

static bool stays_out(struct trips *trips, const struct node *branch, unsigned reg)
{
    FOR_EACH(const struct node, copy, &trips->graph.nodes)
        if (copy->origin == branch->number)
            trips_run(trips, copy);
    return trips->sits_out && trips->values[reg].bit == BIT_CLEAR;
}

/* It is set once from scalars, and otherwise only advanced by them. */
static bool find_uniform(struct loop_search *search, struct operand vgpr)
{
    const struct analysis *analysis = search->analysis;
    unsigned settings = 0;
    search->budget -= analysis->function->end - analysis->function->first;
    for (uint32_t index = analysis->function->first; index < analysis->function->end; index++) {
        const struct insn *insn = analysis_insn(analysis, index);
        struct operation operations[MAX_OPERATIONS];
        bool reads = program_access(analysis->program, insn, false, vgpr.first, vgpr.count);
        if (reads && !settings)
            return false;
        if (!program_access(analysis->program, insn, true, vgpr.first, vgpr.count))
            continue;
        if (insn->traits & (T_DPP | T_VOPD) ||
            !lane_operations_of(analysis->program, insn, operations) || operations->row->routing ||
            operations->inputs & (BIT(TERM_LANE) | BIT(TERM_FLAG)))
            return false;
        FOR_EACH_OPERAND(source, analysis->program, insn)
            if (source->read && reg_is_vector(source->first) && source->first != vgpr.first)
                return false;
        settings += !reads;
    }
    return settings == 1;
}

static bool is_uniform(struct loop_search *search, struct operand vgpr)
{
    if (!bits_test(search->judged, vgpr.first) && find_uniform(search, vgpr))
        bits_set(search->uniform, vgpr.first);
    bits_set(search->judged, vgpr.first);
    return bits_test(search->uniform, vgpr.first);
}

/* Whether the loop has compares that can reach EXEC, and each gives all lanes one result. */
static bool leave_together(struct loop_search *search, const struct trips *trips)
{
    const struct analysis *analysis = search->analysis;
    bool compares = false;
    FOR_EACH(const struct node, node, &trips->graph.nodes) {
        for (uint32_t index = node->first; index < node->end; index++) {
            const struct insn *insn = analysis_insn(analysis, index);
            struct mask_op op;
            if (!(insn->traits & T_VALU) ||
                !mask_op_of(analysis->program, analysis->target, insn, &op) ||
                mask_slot(search->masks, op.result) == NO_MASK)
                continue;
            compares = true;
            FOR_EACH_OPERAND(operand, analysis->program, insn)
                if (operand->read && reg_is_vector(operand->first) &&
                    (search->budget <= 0 || !is_uniform(search, *operand)))
                    return false;
        }
    }
    return compares;
}

/* Most loops hand on nothing that could be stale, and need not be run. */
static bool hands_on_scalars(struct loop_search *search, const struct trips *trips,
                             const struct loop_shape *shape, uint32_t header)
{
    const struct graph *graph = &search->masks->graph;
    uint64_t exec[FOLLOWED_WORDS + 1] = {0}, live[FOLLOWED_WORDS + 1] = {0}, handed = 0;
    bits_set_range(exec, REG_EXEC, 2);
    FOR_EACH(const struct node, copy, &trips->graph.nodes) {
        const struct node *node = copy->root ? copy : node_at(search, copy->origin);
        for (uint32_t i = 0; !copy->root && i < node->successor_count; i++) {
            uint32_t to = graph_successors(graph, node)[i];
            if (loop_holds(search->analysis->scratch, search->loops, header, to))
                continue;
            find_live(search, node_at(search, to), live);
            for (unsigned word = 0; word < FOLLOWED_WORDS; word++)
                handed |= live[word] & shape->replaced[word] & ~exec[word];
        }
    }
    return handed;
}

static void follow_loop(struct loop_search *search, const struct node *branch, uint32_t stay,
                        uint32_t header)
{
    struct arena *arena = arena_child(search->analysis->scratch);
    struct trips trips = {search->analysis, cut_open(search, arena, branch, stay, header),
                          .pick = NO_INSN};
    struct loop_shape shape = {0};
    find_shape(search, &trips, header, &shape);
    search->budget -= (int64_t)graph_size(&trips.graph);
    if (!shape.is_unread && bits_test(trips.written, REG_EXEC) &&
        hands_on_scalars(search, &trips, &shape, header)) {
        mark_lacking(search, branch, &trips);
        search->budget -= (int64_t)trips_solve(arena, &trips);
        if (stays_out(&trips, branch, search->masks->nodes[branch->number].test.reg)) {
            bits_set(search->solved, header);
            uint32_t before = search->stale.count;
            add_exits(search, &trips, &shape, branch, header);
            if (search->stale.count > before && leave_together(search, &trips))
                search->stale.count = before;
        }
    }
    arena_free(arena);
}

static void try_branch(struct loop_search *search, const struct node *node)
{
    const struct masks *masks = search->masks;
    uint32_t header = search->loops->header[node->number];
    if (header == NO_NODE || node->successor_count != 2 || bits_test(search->solved, header))
        return;
    const uint32_t *next = graph_successors(&masks->graph, node);
    for (unsigned i = 0; i < 2; i++)
        if (mask_empty_on(masks, node, node_at(search, next[i])) != NO_MASK &&
            !loop_holds(search->analysis->scratch, search->loops, header, next[i]))
            follow_loop(search, node, next[!i], header);
}

static int compare_nodes(const void *left, const void *right)
{
    const struct stale_reg *a = left, *b = right;
    return a->node != b->node ? compare_unsigned(a->node, b->node)
                              : compare_unsigned(a->cause, b->cause);
}

stale_regs find_stale_regs(const struct analysis *analysis, const struct masks *masks)
{
    const struct graph *graph = &masks->graph;
    if (!(analysis->traits & T_WRITES_EXEC) || !graph_has_cycle(graph))
        return (stale_regs){0};
    struct loop_search search = {
        .analysis = analysis,
        .masks = masks,
        .loops = flow_loops(analysis->flow),
        .liveness = {FOLLOWED_WORDS, LIVENESS_PASSES, run_back, .self = (void *)analysis},
        .copies = ARENA_NEW(analysis->scratch, uint32_t, graph->nodes.count),
        .solved = ARENA_NEW(analysis->scratch, uint64_t, WORDS_FOR(graph->nodes.count)),
        .budget = BUDGET_FLOOR + BUDGET_PER_INSN * (int64_t)graph_size(graph),
    };
    FOR_EACH(const struct node, node, &graph->nodes)
        if (search.budget > 0)
            try_branch(&search, node);
    if (search.stale.count)
        qsort(search.stale.items, search.stale.count, sizeof *search.stale.items, compare_nodes);
    return search.stale;
}
