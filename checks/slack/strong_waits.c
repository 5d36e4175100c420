/* The weakest form of each wait. The operations that it retires are followed on as if it were not
 * there; each one that an instruction then runs into is needed, at the age it had at the wait. */
#include "checks/slack/slack.h"
#include "checks/wait/wait_ctx.h"

enum {
    TRIAL_BUDGET = 4096, /* Instructions; past it, all that is still followed counts as needed. */
    DEEPEST_PATH = 64,
    VARIANT_IMPLIED = 1, /* The wait retires it without naming its counter. */
};

#define WRITES_MEMORY (T_STORE | T_TO_LDS | T_FROM_LDS | T_TENSOR)

struct wait_trial {
    const struct analysis *analysis;
    struct wait_ctx ctx;
    uint32_t wait_index;
    uint32_t issued_at_wait[QUEUE_COUNT + 1];
    struct wait written, needed;
    const struct node *path[DEEPEST_PATH];
    unsigned depth;
    int budget;
};

static bool relies_on_all(const struct insn *insn)
{
    return may_synchronise(insn) || op_arrives_at_barrier(insn->op) ||
           insn->op == OP_S_BARRIER_WAIT || insn->op == OP_S_BARRIER_LEAVE ||
           insn->op == OP_S_TTRACEDATA || insn->op == OP_S_SENDMSG ||
           insn->op == OP_S_SENDMSG_RTN || insn->op == OP_UNREAD || insn->op == OP_S_TRAP ||
           insn->op == OP_S_SETREG || insn->op == OP_S_SETREG_IMM32 || insn->op == OP_S_RFE ||
           insn->op == OP_DS_ALWAYS_GDS || insn->op == OP_DS_ASYNC_BARRIER_ARRIVE ||
           insn->marks & (MARK_UNBOUNDED_SOURCES | MARK_UNBOUNDED_RESULT) ||
           /* s_memtime and the like, whose place in time is their point */
           (insn->traits & T_SMEM && !(insn->traits & T_READS_SCALAR));
}

static bool relies_on(const struct wait_trial *trial, const struct insn *insn,
                      const struct pending *entry)
{
    if (entry->origin == NO_INSN || relies_on_all(insn) ||
        (entry->queue == QUEUE_SMEM && target_in(trial->analysis->target, GFX6 | GFX7) &&
         vccz_matters(trial->analysis)))
        return true;
    const struct insn *earlier = analysis_insn(trial->analysis, entry->origin);
    bool orders_memory = may_order_memory(earlier) || trial->analysis->marks & MARK_INTENT;
    /* The write may replace what is being read, or tell another wave that it can. */
    bool overtakes_read = earlier->traits & T_LOAD && insn->traits & WRITES_MEMORY;
    /* Sources differ on what a cache instruction counts on, and on who else relies on it. */
    if (earlier->op == OP_DS_ALWAYS_GDS || earlier->traits & T_CACHE || overtakes_read ||
        (BIT(entry->queue) & REPLAY_QUEUES && needs_replays_over(insn)) ||
        (earlier->traits & (T_ASYNC | T_TENSOR) && insn->op == OP_S_ENDPGM) ||
        (orders_memory && insn->traits & (T_VMEM | T_SMEM | T_DS | T_TENSOR | T_EXPORT)))
        return true;
    FOR_EACH_OPERAND(operand, trial->analysis->program, insn)
        if (entry->holding.count && (operand->written || entry->queue < QUEUE_FIRST_SOURCE) &&
            operand_covers(*operand, entry->holding.first, entry->holding.count))
            return true;
    return false;
}

/* The RDNA3 manual (5.6) gives depth and colour exports an order each; other sources, one. */
static bool may_be_unordered(const struct wait_trial *trial, const struct pending *entry)
{
    if (entry->origin == NO_INSN || !target_in(trial->analysis->target, GFX11))
        return false;
    const struct insn *insn = analysis_insn(trial->analysis, entry->origin);
    return insn->traits & T_EXPORT && insn->immediate <= EXPORT_DEPTH;
}

/* Drops what the wait, as far as it is known to be needed, would have retired. `insn` may be NULL
 * for a place that relies on everything. */
static void require_relied_on(struct wait_trial *trial, const struct insn *insn)
{
    struct inflight *inflight = &trial->ctx.inflight;
    inflight_prune(inflight);
    FOR_EACH(const struct pending, entry, &inflight->entries) {
        enum counter counter = inflight->counters.counter_of[entry->queue];
        unsigned age = trial->issued_at_wait[entry->queue] - entry->issue;
        bool relied_on = !insn || relies_on(trial, insn, entry);
        if (relied_on &&
            (entry->holding.variant == VARIANT_IMPLIED || may_be_unordered(trial, entry)))
            trial->needed = trial->written;
        else if (relied_on)
            wait_require(&trial->needed, counter, age);
        if (relied_on || age >= trial->needed.count[counter])
            inflight_drop(inflight, entry);
    }
    inflight_prune(inflight);
}

static void step(struct wait_trial *trial, uint32_t index)
{
    struct inflight *inflight = &trial->ctx.inflight;
    const struct insn *insn = analysis_insn(trial->analysis, index);
    struct wait wait;
    if (index != trial->wait_index && insn->traits & T_MAY_WAIT &&
        wait_of(&inflight->counters, trial->analysis->program, insn, &wait))
        inflight_wait(inflight, wait);
    require_relied_on(trial, --trial->budget > 0 ? insn : NULL);
    if (!analysis_has_op(trial->analysis, OP_S_SETVSKIP))
        inflight_issue(inflight,
                       queues_joined(&inflight->counters, trial->analysis->program, index));
}

static void restore(struct inflight *inflight, const struct inflight *saved)
{
    inflight->entries.count = 0;
    FOR_EACH(const struct pending, entry, &saved->entries)
        *VECTOR_PUSH(inflight->arena, &inflight->entries) = *entry;
    memcpy(inflight->issued, saved->issued, sizeof saved->issued);
}

/* Operations only get older, so a second time round a loop shows nothing new. */
static bool is_on_path(const struct wait_trial *trial, const struct node *node)
{
    for (unsigned i = 0; i < trial->depth; i++)
        if (trial->path[i] == node)
            return true;
    return false;
}

/* NOLINTNEXTLINE(misc-no-recursion): DEEPEST_PATH bounds the depth */
static void follow(struct wait_trial *trial, const struct node *node, uint32_t first)
{
    const struct graph *graph = trial->analysis->graph;
    struct inflight *inflight = &trial->ctx.inflight;
    for (uint32_t index = first; index < node->end && inflight->entries.count; index++)
        step(trial, index);
    if (node->exit != EXIT_PLAIN || runs_off_end(trial->analysis, node) ||
        trial->depth == DEEPEST_PATH || --trial->budget <= 0)
        require_relied_on(trial, NULL);
    if (!inflight->entries.count)
        return;
    struct inflight saved = {.arena = inflight->arena};
    restore(&saved, inflight);
    for (uint32_t i = 0; i < node->successor_count; i++) {
        const struct node *next = &graph->nodes.items[graph_successors(graph, node)[i]];
        if (is_on_path(trial, next))
            continue;
        restore(inflight, &saved);
        trial->path[trial->depth++] = next;
        follow(trial, next, next->first);
        trial->depth--;
    }
}

static bool survives(const struct inflight *after, const struct pending *entry)
{
    FOR_EACH(const struct pending, other, &after->entries)
        if (other->queue == entry->queue && other->issue == entry->issue &&
            other->origin == entry->origin)
            return true;
    return false;
}

/* The youngest operation of a kind stands for the older ones, which the wait may retire. */
static bool stands_for_retired(const struct wait_trial *trial, const struct pending *entry)
{
    const struct counters *counters = &trial->ctx.inflight.counters;
    enum counter counter = counters->counter_of[entry->queue];
    return holds_token(entry, TOKEN_ACTIVE) && queue_is_ordered(entry->queue) &&
           trial->written.count[counter] < counters->capacity[counter];
}

/* Leaves in flight only what the wait retires. */
static void keep_retired(struct wait_trial *trial, struct facts before)
{
    struct inflight *inflight = &trial->ctx.inflight;
    struct inflight saved = {.arena = inflight->arena};
    inflight_load(inflight, &(struct visit){.entry = before});
    restore(&saved, inflight);
    apply_wait(&trial->ctx, trial->written);
    uint32_t kept = 0;
    FOR_EACH(struct pending, entry, &saved.entries) {
        enum counter counter = inflight->counters.counter_of[entry->queue];
        entry->holding.variant =
            inflight_age(inflight, entry) < trial->written.count[counter] ? VARIANT_IMPLIED : 0;
        if (!survives(inflight, entry)) {
            saved.entries.items[kept++] = *entry;
        } else if (stands_for_retired(trial, entry)) {
            entry->issue = inflight->issued[entry->queue] - trial->written.count[counter];
            entry->holding.variant = 0;
            saved.entries.items[kept++] = *entry;
        }
    }
    saved.entries.count = kept;
    restore(inflight, &saved);
}

/* Some source puts these waits next to such an instruction whatever is in flight. */
static void keep_fixed_waits(struct wait_trial *trial, const struct node *node, uint32_t index)
{
    if (index > node->first && analysis_insn(trial->analysis, index - 1)->op == OP_DS_ALWAYS_GDS)
        trial->needed = trial->written;
    while (index + 1 < node->end &&
           analysis_insn(trial->analysis, index)->traits & (T_WAIT | T_PSEUDO))
        index++;
    const struct insn *next = analysis_insn(trial->analysis, index);
    if (next->traits & T_TENSOR)
        wait_require(&trial->needed, COUNTER_TENSOR, trial->written.count[COUNTER_TENSOR]);
    if (target_in(trial->analysis->target, GFX125) &&
        (next->traits & T_VMEM || next->op == OP_S_CLAUSE || needs_replays_over(next)))
        wait_require(&trial->needed, COUNTER_X, trial->written.count[COUNTER_X]);
}

/* What a caller, a callee or a shader's earlier part leaves in flight is not followed. */
static void keep_for_other_code(struct wait_trial *trial)
{
    const struct analysis *analysis = trial->analysis;
    const struct convention *convention = program_convention(analysis->program);
    if (analysis->function->kind == FUNCTION_CALLABLE || convention->only_shaders ||
        analysis_has_op(analysis, OP_S_SWAPPC)) {
        wait_require(&trial->needed, COUNTER_STORE, trial->written.count[COUNTER_STORE]);
        /* Where no callee waits, stores may be on any counter. */
        if (!convention->callee_waits)
            trial->needed = trial->written;
    }
    /* Nothing in a shader shows whether a vertex prolog comes before it. */
    if (analysis->function->kind == FUNCTION_SNIPPET && analysis->traits & T_EXPORT)
        wait_require(&trial->needed, COUNTER_LOAD, trial->written.count[COUNTER_LOAD]);
}

static void try_wait(struct wait_trial *trial, const struct node *node, uint32_t index,
                     struct facts before, struct wait *needed)
{
    struct inflight *inflight = &trial->ctx.inflight;
    wait_of(&inflight->counters, trial->analysis->program, analysis_insn(trial->analysis, index),
            &trial->written);
    keep_retired(trial, before);
    memcpy(trial->issued_at_wait, inflight->issued, sizeof inflight->issued);
    trial->needed = wait_for_nothing();
    trial->wait_index = index;
    trial->budget = TRIAL_BUDGET;
    keep_fixed_waits(trial, node, index);
    follow(trial, node, index + 1);
    keep_for_other_code(trial);
    for (size_t counter = 0; counter < COUNTER_COUNT; counter++)
        wait_require(needed, counter, trial->needed.count[counter]);
    arena_spend(inflight->arena, (uint32_t)(TRIAL_BUDGET - trial->budget));
}

const struct wait *needed_waits(const struct analysis *analysis)
{
    const struct function *function = analysis->function;
    const struct graph *graph = analysis->graph;
    struct wait *needed =
        ARENA_NEW(analysis->scratch, struct wait, function->end - function->first);
    for (uint32_t i = 0; i < function->end - function->first; i++)
        needed[i] = wait_for_nothing();
    struct dataflow waits = wait_dataflow(analysis, ALL_QUEUES & ~(REPLAY_QUEUES | EXPERT_QUEUES));
    const struct facts *entries = solve_quietly(analysis->scratch, graph, &waits);
    struct wait_trial trial = {.analysis = analysis,
                               .ctx = {.analysis = analysis, .program = analysis->program}};
    inflight_init(&trial.ctx.inflight, analysis);
    FOR_EACH(const struct node, node, &graph->nodes) {
        struct facts state = entries[node - graph->nodes.items];
        for (uint32_t index = node->first, done = index; index < node->end; index++) {
            if (!function_holds(function, index) ||
                !(analysis_insn(analysis, index)->traits & T_WAIT))
                continue;
            state = run_part(analysis->scratch, &waits, node, state, done, index).exit;
            done = index;
            try_wait(&trial, node, index, state, &needed[index - function->first]);
        }
    }
    return needed;
}
