#include "checks/checks.h"

#include "checks/rules.h"
#include "model/flow.h"

static void (*const families[])(const struct analysis *) = {
    check_waits,
    check_hazards,
    check_memory,
    check_flow,
};

/* Lets each check skip what the function cannot need. */
static void summarise(struct analysis *analysis)
{
    uint64_t traits = 0;
    uint8_t marks = 0;
    uint8_t policies = 0;
    FOR_EACH(const struct node, node, &analysis->graph->nodes) {
        for (uint32_t i = node->first; i < node->end; i++) {
            const struct insn *insn = analysis_insn(analysis, i);
            traits |= insn->traits;
            marks |= insn->marks;
            policies |= insn->policy;
            if (insn->op != OP_OTHER)
                bits_set(analysis->ops, insn->op);
        }
    }
    analysis->traits = traits;
    analysis->marks = marks;
    analysis->policies = policies;
}

static void report_problems(const struct analysis *analysis, const struct flow *flow)
{
    struct visit reporting = {.reporting = true};
    FOR_EACH(const struct flow_problem, problem, &flow->problems)
        if (analysis_fault(analysis, &reporting))
            analysis_report(analysis, rule_of_problem(problem->kind),
                            (struct mention){problem->insn, POSITION_NONE, NULL}, "%s",
                            problem->message);
}

/* `wanted` and the result have a bit for each family. Returns those that found something. */
static uint64_t run_families(const struct analysis *analysis, uint64_t wanted)
{
    if (analysis->second_round) {
        check_hazards_across_calls(analysis);
        arena_free(analysis->scratch);
        return wanted;
    }
    uint64_t faulty = 0;
    FOR_EACH_BIT(family, wanted) {
        uint32_t before = analysis->findings->list.count;
        families[family](analysis);
        findings_count(analysis->findings, analysis->program);
        arena_free(analysis->scratch);
        if (analysis->findings->list.count > before || analysis->findings->overflowed)
            faulty |= BIT(family);
    }
    return faulty;
}

/* Most functions are clean, so paths that cannot run are looked for only when one may matter. */
static bool may_depend_on_path(const struct findings *findings, uint32_t first)
{
    for (uint32_t i = first; i < findings->list.count; i++)
        if (findings->list.items[i].spans_nodes ||
            findings->list.items[i].severity == SEVERITY_ERROR)
            return true;
    return false;
}

static void check_function(struct check_run *run, const struct function *function,
                           struct boundary *boundaries, bool second_round)
{
    if (function->first == function->end || run->findings.overflowed)
        return;
    struct flow flow = flow_of(&run->graphs, run->program, function);
    struct analysis analysis = {
        .scratch = &run->scratch,
        .program = run->program,
        .function = function,
        .target = &function->target,
        .graph = &flow.graph,
        .lane_graph = &flow.lane_graph,
        .policy = &run->policy,
        .findings = &run->findings,
        .boundaries = boundaries,
        .second_round = second_round,
        .rows = &run->rows,
    };
    summarise(&analysis);
    if (!second_round)
        report_problems(&analysis, &flow);
    findings_count(&run->findings, run->program);
    struct findings before = run->findings;
    uint64_t faulty = run_families(&analysis, BIT(COUNT_OF(families)) - 1);
    if (may_depend_on_path(&run->findings, before.list.count) &&
        correlate_branches(&run->graphs, &run->scratch, run->program, &flow.graph)) {
        findings_undo(&run->findings, &before);
        run_families(&analysis, faulty);
    }
    if (!second_round) {
        check_slack(&analysis);
        if (run->snapshots)
            take_snapshots(&analysis, run->snapshots);
        arena_free(&run->scratch);
    }
    arena_free(&run->graphs);
}

static bool has_calls(const struct program *program)
{
    if (program->functions.count > 1)
        FOR_EACH(const struct insn, insn, &program->insns)
            if (insn->op == OP_S_CALL || insn->op == OP_S_SWAPPC)
                return true;
    return false;
}

void run_checks(struct check_run *run)
{
    const struct program *program = run->program;
    uint32_t count = program->functions.count;
    run->rows = NULL;
    struct boundary *boundaries =
        has_calls(program) ? ARENA_NEW(run->findings.arena, struct boundary, count) : NULL;
    for (uint32_t i = 0; i < count; i++)
        check_function(run, &program->functions.items[i], boundaries, false);
    for (uint32_t i = 0; boundaries && i < count; i++)
        if (boundaries[i].calls_others || boundaries[i].entering.count)
            check_function(run, &program->functions.items[i], boundaries, true);
    findings_sort_and_merge(&run->findings);
}
