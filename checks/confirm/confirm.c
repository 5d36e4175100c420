/* Seeks arguments with which a wave runs into each error. The first run is given none, so what it
 * shows needs none. The others are steered as for races, but to the errors and their causes. */
#include "checks/checks.h"
#include "checks/confirm/replay.h"
#include "checks/race/run/runner.h"
#include "model/flow/blocks.h"

/* A unit of work is about one scalar instruction of one wave. */
enum {
    BUDGET_FLOOR = 1 << 18,
    BUDGET_PER_INSN = 16,
    BUDGET_CEILING = 1 << 22,
    PATIENCE_FLOOR = 1 << 14, /* The work that may be done with nothing more confirmed. */
    PATIENCE_PER_INSN = 4,
    LARGEST_FUNCTION = 250 * 1000, /* Instructions. A plan takes about 50 bytes for each. */
    USUAL_GROUP = 256, /* Where its size is not known. Any kernel can be launched with that. */
};

static bool is_error(const struct finding *finding)
{
    return finding->severity == SEVERITY_ERROR && !finding->waived && !finding->withdrawn;
}

static void add_claim(const struct analysis *analysis, struct claims *claims,
                      struct finding *finding)
{
    const struct method *method = method_of(finding->rule);
    /* An error at a call may be about the callee, which is not run. */
    if (!method ||
        (!method->check && control_of(analysis_insn(analysis, finding->at.insn)) == CONTROL_CALL))
        return;
    struct claim claim = {finding, method, .cause = NO_INSN, .effect = finding->at.insn};
    if (finding->related.count && method->stands_on_cause) {
        claim.cause = finding->at.insn;
        claim.effect = finding->related.items[0].insn;
    } else if (finding->related.count) {
        claim.cause = finding->related.items[0].insn;
    }
    *VECTOR_PUSH(analysis->scratch, &claims->list) = claim;
}

/* Drops those whose code is not in the graph. */
static void watch_claims(struct claims *claims, struct run_plan *plan)
{
    struct arena *arena = plan->analysis->scratch;
    uint32_t size = plan->end_insn - plan->first_insn;
    uint64_t *watched = ARENA_NEW(arena, uint64_t, WORDS_FOR(size));
    claims->by_effect = ARENA_NEW(arena, uint32_t, size);
    claims->last_run = ARENA_NEW(arena, uint32_t, size);
    FOR_EACH(const struct claim, claim, &claims->list) {
        uint32_t effect = claim->effect - plan->first_insn;
        uint32_t cause = claim->cause == NO_INSN ? effect : claim->cause - plan->first_insn;
        if (effect >= size || cause >= size)
            continue;
        bits_set(watched, cause);
        bits_set(watched, effect);
        claims->list.items[claims->open] = *claim;
        claims->list.items[claims->open].next = claims->by_effect[effect];
        claims->by_effect[effect] = ++claims->open;
    }
    claims->list.count = claims->open;
    plan_watch(plan, watched);
}

/* Whether each node holds the cause, or else the effect, of an open claim, or leads to one other
 * than round a loop. */
static const bool *nodes_before(struct arena *arena, const struct claims *claims,
                                const struct run_plan *plan, bool causes)
{
    const struct graph *graph = plan->graph;
    uint64_t *open = ARENA_NEW(arena, uint64_t, WORDS_FOR(plan->end_insn - plan->first_insn));
    bool *leads = ARENA_NEW(arena, bool, graph->nodes.count + 1);
    FOR_EACH(const struct claim, claim, &claims->list)
        if (!claim->finding->confirmation && !(causes && claim->cause == NO_INSN))
            bits_set(open, (causes ? claim->cause : claim->effect) - plan->first_insn);
    for (uint32_t at = graph->nodes.count; at-- > 0;) {
        const struct node *node = &graph->nodes.items[at];
        leads[at] = plan_node_holds(plan, node, open);
        for (uint32_t i = 0; i < node->successor_count; i++)
            leads[at] |= leads[graph_successors(graph, node)[i]];
    }
    return leads;
}

/* Asks for the ways that the open errors name as their path, and for those that alone lead to one.
 */
static void want_ways(const struct claims *claims, struct run_plan *plan)
{
    struct arena *arena = arena_child(plan->analysis->scratch);
    const struct graph *graph = plan->graph;
    const bool *to_cause = nodes_before(arena, claims, plan, true);
    const bool *to_effect = nodes_before(arena, claims, plan, false);
    uint8_t *named = ARENA_NEW(arena, uint8_t, plan->end_insn - plan->first_insn);
    FOR_EACH(const struct claim, claim, &claims->list)
        FOR_EACH(const struct branch_outcome, branch, &claim->finding->path)
            if (!claim->finding->confirmation)
                named[branch->insn - plan->first_insn] |=
                    BIT(branch->taken ? WAY_TAKEN : WAY_NOT_TAKEN);
    FOR_EACH(const struct node, node, &graph->nodes) {
        struct plan_node *planned = &plan->nodes[node->number];
        for (unsigned way = 0; planned->condition && way < 2; way++) {
            uint32_t next = planned->ways[way], other = planned->ways[!way];
            planned->is_wanted[way] =
                (to_cause[next] && !to_cause[other]) || (to_effect[next] && !to_effect[other]) ||
                (next < graph->nodes.count &&
                 named[node->end - 1 - plan->first_insn] &
                     BIT(way_to(plan->analysis->program, node, &graph->nodes.items[next])));
        }
    }
    arena_free(arena);
}

/* The wave that was steered goes first. The others follow if they may go elsewhere. */
static void try_run(struct claims *claims, struct agenda *agenda, struct run *run)
{
    struct group_runner *runner = agenda->runner;
    uint32_t first = agenda->scout == NO_SCOUT ? 0 : agenda->scout;
    uint64_t budget = runner->budget;
    bool is_fruitful = !runner->run_count++;
    for (unsigned turn = 0; turn < runner->group.waves && claims->open && runner->work < budget;
         turn++) {
        /* A loop that never ends must leave some of the budget. */
        runner->budget = runner->work + (budget - runner->work) / 2;
        run_wave(runner, run, (first + turn) % runner->group.waves);
        runner->budget = budget;
        uint32_t open = claims->open;
        replay_path(claims, runner);
        is_fruitful |= claims->open < open;
        agenda_learn(agenda);
        uint64_t reliance = runner->reliance->of_path;
        FOR_EACH(const struct execution, execution, &runner->trace->executions)
            reliance |= mask_possible(execution->lanes) ? 0 : execution->reliance;
        if (!(reliance & BIT(RELIES_ON_WAVE)) || !(is_fruitful || agenda->has_progressed))
            break;
    }
}

static void search(struct claims *claims, struct run_plan *plan, struct confirm_request request)
{
    const struct analysis *analysis = plan->analysis;
    struct group group;
    if (group_of(analysis, request.launch, &group) && group.items > USUAL_GROUP)
        group_resize(&group, USUAL_GROUP, analysis->target->wave);
    struct group_runner runner;
    runner_open(&runner, analysis->scratch, plan, group, kept_wave(analysis, request.wave));
    uint64_t size = graph_size(plan->graph), budget = BUDGET_FLOOR + BUDGET_PER_INSN * size;
    runner.budget = budget < BUDGET_CEILING ? budget : BUDGET_CEILING;
    struct arena *arena = arena_child(analysis->scratch);
    struct run run = {.arena = arena, .is_blind = true};
    run_wave(&runner, &run, 0);
    replay_path(claims, &runner);
    runner.work = 0;
    struct agenda agenda = agenda_open(&runner);
    uint64_t deadline = runner.budget;
    for (uint32_t open = 0; claims->open && runner.work < runner.budget;) {
        if (open != claims->open) {
            want_ways(claims, plan);
            runner_spend(&runner, runner.insn_count / 64 + plan->graph->nodes.count / 2 +
                                      claims->list.count / 8);
            deadline = runner.work + PATIENCE_FLOOR + PATIENCE_PER_INSN * size;
        } else if (runner.work > deadline) {
            break;
        }
        open = claims->open;
        arena_free(arena);
        run = (struct run){.arena = arena};
        if (!agenda_next(&agenda, &run))
            break;
        try_run(claims, &agenda, &run);
    }
}

void confirm_errors(const struct analysis *analysis, struct confirm_request request)
{
    struct findings *findings = analysis->findings;
    struct claims claims = {0};
    for (uint32_t i = request.first_finding; i < request.end_finding; i++) {
        struct finding *finding = &findings->list.items[i];
        if (!is_error(finding) || request.confirms_none)
            finding->confirmation = NULL;
        else if (!finding->confirmation && !finding->witness && !request.is_joined)
            add_claim(analysis, &claims, finding);
    }
    if (!claims.list.count ||
        analysis->function->end - analysis->function->first > LARGEST_FUNCTION)
        return;
    if (!*request.replayed_at)
        *request.replayed_at = ARENA_NEW(findings->arena, uint32_t, analysis->program->insns.count);
    claims.replayed_at = *request.replayed_at;
    struct run_plan plan = plan_outline(analysis, PLAN_PATHS);
    watch_claims(&claims, &plan);
    if (plan_steps(&plan))
        search(&claims, &plan, request);
}
