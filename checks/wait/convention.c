/* What may be in flight where control passes between functions. Either a function waits on entry
 * for what its caller left, or the caller leaves no result; see model/convention.c. */
#include "checks/wait/wait_ctx.h"

/* What a caller may leave pending, and on which registers. LLVM 22, SIInsertWaitcnts.cpp. */
static const struct {
    enum queue queue;
    unsigned families;
    bool scalar, vector;
} inherited[] = {
    {QUEUE_VMEM, GFX_ALL, false, true},
    {QUEUE_SMEM, GFX_ALL & ~GFX12, true, true}, /* Stands for LDS as well. */
    {QUEUE_SMEM, GFX12, true, false},
    {QUEUE_LDS, GFX12, false, true},
    {QUEUE_SAMPLE, GFX120, false, true},
    {QUEUE_BVH, GFX120, false, true},
    {QUEUE_EXPORT, GFX_ALL & ~GFX125, false, true},
};

/* A callee waits for neither these nor their counters. */
#define OUTLIVE_CALLS                                                                              \
    (BIT(QUEUE_STORE) | BIT(QUEUE_VMEM_REPLAY) | BIT(QUEUE_ASYNC_LOAD) | BIT(QUEUE_ASYNC_STORE) |  \
     BIT(QUEUE_TENSOR))

void convention_enter(struct wait_ctx *ctx)
{
    ctx->index = NO_INSN;
    if (!program_convention(ctx->program)->callee_waits)
        return;
    for (size_t i = 0; i < COUNT_OF(inherited); i++)
        if (target_in(ctx->analysis->target, inherited[i].families))
            hold_token(ctx, inherited[i].queue, TOKEN_CALLER);
}

static bool may_hold(const struct wait_ctx *ctx, enum queue queue, struct operand operand)
{
    if (queue == QUEUE_EXPORT && !operand.written)
        return false;
    for (size_t i = 0; i < COUNT_OF(inherited); i++)
        if (inherited[i].queue == queue && target_in(ctx->analysis->target, inherited[i].families))
            return reg_is_vector(operand.first) ? inherited[i].vector
                                                : inherited[i].scalar && operand.first < REG_TTMP;
    return false;
}

/* The usual cure is one wait for everything, so one finding asks for all of it. */
static void require_inherited(struct wait_ctx *ctx, enum wait_fault fault, struct operand operand)
{
    FOR_EACH(const struct pending, entry, &ctx->inflight.entries)
        if (holds_token(entry, TOKEN_CALLER))
            require_retired(ctx, fault, operand, entry);
}

void convention_require(struct wait_ctx *ctx)
{
    unsigned return_address = program_convention(ctx->program)->return_address;
    ctx->caller_pending = false;
    inflight_prune(&ctx->inflight);
    FOR_EACH(const struct pending, entry, &ctx->inflight.entries) {
        if (!holds_token(entry, TOKEN_CALLER))
            continue;
        ctx->caller_pending = true;
        FOR_EACH_OPERAND(operand, ctx->program, ctx->insn) {
            if (operand->count && operand->first != return_address &&
                may_hold(ctx, entry->queue, *operand)) {
                require_inherited(ctx, FAULT_ENTRY, *operand);
                return;
            }
        }
    }
}

/* It raises its priority, fetches attributes from buffers, and leaves the wait to the main part.
 * Source: Mesa ACO, select_vs_prolog. */
static bool is_vertex_prolog(const struct analysis *analysis)
{
    const uint64_t other_work =
        (T_VMEM & ~T_BUFFER) | T_STORE | T_TO_LDS | T_DS | T_EXPORT | T_INTERP | T_LDS_DIRECT;
    const struct insn *first = analysis_insn(analysis, analysis->function->first);
    return program_convention(analysis->program)->only_shaders &&
           !(analysis->traits & other_work) && first[first->op == OP_S_WAIT_ALU].op == OP_S_SETPRIO;
}

void convention_require_exit(struct wait_ctx *ctx, enum node_exit exit)
{
    if (exit == EXIT_UNRESOLVED ||
        (exit != EXIT_RETURN && program_convention(ctx->program)->callee_waits))
        return;
    uint64_t outlive = OUTLIVE_CALLS | EXPERT_QUEUES | BIT(QUEUE_SMEM_REPLAY) |
                       (is_vertex_prolog(ctx->analysis) ? BIT(QUEUE_VMEM) : 0);
    inflight_prune(&ctx->inflight);
    FOR_EACH(const struct pending, entry, &ctx->inflight.entries)
        if (!(BIT(entry->queue) & outlive) &&
            (entry->holding.count || holds_token(entry, TOKEN_CALLER) || holds_copy(entry)))
            require_retired(ctx, exit == EXIT_RETURN ? FAULT_RETURN : FAULT_CALL, NO_OPERAND,
                            entry);
}

void convention_after_call(struct wait_ctx *ctx)
{
    if (!program_convention(ctx->program)->callee_waits)
        return;
    inflight_drain(&ctx->inflight, ALL_QUEUES & ~OUTLIVE_CALLS);
    struct wait loads = wait_for_nothing();
    wait_require(&loads, COUNTER_LOAD, 0);
    apply_wait(ctx, loads);
}
