/* Follows each LDS access and copy past the barriers, to learn what a fix must wait for before one:
 * - for a copy that the finding is about, the wait before the last barrier, in place of its own;
 * - for what the fix would retire by the way, a wait before the barrier that it crossed;
 * - likewise for a write whose data it waits for, or whose barrier the read that it awaits follows.
 */
#include "checks/wait/crossings.h"

#include "base/name_table.h"
#include "checks/wait/wait_ctx.h"

enum {
    /* A step is one look at an operation. What takes memory costs more. */
    FREE_STEPS = 1 << 24,
    STEPS_PER_INSN = 1024,
    STEPS_TO_KEEP = 8,
    STEPS_TO_RECORD = 128,
};

#define NO_FINDING UINT32_MAX
#define NO_COPY_YET_KEY FACT_ANY

enum lds_kind {
    LDS_OP_COPY, /* It matters if a later access may touch its bytes. */
    LDS_OP_READ, /* It matters if a write follows the barrier. */
    LDS_OP_DUE,  /* A write, or such a read. It stays with the barrier that it has. */
    LDS_OP_LATE, /* One of those that the code's own wait retired after the last barrier. */
};

/* What tells operations apart; the youngest stands for those that agree. Its bytes are a key. */
struct lds_identity {
    uint32_t barrier;    /* Where the wave arrived at the last barrier that has completed since. */
    uint32_t signal;     /* Likewise for one that it has not waited for yet. */
    uint32_t retired_by; /* The finding whose fix would have retired it. */
    uint32_t advised_by; /* Likewise, before any barrier, but that fix is not assumed. */
    uint32_t data_finding; /* Of a write before any barrier: a finding about what it stores. */
    struct holding holding;
    uint8_t queue, kind;
    uint16_t group; /* If it stands for several: their age when grouped at `barrier`, plus 1. */
};

/* An LDS access or copy that may be in flight. */
struct lds_op {
    struct lds_identity id;
    uint8_t age, age_at_barrier, age_at_signal;
    bool gone;
};

typedef VECTOR(struct lds_op) lds_op_list;

struct known_identity {
    const struct lds_identity *id;
    lds_op_list members; /* Of a group. */
    const lds_op_list *expanded_for;
};

struct crossings {
    struct wait_ctx ctx;
    struct arena *arena;
    struct findings *findings;
    uint32_t first;
    struct needs *needs;  /* From finding `first` on. */
    lds_op_list *awaited; /* Likewise: what each must wait for before a barrier. */
    lds_op_list lds_ops;
    struct name_table keys; /* By identity: its index in `ids`. */
    VECTOR(struct known_identity) ids;
    uint32_t *arrived;  /* By node: no fewer than the operations at its entry. */
    int64_t steps_left; /* Negative once the search is given up. */
    uint32_t data_finding;
    uint64_t dependent[WORDS_FOR(REG_END) + 1]; /* The registers that depend on it. */
    bool no_copy_yet;
};

#define FOR_EACH_FINDING_HERE(at, crossings)                                                       \
    for (uint32_t(at) = (crossings)->findings->latest[(crossings)->ctx.index] - 1;                 \
         (at) != NO_FINDING && (at) >= (crossings)->first;                                         \
         (at) = (crossings)->findings->list.items[at].previous - 1)

static bool is_rule(const struct finding *finding, enum wait_fault fault)
{
    return finding->rule == &wait_rules[fault].rule;
}

static bool is_about_copies(const struct finding *finding)
{
    return is_rule(finding, FAULT_COPY_OVERLAP) || is_rule(finding, FAULT_COPY_NEVER_AWAITED) ||
           is_rule(finding, FAULT_COPY_PENDING);
}

static bool is_assumed(const struct finding *finding)
{
    return finding->severity == SEVERITY_ERROR && !finding->accepted;
}

static bool is_due(const struct lds_op *lds)
{
    return lds->id.kind == LDS_OP_DUE || lds->id.kind == LDS_OP_LATE;
}

static bool has_crossed(const struct lds_op *lds)
{
    return lds->id.barrier != NO_INSN || lds->id.signal != NO_INSN;
}

static enum counter counter_of(const struct crossings *crossings, const struct lds_op *lds)
{
    return crossings->ctx.inflight.counters.counter_of[lds->id.queue];
}

static void remove_gone(struct crossings *crossings)
{
    uint32_t kept = 0;
    FOR_EACH(const struct lds_op, lds, &crossings->lds_ops)
        if (!lds->gone)
            crossings->lds_ops.items[kept++] = *lds;
    crossings->lds_ops.count = kept;
    crossings->steps_left -= kept;
    arena_spend(crossings->arena, kept);
}

static uint32_t key_of(struct crossings *crossings, const struct lds_identity *id)
{
    struct arena *arena = crossings->arena;
    uint32_t *key = name_table_find(arena, &crossings->keys, BYTES_OF(*id));
    if (!key) {
        struct lds_identity *kept = ARENA_NEW(arena, struct lds_identity, 1);
        *kept = *id;
        key = name_table_get(arena, &crossings->keys, BYTES_OF(*kept), sizeof *key);
        *key = crossings->ids.count;
        *VECTOR_PUSH(arena, &crossings->ids) = (struct known_identity){.id = kept};
        crossings->steps_left -= STEPS_TO_RECORD;
    }
    return FACT_LEAST | *key;
}

static void record(struct crossings *crossings, lds_op_list *list, struct lds_op lds)
{
    crossings->steps_left -= STEPS_TO_RECORD;
    if (crossings->steps_left >= 0)
        *VECTOR_PUSH(crossings->arena, list) = lds;
}

static void need_before_barrier(struct crossings *crossings, uint32_t finding,
                                const struct lds_op *lds)
{
    record(crossings, &crossings->awaited[finding - crossings->first], *lds);
}

static bool can_group(const struct lds_op *lds)
{
    const struct lds_identity *id = &lds->id;
    return is_due(lds) && id->barrier != NO_INSN && id->signal == NO_INSN &&
           id->advised_by == NO_FINDING && !lds->gone;
}

/* Accesses that stay with their barriers and have one age share all that follows, so one entry
 * stands for them. Otherwise unrolled code would carry one along for every barrier. */
static void group_alike(struct crossings *crossings)
{
    struct lds_op *alike[2][2][UINT8_MAX + 1] = {0};
    FOR_EACH(struct lds_op, lds, &crossings->lds_ops) {
        if (!can_group(lds))
            continue;
        struct lds_op **of_age = alike[lds->id.kind == LDS_OP_DUE][lds->id.queue == QUEUE_LDS];
        struct lds_op *other = of_age[lds->age];
        if (!other) {
            of_age[lds->age] = lds;
            continue;
        }
        struct lds_identity id = lds->id;
        id.barrier = crossings->ctx.index;
        id.group = lds->age + 1;
        uint32_t key = key_of(crossings, &id);
        record(crossings, &crossings->ids.items[key].members, *other);
        record(crossings, &crossings->ids.items[key].members, *lds);
        *other = (struct lds_op){.id = id, .age = lds->age};
        lds->gone = true;
    }
    remove_gone(crossings);
}

static bool awaits_lds_read(const struct crossings *crossings, const struct finding *finding)
{
    FOR_EACH(const struct mention, cause, &finding->related) {
        uint64_t traits = analysis_insn(crossings->ctx.analysis, cause->insn)->traits;
        if (traits & (T_DS | T_FLAT) && traits & T_LOAD)
            return finding->wait->count[COUNTER_DS] != NO_WAIT;
    }
    return false;
}

/* Lets the fixes of the findings here retire what they would. */
static void apply_fixes(struct crossings *crossings, bool about_copies)
{
    FOR_EACH_FINDING_HERE(at, crossings)
    {
        const struct finding *finding = &crossings->findings->list.items[at];
        if (!finding->wait || is_about_copies(finding) != about_copies)
            continue;
        FOR_EACH(struct lds_op, lds, &crossings->lds_ops) {
            bool reached = lds->id.kind == LDS_OP_LATE
                               ? awaits_lds_read(crossings, finding)
                               : lds->age >= finding->wait->count[counter_of(crossings, lds)];
            if (lds->id.retired_by != NO_FINDING || lds->id.advised_by == at || !reached)
                continue;
            bool due = is_due(lds);
            if (due && has_crossed(lds))
                need_before_barrier(crossings, at, lds);
            if (is_assumed(finding)) {
                lds->id.retired_by = at;
                lds->gone = due || !has_crossed(lds);
            } else if (!has_crossed(lds) && lds->id.advised_by == NO_FINDING) {
                lds->id.advised_by = at;
            }
        }
        remove_gone(crossings);
    }
}

static enum relation relation_to(const struct crossings *crossings, const struct lds_op *lds)
{
    struct pending entry = {.holding = lds->id.holding, .queue = lds->id.queue};
    return lds->id.kind == LDS_OP_COPY ? copies_relation(&crossings->ctx, &entry) : DISJOINT;
}

static bool first_copy_is_this_side(const struct crossings *crossings)
{
    FOR_EACH(const struct lds_op, lds, &crossings->lds_ops)
        if (lds->id.holding.first == TOKEN_FIRST_COPY && !has_crossed(lds))
            return true;
    return false;
}

static void place_own_copies(struct crossings *crossings, uint32_t at)
{
    const struct finding *finding = &crossings->findings->list.items[at];
    struct needs *needs = &crossings->needs[at - crossings->first];
    enum relation relation = is_rule(finding, FAULT_COPY_OVERLAP) ? OVERLAPPING : UNRELATED;
    bool never_awaited = is_rule(finding, FAULT_COPY_NEVER_AWAITED);
    /* Once earlier copies are awaited, those since the barrier are taken to fill another buffer. */
    bool all_count = !never_awaited || first_copy_is_this_side(crossings);
    FOR_EACH(const struct lds_op, lds, &crossings->lds_ops) {
        if (relation_to(crossings, lds) != relation || (never_awaited && lds->id.holding.variant))
            continue;
        needs->moves |= has_crossed(lds);
        if (has_crossed(lds))
            need_before_barrier(crossings, at, lds);
        else if (all_count)
            wait_require(&needs->in_place, counter_of(crossings, lds), lds->age);
    }
}

static void visit_access(struct crossings *crossings, bool writes)
{
    FOR_EACH(struct lds_op, lds, &crossings->lds_ops) {
        struct lds_identity *id = &lds->id;
        if (writes && id->kind == LDS_OP_READ && id->barrier != NO_INSN)
            id->kind = LDS_OP_DUE;
        if (id->retired_by != NO_FINDING &&
            (id->kind == LDS_OP_DUE || relation_to(crossings, lds) != DISJOINT)) {
            need_before_barrier(crossings, id->retired_by, lds);
            lds->gone = true;
        }
    }
    remove_gone(crossings);
    FOR_EACH_FINDING_HERE(at, crossings)
    if (is_about_copies(&crossings->findings->list.items[at]))
        place_own_copies(crossings, at);
    apply_fixes(crossings, true);
}

static void visit_barrier(struct crossings *crossings, enum op op)
{
    FOR_EACH(struct lds_op, lds, &crossings->lds_ops) {
        struct lds_identity *id = &lds->id;
        if (op_arrives_at_barrier(op) && !(id->kind == LDS_OP_DUE && has_crossed(lds))) {
            lds->gone = id->retired_by != NO_FINDING || id->kind == LDS_OP_LATE;
            id->signal = crossings->ctx.index;
            lds->age_at_signal = lds->age;
            if (id->data_finding != NO_FINDING)
                need_before_barrier(crossings, id->data_finding, lds);
            id->data_finding = NO_FINDING;
        }
        if ((op == OP_S_BARRIER || op == OP_S_BARRIER_WAIT) && id->signal != NO_INSN) {
            id->barrier = id->signal;
            id->signal = NO_INSN;
            lds->age_at_barrier = lds->age_at_signal;
        }
    }
    group_alike(crossings);
}

static void retire(struct crossings *crossings, struct wait wait)
{
    FOR_EACH(struct lds_op, lds, &crossings->lds_ops) {
        if (lds->age < wait.count[counter_of(crossings, lds)] || lds->id.kind == LDS_OP_LATE)
            continue;
        lds->gone = lds->id.kind != LDS_OP_DUE || !has_crossed(lds);
        lds->id.kind = LDS_OP_LATE;
    }
    remove_gone(crossings);
}

static void start_lds_op(struct crossings *crossings, enum lds_kind kind, uint64_t queues,
                         struct holding holding, uint32_t data_finding)
{
    struct lds_op fresh = {.id = {NO_INSN, NO_INSN, NO_FINDING, NO_FINDING, data_finding, holding,
                                  __builtin_ctzll(queues), kind, 0}};
    FOR_EACH(struct lds_op, lds, &crossings->lds_ops)
        lds->gone = !memcmp(&lds->id, &fresh.id, sizeof fresh.id);
    remove_gone(crossings);
    *VECTOR_PUSH(crossings->arena, &crossings->lds_ops) = fresh;
}

/* The finding about a register that the instruction reads, or from which that was computed in this
 * node; or NO_FINDING. The latest stands for all. */
static uint32_t follow_data(struct crossings *crossings)
{
    const struct wait_ctx *ctx = &crossings->ctx;
    bool dependent = false;
    FOR_EACH_FINDING_HERE(at, crossings)
    {
        const struct finding *finding = &crossings->findings->list.items[at];
        if (is_rule(finding, FAULT_READ) && finding->wait &&
            (is_assumed(finding) || crossings->data_finding == NO_FINDING)) {
            crossings->data_finding = at;
            dependent = true;
        }
    }
    if (crossings->data_finding == NO_FINDING)
        return NO_FINDING;
    FOR_EACH_OPERAND(operand, ctx->program, ctx->insn)
        dependent |= operand->read && reg_is_vector(operand->first) &&
                     bits_range(crossings->dependent, operand->first, operand->count);
    FOR_EACH_OPERAND(operand, ctx->program, ctx->insn)
        for (unsigned i = 0; operand->written && i < operand->count; i++)
            (dependent ? bits_set : bits_clear)(crossings->dependent, operand->first + i);
    return dependent ? crossings->data_finding : NO_FINDING;
}

/* A write takes over from the older ones before the same barrier. */
static uint32_t data_finding_of_write(struct crossings *crossings, uint32_t data_finding)
{
    FOR_EACH(struct lds_op, lds, &crossings->lds_ops) {
        if (data_finding == NO_FINDING)
            data_finding = lds->id.data_finding;
        lds->id.data_finding = NO_FINDING;
    }
    return data_finding;
}

static void issue(struct crossings *crossings, uint64_t queues, uint32_t data_finding)
{
    const struct wait_ctx *ctx = &crossings->ctx;
    uint64_t traits = ctx->insn->traits;
    bool may_skip = analysis_has_op(ctx->analysis, OP_S_SETVSKIP);
    FOR_EACH(struct lds_op, lds, &crossings->lds_ops) {
        enum queue queue = lds->id.queue;
        lds->age += queues & BIT(queue) && queue_is_ordered(queue) && !may_skip;
        unsigned capacity = ctx->inflight.counters.capacity[counter_of(crossings, lds)];
        /* A full counter retires it, but past a barrier that is as late as a wait would be. */
        lds->gone = lds->age >= capacity && !(is_due(lds) && has_crossed(lds));
        lds->age = min_unsigned(lds->age, capacity);
    }
    remove_gone(crossings);
    if (traits & (T_TO_LDS | T_FROM_LDS)) {
        start_lds_op(crossings, LDS_OP_COPY, queues, copies_holding(ctx), NO_FINDING);
        if (traits & T_TO_LDS && crossings->no_copy_yet)
            start_lds_op(crossings, LDS_OP_COPY, queues,
                         (struct holding){.first = TOKEN_FIRST_COPY}, NO_FINDING);
        crossings->no_copy_yet &= !(traits & T_TO_LDS);
    } else if (queues & LDS_QUEUES && traits & (T_LOAD | T_STORE)) {
        start_lds_op(crossings, traits & T_STORE ? LDS_OP_DUE : LDS_OP_READ, queues & LDS_QUEUES,
                     (struct holding){0},
                     traits & T_STORE ? data_finding_of_write(crossings, data_finding)
                                      : NO_FINDING);
    }
}

static void step(struct crossings *crossings)
{
    struct wait_ctx *ctx = &crossings->ctx;
    const struct insn *insn = ctx->insn;
    const struct counters *counters = &ctx->inflight.counters;
    struct wait wait;
    if (insn->traits & T_MAY_WAIT && wait_of(counters, ctx->program, insn, &wait))
        retire(crossings, wait);
    apply_fixes(crossings, false);
    uint32_t data_finding = follow_data(crossings);
    uint64_t queues = queues_joined(counters, ctx->program, ctx->index) & RESULT_QUEUES;
    if (touches_lds(ctx))
        visit_access(crossings, writes_lds(insn));
    if (op_arrives_at_barrier(insn->op) || insn->op == OP_S_BARRIER_WAIT)
        visit_barrier(crossings, insn->op);
    if (queues)
        issue(crossings, queues, data_finding);
    if (insn->op == OP_UNREAD)
        crossings->lds_ops.count = 0;
    if (ctx->copies && copies_may_move(ctx))
        FOR_EACH(struct lds_op, lds, &crossings->lds_ops)
            copies_follow(ctx, &lds->id.holding);
}

static void load_state(struct crossings *crossings, struct visit *visit)
{
    crossings->ctx.visit = visit;
    crossings->no_copy_yet = facts_find(&visit->entry, NO_COPY_YET_KEY);
    crossings->lds_ops.count = 0;
    crossings->data_finding = NO_FINDING;
    memset(crossings->dependent, 0, sizeof crossings->dependent);
    FOR_EACH(const struct fact, fact, &visit->entry)
        if ((fact->key & FACT_KIND) == FACT_LEAST)
            *VECTOR_PUSH(crossings->arena, &crossings->lds_ops) =
                (struct lds_op){*crossings->ids.items[fact->key].id, fact->value, fact->value >> 8,
                                fact->value >> 16, false};
    crossings->ctx.index = visit->node->first;
    if (crossings->lds_ops.count > 1)
        group_alike(crossings);
}

/* The solver keeps the operations, and joins them to all that have reached each successor. */
static void pay_for_joins(struct crossings *crossings, const struct node *node)
{
    const uint32_t *successors = graph_successors(crossings->ctx.analysis->graph, node);
    for (uint32_t i = 0; i < node->successor_count; i++) {
        uint32_t *arrived = &crossings->arrived[successors[i]];
        *arrived = min_unsigned(*arrived + crossings->lds_ops.count, crossings->ids.count);
        crossings->steps_left -= *arrived + (int64_t)crossings->lds_ops.count * STEPS_TO_KEEP;
    }
}

static void run_node(void *self, struct visit *visit)
{
    struct crossings *crossings = self;
    struct wait_ctx *ctx = &crossings->ctx;
    if (crossings->steps_left < 0)
        return;
    load_state(crossings, visit);
    for (uint32_t index = visit->node->first;
         index < visit->node->end && crossings->steps_left >= 0; index++) {
        ctx->index = index;
        ctx->insn = analysis_insn(ctx->analysis, index);
        step(crossings);
    }
    if (visit->node->exit == EXIT_CALL && program_convention(ctx->program)->callee_waits)
        retire(crossings,
               (struct wait){.count = {[COUNTER_ASYNC] = NO_WAIT, [COUNTER_TENSOR] = NO_WAIT}});
    pay_for_joins(crossings, visit->node);
    FOR_EACH(const struct lds_op, lds, &crossings->lds_ops)
        visit_keep(visit, key_of(crossings, &lds->id),
                   lds->age | (uint32_t)lds->age_at_barrier << 8 |
                       (uint32_t)lds->age_at_signal << 16,
                   NO_INSN);
    if (crossings->no_copy_yet)
        visit_keep(visit, NO_COPY_YET_KEY, 1, NO_INSN);
}

static void start_root(void *self, struct visit *visit)
{
    (void)self;
    visit_keep(visit, NO_COPY_YET_KEY, 1, NO_INSN);
}

/* Adds the members of each group in the list to it. */
static void expand_groups(struct crossings *crossings, lds_op_list *awaited)
{
    for (uint32_t i = 0; i < awaited->count; i++) {
        if (!awaited->items[i].id.group)
            continue;
        uint32_t key = key_of(crossings, &awaited->items[i].id);
        struct known_identity *known = &crossings->ids.items[key];
        if (known->expanded_for != awaited)
            FOR_EACH(const struct lds_op, member, &known->members)
                record(crossings, awaited, *member);
        known->expanded_for = awaited;
    }
}

/* Turns what a finding must wait for into one need for each barrier. */
static void gather(struct crossings *crossings, const struct finding *finding, lds_op_list *awaited,
                   struct needs *needs)
{
    expand_groups(crossings, awaited);
    struct name_table places = {0}; /* By barrier: its index in `at_barriers`, plus 1. */
    FOR_EACH(const struct lds_op, lds, awaited) {
        bool completed = lds->id.barrier != NO_INSN;
        const uint32_t *barrier = completed ? &lds->id.barrier : &lds->id.signal;
        if (lds->id.group || *barrier == finding->at.insn)
            continue;
        struct span key = BYTES_OF(*barrier);
        uint32_t *place = name_table_get(crossings->arena, &places, key, sizeof *place);
        if (!*place) {
            *VECTOR_PUSH(crossings->arena, &needs->at_barriers) =
                (struct need){*barrier, wait_for_nothing()};
            *place = needs->at_barriers.count;
        }
        wait_require(&needs->at_barriers.items[*place - 1].wait, counter_of(crossings, lds),
                     completed ? lds->age_at_barrier : lds->age_at_signal);
    }
}

struct needs *crossings_needs(const struct analysis *analysis, uint32_t first, bool *given_up)
{
    struct findings *findings = analysis->findings;
    uint32_t count = findings->list.count - first;
    struct crossings crossings = {
        .ctx = wait_ctx_of(analysis),
        .arena = analysis->scratch,
        .findings = findings,
        .first = first,
        .needs = ARENA_NEW(analysis->scratch, struct needs, count),
        .awaited = ARENA_NEW(analysis->scratch, lds_op_list, count),
        .arrived = ARENA_NEW(analysis->scratch, uint32_t, analysis->graph->nodes.count),
        .steps_left = FREE_STEPS,
    };
    inflight_init(&crossings.ctx.inflight, analysis);
    FOR_EACH(const struct node, node, &analysis->graph->nodes)
        crossings.steps_left += (int64_t)(node->end - node->first) * STEPS_PER_INSN;
    for (uint32_t i = 0; i < count; i++)
        crossings.needs[i].in_place = wait_for_nothing();
    solve_quietly(analysis->scratch, analysis->graph,
                  &(struct dataflow){start_root, run_node, &crossings});
    for (uint32_t i = 0; i < count && crossings.steps_left >= 0; i++)
        gather(&crossings, &findings->list.items[first + i], &crossings.awaited[i],
               &crossings.needs[i]);
    *given_up = crossings.steps_left < 0;
    return crossings.needs;
}
