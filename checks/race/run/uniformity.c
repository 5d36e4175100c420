/* A register varies between waves if it comes from a work-item's or a wave's id, or was set in an
 * uneven node. A branch on one makes the nodes up to its join uneven. */
#include "checks/race/run/uniformity.h"

#include "model/kernel.h"

enum {
    REG_WAVE_ID = REG_TTMP + 8,
    SET_WORDS = WORDS_FOR(REG_END) + 1,
    MAX_PASSES = 12,
    VISITS_PER_NODE = 64, /* In all regions together, which nest. */
};

struct uniformity {
    const struct run_plan *plan;
    uint64_t (*varying)[SET_WORDS]; /* At the start of each node. */
    bool *uneven;
    uint32_t *marked_by, *stack;
    uint64_t visits_left;
    bool changed;
};

static bool uses_lane_number(const struct program *program, const struct insn *insn)
{
    struct operation operations[MAX_OPERATIONS];
    return insn->traits & T_VALU && lane_operations_of(program, insn, operations) &&
           operations->inputs & BIT(TERM_LANE);
}

static void follow_insn(const struct program *program, const struct insn *insn, bool in_uneven_node,
                        uint64_t *varying)
{
    bool writes_exec = insn->traits & T_WRITES_EXEC;
    bool varies = in_uneven_node || insn->traits & (T_ATOMIC | T_SCRATCH) ||
                  op_is_barrier(insn->op) || insn->op == OP_S_GETREG ||
                  uses_lane_number(program, insn) ||
                  (insn->traits & T_WRITES_VECTOR && bits_test(varying, REG_EXEC));
    FOR_EACH_OPERAND(operand, program, insn)
        if (operand->read && operand->count &&
            (writes_exec || insn->traits & (T_SALU | T_COMPARE) || operand->first != REG_EXEC))
            varies |= bits_range(varying, operand->first, operand->count) != 0;
    FOR_EACH_OPERAND(operand, program, insn) {
        bool restores = operand->first == REG_EXEC && scalar_term(insn) == TERM_OR;
        for (unsigned i = 0; operand->written && i < operand->count; i++)
            if (varies && !restores)
                bits_set(varying, operand->first + i);
            else if (insn->op != OP_V_WRITELANE)
                bits_clear(varying, operand->first + i);
    }
}

/* The region of a branch that is uneven itself lies within that of another. */
static void mark_region(struct uniformity *self, uint32_t branch)
{
    const struct graph *graph = self->plan->graph;
    uint32_t count = 0;
    for (self->stack[count++] = branch; count && self->visits_left; self->visits_left--) {
        const struct node *node = &graph->nodes.items[self->stack[--count]];
        for (uint32_t i = 0; i < node->successor_count; i++) {
            uint32_t next = graph_successors(graph, node)[i];
            if (next == self->plan->joins[branch] || self->marked_by[next] == branch + 1)
                continue;
            self->changed |= !self->uneven[next];
            self->uneven[next] = true;
            self->marked_by[next] = branch + 1;
            self->stack[count++] = next;
        }
    }
}

/* For barriers, waves that have nothing more to do leave the others in step. */
static bool only_retires(const struct run_plan *plan, const struct plan_node *node)
{
    for (unsigned way = 0; plan->subject == PLAN_BARRIERS && node->condition && way < 2; way++)
        if (node->ways[way] != NO_NODE && plan->nodes[node->ways[way]].is_tail &&
            plan_sure_load(plan, node->ways[way]) == NO_INSN)
            return true;
    return false;
}

static void follow_node(struct uniformity *self, const struct node *node)
{
    const struct run_plan *plan = self->plan;
    const struct program *program = plan->analysis->program;
    uint32_t at = node->number, condition = plan->nodes[at].condition;
    uint64_t varying[SET_WORDS];
    if (plan->subject == PLAN_BARRIERS && plan->nodes[at].is_tail)
        return;
    memcpy(varying, self->varying[at], sizeof varying);
    arena_spend(plan->analysis->scratch, node->end - node->first + 1);
    for (uint32_t index = node->first; index < node->end; index++)
        follow_insn(program, &program->insns.items[index], self->uneven[at], varying);
    /* A callee returns its results in VGPRs. */
    for (unsigned word = REG_VGPR / 64; node->exit == EXIT_CALL && word < SET_WORDS; word++)
        varying[word] = UINT64_MAX;
    if (node->successor_count > 1 && !self->uneven[at] &&
        (!condition || bits_test(varying, condition))) {
        if (!only_retires(plan, &plan->nodes[at]))
            mark_region(self, at);
        else if (condition == REG_EXEC)
            for (unsigned half = 0; half < 2; half++)
                bits_clear(varying, REG_EXEC + half);
    }
    for (uint32_t i = 0; i < node->successor_count; i++) {
        uint32_t next = graph_successors(plan->graph, node)[i];
        for (unsigned word = 0; word < SET_WORDS; word++) {
            self->changed |= next <= at && varying[word] & ~self->varying[next][word];
            self->varying[next][word] |= varying[word];
        }
    }
}

const bool *find_uneven_nodes(struct arena *arena, const struct run_plan *plan)
{
    struct arena *scratch = arena_child(arena);
    uint32_t count = plan->graph->nodes.count;
    struct uniformity self = {.plan = plan,
                              .varying = arena_alloc(scratch, count, sizeof *self.varying),
                              .uneven = ARENA_NEW(arena, bool, count),
                              .marked_by = ARENA_NEW(scratch, uint32_t, count),
                              .stack = ARENA_NEW(scratch, uint32_t, count + 1),
                              .visits_left = (uint64_t)VISITS_PER_NODE * count,
                              .changed = true};
    bits_set_range(self.varying[plan->entry], REG_VGPR, 3);
    bits_set(self.varying[plan->entry], REG_WAVE_ID);
    const struct kernel *kernel = plan->analysis->function->kernel;
    struct entry_registers entries;
    if (kernel && kernel_entry_registers(kernel, plan->analysis->target, &entries))
        for (unsigned i = 0; i < entries.count; i++)
            if (entries.items[i].value == ENTRY_WORKGROUP_INFO)
                bits_set(self.varying[plan->entry], entries.items[i].first);
    for (unsigned pass = 0; self.changed && pass < MAX_PASSES; pass++) {
        self.changed = false;
        FOR_EACH(const struct node, node, &plan->graph->nodes)
            follow_node(&self, node);
    }
    if (self.changed || !self.visits_left)
        memset(self.uneven, true, count);
    arena_free(scratch);
    return self.uneven;
}

bool is_uneven(struct group_runner *runner, uint32_t node)
{
    if (!runner->uneven)
        runner->uneven = find_uneven_nodes(runner->inputs.arena, runner->plan);
    return runner->uneven[node];
}

bool branch_varies(struct group_runner *runner, uint32_t node)
{
    const struct graph *graph = runner->plan->graph;
    const struct node *from = &graph->nodes.items[node];
    bool varies = false;
    for (uint32_t i = 0; i < from->successor_count; i++)
        varies |= is_uneven(runner, graph_successors(graph, from)[i]);
    return varies;
}
