/* When gfx1250's address translations are known to be over, other than by a wait on xcnt.
 * Source: LLVM 22, SIInsertWaitcnts.cpp, the only public account of that counter. */
#include "checks/wait/wait_ctx.h"

/* A vector access that overwrites a register of an earlier one waits for its translation. */
static void retire_overtaken_replays(struct wait_ctx *ctx)
{
    struct inflight *inflight = &ctx->inflight;
    unsigned youngest = NO_WAIT;
    FOR_EACH_OPERAND(operand, ctx->program, ctx->insn) {
        if (!operand->written || !operand->count ||
            !bits_range(inflight->sources, operand->first, operand->count))
            continue;
        FOR_EACH(const struct pending, entry, &inflight->entries)
            if (entry->queue == QUEUE_VMEM_REPLAY &&
                operand_covers(*operand, entry->holding.first, entry->holding.count))
                youngest = min_unsigned(youngest, inflight_age(inflight, entry));
    }
    if (youngest != NO_WAIT)
        inflight_retire(inflight, BIT(QUEUE_VMEM_REPLAY), youngest);
}

enum queue replay_issue(struct wait_ctx *ctx, uint64_t queues)
{
    struct inflight *inflight = &ctx->inflight;
    /* Hardware drains one kind of translation before it starts the other. */
    if (inflight->queues & REPLAY_QUEUES & ~queues)
        inflight_drain(inflight, REPLAY_QUEUES & ~queues);
    if (queues & inflight->queues & BIT(QUEUE_VMEM_REPLAY))
        retire_overtaken_replays(ctx);
    if (queues & BIT(QUEUE_STORE))
        hold_token(ctx, QUEUE_STORE, TOKEN_ACTIVE);
    return queues & BIT(QUEUE_VMEM) ? QUEUE_NONE : completion_of(queues);
}

/* loadcnt stands in for xcnt only while nothing but loads is pending. */
static bool loads_stand_for_replays(const struct wait_ctx *ctx)
{
    return !(ctx->inflight.queues & BIT(QUEUE_STORE));
}

void replay_after_wait(struct wait_ctx *ctx, struct wait wait)
{
    struct inflight *inflight = &ctx->inflight;
    if (wait.count[COUNTER_LOAD] != NO_WAIT && loads_stand_for_replays(ctx))
        inflight_retire(inflight, BIT(QUEUE_VMEM_REPLAY), wait.count[COUNTER_LOAD]);
    uint64_t vector_queues =
        BIT(QUEUE_VMEM) | BIT(QUEUE_STORE) | BIT(QUEUE_ASYNC_LOAD) | BIT(QUEUE_ASYNC_STORE);
    if (wait.count[COUNTER_STORE] != NO_WAIT && !(inflight->queues & vector_queues))
        inflight_drain(inflight, BIT(QUEUE_VMEM_REPLAY));
    /* An access whose address is translated has read its registers. */
    if (wait.count[COUNTER_X] != NO_WAIT && ctx->path & PATH_EXPERT_MODE)
        inflight_retire(inflight, BIT(QUEUE_VMEM_SOURCE) | BIT(QUEUE_FLAT_SOURCE),
                        wait.count[COUNTER_X]);
}

void replay_drop_implied(const struct wait_ctx *ctx, struct missing_wait *missing)
{
    uint64_t queues = missing->queues;
    struct wait *wait = &missing->wait;
    bool vector_done =
        loads_stand_for_replays(ctx) && wait->count[COUNTER_LOAD] <= wait->count[COUNTER_X];
    if ((vector_done || !(queues & BIT(QUEUE_VMEM_REPLAY))) &&
        (!wait->count[COUNTER_KM] || !(queues & BIT(QUEUE_SMEM_REPLAY))))
        wait->count[COUNTER_X] = NO_WAIT;
}
