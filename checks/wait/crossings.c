/* Follows each LDS access and copy past the barriers, to learn what a fix must wait for before one:
 * - for a copy that the finding is about, the wait before the last barrier, in place of its own;
 * - for what the fix would retire by the way, a wait before the barrier that it crossed;
 * - likewise for a write whose data it waits for, or whose barrier the read that it awaits follows.
 */
#include "checks/wait/crossings.h"

#include "base/name_table.h"
#include "checks/wait/waiter.h"

enum {
    /* A step is one look at a transit. What takes memory costs more. */
    FREE_STEPS = 1 << 24,
    STEPS_PER_INSN = 1024,
    STEPS_TO_KEEP = 8,
    STEPS_TO_RECORD = 128,
};

#define NO_FINDING UINT32_MAX
#define NO_COPY_YET_KEY FACT_ANY

enum cargo {
    CARGO_COPY, /* It matters if a later access may touch its bytes. */
    CARGO_READ, /* It matters if a write follows the barrier. */
    CARGO_DUE,  /* A write, or such a read. It stays with the barrier that it has. */
    CARGO_LATE, /* One of those that the code's own wait retired after the last barrier. */
};

/* What tells operations apart; the youngest stands for those that agree. Its bytes are a key. */
struct route {
    uint32_t barrier; /* Where the wave arrived at the last barrier that has completed since. */
    uint32_t signal;  /* Likewise for one that it has not waited for yet. */
    uint32_t cover;   /* The finding whose fix would have retired it. */
    uint32_t offer;   /* Likewise, before any barrier, but that fix is not assumed. */
    uint32_t feeder;  /* Of a write before any barrier: a finding about what it stores. */
    struct holding holding;
    uint8_t queue, cargo;
    uint16_t bundle; /* If it stands for several: their age when bundled at `barrier`, plus 1. */
};

struct transit {
    struct route route;
    uint8_t age, age_at_barrier, age_at_signal;
    bool gone;
};

typedef VECTOR(struct transit) transit_list;

struct known_route {
    const struct route *route;
    transit_list members; /* Of a bundle. */
    const transit_list *opened_for;
};

struct crossings {
    struct waiter waiter;
    struct arena *arena;
    struct findings *findings;
    uint32_t first;
    struct needs *needs;  /* From finding `first` on. */
    transit_list *claims; /* Likewise: what each must wait for before a barrier. */
    transit_list transits;
    struct name_table keys; /* By route: its index in `routes`. */
    VECTOR(struct known_route) routes;
    uint32_t *arrived;  /* By node: no fewer than the transits at its entry. */
    int64_t steps_left; /* Negative once the search is given up. */
    uint32_t feeder;
    uint64_t fed[WORDS_FOR(REG_END) + 1]; /* The registers that depend on it. */
    bool no_copy_yet;
};

#define FOR_EACH_FINDING_HERE(at, crossings)                                                       \
    for (uint32_t(at) = (crossings)->findings->latest[(crossings)->waiter.index] - 1;              \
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

static bool has_crossed(const struct transit *transit)
{
    return transit->route.barrier != NO_INSN || transit->route.signal != NO_INSN;
}

static enum counter counter_of(const struct crossings *crossings, const struct transit *transit)
{
    return crossings->waiter.inflight.counters.counter_of[transit->route.queue];
}

static void sweep(struct crossings *crossings)
{
    uint32_t kept = 0;
    FOR_EACH(const struct transit, transit, &crossings->transits)
        if (!transit->gone)
            crossings->transits.items[kept++] = *transit;
    crossings->transits.count = kept;
    crossings->steps_left -= kept;
    arena_spend(crossings->arena, kept);
}

static uint32_t key_of(struct crossings *crossings, const struct route *route)
{
    struct arena *arena = crossings->arena;
    uint32_t *key = name_table_find(arena, &crossings->keys, BYTES_OF(*route));
    if (!key) {
        struct route *kept = ARENA_NEW(arena, struct route, 1);
        *kept = *route;
        key = name_table_get(arena, &crossings->keys, BYTES_OF(*kept), sizeof *key);
        *key = crossings->routes.count;
        *VECTOR_PUSH(arena, &crossings->routes) = (struct known_route){.route = kept};
        crossings->steps_left -= STEPS_TO_RECORD;
    }
    return FACT_LEAST | *key;
}

static void record(struct crossings *crossings, transit_list *list, struct transit transit)
{
    crossings->steps_left -= STEPS_TO_RECORD;
    if (crossings->steps_left >= 0)
        *VECTOR_PUSH(crossings->arena, list) = transit;
}

static void need_before_barrier(struct crossings *crossings, uint32_t finding,
                                const struct transit *transit)
{
    record(crossings, &crossings->claims[finding - crossings->first], *transit);
}

static bool is_settled(const struct transit *transit)
{
    const struct route *route = &transit->route;
    return route->cargo >= CARGO_DUE && route->barrier != NO_INSN && route->signal == NO_INSN &&
           route->offer == NO_FINDING && !transit->gone;
}

/* Accesses that stay with their barriers and have one age share all that follows, so one transit
 * stands for them. Otherwise unrolled code would carry one along for every barrier. */
static void bundle(struct crossings *crossings)
{
    struct transit *alike[2][2][UINT8_MAX + 1] = {0};
    FOR_EACH(struct transit, transit, &crossings->transits) {
        if (!is_settled(transit))
            continue;
        struct transit **of_age =
            alike[transit->route.cargo == CARGO_DUE][transit->route.queue == QUEUE_LDS];
        struct transit *other = of_age[transit->age];
        if (!other) {
            of_age[transit->age] = transit;
            continue;
        }
        struct route route = transit->route;
        route.barrier = crossings->waiter.index;
        route.bundle = transit->age + 1;
        uint32_t key = key_of(crossings, &route);
        record(crossings, &crossings->routes.items[key].members, *other);
        record(crossings, &crossings->routes.items[key].members, *transit);
        *other = (struct transit){.route = route, .age = transit->age};
        transit->gone = true;
    }
    sweep(crossings);
}

static bool awaits_lds_read(const struct crossings *crossings, const struct finding *finding)
{
    FOR_EACH(const struct mention, cause, &finding->related) {
        uint64_t traits = analysis_insn(crossings->waiter.analysis, cause->insn)->traits;
        if (traits & (T_DS | T_FLAT) && traits & T_LOAD)
            return finding->wait->count[COUNTER_DS] != NO_WAIT;
    }
    return false;
}

/* Lets the fixes of the findings here retire what they would. */
static void cover(struct crossings *crossings, bool about_copies)
{
    FOR_EACH_FINDING_HERE(at, crossings)
    {
        const struct finding *finding = &crossings->findings->list.items[at];
        if (!finding->wait || is_about_copies(finding) != about_copies)
            continue;
        FOR_EACH(struct transit, transit, &crossings->transits) {
            bool reached =
                transit->route.cargo == CARGO_LATE
                    ? awaits_lds_read(crossings, finding)
                    : transit->age >= finding->wait->count[counter_of(crossings, transit)];
            if (transit->route.cover != NO_FINDING || transit->route.offer == at || !reached)
                continue;
            bool due = transit->route.cargo >= CARGO_DUE;
            if (due && has_crossed(transit))
                need_before_barrier(crossings, at, transit);
            if (is_assumed(finding)) {
                transit->route.cover = at;
                transit->gone = due || !has_crossed(transit);
            } else if (!has_crossed(transit) && transit->route.offer == NO_FINDING) {
                transit->route.offer = at;
            }
        }
        sweep(crossings);
    }
}

static enum relation relation_to(const struct crossings *crossings, const struct transit *transit)
{
    struct pending entry = {.holding = transit->route.holding, .queue = transit->route.queue};
    return transit->route.cargo == CARGO_COPY ? copies_relation(&crossings->waiter, &entry)
                                              : DISJOINT;
}

static bool first_copy_is_this_side(const struct crossings *crossings)
{
    FOR_EACH(const struct transit, transit, &crossings->transits)
        if (transit->route.holding.first == TOKEN_FIRST_COPY && !has_crossed(transit))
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
    FOR_EACH(const struct transit, transit, &crossings->transits) {
        if (relation_to(crossings, transit) != relation ||
            (never_awaited && transit->route.holding.flavour))
            continue;
        needs->moves |= has_crossed(transit);
        if (has_crossed(transit))
            need_before_barrier(crossings, at, transit);
        else if (all_count)
            wait_require(&needs->in_place, counter_of(crossings, transit), transit->age);
    }
}

static void meet_access(struct crossings *crossings, bool writes)
{
    FOR_EACH(struct transit, transit, &crossings->transits) {
        struct route *route = &transit->route;
        if (writes && route->cargo == CARGO_READ && route->barrier != NO_INSN)
            route->cargo = CARGO_DUE;
        if (route->cover != NO_FINDING &&
            (route->cargo == CARGO_DUE || relation_to(crossings, transit) != DISJOINT)) {
            need_before_barrier(crossings, route->cover, transit);
            transit->gone = true;
        }
    }
    sweep(crossings);
    FOR_EACH_FINDING_HERE(at, crossings)
    if (is_about_copies(&crossings->findings->list.items[at]))
        place_own_copies(crossings, at);
    cover(crossings, true);
}

static void meet_barrier(struct crossings *crossings, enum op op)
{
    FOR_EACH(struct transit, transit, &crossings->transits) {
        struct route *route = &transit->route;
        if (op_arrives_at_barrier(op) && !(route->cargo == CARGO_DUE && has_crossed(transit))) {
            transit->gone = route->cover != NO_FINDING || route->cargo == CARGO_LATE;
            route->signal = crossings->waiter.index;
            transit->age_at_signal = transit->age;
            if (route->feeder != NO_FINDING)
                need_before_barrier(crossings, route->feeder, transit);
            route->feeder = NO_FINDING;
        }
        if ((op == OP_S_BARRIER || op == OP_S_BARRIER_WAIT) && route->signal != NO_INSN) {
            route->barrier = route->signal;
            route->signal = NO_INSN;
            transit->age_at_barrier = transit->age_at_signal;
        }
    }
    bundle(crossings);
}

static void retire(struct crossings *crossings, struct wait wait)
{
    FOR_EACH(struct transit, transit, &crossings->transits) {
        if (transit->age < wait.count[counter_of(crossings, transit)] ||
            transit->route.cargo == CARGO_LATE)
            continue;
        transit->gone = transit->route.cargo != CARGO_DUE || !has_crossed(transit);
        transit->route.cargo = CARGO_LATE;
    }
    sweep(crossings);
}

static void start_transit(struct crossings *crossings, enum cargo cargo, uint64_t queues,
                          struct holding holding, uint32_t feeder)
{
    struct transit fresh = {.route = {NO_INSN, NO_INSN, NO_FINDING, NO_FINDING, feeder, holding,
                                      __builtin_ctzll(queues), cargo, 0}};
    FOR_EACH(struct transit, transit, &crossings->transits)
        transit->gone = !memcmp(&transit->route, &fresh.route, sizeof fresh.route);
    sweep(crossings);
    *VECTOR_PUSH(crossings->arena, &crossings->transits) = fresh;
}

/* The finding about a register that the instruction reads, or from which that was computed in this
 * node; or NO_FINDING. The latest stands for all. */
static uint32_t follow_data(struct crossings *crossings)
{
    const struct waiter *waiter = &crossings->waiter;
    bool fed = false;
    FOR_EACH_FINDING_HERE(at, crossings)
    {
        const struct finding *finding = &crossings->findings->list.items[at];
        if (is_rule(finding, FAULT_READ) && finding->wait &&
            (is_assumed(finding) || crossings->feeder == NO_FINDING)) {
            crossings->feeder = at;
            fed = true;
        }
    }
    if (crossings->feeder == NO_FINDING)
        return NO_FINDING;
    FOR_EACH_OPERAND(operand, waiter->program, waiter->insn)
        fed |= operand->read && reg_is_vector(operand->first) &&
               bits_range(crossings->fed, operand->first, operand->count);
    FOR_EACH_OPERAND(operand, waiter->program, waiter->insn)
        for (unsigned i = 0; operand->written && i < operand->count; i++)
            (fed ? bits_set : bits_clear)(crossings->fed, operand->first + i);
    return fed ? crossings->feeder : NO_FINDING;
}

/* A write takes over from the older ones before the same barrier. */
static uint32_t feeder_of_write(struct crossings *crossings, uint32_t feeder)
{
    FOR_EACH(struct transit, transit, &crossings->transits) {
        if (feeder == NO_FINDING)
            feeder = transit->route.feeder;
        transit->route.feeder = NO_FINDING;
    }
    return feeder;
}

static void issue(struct crossings *crossings, uint64_t queues, uint32_t feeder)
{
    const struct waiter *waiter = &crossings->waiter;
    uint64_t traits = waiter->insn->traits;
    bool may_skip = analysis_has_op(waiter->analysis, OP_S_SETVSKIP);
    FOR_EACH(struct transit, transit, &crossings->transits) {
        enum queue queue = transit->route.queue;
        transit->age += queues & BIT(queue) && queue_is_ordered(queue) && !may_skip;
        unsigned capacity = waiter->inflight.counters.capacity[counter_of(crossings, transit)];
        /* A full counter retires it, but past a barrier that is as late as a wait would be. */
        transit->gone = transit->age >= capacity &&
                        !(transit->route.cargo >= CARGO_DUE && has_crossed(transit));
        transit->age = min_unsigned(transit->age, capacity);
    }
    sweep(crossings);
    if (traits & (T_TO_LDS | T_FROM_LDS)) {
        start_transit(crossings, CARGO_COPY, queues, copies_holding(waiter), NO_FINDING);
        if (traits & T_TO_LDS && crossings->no_copy_yet)
            start_transit(crossings, CARGO_COPY, queues,
                          (struct holding){.first = TOKEN_FIRST_COPY}, NO_FINDING);
        crossings->no_copy_yet &= !(traits & T_TO_LDS);
    } else if (queues & LDS_QUEUES && traits & (T_LOAD | T_STORE)) {
        start_transit(crossings, traits & T_STORE ? CARGO_DUE : CARGO_READ, queues & LDS_QUEUES,
                      (struct holding){0},
                      traits & T_STORE ? feeder_of_write(crossings, feeder) : NO_FINDING);
    }
}

static void step(struct crossings *crossings)
{
    struct waiter *waiter = &crossings->waiter;
    const struct insn *insn = waiter->insn;
    const struct counters *counters = &waiter->inflight.counters;
    struct wait wait;
    if (insn->traits & T_MAY_WAIT && wait_of(counters, waiter->program, insn, &wait))
        retire(crossings, wait);
    cover(crossings, false);
    uint32_t feeder = follow_data(crossings);
    uint64_t queues = queues_joined(counters, waiter->program, waiter->index) & RESULT_QUEUES;
    if (touches_lds(waiter))
        meet_access(crossings, writes_lds(insn));
    if (op_arrives_at_barrier(insn->op) || insn->op == OP_S_BARRIER_WAIT)
        meet_barrier(crossings, insn->op);
    if (queues)
        issue(crossings, queues, feeder);
    if (insn->op == OP_UNREAD)
        crossings->transits.count = 0;
    if (!waiter->copies)
        return;
    if (copies_may_move(waiter))
        FOR_EACH(struct transit, transit, &crossings->transits)
            copies_follow(waiter, &transit->route.holding);
    copies_step(waiter, 0);
}

static void load_state(struct crossings *crossings, struct visit *visit)
{
    crossings->waiter.visit = visit;
    crossings->no_copy_yet = facts_find(&visit->entry, NO_COPY_YET_KEY);
    crossings->transits.count = 0;
    crossings->feeder = NO_FINDING;
    memset(crossings->fed, 0, sizeof crossings->fed);
    FOR_EACH(const struct fact, fact, &visit->entry)
        if ((fact->key & FACT_KIND) == FACT_LEAST)
            *VECTOR_PUSH(crossings->arena, &crossings->transits) =
                (struct transit){*crossings->routes.items[fact->key].route, fact->value,
                                 fact->value >> 8, fact->value >> 16, false};
    crossings->waiter.index = visit->node->first;
    if (crossings->transits.count > 1)
        bundle(crossings);
    if (crossings->waiter.copies)
        copies_load(&crossings->waiter);
}

/* The solver keeps the transits, and joins them to all that have reached each successor. */
static void pay_for_joins(struct crossings *crossings, const struct node *node)
{
    const uint32_t *successors = graph_successors(crossings->waiter.analysis->graph, node);
    for (uint32_t i = 0; i < node->successor_count; i++) {
        uint32_t *arrived = &crossings->arrived[successors[i]];
        *arrived = min_unsigned(*arrived + crossings->transits.count, crossings->routes.count);
        crossings->steps_left -= *arrived + (int64_t)crossings->transits.count * STEPS_TO_KEEP;
    }
}

static void run_node(void *self, struct visit *visit)
{
    struct crossings *crossings = self;
    struct waiter *waiter = &crossings->waiter;
    if (crossings->steps_left < 0)
        return;
    load_state(crossings, visit);
    for (uint32_t index = visit->node->first;
         index < visit->node->end && crossings->steps_left >= 0; index++) {
        waiter->index = index;
        waiter->insn = analysis_insn(waiter->analysis, index);
        step(crossings);
    }
    if (visit->node->exit == EXIT_CALL)
        retire(crossings,
               (struct wait){.count = {[COUNTER_ASYNC] = NO_WAIT, [COUNTER_TENSOR] = NO_WAIT}});
    pay_for_joins(crossings, visit->node);
    FOR_EACH(const struct transit, transit, &crossings->transits)
        visit_keep(visit, key_of(crossings, &transit->route),
                   transit->age | (uint32_t)transit->age_at_barrier << 8 |
                       (uint32_t)transit->age_at_signal << 16,
                   NO_INSN);
    if (crossings->no_copy_yet)
        visit_keep(visit, NO_COPY_YET_KEY, 1, NO_INSN);
    if (waiter->copies)
        copies_save(waiter);
}

static void start_root(void *self, struct visit *visit)
{
    (void)self;
    visit_keep(visit, NO_COPY_YET_KEY, 1, NO_INSN);
}

/* Adds what the claimed bundles hold to the claims. */
static void open_bundles(struct crossings *crossings, transit_list *claims)
{
    for (uint32_t i = 0; i < claims->count; i++) {
        if (!claims->items[i].route.bundle)
            continue;
        uint32_t key = key_of(crossings, &claims->items[i].route);
        struct known_route *known = &crossings->routes.items[key];
        if (known->opened_for != claims)
            FOR_EACH(const struct transit, member, &known->members)
                record(crossings, claims, *member);
        known->opened_for = claims;
    }
}

/* Turns the claims of a finding into one need for each barrier. */
static void gather(struct crossings *crossings, const struct finding *finding, transit_list *claims,
                   struct needs *needs)
{
    open_bundles(crossings, claims);
    struct name_table places = {0}; /* By barrier: its index in `at_barriers`, plus 1. */
    FOR_EACH(const struct transit, claim, claims) {
        bool completed = claim->route.barrier != NO_INSN;
        const uint32_t *barrier = completed ? &claim->route.barrier : &claim->route.signal;
        if (claim->route.bundle || *barrier == finding->at.insn)
            continue;
        struct span key = BYTES_OF(*barrier);
        uint32_t *place = name_table_get(crossings->arena, &places, key, sizeof *place);
        if (!*place) {
            *VECTOR_PUSH(crossings->arena, &needs->at_barriers) =
                (struct need){*barrier, wait_for_nothing()};
            *place = needs->at_barriers.count;
        }
        wait_require(&needs->at_barriers.items[*place - 1].wait, counter_of(crossings, claim),
                     completed ? claim->age_at_barrier : claim->age_at_signal);
    }
}

struct needs *crossings_needs(const struct analysis *analysis, uint32_t first, bool *given_up)
{
    struct findings *findings = analysis->findings;
    uint32_t count = findings->list.count - first;
    struct crossings crossings = {
        .waiter = {.analysis = analysis,
                   .program = analysis->program,
                   .copies = copies_new(analysis)},
        .arena = analysis->scratch,
        .findings = findings,
        .first = first,
        .needs = ARENA_NEW(analysis->scratch, struct needs, count),
        .claims = ARENA_NEW(analysis->scratch, transit_list, count),
        .arrived = ARENA_NEW(analysis->scratch, uint32_t, analysis->graph->nodes.count),
        .steps_left = FREE_STEPS,
    };
    inflight_init(&crossings.waiter.inflight, analysis);
    FOR_EACH(const struct node, node, &analysis->graph->nodes)
        crossings.steps_left += (int64_t)(node->end - node->first) * STEPS_PER_INSN;
    for (uint32_t i = 0; i < count; i++)
        crossings.needs[i].in_place = wait_for_nothing();
    solve_quietly(analysis->scratch, analysis->graph,
                  &(struct dataflow){start_root, run_node, &crossings});
    for (uint32_t i = 0; i < count && crossings.steps_left >= 0; i++)
        gather(&crossings, &findings->list.items[first + i], &crossings.claims[i],
               &crossings.needs[i]);
    *given_up = crossings.steps_left < 0;
    return crossings.needs;
}
