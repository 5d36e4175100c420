#include <stdlib.h>

#include "model/flow/passes.h"

static bool diverges(const struct graph *graph)
{
    FOR_EACH(const struct node, node, &graph->nodes)
        if (node->divergent && node->successor_count > 1)
            return true;
    return false;
}

static int compare_problems(const void *left, const void *right)
{
    const struct flow_problem *a = left;
    const struct flow_problem *b = right;
    if (a->insn != b->insn)
        return a->insn < b->insn ? -1 : 1;
    return strcmp(a->message, b->message);
}

/* An instruction that is in several nodes is reported by each. */
static void sort_problems(struct flow *flow)
{
    struct flow_problem *problems = flow->problems.items;
    if (!flow->problems.count)
        return;
    qsort(problems, flow->problems.count, sizeof *problems, compare_problems);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < flow->problems.count; i++)
        if (problems[i].insn != problems[kept - 1].insn)
            problems[kept++] = problems[i];
    flow->problems.count = kept;
}

struct flow flow_of(struct arena *arena, struct program *program, const struct function *function,
                    uint64_t foreign_budget)
{
    struct flow flow = {0};
    explore(arena, program, function, foreign_budget, &flow);
    /* Before divergence: an arm is written for the banks at its branch, whichever arm ran first. */
    if (target_in(&function->target, GFX125))
        resolve_banks(arena, program, &function->target, &flow);
    flow.lane_graph = flow.graph;
    resolve_indexing(arena, program, function, &flow.graph);
    if (diverges(&flow.graph))
        flow.graph = expand_divergence(arena, &flow.graph);
    sort_problems(&flow);
    pin_jump_targets(program, &flow);
    return flow;
}
