#include "checks/checks.h"

#include <stdlib.h>

#include "checks/rules.h"
#include "model/flow.h"

static void (*const families[])(const struct analysis *) = {
    check_waits,
    check_hazards,
    check_memory,
};

/* Lets each check skip what the function cannot need. */
static void summarise(struct analysis *analysis)
{
    uint64_t traits = 0;
    uint8_t marks = 0;
    FOR_EACH(const struct node, node, &analysis->graph->nodes) {
        for (uint32_t i = node->first; i < node->end; i++) {
            const struct insn *insn = analysis_insn(analysis, i);
            traits |= insn->traits;
            marks |= insn->marks;
            if (insn->op != OP_OTHER)
                bits_set(analysis->ops, insn->op);
        }
    }
    analysis->traits = traits;
    analysis->marks = marks;
}

static void check_function(struct check_run *run, const struct function *function)
{
    struct flow flow = flow_of(&run->graphs, run->program, function);
    struct analysis analysis = {
        .scratch = &run->scratch,
        .program = run->program,
        .function = function,
        .target = &function->target,
        .graph = &flow.graph,
        .enabled = run->enabled,
        .findings = &run->findings,
    };
    struct visit reporting = {.reporting = true};
    FOR_EACH(const struct flow_problem, problem, &flow.problems)
        if (analysis_fault(&analysis, &reporting))
            analysis_report(&analysis, rule_of_problem(problem->kind),
                            (struct mention){problem->insn, POSITION_NONE, NULL}, "%s",
                            problem->message);
    summarise(&analysis);
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        families[i](&analysis);
        arena_free(&run->scratch);
    }
    arena_free(&run->graphs);
}

static uint32_t cause_of(const struct finding *finding)
{
    return finding->related.count ? finding->related.items[0].insn : NO_INSN;
}

static int compare_numbers(uint32_t a, uint32_t b)
{
    return (a > b) - (a < b);
}

static int compare_findings(const void *left, const void *right)
{
    const struct finding *a = left;
    const struct finding *b = right;
    int order = compare_numbers(a->at.insn, b->at.insn);
    if (!order)
        order = strcmp(a->rule->id, b->rule->id);
    if (!order)
        order = compare_numbers(b->demand, a->demand);
    if (!order)
        order = compare_numbers(cause_of(a), cause_of(b));
    return order ? order : strcmp(a->message, b->message);
}

static bool repeats(const struct finding *finding, const struct finding *kept)
{
    return cause_of(finding) == cause_of(kept) ||
           (finding->fix && kept->fix && strcmp(finding->fix, kept->fix) == 0);
}

/* An instruction that is in several nodes is judged once in each. */
static void sort_and_merge(struct findings *findings)
{
    struct finding *items = findings->list.items;
    if (findings->list.count < 2)
        return;
    qsort(items, findings->list.count, sizeof *items, compare_findings);
    uint32_t count = 0;
    for (uint32_t i = 0; i < findings->list.count; i++) {
        bool known = false;
        for (uint32_t k = count; !known && k-- && items[k].at.insn == items[i].at.insn &&
                                 items[k].rule == items[i].rule;)
            known = repeats(&items[i], &items[k]);
        if (!known)
            items[count++] = items[i];
    }
    findings->list.count = count;
}

void run_checks(struct check_run *run)
{
    FOR_EACH(const struct function, function, &run->program->functions)
        if (function->first < function->end && !run->findings.overflowed)
            check_function(run, function);
    sort_and_merge(&run->findings);
}
