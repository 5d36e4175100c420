#include "checks/state/usage.h"

#include "model/isa.h"

static void add_operand(struct usage *usage, struct operand operand, uint32_t index)
{
    unsigned first = operand.first, end = first + operand.count;
    if (first >= REG_AGPR)
        usage_raise(usage, RESOURCE_AGPRS, end - REG_AGPR, index);
    else if (first >= REG_VGPR)
        usage_raise(usage, RESOURCE_VGPRS, end - REG_VGPR, index);
    else if (first < REG_VCC)
        usage_raise(usage, RESOURCE_SGPRS, end, index);
    else if (first < REG_TTMP)
        usage_raise(usage, RESOURCE_VCC, 1, index);
    else if (operand_covers(operand, REG_FLAT_SCRATCH, 2))
        usage_raise(usage, RESOURCE_FLAT_SCRATCH, 1, index);
}

/* 0 unless the address is constant. The last word counts as a byte, which is all that some
 * instructions move of it. */
static uint32_t scratch_needed(const struct program *program, const struct insn *insn)
{
    unsigned words = 1;
    FOR_EACH_OPERAND(operand, program, insn) {
        if (operand->role == ROLE_DST || operand->role == ROLE_DATA)
            words = operand->count;
        else if (operand->count && operand->role != ROLE_IMPLICIT &&
                 operand->role != ROLE_DESCRIPTOR)
            return 0;
    }
    return insn->immediate < 0 ? 0 : (uint32_t)insn->immediate + 4 * (words - 1) + 1;
}

/* LLVM gives an atomic on a generic pointer an arm for scratch memory, and allocates none for it.
 */
void usage_add_scratch(struct usage *usage, const struct analysis *analysis, uint32_t index)
{
    const struct insn *insn = analysis_insn(analysis, index);
    uint32_t needed = scratch_needed(analysis->program, insn);
    bool may_be_that_arm = analysis->traits & T_ATOMIC && analysis->traits & (T_FLAT | T_DS) &&
                           index >= analysis->graph->nodes.items->end;
    if (!needed && may_be_that_arm)
        return;
    usage_raise(usage, RESOURCE_SCRATCH, 1, index);
    usage_raise(usage, RESOURCE_SCRATCH_BYTES, needed, index);
    usage_raise(usage, RESOURCE_FLAT_SCRATCH, !!(insn->traits & T_SCRATCH), index);
}

void usage_add_registers(struct usage *usage, const struct program *program, uint32_t index)
{
    const struct insn *insn = &program->insns.items[index];
    /* An indexed operand covers what it may reach, which is more than it must. */
    if (insn->marks & MARK_INDEXED)
        return;
    FOR_EACH_OPERAND(operand, program, insn)
        if (operand->count)
            add_operand(usage, *operand, index);
}

void usage_add_node(struct usage_table *table, const struct analysis *analysis, uint32_t function,
                    const struct node *node)
{
    const struct program *program = analysis->program;
    struct usage *usage = &table->usages[function];
    bool may_allocate = target_in(analysis->target, GFX12);
    for (uint32_t index = node->first; index < node->end; index++) {
        const struct insn *insn = &program->insns.items[index];
        usage_add_registers(usage, program, index);
        if (insn->traits & T_SCRATCH)
            usage_add_scratch(usage, analysis, index);
        if (may_allocate && (insn->traits & (T_SALU | T_SOPP | T_WRITES_SCALAR)) == T_SALU &&
            !strcmp(isa_mnemonic_name(insn->mnemonic), "s_alloc_vgpr"))
            usage_raise(usage, RESOURCE_DYNAMIC_VGPRS, 1, index);
    }
    if (node->callee)
        *VECTOR_PUSH(analysis->findings->arena, &table->calls) = (struct call){
            function, (uint32_t)(node->callee - program->functions.items), node->end - 1};
}

/* A domain on the graph whose nodes are functions, and whose edges lead from callee to caller. */
struct totals {
    struct usage *usages;
    struct usage working;
};

static void start(void *self, const struct node *root)
{
    struct totals *totals = self;
    totals->working = totals->usages[root->origin];
}

static bool run(void *self, const struct node *node, void *entry)
{
    struct totals *totals = self;
    totals->working = totals->usages[node->origin] = *(struct usage *)entry;
    return true;
}

static bool join(void *self, void *entry, bool first_arrival)
{
    const struct use *uses = ((struct totals *)self)->working.uses;
    struct usage *usage = entry;
    bool changed = first_arrival;
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        changed |= uses[resource].amount > usage->uses[resource].amount;
        usage_raise(usage, resource, uses[resource].amount, uses[resource].insn);
    }
    return changed;
}

void usage_add_callees(struct usage_table *table, struct arena *scratch, uint32_t function_count)
{
    static const struct domain domain = {
        .state_size = sizeof(struct usage), .start = start, .run = run, .join = join};
    if (!table->calls.count)
        return;
    struct draft draft = {.arena = scratch};
    for (uint32_t function = 0; function < function_count; function++)
        draft_add_node(&draft, (struct node){.origin = function, .root = ROOT_ENTRY});
    FOR_EACH(const struct call, call, &table->calls)
        draft_add_edge(&draft, call->callee, call->caller);
    struct graph graph = draft_finish(&draft);
    solve_domain(scratch, &graph, &domain, &(struct totals){.usages = table->usages});
}
