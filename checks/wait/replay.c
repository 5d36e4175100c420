/* gfx1250's address translations: what must not overtake one, and when one is known to be over
 * other than by a wait on xcnt. Sources: the CDNA5 manual, 3.4.3, Table 15 and 8.5; LLVM 22 and
 * later, SIInsertWaitcnts.cpp; AMD's generator stinkytofu, Gfx1250HazardPass.cpp.
 *
 * LLVM 22 relies on none of the drains that hardware makes by itself. So a translation that one of
 * them has ended stays in flight, marked by its variant, for a strict check. */
#include "checks/wait/wait_ctx.h"

/* In expert mode: an access whose address is translated has read its registers. */
#define SOURCE_QUEUES (BIT(QUEUE_VMEM_SOURCE) | BIT(QUEUE_FLAT_SOURCE))

enum {
    MODE_REPLAY = 1 << 25,
};

/* The variant of a translation's entries. A group is a run of adjacent accesses of one kind. */
enum replay_stage {
    STAGE_IN_GROUP,
    STAGE_PAST_GROUP,
    STAGE_OVER, /* From here on, why hardware cannot replay it. */
    OVER_SINGLE_GROUP = STAGE_OVER,
    OVER_DRAINED,
    OVER_PREFETCH,
    STAGE_COUNT,
};
_Static_assert((int)STAGE_COUNT <= VARIANT_COUNT, "a holding has room for each");

static const char *const disputes[STAGE_COUNT] = {
    [OVER_SINGLE_GROUP] = "LLVM 22 waits here, but it sets bit 25 of MODE; while that is clear, "
                          "AMD's generator relies on hardware to drain xcnt after each group",
    [OVER_DRAINED] = "LLVM 22 waits here; later versions rely on hardware to drain xcnt at a "
                     "branch, barrier, message, change of mode or scalar access",
    [OVER_PREFETCH] =
        "LLVM 22 waits here; the CDNA5 manual (8.5) says that a prefetch is not replayed",
};

const char *replay_dispute(const struct wait_ctx *ctx, enum wait_fault fault,
                           const struct pending *entry)
{
    if (!(BIT(entry->queue) & (REPLAY_QUEUES | SOURCE_QUEUES)))
        return NULL;
    if (ctx->analysis->target->xnack == SETTING_OFF && BIT(entry->queue) & REPLAY_QUEUES)
        return "LLVM 22 waits on xcnt even with `xnack-`; later versions do not";
    if (fault == FAULT_REPLAY_FLAT && ctx->path & PATH_MULTI_GROUP)
        return "AMD's generator waits here; LLVM, which sets bit 25 of MODE, does not";
    return disputes[entry->holding.variant];
}

/* A wave starts with the bit clear. Anything else may run in a kernel of LLVM's, which sets it. */
bool replay_starts_multi_group(const struct analysis *analysis, enum node_root root)
{
    const struct function *function = analysis->function;
    bool starts_wave = function->kind == FUNCTION_KERNEL ||
                       (function->kind == FUNCTION_SNIPPET && function->has_end);
    return target_in(analysis->target, GFX125) && (root != ROOT_ENTRY || !starts_wave);
}

bool needs_replays_over(const struct insn *insn)
{
    return insn->op == OP_S_PREFETCH || insn->op == OP_S_SET_VGPR_MSB ||
           ((insn->op == OP_S_SLEEP || insn->op == OP_S_MONITOR_SLEEP) &&
            insn->immediate & SLEEP_FOREVER);
}

/* LLVM after 22: SIInstrInfo.cpp, isXcntDrain, and AMDGPULowerVGPREncoding.cpp. */
static bool drains_by_itself(const struct insn *insn)
{
    switch (insn->op) {
    case OP_S_TRAP:
    case OP_S_GETREG:
    case OP_S_SETREG:
    case OP_S_SETREG_IMM32:
    case OP_S_SET_VGPR_MSB:
    case OP_S_SENDMSG:
    case OP_S_SENDMSG_RTN:
    case OP_S_BARRIER_SIGNAL:
    case OP_S_BARRIER_SIGNAL_ISFIRST:
    case OP_S_BARRIER_WAIT:
        return true;
    default:
        return insn->traits & T_CONTROL;
    }
}

/* AMD's generator lets the banks change within a group. */
static void require_before_banks(struct wait_ctx *ctx)
{
    if (ctx->index + 1 < ctx->analysis->function->end &&
        ctx->insn[1].traits & (T_VMEM | T_SMEM | T_TENSOR))
        return;
    FOR_EACH(const struct pending, entry, &ctx->inflight.entries)
        if (BIT(entry->queue) & REPLAY_QUEUES && entry->holding.variant == STAGE_IN_GROUP)
            require_retired(ctx, FAULT_REPLAY_BANKS, NO_OPERAND, entry);
}

/* A replay repeats the rest of the group, even a flat load whose lanes in LDS have returned. So its
 * result may replace no source of the group; its own count too, unless it comes first. */
static void require_before_flat(struct wait_ctx *ctx)
{
    const struct operand *result = program_operand(ctx->program, ctx->insn, ROLE_DST);
    if (!result || !result->count)
        return;
    const struct operand *address = program_operand(ctx->program, ctx->insn, ROLE_ADDRESS);
    bool own = address && operand_covers(*address, result->first, result->count);
    FOR_EACH(const struct pending, entry, &ctx->inflight.entries)
        if (entry->queue == QUEUE_VMEM_REPLAY && entry->holding.variant == STAGE_IN_GROUP &&
            (own || (entry->holding.count &&
                     operand_covers(*result, entry->holding.first, entry->holding.count))))
            require_retired(ctx, FAULT_REPLAY_FLAT, *result, entry);
}

static void require_before_access(struct wait_ctx *ctx)
{
    const struct insn *insn = ctx->insn;
    const struct intent *intent = program_intent(ctx->program, ctx->index);
    if (insn->traits & T_ATOMIC)
        require_token_retired(ctx, FAULT_REPLAY_ATOMIC, BIT(QUEUE_VMEM_REPLAY), TOKEN_REPEATABLE);
    else if (insn->traits & T_STORE && intent && intent->ordering != ORDERING_NONE)
        require_token_retired(ctx, FAULT_REPLAY_ATOMIC, BIT(QUEUE_VMEM_REPLAY), TOKEN_ACTIVE);
    else if (insn->traits & T_FLAT && ctx->path & PATH_IN_GROUP)
        require_before_flat(ctx);
}

void replay_require(struct wait_ctx *ctx)
{
    const struct insn *insn = ctx->insn;
    struct inflight *inflight = &ctx->inflight;
    if (insn->traits & T_VMEM) {
        require_before_access(ctx);
        return;
    }
    if (insn->op == OP_S_SET_VGPR_MSB)
        require_before_banks(ctx);
    else if (needs_replays_over(insn))
        require_token_retired(ctx, FAULT_REPLAY_PENDING, REPLAY_QUEUES, TOKEN_ACTIVE);

    uint64_t sources = ctx->analysis->target->xnack == SETTING_OFF ? 0 : SOURCE_QUEUES;
    bool ends_group = ctx->path & PATH_IN_GROUP && !(insn->traits & T_PSEUDO);
    if (insn->traits & T_SMEM)
        inflight_relabel(inflight, BIT(QUEUE_VMEM_REPLAY) | sources, STAGE_OVER, OVER_DRAINED);
    else if (ends_group && !(ctx->path & PATH_MULTI_GROUP))
        inflight_relabel(inflight, REPLAY_QUEUES | sources, STAGE_OVER, OVER_SINGLE_GROUP);
    else if (drains_by_itself(insn))
        inflight_relabel(inflight, REPLAY_QUEUES | sources, STAGE_OVER, OVER_DRAINED);
    else if (ends_group)
        inflight_relabel(inflight, REPLAY_QUEUES, STAGE_PAST_GROUP, STAGE_PAST_GROUP);
}

static enum queue completion_of_replay(uint64_t queues)
{
    return queues & BIT(QUEUE_VMEM) ? QUEUE_NONE : completion_of(queues);
}

void replay_step(struct wait_ctx *ctx, uint64_t queues)
{
    const struct insn *insn = ctx->insn;
    if (!(queues & REPLAY_QUEUES)) {
        if (!(insn->traits & (T_VMEM | T_PSEUDO)))
            ctx->path &= ~PATH_IN_GROUP;
        follow_mode_bits(ctx, HWREG_MODE, MODE_REPLAY, PATH_MULTI_GROUP);
        return;
    }
    if (insn->op == OP_S_PREFETCH) {
        inflight_relabel(&ctx->inflight, REPLAY_QUEUES, STAGE_OVER, OVER_PREFETCH);
        return;
    }
    enum queue queue = insn->traits & T_VMEM ? QUEUE_VMEM_REPLAY : QUEUE_SMEM_REPLAY;
    enum queue completion = completion_of_replay(queues);
    ctx->path |= PATH_IN_GROUP;
    inflight_hold(&ctx->inflight, queue, completion, (struct holding){.first = TOKEN_ACTIVE},
                  ctx->index);
    if (ctx->analysis->traits & T_ATOMIC && insn->traits & T_VMEM && !(insn->traits & T_ATOMIC))
        inflight_hold(&ctx->inflight, queue, completion,
                      (struct holding){.first = TOKEN_REPEATABLE}, ctx->index);
}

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
    return completion_of_replay(queues);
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
    if (wait.count[COUNTER_X] != NO_WAIT && ctx->path & PATH_EXPERT_MODE)
        inflight_retire(inflight, SOURCE_QUEUES, wait.count[COUNTER_X]);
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
