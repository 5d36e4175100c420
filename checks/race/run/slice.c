/* Backward liveness with two sets. A vector write ends the need for the active lanes of its
 * register. Once EXEC changes, other lanes may be needed, and no write ends that until EXEC is
 * again that of the launch. */
#include "checks/race/run/slice.h"

#include "checks/race/run/accesses.h"
#include "checks/race/run/loads.h"
#include "checks/race/run/spills.h"
#include "model/dataflow/liveness.h"

enum {
    MAX_PASSES = 64,
    SET_WORDS = WORDS_FOR(REG_END),
    FIRST_VECTOR_WORD = REG_VGPR / 64,
};

struct plan_slicer {
    struct run_plan *plan;
    uint64_t **slices;
};

static void need(uint64_t *active, const struct operand *operand)
{
    if (operand->count)
        bits_set_range(active, operand->first, operand->count);
}

static bool feeds(const struct program *program, const struct insn *insn, const uint64_t *active)
{
    FOR_EACH_OPERAND(operand, program, insn)
        if (operand->written && operand->count &&
            (bits_range(active, operand->first, operand->count) ||
             bits_range(active + SET_WORDS, operand->first, operand->count)))
            return true;
    return insn->traits & T_WRITES_EXEC || insn->op == OP_UNREAD ||
           insn->marks & MARK_UNBOUNDED_RESULT;
}

bool keeps_part(const struct insn *insn, const struct operation *operations, unsigned count)
{
    return count && (insn->op == OP_V_WRITELANE || insn->traits & (T_PARTIAL_WRITE | T_DPP) ||
                     operations->row->halves & HALF_RESULT);
}

static void step_back(const struct program *program, const struct insn *insn, uint64_t *active)
{
    struct operation operations[MAX_OPERATIONS];
    unsigned count = lane_operations_of(program, insn, operations);
    bool crosses =
        count && (insn->traits & T_DPP || routing_is_between_lanes(operations->row->routing));
    if (insn->traits & T_WRITES_EXEC)
        for (unsigned word = FIRST_VECTOR_WORD; word < SET_WORDS; word++)
            active[SET_WORDS + word] |= active[word];
    bool keeps = keeps_part(insn, operations, count);
    FOR_EACH_OPERAND(operand, program, insn)
        for (unsigned i = 0; operand->written && i < operand->count; i++)
            if (!keeps || !reg_is_vector(operand->first))
                bits_clear(active, operand->first + i);
    if (!count && !tests_floats(program, insn, count) &&
        !may_load_input(program, (uint32_t)(insn - program->insns.items)))
        return;
    FOR_EACH_OPERAND(operand, program, insn) {
        if (operand->read)
            need(active, operand);
        if (operand->read && crosses && reg_is_vector(operand->first))
            need(active + SET_WORDS, operand);
    }
}

/* Returns whether it is needed. */
static bool spill_back(struct spill spill, uint64_t *active)
{
    uint64_t needed = bits_range(active, spill.to, spill.count) |
                      bits_range(active + SET_WORDS, spill.to, spill.count);
    FOR_EACH_BIT(word, needed) {
        bits_clear(active, spill.to + (unsigned)word);
        bits_set(active, spill.from + (unsigned)word);
    }
    return needed;
}

static void need_for_duties(const struct run_plan *plan, uint32_t index, uint64_t *active)
{
    const struct program *program = plan->analysis->program;
    const struct insn *insn = &program->insns.items[index];
    if (op_is_barrier(insn->op) || insn->op == OP_S_SETVSKIP) {
        FOR_EACH_OPERAND(operand, program, insn)
            if (operand->read)
                need(active, operand);
        if (insn->op == OP_S_BARRIER_INIT)
            bits_set(active, REG_M0);
    } else if (plan_follows_access(plan, index)) {
        access_registers(program, insn, active);
    }
}

static void run_back(void *self, const struct node *node, uint64_t *active)
{
    struct plan_slicer *slicer = self;
    struct run_plan *plan = slicer->plan;
    const struct program *program = plan->analysis->program;
    const struct plan_node *planned = &plan->nodes[node->number];
    if (planned->is_tail)
        return;
    uint64_t **slice = &slicer->slices[node->number];
    if (!*slice)
        *slice =
            ARENA_NEW(plan->analysis->scratch, uint64_t, WORDS_FOR(node->end - node->first + 1));
    if (planned->condition)
        bits_set_range(active, planned->condition,
                       planned->condition == REG_SCC ? 1 : plan->analysis->target->wave / 32);
    for (unsigned word = 0; !planned->narrowed && word < SET_WORDS; word++) {
        active[word] |= active[SET_WORDS + word];
        active[SET_WORDS + word] = 0;
    }
    for (uint32_t index = node->end; index-- > node->first;) {
        const struct insn *insn = &program->insns.items[index];
        struct spill spill = spill_of(plan, insn);
        if (spill.count) {
            if (spill_back(spill, active))
                bits_set(*slice, index - node->first);
        } else if (feeds(program, insn, active)) {
            bits_set(*slice, index - node->first);
            step_back(program, insn, active);
        }
        if (!(insn->traits & T_VALU))
            need_for_duties(plan, index, active);
    }
    for (unsigned word = 0; node->number == plan->entry && word < SET_WORDS; word++)
        plan->entry_reads[word] = active[word] | active[SET_WORDS + word];
}

uint64_t **slice_of(struct run_plan *plan)
{
    struct arena *arena = plan->analysis->scratch;
    struct plan_slicer slicer = {plan, ARENA_NEW(arena, uint64_t *, plan->graph->nodes.count)};
    struct liveness problem = {.words = (size_t)2 * SET_WORDS,
                               .max_passes = MAX_PASSES,
                               .run_back = run_back,
                               .self = &slicer};
    struct arena *scratch = arena_child(arena);
    liveness_solve(scratch, plan->graph, &problem);
    arena_free(scratch);
    plan->complete = problem.converged;
    return slicer.slices;
}
