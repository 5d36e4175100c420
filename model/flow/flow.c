#include <stdlib.h>

#include "model/flow/passes.h"
#include "model/values/slice.h"

enum {
    LARGEST_SPLIT_BY_LANES = 1 << 14,
};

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

static void *copy_of(struct arena *arena, const void *items, size_t size)
{
    return size ? memcpy(arena_grow(arena, NULL, 0, size), items, size) : NULL;
}

struct program *program_to_change(struct resolved_program *resolved)
{
    struct program *program = &resolved->program;
    if (!resolved->copied) {
        program->insns.items = copy_of(program->arena, program->insns.items,
                                       program->insns.count * sizeof(struct insn));
        program->operands.items = copy_of(program->arena, program->operands.items,
                                          program->operands.count * sizeof(struct operand));
        program->insns.capacity = program->operands.capacity = 0;
    }
    resolved->copied = true;
    return program;
}

struct flow flow_of(struct arena *arena, struct resolved_program *resolved,
                    const struct function *function, uint64_t foreign_budget)
{
    struct flow flow = {.arena = arena, .program = &resolved->program, .function = function};
    explore(arena, flow.program, function, foreign_budget, &flow);
    for (uint32_t node = 0; node < flow.graph.nodes.count; node++)
        flow.graph.nodes.items[node].origin = node;
    flow.lane_graph = flow.graph;
    resolve_operands(resolved, &flow);
    if (diverges(&flow.lane_graph))
        flow.graph = expand_divergence(arena, &flow.lane_graph, flow_post_dominators(&flow));
    sort_problems(&flow);
    pin_jump_targets(resolved, &flow);
    return flow;
}

const struct values *flow_values(struct flow *flow)
{
    if (!flow->values.program)
        flow->values = values_of(flow->arena, flow->program, &flow->function->target,
                                 &flow->lane_graph, flow->values_scope);
    return &flow->values;
}

const struct dominators *flow_dominators(struct flow *flow)
{
    if (!flow->dominators.parent)
        flow->dominators = dominators_of(flow->arena, &flow->lane_graph);
    return &flow->dominators;
}

const struct dominators *flow_post_dominators(struct flow *flow)
{
    if (!flow->post_dominators.parent)
        flow->post_dominators = post_dominators_of(flow->arena, &flow->lane_graph);
    return &flow->post_dominators;
}

const struct loops *flow_loops(struct flow *flow)
{
    if (!flow->loops.header)
        flow->loops = loops_of(flow->arena, &flow->lane_graph, flow_dominators(flow));
    return &flow->loops;
}

const struct masks *flow_masks(struct flow *flow)
{
    if (!flow->masks.program)
        flow->masks = masks_of(flow->arena, flow->program, flow->function, &flow->lane_graph);
    return &flow->masks;
}

/* Following lanes is several times as dear and seldom decides a branch. Copies need it anyway. */
static bool affords_lanes(const struct flow *flow)
{
    return graph_size(&flow->lane_graph) <= LARGEST_SPLIT_BY_LANES ||
           graph_has_lds_copy(flow->program, &flow->lane_graph);
}

const struct graph *flow_feasible_graph(struct flow *flow)
{
    /* A wave takes both sides of a divergent branch, and one block leaves nothing to remove. */
    if (diverges(&flow->lane_graph) ||
        (flow->graph.nodes.count == 1 && !flow->graph.nodes.items->successor_count))
        return &flow->graph;
    if (flow->feasible_graph.nodes.count)
        return &flow->feasible_graph;
    struct arena *scratch = arena_child(flow->arena);
    struct values values = affords_lanes(flow)
                               ? *flow_values(flow)
                               : values_of(scratch, flow->program, &flow->function->target,
                                           &flow->lane_graph, VALUES_BRANCHES);
    flow->feasible_graph = partition_traces(flow->arena, &values);
    arena_free(scratch);
    return &flow->feasible_graph;
}

const struct values *flow_values_on(struct flow *flow, const struct graph *graph)
{
    if (graph != &flow->feasible_graph || graph->successors == flow->lane_graph.successors)
        return flow_values(flow);
    if (!flow->feasible_values.program) {
        flow->feasible_values = values_of(flow->arena, flow->program, &flow->function->target,
                                          graph, flow->values_scope);
        flow->feasible_values.by_number = true;
    }
    return &flow->feasible_values;
}
