/* Gives MARK_PINNED to the code that a jump may count across, where only the graph shows that. */
#include "model/flow/blocks.h"
#include "model/flow/passes.h"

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
        struct function *first = &functions[program_function_index(program, problem->insn)];
        struct function *last = first;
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

void pin_jump_targets(struct program *program, struct flow *flow)
{
    pin_around_lost_jumps(program, flow);
    pin_where_measured_jumps_lead(program, flow);
}
