/* Takes each wave through its signals and waits, once the run has been scheduled. What one wave
 * does wrong by itself is the cause of any wait that then hangs, so that is looked at last. */
#include "checks/flow/aborts.h"
#include "checks/race/barriers/faults.h"
#include "checks/race/judge/clocks.h"
#include "checks/race/judge/witnesses.h"

static const char cluster_barrier_name[] = "the cluster's barrier";

struct cluster_signal {
    const struct sync *sync; /* NULL if there is none. */
    unsigned wave;
};

struct named_barrier {
    const struct sync *inits[MAX_WAVES]; /* Each wave's first. */
    unsigned members;                    /* The most that it is given. */
    bool is_signalled, is_set_by_signal;
};

struct trial {
    struct barrier_case *self;
    struct run *run;
    struct order order;
    bool is_whole; /* Every wave has run to its end, on a path that is not in doubt. */
    bool knows_names;
    struct named_barrier named[NAMED_BARRIERS + 1];
    VECTOR(struct cluster_signal) cluster_signals; /* By the waits that their waves have passed. */
    bool is_kept;
};

struct member {
    const struct sync *join, *cluster_wait; /* The latest. */
    unsigned wave;
    uint32_t group_signal, cluster_signal, named_signal; /* Not yet waited for, or NO_INSN. */
    uint32_t last_joined_signal; /* Of the barrier that it has joined, since then; or NO_INSN. */
    uint32_t cluster_waits;
    bool may_have_signalled; /* In a function's caller. */
};

static bool is_named(unsigned barrier)
{
    return barrier && barrier <= NAMED_BARRIERS;
}

static const char *name_of(const struct trial *trial, unsigned barrier)
{
    return barrier == GROUP_BARRIER ? group_barrier_name
           : barrier == CLUSTER_BARRIER
               ? cluster_barrier_name
               : arena_printf(trial->run->arena, "named barrier %u", barrier);
}

static struct finding *convict(struct trial *trial, unsigned wave, struct breach breach)
{
    trial->is_kept = false;
    struct finding *finding = report_breach(trial->self, breach);
    if (finding)
        note_witness(trial->self->runner, trial->run, finding, wave,
                     arena_printf(trial->run->arena, "wave %u", wave));
    return finding;
}

/* Two guesses may contradict each other. Gives the passage of the second. */
static uint32_t feasible_until(const struct trial *trial, const struct trace *trace)
{
    uint32_t first = NO_NODE;
    FOR_EACH(const struct open_branch, branch, &trace->open_branches) {
        uint32_t node = trace->passages.items[branch->passage].node;
        if (branch->taints || !trial->self->plan->nodes[node].matters)
            continue;
        if (first != NO_NODE && first != node)
            return branch->passage;
        first = node;
    }
    return UINT32_MAX;
}

/* In a snippet, an SGPR that chooses between barriers may hold the wave's id. */
static bool may_choose_roles(const struct trial *trial, const struct trace *trace)
{
    const struct run_plan *plan = trial->self->plan;
    FOR_EACH(const struct open_branch, branch, &trace->open_branches) {
        uint32_t node = trace->passages.items[branch->passage].node;
        if (plan->nodes[node].matters && !plan_may_end_loop(plan, node))
            return !plan->analysis->function->kernel;
    }
    return false;
}

static void survey_wave(struct trial *trial, unsigned wave)
{
    const struct trace *trace = &trial->run->traces[wave];
    trial->is_whole &= trace->ended &&
                       !is_in_doubt(trial->self, trace, 0, TAINT_DATA | TAINT_ROWS) &&
                       !may_choose_roles(trial, trace);
    trial->knows_names &= !trace->guesses_barrier;
    if (trace->guesses_barrier)
        trial->self->hindrance = "the barrier's number or count in M0 is not known";
    else if (feasible_until(trial, trace) != UINT32_MAX)
        trial->self->hindrance = "several branches on unknown data decide which of them run";
    FOR_EACH(const struct sync, sync, &trial->order.waves[wave].syncs) {
        if (!is_named(barrier_of(sync)))
            continue;
        struct named_barrier *named = &trial->named[barrier_of(sync)];
        bool signals = op_arrives_at_barrier(sync->op);
        named->is_signalled |= signals;
        named->is_set_by_signal |= signals && members_of(sync);
        if (signals || sync->op == OP_S_BARRIER_INIT)
            named->members = max_unsigned(named->members, members_of(sync));
        if (sync->op == OP_S_BARRIER_INIT && !named->inits[wave])
            named->inits[wave] = sync;
    }
}

static void follow_group(struct trial *trial, struct member *member, const struct sync *sync)
{
    uint32_t at = sync->gap.insn;
    if (sync->op == OP_S_BARRIER_JOIN || sync->op == OP_S_BARRIER_INIT)
        return;
    if (op_arrives_at_barrier(sync->op) && member->group_signal != NO_INSN)
        convict(trial, member->wave,
                second_signal(trial->self, group_barrier_name, at, member->group_signal));
    if (sync->op == OP_S_BARRIER_WAIT && member->group_signal == NO_INSN &&
        !member->may_have_signalled)
        convict(trial, member->wave, wait_without_signal(at));
    member->group_signal = op_arrives_at_barrier(sync->op) ? at : NO_INSN;
    member->may_have_signalled = false;
}

static void follow_cluster(struct trial *trial, struct member *member, const struct sync *sync)
{
    uint32_t at = sync->gap.insn, earlier = member->cluster_signal;
    if (sync->op == OP_S_BARRIER_WAIT) {
        member->cluster_signal = NO_INSN;
        member->cluster_wait = sync;
        member->cluster_waits++;
    }
    if (!op_arrives_at_barrier(sync->op))
        return;
    member->cluster_signal = at;
    while (trial->cluster_signals.count <= member->cluster_waits)
        *VECTOR_PUSH(trial->run->arena, &trial->cluster_signals) = (struct cluster_signal){0};
    struct cluster_signal *first = &trial->cluster_signals.items[member->cluster_waits];
    enum group_source source = trial->self->runner->group.source;
    if (earlier != NO_INSN) {
        convict(trial, member->wave, second_signal(trial->self, cluster_barrier_name, at, earlier));
    } else if (!first->sync) {
        *first = (struct cluster_signal){sync, member->wave};
    } else if (trial->is_whole && source != GROUP_UNKNOWN) {
        struct finding *finding = convict(
            trial, member->wave,
            (struct breach){BARRIER_SIGNALLED_TWICE, at, first->sync->gap.insn,
                            arena_printf(trial->run->arena,
                                         "waves %u and %u both signal the cluster's barrier, which "
                                         "counts each signal as a whole work-group",
                                         first->wave, member->wave),
                            "the other wave signals here",
                            "pass the work-group's barrier, and then let one wave signal"});
        if (finding && source != GROUP_STATED)
            finding->severity = SEVERITY_WARNING;
    }
}

static void check_initialised(struct trial *trial, unsigned wave, const struct sync *signal)
{
    const struct named_barrier *named = &trial->named[barrier_of(signal)];
    if (named->is_set_by_signal ||
        (trial->self->sets_members && !(trial->is_whole && trial->knows_names)))
        return;
    uint32_t unordered = NO_INSN;
    for (unsigned other = 0; other < trial->self->runner->group.waves; other++) {
        const struct sync *init = named->inits[other];
        if (init && (other == wave ? init < signal : init->epoch < signal->clock[other]))
            return;
        unordered = init ? init->gap.insn : unordered;
    }
    /* Its other signals have the same cause. */
    trial->named[barrier_of(signal)].is_set_by_signal = true;
    bool is_never = unordered == NO_INSN;
    convict(trial, wave,
            (struct breach){BARRIER_NOT_INITIALISED, signal->gap.insn, unordered,
                            arena_printf(trial->run->arena, "%s is signalled, but %s",
                                         name_of(trial, barrier_of(signal)),
                                         is_never ? "no wave has given it a count of members"
                                                  : "it may not have been initialised yet"),
                            "nothing orders this before the signal",
                            is_never ? "set the count with `s_barrier_init` first"
                                     : "pass the work-group's barrier after `s_barrier_init`"});
}

static void check_joined(struct trial *trial, const struct member *member, const struct sync *wait,
                         bool completes)
{
    const struct sync *join = member->join;
    if (!join)
        convict(trial, member->wave,
                (struct breach){BARRIER_NOT_JOINED, wait->gap.insn, NO_INSN,
                                "a wave waits at a named barrier without having joined one, so the "
                                "wait does nothing",
                                NULL, "put `s_barrier_join` before the barrier's signals"});
    else if (completes && member->last_joined_signal == NO_INSN && is_named(barrier_of(join)) &&
             trial->is_whole && trial->knows_names && wait->clock[member->wave] <= join->epoch)
        convict(trial, member->wave,
                (struct breach){BARRIER_NOT_JOINED, wait->gap.insn, join->gap.insn,
                                arena_printf(trial->run->arena,
                                             "%s may complete before the wave has joined it, and "
                                             "then this wait hangs",
                                             name_of(trial, barrier_of(join))),
                                "nothing orders this before the signals",
                                "join before a barrier that the signalling waves pass first"});
}

/* A wave may signal any named barrier and go on. Only the one that it has joined expects a wait. */
static void follow_named(struct trial *trial, struct member *member, const struct sync *sync,
                         bool completes)
{
    unsigned barrier = barrier_of(sync), joined = member->join ? barrier_of(member->join) : 0;
    uint32_t at = sync->gap.insn, earlier = member->named_signal;
    if (sync->op == OP_S_BARRIER_JOIN && (!member->join || barrier != joined)) {
        member->join = sync;
        member->named_signal = member->last_joined_signal = NO_INSN;
    } else if (sync->op == OP_S_BARRIER_LEAVE) {
        if (earlier != NO_INSN)
            convict(trial, member->wave,
                    (struct breach){BARRIER_NOT_AWAITED, at, earlier,
                                    arena_printf(trial->run->arena,
                                                 "a wave that has signalled %s leaves it without "
                                                 "waiting, and so is counted twice",
                                                 name_of(trial, joined)),
                                    "signalled here", "wait first, or leave without signalling"});
        member->join = NULL;
    } else if (sync->op == OP_S_BARRIER_WAIT && barrier) {
        check_joined(trial, member, sync, completes);
    } else if (op_arrives_at_barrier(sync->op) && barrier) {
        check_initialised(trial, member->wave, sync);
        member->last_joined_signal = barrier == joined ? at : member->last_joined_signal;
        unsigned members = trial->named[barrier].members;
        if (barrier != joined || !trial->knows_names || members < 2)
            return;
        if (earlier != NO_INSN && members <= trial->self->runner->group.waves)
            convict(trial, member->wave,
                    second_signal(trial->self, name_of(trial, barrier), at, earlier));
        member->named_signal = at;
    }
}

/* An s_endpgm that follows the node, or NO_INSN. Later nodes are tried first. */
static uint32_t end_after(const struct run_plan *plan, uint32_t at)
{
    for (uint32_t before = NO_NODE; at != before;) {
        const struct node *node = &plan->graph->nodes.items[before = at];
        if (node_aborts(plan->analysis, plan->graph, node) || plan->nodes[at].unread != NO_INSN)
            break;
        if (node->first < node->end &&
            analysis_insn(plan->analysis, node->end - 1)->op == OP_S_ENDPGM)
            return node->end - 1;
        for (uint32_t i = 0; i < node->successor_count; i++)
            at = max_unsigned(at, graph_successors(plan->graph, node)[i]);
    }
    return NO_INSN;
}

static void follow_wave(struct trial *trial, struct member *member)
{
    struct barrier_case *self = trial->self;
    const struct wave_order *order = &trial->order.waves[member->wave];
    const struct trace *trace = &trial->run->traces[member->wave];
    bool has_others = target_in(self->analysis->target, GFX125);
    bool is_callable = self->analysis->function->kind == FUNCTION_CALLABLE;
    uint32_t until = feasible_until(trial, trace);
    member->group_signal = member->cluster_signal = member->named_signal = NO_INSN;
    member->may_have_signalled = is_callable;
    for (uint32_t i = 1; i < order->syncs.count + order->is_stuck && trial->is_kept; i++) {
        const struct sync *sync = &order->syncs.items[i];
        unsigned barrier = barrier_of(sync);
        if (sync->passage > until || (trace->guesses_barrier && !has_others))
            return;
        if (barrier == GROUP_BARRIER && self->has_group)
            follow_group(trial, member, sync);
        else if (barrier == CLUSTER_BARRIER && has_others)
            follow_cluster(trial, member, sync);
        else if (has_others && self->has_group && !is_callable)
            follow_named(trial, member, sync, i < order->syncs.count);
        /* Any wait may show that the barrier has completed. */
        member->named_signal = sync->op == OP_S_BARRIER_WAIT ? NO_INSN : member->named_signal;
    }
    bool in_group = member->group_signal != NO_INSN;
    uint32_t signal = in_group ? member->group_signal : member->cluster_signal;
    unsigned barrier = in_group ? GROUP_BARRIER : CLUSTER_BARRIER;
    /* A producer may signal a named barrier and end, but then some consumer waits. */
    if (signal == NO_INSN && member->join && !self->waits_at_named) {
        signal = member->last_joined_signal;
        barrier = barrier_of(member->join);
    }
    if (!trial->is_kept || signal == NO_INSN || !trace->ended || order->is_stuck ||
        until != UINT32_MAX)
        return;
    uint32_t end = end_after(self->plan, trace->passages.items[trace->passages.count - 1].node);
    if (end == NO_INSN)
        return;
    struct finding *finding =
        convict(trial, member->wave, end_without_wait(self, name_of(trial, barrier), end, signal));
    if (finding && is_named(barrier))
        finding->severity = SEVERITY_WARNING;
}

/* Its last wait belongs with a later signal than the one that lets it pass. */
static void check_missed_wait(struct trial *trial, const struct member *member)
{
    if (!member->cluster_wait || member->cluster_waits >= trial->cluster_signals.count)
        return;
    const struct sync *heard = trial->cluster_signals.items[member->cluster_waits - 1].sync;
    const struct sync *meant = trial->cluster_signals.items[member->cluster_waits].sync;
    if (heard && meant && heard->phase < meant->phase &&
        meant->phase <= member->cluster_wait->phase)
        convict(trial, member->wave,
                (struct breach){BARRIER_NOT_AWAITED, member->cluster_wait->gap.insn,
                                heard->gap.insn,
                                "a wave has missed a wait at the cluster's barrier, so an earlier "
                                "signal lets it pass this one",
                                "signalled here", "let every wave wait once for each signal"});
}

static void check_stuck(struct trial *trial, const struct member *member)
{
    const struct barrier_case *self = trial->self;
    const struct wave_order *order = &trial->order.waves[member->wave];
    const struct sync *wait = &order->syncs.items[order->syncs.count];
    if (!order->is_stuck || barrier_of(wait) == GROUP_BARRIER ||
        wait->passage > feasible_until(trial, &trial->run->traces[member->wave]))
        return;
    bool in_cluster = barrier_of(wait) == CLUSTER_BARRIER;
    unsigned barrier = in_cluster ? CLUSTER_BARRIER : member->join ? barrier_of(member->join) : 0;
    /* With a size that is only assumed, the count of members need not fit. */
    bool is_sure =
        in_cluster || (trial->knows_names && (self->runner->group.source == GROUP_STATED ||
                                              !trial->named[barrier].is_signalled));
    if (!barrier || (self->signals_others && !(trial->is_whole && is_sure)))
        return;
    struct finding *finding = convict(
        trial, member->wave,
        (struct breach){BARRIER_NEVER_COMPLETES, wait->gap.insn,
                        in_cluster ? NO_INSN : member->join->gap.insn,
                        arena_printf(trial->run->arena,
                                     "a wave waits at %s, which does not complete, so it hangs",
                                     name_of(trial, barrier)),
                        "joined here",
                        in_cluster ? "let one wave of each work-group signal before each wait"
                                   : "give the barrier as many signals as it has members, after "
                                     "the wave has joined"});
    if (finding && !in_cluster && trial->named[barrier].members)
        finding_note(self->analysis, finding, "the barrier is given %u members",
                     trial->named[barrier].members);
}

bool judge_protocol(struct barrier_case *self, struct run *run)
{
    struct trial *trial = ARENA_NEW(run->arena, struct trial, 1);
    *trial = (struct trial){self, run, .is_whole = true, .knows_names = true, .is_kept = true};
    unsigned count = self->runner->group.waves;
    struct member members[MAX_WAVES] = {0};
    order_run(self->runner, run, (gap_list){0}, &trial->order);
    for (unsigned wave = 0; wave < count; wave++)
        survey_wave(trial, members[wave].wave = wave);
    for (unsigned wave = 0; wave < count; wave++)
        follow_wave(trial, &members[wave]);
    if (self->analysis->function->kind == FUNCTION_CALLABLE ||
        !target_in(self->analysis->target, GFX125))
        return trial->is_kept;
    for (unsigned wave = 0; wave < count && trial->is_kept; wave++)
        check_stuck(trial, &members[wave]);
    for (unsigned wave = 0; wave < count && trial->is_kept && trial->is_whole; wave++)
        check_missed_wait(trial, &members[wave]);
    return trial->is_kept;
}
