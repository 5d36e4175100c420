#include <stdlib.h>

#include "model/flow/blocks.h"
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

/* The whole functions from that of one instruction to that of another. Returns their end. */
static uint32_t pin_functions(struct program *program, uint32_t low, uint32_t high)
{
    uint32_t first = program_function_of(program, low)->first;
    uint32_t end = program_function_of(program, high)->end;
    arena_spend(program->arena, end - first);
    for (uint32_t i = first + 1; i < end; i++)
        program->insns.items[i].marks |= MARK_PINNED;
    return end;
}

/* Takes in a neighbour, unless it stands on its own or has been taken before. */
static bool take_as_cases(struct function *function)
{
    if (function->described || function->waits_on_entry || function->holds_cases)
        return false;
    function->holds_cases = true;
    return true;
}

static void pin_around_lost_jumps(struct program *program, const struct flow *flow)
{
    uint32_t pinned_end = 0;
    FOR_EACH(const struct flow_problem, problem, &flow->problems) {
        if (!problem->counts_bytes || problem->insn < pinned_end)
            continue;
        struct function *functions = program->functions.items;
        struct function *first =
                            functions + (program_function_of(program, problem->insn) - functions),
                        *last = first;
        while (first > functions && first[-1].adjoins_next && take_as_cases(first - 1))
            first--;
        while (last->adjoins_next && take_as_cases(last + 1))
            last++;
        pinned_end = pin_functions(program, first->first, last->end - 1);
    }
}

/* A reader that cannot tell what a jump adds to an address pins just its function. */
static void pin_where_measured_jumps_lead(struct program *program, struct flow *flow)
{
    const struct graph *graph = &flow->lane_graph;
    uint32_t low = NO_INSN, high = 0;
    FOR_EACH(const struct node, node, &graph->nodes) {
        if (node->first == node->end || node->exit != EXIT_PLAIN)
            continue;
        uint32_t jump = node->end - 1;
        const struct insn *insn = &program->insns.items[jump];
        if (!(insn->marks & MARK_PINNED) ||
            (control_of(insn) != CONTROL_JUMP && insn->op != OP_S_SWAPPC))
            continue;
        for (uint32_t i = 0; i < node->successor_count; i++) {
            uint32_t target = graph->nodes.items[graph_successors(graph, node)[i]].first;
            if (function_holds(program_function_of(program, jump), target))
                continue;
            low = min_unsigned(low, min_unsigned(jump, target));
            high = max_unsigned(high, max_unsigned(jump, target));
        }
    }
    if (low < high)
        flow->foreign_work += pin_functions(program, low, high) - low;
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
    pin_around_lost_jumps(program, &flow);
    pin_where_measured_jumps_lead(program, &flow);
    return flow;
}
