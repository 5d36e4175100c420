/* Scalar stores stay in the scalar cache, which nothing writes back when a wave ends. */
#include "checks/memory/scalar_stores.h"

#define DIRTY_KEY FACT_ANY

const struct rule scalar_store_rule = {
    .id = "memory/scalar-store-write-back",
    .families = GFX8 | GFX9 | GFX10,
    .summary = "A wave ends with scalar stores still in the scalar cache",
    .explanation = "The scalar cache is not written back at the end of a wave or a kernel, so the "
                   "stores may reach memory late or never, and overwrite a later wave's data. "
                   "`s_dcache_wb` must follow the last one.",
    .source = "AMD's ISA manuals, \"Scalar Memory Operations\"; LLVM 22, SIInsertWaitcnts.cpp",
    .example_target = "gfx900:xnack-",
    .example = "s_store_dword s4, s[0:1], 0x0\n+s_dcache_wb\ns_endpgm",
};

static void report(const struct analysis *analysis, uint32_t end, uint32_t store)
{
    struct finding *finding =
        analysis_report(analysis, &scalar_store_rule,
                        (struct mention){end, POSITION_NONE, "nothing writes it back"},
                        "the wave ends while a scalar store may still be in the scalar cache");
    finding_relate(analysis, finding, (struct mention){store, POSITION_NONE, "stored here"});
    finding_fix(analysis, finding, FIX_INSERT, end, "s_dcache_wb");
}

static void run_node(void *self, struct visit *visit)
{
    const struct analysis *analysis = self;
    uint32_t store = visit->entry.count ? visit->entry.items[0].origin : NO_INSN;
    for (uint32_t index = visit->node->first; index < visit->node->end; index++) {
        const struct insn *insn = analysis_insn(analysis, index);
        /* Atomics bypass the cache, and so does a store with glc. */
        if (insn->traits & T_SMEM && (insn->traits & (T_STORE | T_ATOMIC)) == T_STORE &&
            !(insn->policy & POLICY_GLC))
            store = index;
        else if (insn->op == OP_S_DCACHE_WB || insn->op == OP_UNREAD)
            store = NO_INSN;
        else if (insn->op == OP_S_ENDPGM && store != NO_INSN && analysis_fault(analysis, visit))
            report(analysis, index, store);
    }
    if (store != NO_INSN)
        visit_keep(visit, DIRTY_KEY, 1, store);
}

static bool has_scalar_store(const struct analysis *analysis)
{
    FOR_EACH(const struct node, node, &analysis->graph->nodes)
        for (uint32_t index = node->first; index < node->end; index++)
            if ((analysis_insn(analysis, index)->traits & (T_SMEM | T_STORE)) == (T_SMEM | T_STORE))
                return true;
    return false;
}

void check_scalar_stores(const struct analysis *analysis)
{
    struct analysis own = *analysis;
    if (analysis_has_op(analysis, OP_S_ENDPGM) &&
        target_in(analysis->target, scalar_store_rule.families) && has_scalar_store(analysis))
        analysis_solve(analysis, &(struct dataflow){NULL, run_node, &own});
}
