/* Compilers give a poll of workgroup scope the very bits that are too narrow between work-groups.
 * So the scope is told by the invalidate that follows, or else by who could store to the flag. */
#include "checks/memory/polls.h"

#include <inttypes.h>

#include "checks/memory/polled_values.h"
#include "model/isa.h"

enum {
    ACQUIRE_WINDOW = 64, /* Instructions after a poll in which its invalidates are sought. */
    MAX_ADDRESS_STEPS = 2048,
    MAX_DOMINATOR_STEPS = 256,
};

/* What the function stores to one address. */
struct flag_stores {
    bool for_workgroup;
    uint32_t insn, node; /* The last such store. */
    bool after_read, after_other;
};

/* Whether its policy bits are those of agent scope, and more than a workgroup would need. */
static bool shows_agent_scope(const struct memory_model *model, const struct insn *insn)
{
    enum access_kind kind = access_kind_of(insn);
    return !missing_policy(model, insn, SCOPE_AGENT) &&
           model->at[SCOPE_AGENT].policy[kind] != model->at[SCOPE_WORKGROUP].policy[kind];
}

enum ingredient {
    INGREDIENT_CONSTANT,
    INGREDIENT_LOADED,   /* By its offset, which tells the arguments apart. */
    INGREDIENT_REGISTER, /* As the function finds it. */
};

/* A walk back from an address, along dominators, to what it is made of. */
struct ingredients {
    const struct analysis *analysis;
    uint32_t steps_left;
    uint64_t found; /* A hashed set. */
    bool has_loaded;
};

static void add_ingredient(struct ingredients *walk, enum ingredient kind, uint32_t number)
{
    walk->found |= BIT((((uint64_t)kind << 32 | number) * UINT64_C(0x9e3779b97f4a7c15)) >> 58);
}

static void add_operand(struct ingredients *walk, uint32_t node, uint32_t index,
                        const struct operand *operand);

/* Moves to the nearest instruction before that writes the register, and gives that operand. NULL if
 * there is none. */
static const struct operand *find_writer(struct ingredients *walk, uint32_t *node, uint32_t *index,
                                         unsigned reg)
{
    const struct analysis *analysis = walk->analysis;
    const struct graph *graph = &analysis->flow->lane_graph;
    const struct operand *result = NULL;
    for (; !result && walk->steps_left; walk->steps_left--) {
        if (*index > graph->nodes.items[*node].first) {
            result =
                program_access(analysis->program, analysis_insn(analysis, --*index), true, reg, 1);
            continue;
        }
        *node = flow_dominators(analysis->flow)->parent[*node];
        if (*node == graph->nodes.count)
            break;
        *index = graph->nodes.items[*node].end;
    }
    return result;
}

static void add_register(struct ingredients *walk, uint32_t node, uint32_t index, unsigned reg)
{
    const struct program *program = walk->analysis->program;
    const struct operand *result = find_writer(walk, &node, &index, reg);
    if (!result) {
        add_ingredient(walk, INGREDIENT_REGISTER, reg);
        return;
    }
    const struct insn *insn = &program->insns.items[index];
    if (insn->traits & T_LOAD) {
        walk->has_loaded = true;
        add_ingredient(walk, INGREDIENT_LOADED,
                       (uint32_t)insn->immediate + 4 * (reg - result->first));
        return;
    }
    /* Each half of a VOPD pair has its sources after its result. */
    enum role half = result->role;
    FOR_EACH_OPERAND(operand, program, insn) {
        if (insn->traits & T_VOPD && operand->role <= ROLE_DST2)
            half = operand->role;
        if (half == result->role && operand_is_source(*operand))
            add_operand(walk, node, index, operand);
    }
}

static void add_operand(struct ingredients *walk, uint32_t node, uint32_t index,
                        const struct operand *operand)
{
    int32_t constant;
    if (operand_constant(analysis_insn(walk->analysis, index), *operand, &constant) && constant)
        add_ingredient(walk, INGREDIENT_CONSTANT, (uint32_t)constant);
    for (unsigned i = 0; i < operand->count; i++)
        add_register(walk, node, index, operand->first + i);
}

/* Compilers compute one address anew, and in another form, wherever it is used. So two addresses
 * count as one if they are made of the same things. */
static struct span address_key(const struct analysis *analysis, uint32_t node, uint32_t index)
{
    const struct insn *insn = analysis_insn(analysis, index);
    struct ingredients walk = {analysis, .steps_left = MAX_ADDRESS_STEPS};
    if (insn->immediate)
        add_ingredient(&walk, INGREDIENT_CONSTANT, (uint32_t)insn->immediate);
    FOR_EACH_OPERAND(operand, analysis->program, insn)
        if (operand_addresses(*operand))
            add_operand(&walk, node, index, operand);
    arena_spend(analysis->scratch, MAX_ADDRESS_STEPS - walk.steps_left);
    return span_of(arena_printf(analysis->scratch, "%" PRIx64, walk.found));
}

/* An atomic counts only where it has a scope, since work-groups meet on counters too. */
static bool stores_for_workgroup(const struct memory_model *model, const struct insn *insn)
{
    return !(insn->traits & T_SMEM) &&
           (!(insn->traits & T_ATOMIC) || model->at[SCOPE_AGENT].policy[ACCESS_RMW]) &&
           !missing_policy(model, insn, SCOPE_WORKGROUP) && !shows_agent_scope(model, insn);
}

bool reads_launch_data(const struct analysis *analysis, uint32_t node, uint32_t index)
{
    const struct insn *load = analysis_insn(analysis, index);
    const struct operand *base = program_operand(analysis->program, load, ROLE_BASE);
    struct ingredients walk = {analysis, .steps_left = MAX_ADDRESS_STEPS};
    enum function_kind kind = analysis->function->kind;
    /* A snippet's other registers may hold any pointer. */
    if (!(load->traits & T_SMEM) || !base ||
        !(kind == FUNCTION_KERNEL || (kind == FUNCTION_SNIPPET && base->first == REG_SGPR)))
        return false;
    add_register(&walk, node, index, base->first);
    return !walk.has_loaded;
}

static void survey_node(struct poll_context *context, const struct node *node)
{
    const struct analysis *analysis = context->analysis;
    bool has_read = false, has_written = false;
    for (uint32_t index = node->first; index < node->end; index++) {
        const struct insn *insn = analysis_insn(analysis, index);
        context->has_wave_ids |= insn->op == OP_V_READFIRSTLANE;
        FOR_EACH_OPERAND(operand, analysis->program, insn)
            context->has_lds_pointers |= operand->first == REG_SHARED_BASE;
        context->has_lds_pointers |=
            insn->op == OP_S_GETREG && hwreg_id(insn) == HWREG_SH_MEM_BASES;
        has_written |= (insn->traits & T_CACHE) != 0;
        if (insn->traits & T_CACHE ||
            (insn->traits & T_VMEM && reads_global_memory(analysis, index)))
            context->last_vector_read = max_unsigned(context->last_vector_read, index);
        if (!stores_globally(insn)) {
            has_read = has_read || (reads_global_memory(analysis, index) &&
                                    missing_policy(context->model, insn, SCOPE_AGENT) &&
                                    !reads_launch_data(analysis, node->number, index));
            continue;
        }
        if (insn->traits & T_FP_ATOMIC && analysis->traits & (T_MFMA | T_WMMA))
            context->last_sum = max_unsigned(context->last_sum, index);
        struct flag_stores *stores =
            name_table_get(analysis->scratch, &context->stores,
                           address_key(analysis, node->number, index), sizeof *stores);
        bool toggles = strstr(isa_mnemonic_name(insn->mnemonic), "_xor");
        *(toggles && has_read && !has_written ? &stores->after_read : &stores->after_other) = true;
        has_written = true;
        if (stores_for_workgroup(context->model, insn)) {
            stores->for_workgroup = true;
            stores->insn = index;
            stores->node = node->number;
        }
    }
}

static void survey(struct poll_context *context)
{
    if (!context->surveyed)
        FOR_EACH(const struct node, node, &context->analysis->flow->lane_graph.nodes)
            survey_node(context, node);
    context->surveyed = true;
}

static struct flag_stores stores_to(struct poll_context *context, const struct spin_access *poll)
{
    const struct analysis *analysis = context->analysis;
    survey(context);
    const struct flag_stores *stores = name_table_find(
        analysis->scratch, &context->stores, address_key(analysis, poll->node, poll->insn));
    return stores ? *stores : (struct flag_stores){0};
}

/* Split sums wait until their output is ready, and then add to it atomically. aiter's are told by
 * that; rocSPARSE's by a flag that is toggled to say only that something has been read. */
bool poll_takes_data(struct poll_context *context, const struct spin_access *poll)
{
    struct flag_stores stores = stores_to(context, poll);
    return context->last_sum <= poll->insn && (stores.after_other || !stores.after_read) &&
           !flag_carries_data(context->analysis, context->model, poll);
}

/* Compilers keep scalar loads for data that does not change, and move them past fences. */
bool poll_guards_scalars(struct poll_context *context, const struct spin_access *poll)
{
    survey(context);
    return analysis_insn(context->analysis, poll->insn)->traits & T_SMEM ||
           context->last_vector_read == poll->loop_poll;
}

static uint32_t common_dominator(const struct dominators *tree, uint32_t a, uint32_t b)
{
    for (unsigned step = 0; a != b && step < MAX_DOMINATOR_STEPS; step++) {
        if (tree->depth[a] > tree->depth[b])
            a = tree->parent[a];
        else
            b = tree->parent[b];
    }
    return a == b ? a : NO_NODE;
}

static bool is_stored_in_workgroup(struct poll_context *context, const struct spin_access *poll)
{
    const struct analysis *analysis = context->analysis;
    const struct graph *graph = &analysis->flow->lane_graph;
    struct flag_stores store = stores_to(context, poll);
    if (!store.for_workgroup)
        return false;
    uint32_t fork = common_dominator(flow_dominators(analysis->flow), store.node, poll->node);
    /* The wave's own unlock or reset is the same at any scope, unless its bits say otherwise. */
    bool has_bits = context->model->at[SCOPE_WORKGROUP].policy[ACCESS_STORE];
    if (analysis_insn(analysis, poll->insn)->traits & T_ATOMIC)
        return has_bits || context->model->at[SCOPE_AGENT].policy[ACCESS_STORE];
    if (fork == poll->node || fork == store.node)
        return has_bits;
    if (fork >= graph->nodes.count || context->has_wave_ids)
        return true;
    /* All waves of a work-group take a scalar branch alike, so it parts work-groups. */
    return branches_on_lanes(analysis_insn(analysis, graph->nodes.items[fork].end - 1));
}

/* The first run of invalidates after it. One after a barrier is the barrier's own. */
static unsigned following_invalidates(const struct poll_context *context, uint32_t poll)
{
    const struct program *program = context->analysis->program;
    uint32_t end = min_unsigned(poll + ACQUIRE_WINDOW, program_function_of(program, poll)->end);
    unsigned steps = 0;
    for (uint32_t index = poll; index < end; index++) {
        const struct insn *insn = &program->insns.items[index];
        if (insn->traits & T_CACHE)
            steps |= steps_of(context->model, insn) & INVALIDATES;
        else if (steps ? !(insn->traits & T_WAIT) : op_is_barrier(insn->op))
            break;
    }
    return steps;
}

enum scope scope_of_poll(struct poll_context *context, const struct spin_access *poll)
{
    const struct analysis *analysis = context->analysis;
    const struct memory_model *model = context->model;
    const struct insn *insn = analysis_insn(analysis, poll->insn);
    bool is_called = analysis->function->kind == FUNCTION_CALLABLE;
    if (insn->traits & T_FLAT && !(model->families & (GFX7 | GFX8))) {
        survey(context);
        if (is_called || context->has_lds_pointers)
            return SCOPE_WAVEFRONT;
    }
    if (insn->traits & T_SMEM || shows_agent_scope(model, insn) ||
        missing_policy(model, insn, SCOPE_WORKGROUP))
        return SCOPE_AGENT;
    unsigned steps = following_invalidates(context, poll->insn);
    if (steps == INV_SE && model->families & GFX125 && !missing_policy(model, insn, SCOPE_CLUSTER))
        return SCOPE_CLUSTER;
    if (steps)
        return steps & ~model->at[SCOPE_WORKGROUP].invalidates ? SCOPE_AGENT : SCOPE_WORKGROUP;
    if (is_called) /* The store may be the caller's. */
        return SCOPE_WORKGROUP;
    return is_stored_in_workgroup(context, poll) ? SCOPE_WORKGROUP : SCOPE_AGENT;
}
