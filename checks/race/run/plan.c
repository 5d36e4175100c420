#include "checks/race/run/plan.h"

#include "checks/race/run/loads.h"
#include "checks/race/run/polls.h"
#include "checks/race/run/slice.h"
#include "checks/race/run/spills.h"
#include "model/flow/blocks.h"
#include "model/isa.h"
#include "model/kernel.h"
#include "model/values/reg_state.h"

enum {
    LONGEST_SEARCH = 16, /* In nodes, for a load. */
    COPY_QUEUES =
        BIT(QUEUE_VMEM) | BIT(QUEUE_ASYNC_LOAD) | BIT(QUEUE_ASYNC_STORE) | BIT(QUEUE_TENSOR),
};

bool accesses_lds(const struct program *program, uint32_t index, bool has_flat_lds)
{
    uint64_t traits = program->insns.items[index].traits;
    if (traits & T_DS)
        return traits & (T_LOAD | T_STORE) && !(traits & (T_GDS | T_ASYNC));
    if (!(traits & T_FLAT && traits & (T_LOAD | T_STORE)))
        return traits & (T_TO_LDS | T_FROM_LDS | T_READS_LDS_DIRECT);
    const struct intent *intent = program_intent(program, index);
    return intent && intent->spaces
               ? intent->spaces == SPACE_LDS || (intent->spaces & SPACE_LDS && has_flat_lds)
               : has_flat_lds;
}

/* gfx7 and gfx8 load the aperture from the queue or the arguments, which a run supplies. */
bool kernel_has_flat_lds(const struct analysis *analysis)
{
    if (!(analysis->traits & T_FLAT))
        return false;
    const struct kernel *kernel = analysis->function->kernel;
    if (target_in(analysis->target, GFX7 | GFX8))
        return kernel && kernel->descriptor.values[KERNEL_LDS_SIZE];
    FOR_EACH(const struct node, node, &analysis->flow->lane_graph.nodes)
        if (program_names_lds_aperture(analysis->program, node->first, node->end))
            return true;
    return false;
}

bool tests_floats(const struct program *program, const struct insn *insn, unsigned operation_count)
{
    if (insn->traits & (T_WRITES_EXEC | T_WRITES_VECTOR) || !(insn->traits & (T_SALU | T_COMPARE)))
        return false;
    const struct operand *second = program_operand(program, insn, ROLE_SRC1);
    if (!second || (operation_count && second->first != REG_OPAQUE))
        return false;
    const char *name = isa_mnemonic_name(insn->mnemonic);
    return strstr(name, "cmp_eq_") || strstr(name, "cmp_neq_") || strstr(name, "cmp_lg_");
}

bool plan_loop_holds(const struct run_plan *plan, uint32_t header, uint32_t node)
{
    return node < plan->graph->nodes.count
               ? loop_holds(plan->analysis->scratch, plan->loops, header, node)
               : header == NO_NODE;
}

bool plan_may_end_loop(const struct run_plan *plan, uint32_t node)
{
    uint32_t loop = plan->loops->header[node];
    return loop != NO_NODE && plan_loop_holds(plan, loop, plan->nodes[node].ways[0]) !=
                                  plan_loop_holds(plan, loop, plan->nodes[node].ways[1]);
}

uint32_t plan_memory_access(const struct run_plan *plan, uint32_t node, uint64_t kind)
{
    const struct node *block = &plan->graph->nodes.items[node];
    for (uint32_t index = block->first; index < block->end; index++) {
        uint64_t traits = analysis_insn(plan->analysis, index)->traits;
        if (traits & (T_BUFFER | T_GLOBAL | T_FLAT | T_IMAGE) && traits & kind)
            return index;
    }
    return NO_INSN;
}

uint32_t plan_sure_load(const struct run_plan *plan, uint32_t node)
{
    uint32_t load = NO_INSN;
    for (unsigned i = 0; load == NO_INSN && node < plan->graph->nodes.count && i < LONGEST_SEARCH;
         i++, node = plan->joins[node])
        load = plan_memory_access(plan, node, T_LOAD);
    return load;
}

uint32_t plan_known_way(const struct plan_node *node, const struct wave *wave)
{
    if (node->condition == REG_SCC) {
        struct scalar scc = wave->scalars[REG_SCC];
        return scc.known & 1 ? node->ways[scc.value & 1] : NO_NODE;
    }
    if (!node->condition)
        return node->ways[0];
    struct mask mask = wave_mask(wave, node->condition);
    return mask_certain(mask) ? node->ways[1] : mask_possible(mask) ? NO_NODE : node->ways[0];
}

static uint32_t successor_at(const struct graph *graph, const struct node *node, uint32_t insn)
{
    for (uint32_t i = 0; i < node->successor_count; i++)
        if (graph->nodes.items[graph_successors(graph, node)[i]].first == insn)
            return graph_successors(graph, node)[i];
    return NO_NODE;
}

static void find_ways(const struct run_plan *plan, const struct node *node,
                      struct plan_node *planned)
{
    planned->ways[0] = planned->ways[1] =
        node->successor_count == 1 ? *graph_successors(plan->graph, node) : NO_NODE;
    if (node->first == node->end)
        return;
    const struct insn *last = analysis_insn(plan->analysis, node->end - 1);
    bool may_leave = plan->subject == PLAN_PATHS && node->successor_count == 1 &&
                     control_of(last) == CONTROL_CONDITIONAL && last->destination != node->end;
    if (may_leave)
        planned->ways[0] = planned->ways[1] = plan->graph->nodes.count;
    else if (node->successor_count < 2)
        return;
    /* A stated block may end in two branches. */
    uint32_t otherwise = last->op == OP_S_BRANCH ? last->destination : node->end;
    struct node tested = *node;
    tested.end -= last->op == OP_S_BRANCH;
    struct condition condition =
        branch_condition(plan->analysis->program, plan->analysis->target, &tested);
    if (!condition.width)
        return;
    uint32_t taken =
        successor_at(plan->graph, node, analysis_insn(plan->analysis, tested.end - 1)->destination);
    uint32_t other = successor_at(plan->graph, node, otherwise);
    for (uint32_t i = 0; other == NO_NODE && i < node->successor_count; i++)
        if (graph_successors(plan->graph, node)[i] != taken)
            other = graph_successors(plan->graph, node)[i];
    bool on_nonzero = condition.comparison == COMPARE_NE;
    planned->condition = condition.left;
    uint32_t nowhere = plan->subject == PLAN_PATHS ? plan->graph->nodes.count : NO_NODE;
    planned->ways[on_nonzero] = min_unsigned(taken, nowhere);
    planned->ways[!on_nonzero] = min_unsigned(other, nowhere);
}

static void survey_node(struct run_plan *plan, const struct node *node)
{
    const struct program *program = plan->analysis->program;
    struct plan_node *planned = &plan->nodes[node->number];
    planned->unread = NO_INSN;
    for (uint32_t index = node->first; index < node->end; index++) {
        const struct insn *insn = &program->insns.items[index];
        if (insn->op == OP_UNREAD || (plan->subject == PLAN_PATHS && insn_aborts(insn)))
            planned->unread = min_unsigned(planned->unread, index);
        planned->narrowed |= (insn->traits & T_WRITES_EXEC) != 0;
        planned->has_barrier |= op_is_barrier(insn->op);
        planned->has_access |= insn->traits & T_MAY_ACCESS_LDS && plan_follows_access(plan, index);
    }
    plan->first_insn = min_unsigned(plan->first_insn, node->first);
    plan->end_insn = max_unsigned(plan->end_insn, node->end);
    /* A callee may hold anything. */
    planned->has_barrier |= node->exit == EXIT_CALL;
    planned->has_barrier &= plan->subject != PLAN_PATHS;
    planned->is_tail = true;
    find_ways(plan, node, planned);
    if (node->root == ROOT_ENTRY && plan->entry == NO_NODE)
        plan->entry = node->number;
}

/* Spreads `narrowed` forwards, or else the want of `is_tail` backwards. */
static void spread(struct run_plan *plan, const struct graph *graph, bool backwards)
{
    uint32_t count = plan->graph->nodes.count, depth = 0;
    uint32_t *stack = ARENA_NEW(plan->analysis->scratch, uint32_t, count);
    for (uint32_t at = 0; at < count; at++) {
        struct plan_node *node = &plan->nodes[at];
        node->is_tail &= !node->has_access && !node->has_barrier;
        if (backwards ? !node->is_tail : node->narrowed)
            stack[depth++] = at;
    }
    while (depth) {
        const struct node *node = &graph->nodes.items[stack[--depth]];
        for (uint32_t i = 0; i < node->successor_count; i++) {
            uint32_t next = graph_successors(graph, node)[i];
            bool *flag = backwards ? &plan->nodes[next].is_tail : &plan->nodes[next].narrowed;
            if (*flag == backwards)
                stack[depth++] = next;
            *flag = !backwards;
        }
    }
}

static unsigned path_duties(const struct run_plan *plan, const struct insn *insn, uint32_t index)
{
    bool stores = (insn->traits & T_STORE && !(insn->traits & (T_DS | T_SCRATCH))) ||
                  control_of(insn) == CONTROL_CALL;
    return (stores ? STEP_STORES : 0) |
           (bits_test(plan->watched, index - plan->first_insn) ? STEP_WATCHED : 0);
}

/* In CU mode LDS serves waves in order, so before a barrier ACO waits only until accesses have read
 * their sources (aco_insert_waitcnt.cpp, finish_barrier_internal). Its code does not state the
 * mode. */
static bool orders_lds_for_aco(const struct analysis *analysis, const struct insn *insn)
{
    return insn->op == OP_S_WAIT_ALU && !(insn->immediate & DEPCTR_VM_VSRC) &&
           analysis->program->convention == CONVENTION_ACO && !analysis->policy->strict;
}

static struct plan_step step_of(const struct run_plan *plan, const struct node *node,
                                uint32_t index, bool feeds)
{
    const struct analysis *analysis = plan->analysis;
    const struct insn *insn = analysis_insn(analysis, index);
    struct plan_step step = {.insn = index};
    if (feeds || insn->op == OP_S_SETVSKIP) {
        struct operation operations[MAX_OPERATIONS];
        unsigned count = lane_operations_of(analysis->program, insn, operations);
        /* Waves that have passed unequal numbers of barriers would get different inputs. */
        bool is_input = may_load_input(analysis->program, index) &&
                        !(insn->traits & T_DS && plan->subject == PLAN_BARRIERS);
        step.duties = STEP_COMPUTES | (is_input ? STEP_LOADS : 0);
        step.duties |= tests_floats(analysis->program, insn, count) ? STEP_TESTS_FLOATS : 0;
        step.operation_count = (uint8_t)count;
        if (count)
            step.operations = memcpy(ARENA_NEW(analysis->scratch, struct operation, count),
                                     operations, count * sizeof *operations);
    }
    if (plan->subject == PLAN_PATHS)
        step.duties |= path_duties(plan, insn, index);
    else if (op_is_barrier(insn->op))
        step.duties |= STEP_SYNCS;
    if (plan->subject == PLAN_BARRIERS || plan->subject == PLAN_PATHS ||
        (insn->traits & T_VALU && !(insn->traits & T_MAY_ACCESS_LDS)))
        return step;
    if (insn->traits & T_WAIT && wait_of(&plan->counters, analysis->program, insn, &step.wait))
        step.duties |= STEP_WAITS;
    if (orders_lds_for_aco(analysis, insn)) {
        step.duties |= STEP_WAITS;
        step.wait = wait_for_nothing();
        wait_require(&step.wait, COUNTER_DS, 0);
    }
    if (node->exit == EXIT_CALL && index + 1 == node->end &&
        program_convention(analysis->program)->callee_waits)
        step.duties |= STEP_WAITS;
    if (insn->traits & (T_SALU | T_SMEM))
        return step;
    uint64_t timed = LDS_QUEUES | (analysis->traits & (T_TO_LDS | T_FROM_LDS) ? COPY_QUEUES : 0);
    step.queues = (uint16_t)(queues_joined(&plan->counters, analysis->program, index) & timed);
    step.duties |= step.queues ? STEP_ISSUES : 0;
    if (plan_follows_access(plan, index))
        step.duties |= STEP_ACCESSES;
    if (feeds && step.duties & STEP_ACCESSES && is_poll(plan, node, index))
        step.duties |= STEP_POLLS;
    return step;
}

static void list_steps(struct run_plan *plan, uint64_t *const *slices)
{
    VECTOR(struct plan_step) steps = {0};
    FOR_EACH(const struct node, node, &plan->graph->nodes) {
        const uint64_t *slice = slices[node->number];
        uint32_t first = steps.count;
        for (uint32_t index = node->first;
             slice && index < min_unsigned(node->end, plan->nodes[node->number].unread); index++) {
            struct plan_step step =
                step_of(plan, node, index, bits_test(slice, index - node->first));
            if (step.duties)
                *VECTOR_PUSH(plan->analysis->scratch, &steps) = step;
        }
        plan->nodes[node->number].step_count = steps.count - first;
    }
    const struct plan_step *next = steps.items;
    for (uint32_t at = 0; next && at < plan->graph->nodes.count; at++) {
        plan->nodes[at].steps = next;
        next += plan->nodes[at].step_count;
    }
}

/* Compilers leave a loop from its middle by setting a mask to all or none, and testing it later. */
static bool sets_flag(const struct run_plan *plan, const struct plan_node *node)
{
    for (uint32_t i = 0; i < node->step_count; i++) {
        const struct insn *insn = analysis_insn(plan->analysis, node->steps[i].insn);
        uint32_t constant;
        if (node->steps[i].operation_count && scalar_term(insn) == TERM_SRC0 &&
            !(insn->traits & T_WRITES_EXEC) &&
            operation_constant(node->steps[i].operations, 0, 0, &constant) && constant + 1 <= 1)
            return true;
    }
    return false;
}

/* What lies between a branch and its join is taken from the order of the nodes. */
static void find_branches_that_matter(struct run_plan *plan)
{
    uint32_t count = plan->graph->nodes.count;
    uint32_t *before = ARENA_NEW(plan->analysis->scratch, uint32_t, count + 1);
    uint32_t *flags_before = ARENA_NEW(plan->analysis->scratch, uint32_t, count + 1);
    bool *in_loop = ARENA_NEW(plan->analysis->scratch, bool, count);
    for (uint32_t at = 0; at < count; at++) {
        const struct plan_node *node = &plan->nodes[at];
        bool timed = node->has_access || node->has_barrier;
        for (uint32_t i = 0; plan->analysis->traits & T_TO_LDS && i < node->step_count; i++)
            timed |= node->steps[i].duties & STEP_WAITS;
        before[at + 1] = before[at] + timed;
        flags_before[at + 1] = flags_before[at] + sets_flag(plan, node);
        for (uint32_t loop = plan->loops->header[at]; timed && loop != NO_NODE && !in_loop[loop];
             loop = plan->loops->outer[loop])
            in_loop[loop] = true;
    }
    for (uint32_t at = 0; at < count; at++) {
        uint32_t join = plan->joins[at], loop = plan->loops->header[at];
        plan->nodes[at].decides_flag = loop != NO_NODE && in_loop[loop] && join > at &&
                                       flags_before[join] > flags_before[at + 1];
        plan->nodes[at].matters =
            join <= at || plan->nodes[at].decides_flag || before[join] > before[at + 1] ||
            (loop != NO_NODE && in_loop[loop] && !plan_loop_holds(plan, loop, join));
    }
}

/* Any branch may lie between a cause and its effect. */
static void prepare_paths(struct run_plan *plan)
{
    FOR_EACH(const struct node, node, &plan->graph->nodes) {
        struct plan_node *planned = &plan->nodes[node->number];
        bool stored = planned->after_store;
        planned->matters = true;
        for (uint32_t i = 0; i < planned->step_count; i++)
            stored |= (planned->steps[i].duties & STEP_STORES) != 0;
        for (uint32_t i = 0; stored && i < node->successor_count; i++) {
            uint32_t next = graph_successors(plan->graph, node)[i];
            plan->nodes[next].after_store |= next > node->number;
        }
    }
}

struct run_plan plan_outline(const struct analysis *analysis, enum plan_subject subject)
{
    const struct graph *graph = &analysis->flow->lane_graph;
    struct run_plan plan = {
        .analysis = analysis,
        .graph = graph,
        .loops = flow_loops(analysis->flow),
        .joins = flow_post_dominators(analysis->flow)->parent,
        .counters = counters_of(analysis->target),
        .nodes = ARENA_NEW(analysis->scratch, struct plan_node, graph->nodes.count + 1),
        .entry = NO_NODE,
        .first_insn = UINT32_MAX,
        .subject = subject,
    };
    plan.nodes[graph->nodes.count].is_tail = true;
    FOR_EACH(const struct node, node, &graph->nodes)
        survey_node(&plan, node);
    struct graph reversed = graph_reversed(analysis->scratch, graph);
    spread(&plan, graph, false);
    spread(&plan, &reversed, true);
    return plan;
}

void plan_watch(struct run_plan *plan, const uint64_t *watched)
{
    plan->watched = watched;
    FOR_EACH(const struct node, node, &plan->graph->nodes)
        plan->nodes[node->number].has_access = plan_node_holds(plan, node, watched);
    struct graph reversed = graph_reversed(plan->analysis->scratch, plan->graph);
    spread(plan, &reversed, true);
}

bool plan_steps(struct run_plan *plan)
{
    plan->follows_spills = plan->subject != PLAN_PATHS && spills_can_be_followed(plan->analysis);
    list_steps(plan, slice_of(plan));
    find_branches_that_matter(plan);
    if (plan->subject == PLAN_PATHS)
        prepare_paths(plan);
    return plan->complete && plan->entry != NO_NODE;
}
