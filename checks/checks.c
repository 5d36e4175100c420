/* The pipeline for each function:
 *
 * 1. flow_of builds its graph and resolves its operands.
 * 2. Each family screens that graph for a fault.
 * 3. If one finds any, paths that cannot run are removed, and those families report on the rest.
 * 4. The state that it is given, and races between its waves.
 * 5. Arguments with which its errors happen.
 * 6. Slack and snapshots, if they are wanted.
 * 7. The margin of each finding.
 *
 * Once every function has been through it, hazards that cross calls take steps 1 to 3, and each
 * kernel is compared with its record. */
#include "checks/checks.h"

#include "checks/rules.h"

/* Code that several functions share is followed from each, which can take quadratic time. Past a
 * first budget of such work, neighbours are checked as one, so that it is followed once for all.
 * Past a second, it is no longer followed. Both count instructions. */
enum {
    SEPARATE_BUDGET_FLOOR = 1 << 16,
    SEPARATE_BUDGET_PER_INSN = 2,
    FOREIGN_BUDGET_FLOOR = 1 << 24,
    FOREIGN_BUDGET_PER_INSN = 16,
};

/* One function, or several neighbours as one. */
struct check_unit {
    struct function function;
    uint64_t foreign_budget, foreign_work;
    bool joined;
};

struct family_list {
    size_t count;
    void (*checks[5])(const struct analysis *);
};

static const struct family_list within_functions = {
    5, {check_waits, check_hazards, check_memory, check_barriers, check_divergence}};
static const struct family_list across_calls = {1, {check_hazards_across_calls}};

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

struct screening {
    uint64_t suspects; /* A bit for each family that found a fault. */
    bool depends_on_paths;
};

/* Most functions are clean, and then no path need be ruled out. So each family first only looks
 * for a fault, on the whole graph. */
static struct screening screen(struct analysis analysis, struct family_list families)
{
    struct screening found = {0};
    for (size_t family = 0; family < families.count; family++) {
        enum suspicion suspicion = SUSPICION_NONE;
        analysis.suspicion = &suspicion;
        families.checks[family](&analysis);
        arena_free(analysis.scratch);
        found.suspects |= suspicion == SUSPICION_NONE ? 0 : BIT(family);
        found.depends_on_paths |= suspicion == SUSPICION_ON_PATHS;
    }
    return found;
}

static void report(const struct analysis *analysis, struct family_list families, uint64_t suspects)
{
    FOR_EACH_BIT(family, suspects) {
        families.checks[family](analysis);
        findings_count(analysis->findings, analysis->program);
        arena_free(analysis->scratch);
    }
}

static bool hits_limit(const struct flow *flow)
{
    FOR_EACH(const struct flow_problem, problem, &flow->problems)
        if (problem->kind == PROBLEM_LIMIT)
            return true;
    return false;
}

static struct launch launch_of(const struct check_run *run, const struct function *function)
{
    return launch_or(run->launch, launch_or(function->launch, run->fallback_launch));
}

static void confirm(struct check_run *run, const struct analysis *analysis, uint32_t first,
                    uint32_t end, bool is_joined)
{
    confirm_errors(analysis, (struct confirm_request){launch_of(run, analysis->function), first,
                                                      end, is_joined, run->skips_confirming,
                                                      &run->wave, &run->replayed_at});
    arena_free(&run->scratch);
}

static struct analysis analysis_of(struct check_run *run, struct flow *flow)
{
    struct analysis analysis = {
        .scratch = &run->scratch,
        .program = flow->program,
        .function = flow->function,
        .target = &flow->function->target,
        .graph = &flow->graph,
        .flow = flow,
        .policy = &run->policy,
        .findings = &run->findings,
        .rows = &run->rows,
    };
    summarise(&analysis);
    return analysis;
}

/* Returns false, with nothing checked, if joined functions must be taken apart: more of them may
 * call one subroutine than a graph has copies for. */
static bool check_unit(struct check_run *run, struct check_unit *unit, struct boundary *boundaries,
                       bool second_round)
{
    const struct function *function = &unit->function;
    if (function->first == function->end || run->findings.overflowed)
        return true;
    struct flow flow = flow_of(&run->graphs, &run->resolved, function, unit->foreign_budget);
    flow.values_scope = VALUES_SLICED;
    unit->foreign_work = flow.foreign_work;
    if (unit->joined && hits_limit(&flow)) {
        arena_free(&run->graphs);
        return false;
    }
    struct analysis analysis = analysis_of(run, &flow);
    analysis.boundaries = boundaries;
    analysis.second_round = second_round;
    if (!second_round)
        report_problems(&analysis, &flow);
    findings_count(&run->findings, run->program);
    uint32_t first_finding = run->findings.list.count;
    struct family_list families = second_round ? across_calls : within_functions;
    struct screening found = screen(analysis, families);
    if (found.depends_on_paths)
        analysis.graph = flow_feasible_graph(&flow);
    report(&analysis, families, found.suspects);
    if (!second_round) {
        check_state(&analysis, run->state, unit->joined);
        findings_count(&run->findings, run->program);
        arena_free(&run->scratch);
        check_races(&analysis, (struct race_request){launch_of(run, function), unit->joined,
                                                     first_finding, &run->coverage, &run->wave});
        findings_count(&run->findings, run->program);
        arena_free(&run->scratch);
        confirm(run, &analysis, first_finding, run->findings.list.count, unit->joined);
        if (!function_is_shared(function))
            check_slack(&analysis);
        if (run->snapshots)
            take_snapshots(&analysis, run->snapshots);
        arena_free(&run->scratch);
    }
    measure_margins(&analysis, first_finding);
    arena_free(&run->scratch);
    arena_free(&run->graphs);
    return true;
}

/* These errors come when the graphs are gone, so a kernel that has any gets its graph again. */
static void check_records(struct check_run *run)
{
    const struct program *program = &run->resolved.program;
    uint32_t first = run->findings.list.count;
    check_kernel_records(&(struct analysis){.scratch = &run->scratch,
                                            .program = program,
                                            .policy = &run->policy,
                                            .findings = &run->findings},
                         run->state);
    const struct finding *findings = run->findings.list.items;
    for (uint32_t end = first; !run->skips_confirming && first < run->findings.list.count;
         first = end) {
        const struct function *kernel = program_function_of(program, findings[first].at.insn);
        bool has_error = false;
        for (; end < run->findings.list.count &&
               program_function_of(program, findings[end].at.insn) == kernel;
             end++)
            has_error |= findings[end].severity == SEVERITY_ERROR;
        if (!has_error || function_is_shared(kernel))
            continue;
        struct flow flow = flow_of(&run->graphs, &run->resolved, kernel, 0);
        struct analysis analysis = analysis_of(run, &flow);
        confirm(run, &analysis, first, end, false);
        arena_free(&run->graphs);
    }
}

static bool has_calls(const struct program *program)
{
    if (program->functions.count > 1)
        FOR_EACH(const struct insn, insn, &program->insns)
            if (insn_calls(insn))
                return true;
    return false;
}

/* What callers hand over is kept for each callee, so those stay apart. */
static bool can_join(const struct function *a, const struct function *b, bool has_callers)
{
    return (a->kind == FUNCTION_CALLABLE) == (b->kind == FUNCTION_CALLABLE) &&
           (a->kind == FUNCTION_SNIPPET) == (b->kind == FUNCTION_SNIPPET) &&
           a->target.wave == b->target.wave && a->target.tgsplit == b->target.tgsplit &&
           a->target.cumode == b->target.cumode && a->target.processor == b->target.processor &&
           !(has_callers && (function_obeys_convention(a) || function_obeys_convention(b)));
}

uint64_t foreign_budget_of(const struct program *program)
{
    return FOREIGN_BUDGET_FLOOR + FOREIGN_BUDGET_PER_INSN * (uint64_t)program->insns.count;
}

void run_checks(struct check_run *run)
{
    const struct program *program = run->program;
    const struct function *functions = program->functions.items;
    uint32_t count = program->functions.count;
    uint64_t size = program->insns.count, spent = 0;
    uint64_t budget = foreign_budget_of(program);
    run->rows = NULL;
    run->wave = NULL;
    run->replayed_at = NULL;
    run->state = state_run_new(run->findings.arena, program);
    run->resolved = (struct resolved_program){.program = *program};
    struct boundary *boundaries =
        has_calls(program) ? ARENA_NEW(run->findings.arena, struct boundary, count) : NULL;
    VECTOR(struct check_unit) units = {0};
    for (uint32_t i = 0, apart_until = 0; i < count;) {
        uint32_t first = i++;
        struct check_unit unit = {.function = functions[first],
                                  .foreign_budget = spent < budget ? budget - spent : 0};
        while (spent > SEPARATE_BUDGET_FLOOR + SEPARATE_BUDGET_PER_INSN * size && i < count &&
               first >= apart_until && can_join(&unit.function, &functions[i], boundaries)) {
            unit.joined = true;
            unit.function.end = functions[i].end;
            unit.function.entered_inside |= function_is_shared(&functions[i++]);
        }
        if (!check_unit(run, &unit, boundaries, false)) {
            apart_until = i;
            i = first;
        } else if (boundaries) {
            *VECTOR_PUSH(run->findings.arena, &units) = unit;
        }
        spent += unit.foreign_work;
    }
    FOR_EACH(struct check_unit, unit, &units) {
        const struct boundary *own =
            &boundaries[program_function_index(program, unit->function.first)];
        if (own->calls_others || own->entering.count)
            check_unit(run, unit, boundaries, true);
    }
    check_records(run);
    findings_sort_and_merge(&run->findings);
}
