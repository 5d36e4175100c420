/* Most kernels are not run: each signal has its wait on all paths, and every wave reaches the same
 * barriers. The others are run as for races, but with only what decides their barriers. */
#include "checks/race/barriers/search.h"

#include "checks/race/barriers/faults.h"
#include "checks/race/run/runner.h"
#include "checks/race/run/uniformity.h"

static const char out_of_budget[] = "the budget of work ran out";

static bool enables_any(const struct analysis *analysis, enum barrier_fault first,
                        enum barrier_fault last)
{
    bool enabled = false;
    for (enum barrier_fault fault = first; fault <= last; fault++)
        enabled |= analysis_enables(analysis, barrier_fault_rule(fault));
    return enabled;
}

/* NULL if all waves pass the same barriers whatever the arguments. */
static const bool *uneven_nodes_with_barriers(const struct run_plan *plan)
{
    uint32_t count = plan->graph->nodes.count, avoidable = 0;
    for (uint32_t at = 0; at < count; at++)
        avoidable += plan->nodes[at].has_barrier;
    for (uint32_t at = plan->entry; at < count; at = plan->joins[at])
        avoidable -= plan->nodes[at].has_barrier && plan->loops->header[at] == NO_NODE;
    const bool *uneven = avoidable && plan->entry != NO_NODE
                             ? find_uneven_nodes(plan->analysis->scratch, plan)
                             : NULL;
    for (uint32_t at = 0; uneven && at < count; at++)
        if (uneven[at] && plan->nodes[at].has_barrier)
            return uneven;
    return NULL;
}

static void judge_runs(struct barrier_case *self, struct group group, const bool *uneven,
                       struct wave *wave)
{
    struct group_runner *runner = self->runner =
        ARENA_NEW(self->analysis->scratch, struct group_runner, 1);
    runner_open(runner, self->analysis->scratch, self->plan, group, wave);
    runner->uneven = uneven;
    runner->tries_guesses = self->undecided != NO_INSN;
    struct agenda agenda = agenda_open(runner);
    for (struct run run = {0}; run_next(&agenda, &run);)
        if ((self->undecided == NO_INSN || judge_protocol(self, &run)) && uneven)
            judge_pairing(self, &run);
    if (runner->obstacle != NO_INSN)
        self->hindrance = "waves were not followed past a call, a jump or a divergent branch";
    else if (runner->exhausted)
        self->hindrance = out_of_budget;
}

static struct barrier_case case_of(const struct run_plan *plan, bool has_group)
{
    return (struct barrier_case){.analysis = plan->analysis,
                                 .plan = plan,
                                 .blamed = ARENA_NEW(plan->analysis->scratch, uint64_t,
                                                     WORDS_FOR(plan->end_insn - plan->first_insn)),
                                 .undecided = NO_INSN,
                                 .has_group = has_group};
}

void check_splits(const struct analysis *analysis)
{
    struct run_plan plan = plan_outline(analysis, PLAN_BARRIERS);
    struct barrier_case self = case_of(&plan, true);
    plan.graph = analysis->graph;
    follow_splits(&self);
}

void search_barriers(const struct analysis *analysis, struct race_request request)
{
    if (!analysis_arrives_at_barrier(analysis) && !analysis_has_op(analysis, OP_S_BARRIER_WAIT))
        return;
    struct group group;
    group_of(analysis, request.launch, &group);
    bool is_callable = analysis->function->kind == FUNCTION_CALLABLE;
    bool seeks_pairs = enables_any(analysis, BARRIER_MISMATCHED, BARRIER_MISMATCHED) &&
                       group.waves > 1 && !is_callable &&
                       analysis->flow->lane_graph.nodes.count > 1;
    bool seeks_breaches = target_in(analysis->target, GFX12) &&
                          enables_any(analysis, BARRIER_NOT_AWAITED, BARRIER_NOT_JOINED);
    if (!seeks_pairs && !seeks_breaches)
        return;
    struct run_plan plan = plan_outline(analysis, PLAN_BARRIERS);
    struct barrier_case self = case_of(&plan, group.waves > 1);
    self.first_finding = request.first_finding;
    if (seeks_breaches)
        follow_splits(&self);
    const bool *uneven = seeks_pairs ? uneven_nodes_with_barriers(&plan) : NULL;
    if (!uneven && self.undecided == NO_INSN)
        return;
    if (is_callable)
        group_resize(&group, analysis->target->wave, analysis->target->wave);
    if (!request.is_joined && plan_steps(&plan))
        judge_runs(&self, group, uneven, kept_wave(analysis, request.wave));
    else
        self.hindrance = out_of_budget;
    if (self.undecided != NO_INSN && self.hindrance && !self.has_breach) {
        analysis->findings->node = NO_NODE;
        analysis_report(analysis, barrier_fault_rule(BARRIER_NOT_COVERED),
                        whole_insn(self.undecided, NULL),
                        "signals and waits were not fully checked, since %s", self.hindrance);
    }
}
