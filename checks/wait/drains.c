/* Instructions that need a kind of operation to be over, whatever registers it uses.
 * Source: LLVM 22, SIInsertWaitcnts.cpp, generateWaitcntInstBefore and insertForcedWaitAfter. */
#include "checks/wait/wait_ctx.h"

#define NO_BARRIER_BACK_OFF (GFX6 | GFX7 | GFX8 | GFX900 | GFX908)
#define LEGACY_GEOMETRY (GFX6_TO_9 | GFX10)

#define VMCNT_QUEUES (BIT(QUEUE_VMEM) | BIT(QUEUE_FLAT_VMEM))
/* LDS accesses raise no page fault, and tuned kernels keep them in flight across barriers. */
#define FAULTING_QUEUES (VMCNT_QUEUES | BIT(QUEUE_SMEM))

enum {
    MESSAGE_ID_MASK = 15,
    MESSAGE_GS_DONE = 3,
};

uint64_t drains_watched(const struct analysis *analysis)
{
    uint64_t watched = 0;
    if (analysis_has_op(analysis, OP_S_BARRIER) && target_in(analysis->target, NO_BARRIER_BACK_OFF))
        watched |= FAULTING_QUEUES;
    if (analysis_has_op(analysis, OP_S_SENDMSG) && target_in(analysis->target, LEGACY_GEOMETRY))
        watched |= VMCNT_QUEUES;
    if (analysis_has_op(analysis, OP_DS_ALWAYS_GDS))
        watched |= BIT(QUEUE_GDS);
    return watched;
}

void drains_require(struct wait_ctx *ctx)
{
    const struct insn *insn = ctx->insn;
    if (!(insn->traits & (T_WAIT | T_PSEUDO)))
        require_token_retired(ctx, FAULT_GDS, BIT(QUEUE_GDS), TOKEN_ORDERED_GDS);
    if (insn->op == OP_DS_ALWAYS_GDS)
        require_token_retired(ctx, FAULT_GDS, BIT(QUEUE_GDS), TOKEN_ACTIVE);
    if (insn->op == OP_S_SENDMSG && (insn->immediate & MESSAGE_ID_MASK) == MESSAGE_GS_DONE &&
        target_in(ctx->analysis->target, LEGACY_GEOMETRY))
        require_token_retired(ctx, FAULT_GS_DONE, VMCNT_QUEUES, TOKEN_ACTIVE);
}

enum severity drains_barrier_severity(const struct analysis *analysis)
{
    return analysis->target->xnack == SETTING_ON ? SEVERITY_ERROR : SEVERITY_WARNING;
}

void drains_for_new_barrier(const struct analysis *analysis, const struct counters *counters,
                            uint32_t before, struct wait *wait)
{
    uint64_t open = target_in(analysis->target, NO_BARRIER_BACK_OFF) ? FAULTING_QUEUES : 0;
    for (uint32_t index = before; open && index > analysis->function->first; index--) {
        const struct insn *earlier = analysis_insn(analysis, index - 1);
        struct wait awaited;
        bool waits = wait_of(counters, analysis->program, earlier, &awaited);
        /* Anything may be in flight on another way to a label. */
        uint64_t issued =
            index < analysis->function->end && analysis_insn(analysis, index)->marks & MARK_LABEL
                ? open
                : open & queues_joined(counters, analysis->program, index - 1);
        FOR_EACH_BIT(queue, open) {
            if (issued & BIT(queue))
                wait_require(wait, counters->counter_of[queue], 0);
            if (issued & BIT(queue) || (waits && !awaited.count[counters->counter_of[queue]]))
                open &= ~BIT(queue);
        }
    }
}

void drains_check_barrier(struct wait_ctx *ctx)
{
    const struct analysis *analysis = ctx->analysis;
    if (!target_in(analysis->target, NO_BARRIER_BACK_OFF))
        return;
    require_token_retired(ctx, FAULT_BARRIER, FAULTING_QUEUES, TOKEN_ACTIVE);
    /* Where the target makes it an error, to set it to a warning is to lower it. */
    enum severity found = drains_barrier_severity(analysis);
    if (report_missing_waits(ctx) &&
        rule_severity(&wait_rules[FAULT_BARRIER].rule, analysis->policy, found) <= found)
        inflight_release(&ctx->inflight, FAULTING_QUEUES, TOKEN_ACTIVE);
}
