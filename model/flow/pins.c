/* Gives MARK_PINNED to the code that a jump may count across, where only the graph shows that. */
#include "model/flow/blocks.h"
#include "model/flow/passes.h"

/* The whole functions from that of one instruction to that of another. Returns their end. */
static uint32_t pin_functions(struct resolved_program *resolved, uint32_t low, uint32_t high)
{
    struct program *program = program_to_change(resolved);
    uint32_t first = program_function_of(program, low)->first;
    uint32_t end = program_function_of(program, high)->end;
    arena_spend(program->arena, end - first);
    for (uint32_t i = first + 1; i < end; i++)
        program->insns.items[i].marks |= MARK_PINNED;
    return end;
}

/* Takes in a neighbour, unless it stands on its own or has been taken before. */
static bool take_as_cases(struct resolved_program *resolved, const struct function *function)
{
    const struct program *program = &resolved->program;
    uint32_t index = (uint32_t)(function - program->functions.items);
    if (!resolved->holds_cases)
        resolved->holds_cases =
            ARENA_NEW(program->arena, uint64_t, WORDS_FOR(program->functions.count));
    if (function->described || function->waits_on_entry || bits_test(resolved->holds_cases, index))
        return false;
    bits_set(resolved->holds_cases, index);
    return true;
}

static void pin_around_lost_jumps(struct resolved_program *resolved, const struct flow *flow)
{
    const struct program *program = &resolved->program;
    uint32_t pinned_end = 0;
    FOR_EACH(const struct flow_problem, problem, &flow->problems) {
        if (!problem->counts_bytes || problem->insn < pinned_end)
            continue;
        const struct function *functions = program->functions.items;
        const struct function *first = &functions[program_function_index(program, problem->insn)];
        const struct function *last = first;
        while (first > functions && first[-1].adjoins_next && take_as_cases(resolved, first - 1))
            first--;
        while (last->adjoins_next && take_as_cases(resolved, last + 1))
            last++;
        pinned_end = pin_functions(resolved, first->first, last->end - 1);
    }
}

/* A reader that cannot tell what a jump adds to an address pins just its function. */
static void pin_where_measured_jumps_lead(struct resolved_program *resolved, struct flow *flow)
{
    const struct program *program = &resolved->program;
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
        flow->foreign_work += pin_functions(resolved, low, high) - low;
}

void pin_jump_targets(struct resolved_program *resolved, struct flow *flow)
{
    pin_around_lost_jumps(resolved, flow);
    pin_where_measured_jumps_lead(resolved, flow);
}
