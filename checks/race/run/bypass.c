#include "checks/race/run/bypass.h"

void forget_results(struct group_runner *runner, const struct insn *insn)
{
    static const struct mask all_lanes = {{UINT64_MAX, UINT64_MAX}};
    if (insn->marks & MARK_UNBOUNDED_RESULT)
        wave_apply(runner->wave, runner->program, insn, NULL, 0);
    FOR_EACH_OPERAND(operand, runner->program, insn) {
        for (unsigned i = 0, reg = operand->first; operand->written && i < operand->count;
             i++, reg++) {
            runner->recorder->references[reg] = 0;
            if (reg_is_vector(reg))
                wave_write_lanes(runner->wave, reg, NULL, 0, all_lanes);
            else if (reg <= REG_SCC)
                runner->wave->scalars[reg] = (struct scalar){0};
        }
    }
}

static bool changes_counters(const struct run_plan *plan, uint32_t index)
{
    const struct program *program = plan->analysis->program;
    const struct insn *insn = &program->insns.items[index];
    struct wait wait;
    return queues_joined(&plan->counters, program, index) ||
           (insn->traits & T_MAY_WAIT && wait_of(&plan->counters, program, insn, &wait));
}

/* False if the wave may not come out of it. */
static bool bypass_node(struct group_runner *runner, const struct node *node, struct bypass *bypass)
{
    const struct plan_node *planned = &runner->plan->nodes[node->number];
    if (planned->is_tail || planned->unread != NO_INSN ||
        !runner_spend(runner, planned->step_count + (node->end - node->first) / 8 + 2) ||
        (node->exit == EXIT_CALL ? !skip_call(runner, node) : node->exit != EXIT_PLAIN))
        return false;
    for (uint32_t i = 0; i < planned->step_count; i++) {
        const struct plan_step *step = &planned->steps[i];
        const struct insn *insn = &runner->program->insns.items[step->insn];
        if (insn->op == OP_S_SETVSKIP)
            return false;
        runner->may_have_stored |= (step->duties & STEP_STORES) != 0;
        if (step->duties & STEP_COMPUTES)
            forget_results(runner, insn);
    }
    bypass->is_quiet &= node->exit == EXIT_PLAIN;
    for (uint32_t index = node->first; bypass->is_quiet && index < node->end; index++)
        bypass->is_quiet = !changes_counters(runner->plan, index);
    return true;
}

uint32_t bypass_branch(struct group_runner *runner, uint32_t node)
{
    const struct run_plan *plan = runner->plan;
    const struct graph *graph = plan->graph;
    uint32_t join = plan->joins[node], number = ++runner->bypass_count;
    struct bypass bypass = {runner->trace->passages.count - 1, true};
    VECTOR(uint32_t) pending = {0};
    bool arrives = false;
    *VECTOR_PUSH(runner->run->arena, &pending) = node;
    while (join < graph->nodes.count && pending.count) {
        const struct node *from = &graph->nodes.items[pending.items[--pending.count]];
        if (plan_may_leave(plan, from->number))
            return NO_NODE;
        for (uint32_t i = 0; i < from->successor_count; i++) {
            uint32_t next = graph_successors(graph, from)[i];
            arrives |= next == join;
            if (next == join || runner->bypassed_by[next] == number)
                continue;
            if (!bypass_node(runner, &graph->nodes.items[next], &bypass))
                return NO_NODE;
            runner->bypassed_by[next] = number;
            *VECTOR_PUSH(runner->run->arena, &pending) = next;
        }
    }
    *VECTOR_PUSH(runner->run->arena, &runner->trace->bypasses) = bypass;
    runner->route += stirred(node, join);
    return arrives ? join : NO_NODE;
}
