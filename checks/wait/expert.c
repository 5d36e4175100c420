/* Expert scheduling mode, in which hardware no longer orders VALU and memory instructions that
 * share a VGPR: software waits on va_vdst and vm_vsrc instead. Source: LLVM 22,
 * SIInsertWaitcnts.cpp; later versions for a VALU's sources and the order of matrix instructions;
 * AMD's generator stinkytofu, InsertWaitAluPass.cpp, for what gfx1250 does without. */
#include "checks/wait/wait_ctx.h"

enum {
    VARIANT_WRITTEN = 1,      /* In a VALU's queue. */
    VARIANT_STORED = 1,       /* In that of LDS: the data of a store. */
    DEPENDENCY_MODE_MASK = 3, /* In SCHED_MODE; zero is the normal mode. */
    DISABLE_XDL_STALL = 4,    /* Likewise: the CDNA5 manual, 5.7.2.1. */
    ORDERED_XDL_RESULT = 8,   /* VGPRs */
    VALU_CYCLES = 32,         /* After which AMD's generator takes a result to be written. */
};

void expert_follow_mode(struct wait_ctx *ctx)
{
    if (follow_mode_bits(ctx, HWREG_SCHED_MODE, DEPENDENCY_MODE_MASK, PATH_EXPERT_MODE))
        inflight_drain(&ctx->inflight, EXPERT_QUEUES);
    follow_mode_bits(ctx, HWREG_SCHED_MODE, DISABLE_XDL_STALL, PATH_XDL_QUEUED);
}

static const char *dispute_valu(const struct wait_ctx *ctx, const struct pending *entry)
{
    bool matrix = entry->queue == QUEUE_VALU_XDL;
    bool may_be_queued = matrix && ctx->path & PATH_XDL_QUEUED;
    if (matrix && entry->holding.variant != VARIANT_WRITTEN &&
        (!may_be_queued || inflight_age(&ctx->inflight, entry)))
        return "LLVM after 22 and AMD's generator wait here, but AMD's shipped kernels load onto "
               "the inputs of a WMMA that has started";
    if (!may_be_queued && inflight_elapsed(&ctx->inflight, entry) >= VALU_CYCLES)
        return "LLVM waits here, but 32 cycles have passed, after which AMD's generator reads an "
               "address without a wait";
    return NULL;
}

const char *expert_dispute(const struct wait_ctx *ctx, const struct pending *entry)
{
    if (!(BIT(entry->queue) & EXPERT_QUEUES) || !target_in(ctx->analysis->target, GFX125))
        return NULL;
    bool after_valu = BIT(entry->queue) & EXPERT_VALU_QUEUES;
    /* Of the accesses that read a VGPR, only a prefetch counts nowhere. */
    if (after_valu ? ctx->insn->traits & T_UNCOUNTED : entry->completion == QUEUE_NONE)
        return "LLVM waits here, but AMD's shipped kernels do not, and by the CDNA5 manual (10.5) "
               "a prefetch of the wrong address returns neither data nor an error";
    if (after_valu)
        return dispute_valu(ctx, entry);
    if (entry->queue == QUEUE_LDS_SOURCE && entry->holding.variant == VARIANT_STORED &&
        ctx->insn->traits & T_VALU)
        return "LLVM and AMD's generator wait here, but AMD's shipped kernels overwrite the data "
               "of an LDS store at once";
    return NULL;
}

/* Instructions of one class read and write their VGPRs in order. */
static enum queue class_of(const struct insn *insn)
{
    if (insn->traits & T_VALU) {
        if (insn->traits & T_XDL)
            return QUEUE_VALU_XDL;
        if (insn->traits & T_TRANS)
            return QUEUE_VALU_TRANS;
        return insn->traits & T_DOUBLE ? QUEUE_VALU_DOUBLE : QUEUE_VALU;
    }
    if (insn->traits & (T_FLAT | T_GLOBAL | T_SCRATCH))
        return QUEUE_FLAT_SOURCE;
    if (insn->traits & T_DS)
        return QUEUE_LDS_SOURCE;
    return insn->traits & T_VMEM ? QUEUE_VMEM_SOURCE : QUEUE_NONE;
}

static void require_entry(struct wait_ctx *ctx, struct operand operand, const struct pending *entry)
{
    if (BIT(entry->queue) & EXPERT_VALU_QUEUES) {
        /* Hardware still orders one VALU after another. */
        if (!(ctx->insn->traits & T_VALU) &&
            (operand.written || entry->holding.variant == VARIANT_WRITTEN))
            require_retired(ctx, FAULT_EXPERT_VALU, operand, entry);
    } else if (BIT(entry->queue) & EXPERT_MEMORY_QUEUES && operand.written &&
               entry->queue != class_of(ctx->insn)) {
        require_retired(ctx, FAULT_EXPERT_SOURCE, operand, entry);
    }
}

void expert_check(struct wait_ctx *ctx)
{
    struct inflight *inflight = &ctx->inflight;
    inflight_prune(inflight);
    FOR_EACH_OPERAND(operand, ctx->program, ctx->insn) {
        if (!reg_is_vector(operand->first) ||
            !bits_range(inflight->sources, operand->first, operand->count))
            continue;
        FOR_EACH(const struct pending, entry, &inflight->entries)
            if (operand_covers(*operand, entry->holding.first, entry->holding.count))
                require_entry(ctx, *operand, entry);
    }
    report_and_assume_wait(ctx);
}

/* On gfx1250, a matrix instruction with a wide result finishes after all earlier VALU instructions,
 * and one with scales counts twice. */
static void issue_matrix(struct wait_ctx *ctx)
{
    const struct operand *result = program_operand(ctx->program, ctx->insn, ROLE_DST);
    if (result && result->count >= ORDERED_XDL_RESULT)
        inflight_issue(&ctx->inflight, EXPERT_VALU_QUEUES & ~BIT(QUEUE_VALU_XDL));
    if (program_operand(ctx->program, ctx->insn, ROLE_SCALE))
        inflight_issue(&ctx->inflight, BIT(QUEUE_VALU_XDL));
}

static uint8_t variant_of(const struct insn *insn, struct operand operand)
{
    if (insn->traits & T_VALU)
        return operand.written ? VARIANT_WRITTEN : 0;
    bool stores = (insn->traits & (T_DS | T_STORE | T_ATOMIC)) == (T_DS | T_STORE);
    return stores && operand.role != ROLE_ADDRESS ? VARIANT_STORED : 0;
}

void expert_hold(struct wait_ctx *ctx, uint64_t queues)
{
    /* Waits, hints and changes of bank may issue beside another instruction. */
    if (!(ctx->insn->traits & (T_SOPP | T_WAIT | T_PSEUDO)))
        inflight_tick(&ctx->inflight);
    enum queue queue = class_of(ctx->insn);
    if (queue == QUEUE_NONE)
        return;
    bool valu = ctx->insn->traits & T_VALU;
    inflight_issue(&ctx->inflight, BIT(queue));
    if (queue == QUEUE_VALU_XDL && target_in(ctx->analysis->target, GFX125))
        issue_matrix(ctx);
    FOR_EACH_OPERAND(operand, ctx->program, ctx->insn) {
        if (!reg_is_vector(operand->first) || !(valu || operand->read))
            continue;
        struct holding holding = {operand->first, operand->count, variant_of(ctx->insn, *operand)};
        /* A flat access is over only when both of its counters say so. */
        FOR_EACH_BIT(completion, queues & RESULT_QUEUES)
            inflight_hold(&ctx->inflight, queue, completion, holding, ctx->index);
        if (!(queues & RESULT_QUEUES))
            inflight_hold(&ctx->inflight, queue, QUEUE_NONE, holding, ctx->index);
    }
}

/* Only an access of the current node is sure to have run on every path. */
static bool surely_finishes(const struct wait_ctx *ctx, const struct pending *entry,
                            struct wait wait)
{
    const struct inflight *inflight = &ctx->inflight;
    if (entry->origin < ctx->visit->node->first || entry->origin >= ctx->index)
        return false;
    uint64_t queues = queues_joined(&inflight->counters, ctx->program, entry->origin);
    return completion_of(queues) != QUEUE_NONE &&
           inflight->issued[entry->completion] - entry->completion_issue >=
               wait.count[inflight->counters.counter_of[entry->completion]];
}

/* An access that is over has read its sources, and so have the older ones of its class. */
void expert_before_wait(struct wait_ctx *ctx, struct wait wait)
{
    struct inflight *inflight = &ctx->inflight;
    FOR_EACH_BIT(queue, inflight->queues & EXPERT_MEMORY_QUEUES) {
        unsigned youngest = NO_WAIT;
        FOR_EACH(const struct pending, entry, &inflight->entries)
            if (entry->queue == queue && surely_finishes(ctx, entry, wait))
                youngest = min_unsigned(youngest, inflight_age(inflight, entry));
        if (youngest != NO_WAIT)
            inflight_retire(inflight, BIT(queue), youngest);
    }
}
