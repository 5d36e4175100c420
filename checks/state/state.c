/* The checks of what a kernel has been given and has set. They run on the lane graph, since what no
 * path sets must be judged over all paths together. */
#include "checks/checks.h"
#include "checks/state/allocation.h"
#include "checks/state/m0.h"
#include "checks/state/record.h"
#include "checks/state/unset.h"
#include "checks/state/wave_size.h"
#include "model/kernel.h"

struct state_run {
    struct usage_table usage;
    uint8_t *callees;
    bool has_descriptors;
    bool doubts_wave_size; /* Of the code without a descriptor, which is said once. */
};

struct state_run *state_run_new(struct arena *arena, const struct program *program)
{
    struct state_run *run = ARENA_NEW(arena, struct state_run, 1);
    run->usage.usages = ARENA_NEW(arena, struct usage, program->functions.count);
    run->callees = ARENA_NEW(arena, uint8_t, program->functions.count);
    FOR_EACH(const struct function, function, &program->functions)
        run->has_descriptors |= function_has_descriptor(function);
    return run;
}

/* Where several functions are checked as one, each answers for its own code. */
static uint32_t user_of(const struct analysis *analysis, bool is_joined, uint32_t insn)
{
    return program_function_index(analysis->program, is_joined ? insn : analysis->function->first);
}

static void add_reached_code(const struct analysis *analysis, struct state_run *run, bool is_joined)
{
    const struct graph *graph = analysis->graph;
    uint64_t *reached = ARENA_NEW(analysis->scratch, uint64_t, WORDS_FOR(graph->nodes.count));
    uint32_t user = user_of(analysis, false, 0);
    FOR_EACH(const struct node, node, &graph->nodes) {
        if (node->root != ROOT_ENTRY && !bits_test(reached, node->number))
            continue;
        for (uint32_t i = 0; i < node->successor_count; i++)
            bits_set(reached, graph_successors(graph, node)[i]);
        if (node->first < node->end)
            usage_add_node(&run->usage, analysis,
                           is_joined ? user_of(analysis, true, node->first) : user, node);
    }
}

void check_state(const struct analysis *given, struct state_run *run, bool is_joined)
{
    struct analysis on_lanes = *given, *analysis = &on_lanes;
    on_lanes.graph = &given->flow->lane_graph;
    bool described = function_has_descriptor(analysis->function);
    if ((described || !run->doubts_wave_size) && check_wave_size(analysis))
        run->doubts_wave_size |= !described;
    check_m0_across_calls(given, run->callees);
    if (!run->has_descriptors)
        return;
    add_reached_code(analysis, run, is_joined);
    if (!described && !is_joined)
        return;
    pointer_uses pointers = find_pointer_uses(analysis);
    FOR_EACH(const struct pointer_use, use, &pointers)
        if (use->is_scratch)
            usage_add_scratch(&run->usage.usages[user_of(analysis, is_joined, use->insn)], analysis,
                              use->insn);
    /* A local subroutine has a copy for each caller. Its flags often keep the first call away from
     * what only later calls have set, so the copies are judged as one. */
    struct graph graph = analysis_has_op(analysis, OP_S_SETPC)
                             ? graph_without_copies(analysis->scratch, analysis->graph)
                             : *analysis->graph;
    on_lanes.graph = &graph;
    check_unset_values(analysis, &pointers);
}

void check_kernel_records(const struct analysis *analysis, struct state_run *run)
{
    FOR_EACH(const struct function, function, &analysis->program->functions)
        if (function_has_descriptor(function) && function->first < function->end)
            check_record(analysis, function);
    check_allocations(analysis, &run->usage);
}
