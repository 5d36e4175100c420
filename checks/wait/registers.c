/* Registers that unfinished operations will write, or have yet to read.
 * Source: LLVM 22, SIInsertWaitcnts.cpp, and AMD's ISA manuals, "Data Dependency Resolution". */
#include "checks/wait/wait_ctx.h"

/* The variant of a pending result. Halves are those of enum half. */
enum {
    RESULT_WHOLE = 0,
    RESULT_SAMPLED = HALF_BOTH,
    RESULT_TRACED,
    RESULT_POINT_SAMPLED, /* May or may not bypass the sampler. */
    RESULT_VARIANT_COUNT,
};
_Static_assert((int)RESULT_VARIANT_COUNT <= VARIANT_COUNT, "a holding has room for each");

enum {
    LONGEST_ARRAY = 32 /* LLVM's largest register tuple. */
};

/* Where a pending 16-bit load disturbs the other half of its VGPR. With SRAM ECC it fills that. */
#define D16_WRITES_WHOLE (GFX11 | GFX12)

/* Vector memory has three return paths. Each keeps its order before gfx12. */
static unsigned return_path(const struct wait_ctx *ctx)
{
    uint64_t traits = ctx->insn->traits;
    if (traits & T_BVH)
        return RESULT_TRACED;
    if (!(traits & T_SAMPLER))
        return RESULT_WHOLE;
    bool may_bypass = ctx->analysis->target->processor->features & FEATURE_POINT_SAMPLE_ACCEL &&
                      traits & T_POINT_SAMPLE;
    return may_bypass ? RESULT_POINT_SAMPLED : RESULT_SAMPLED;
}

static bool is_half(unsigned variant)
{
    return variant == HALF_LOW || variant == HALF_HIGH;
}

static unsigned result_variant(const struct wait_ctx *ctx, struct operand operand)
{
    if (ctx->insn->traits & (T_SAMPLER | T_BVH))
        return return_path(ctx);
    bool keeps_other_half = ctx->analysis->target->sramecc == SETTING_OFF;
    return operand.halves != HALF_BOTH && keeps_other_half ? operand.halves : RESULT_WHOLE;
}

static bool same_return_path(const struct wait_ctx *ctx, const struct pending *entry)
{
    unsigned earlier = is_half(entry->holding.variant) ? RESULT_WHOLE : entry->holding.variant;
    return earlier == return_path(ctx) && earlier != RESULT_POINT_SAMPLED;
}

/* Whether the current instruction's result is sure to land after the entry's. */
static bool lands_later(const struct wait_ctx *ctx, const struct pending *entry)
{
    if (!(ctx->insn->traits & (T_VMEM | T_DS | T_LDS_DIRECT)))
        return false;
    uint64_t queues = queues_joined(&ctx->inflight.counters, ctx->program, ctx->index);
    /* The part of a flat load that goes to LDS has an entry of its own. */
    enum queue queue = entry->queue == QUEUE_FLAT_VMEM ? QUEUE_VMEM : entry->queue;
    if (completion_of(queues) != queue)
        return false;
    if (queue == QUEUE_VMEM)
        return !target_in(ctx->analysis->target, GFX12) && same_return_path(ctx, entry);
    return queue == QUEUE_LDS || queue == QUEUE_LDS_DIRECT;
}

static bool is_other_half(struct operand operand, const struct pending *entry)
{
    return is_half(entry->holding.variant) && !(entry->holding.variant & operand.halves);
}

static bool meets_half(const struct wait_ctx *ctx, struct operand operand,
                       const struct pending *entry)
{
    return !is_other_half(operand, entry) || target_in(ctx->analysis->target, D16_WRITES_WHOLE);
}

/* Source: Mesa ACO, aco_insert_waitcnt.cpp, check_instr. */
bool loads_other_half(const struct wait_ctx *ctx, struct operand result,
                      const struct pending *entry)
{
    return is_other_half(result, entry) && entry->queue == QUEUE_VMEM &&
           completion_of(queues_joined(&ctx->inflight.counters, ctx->program, ctx->index)) ==
               QUEUE_VMEM;
}

/* A load that merges into its destination does so when it lands. */
static bool reads_at_issue(const struct wait_ctx *ctx, struct operand operand)
{
    return operand.read && !(operand.role == ROLE_DST && ctx->insn->traits & (T_VMEM | T_DS));
}

/* To update a register in place is one fault, so accepting the read accepts the write. */
static bool is_read_too(const struct wait_ctx *ctx, struct operand written,
                        const struct pending *entry)
{
    FOR_EACH_OPERAND(operand, ctx->program, ctx->insn)
        if (reads_at_issue(ctx, *operand) && meets_half(ctx, *operand, entry) &&
            operand_covers(*operand, written.first, written.count) &&
            operand_covers(*operand, entry->holding.first, entry->holding.count))
            return analysis_enables(ctx->analysis, &wait_rules[FAULT_READ].rule);
    return false;
}

static void require_result(struct wait_ctx *ctx, struct operand operand,
                           const struct pending *entry)
{
    if (!meets_half(ctx, operand, entry))
        return;
    if (reads_at_issue(ctx, operand))
        require_retired(ctx, FAULT_READ, operand, entry);
    else if (!lands_later(ctx, entry) && !is_read_too(ctx, operand, entry))
        require_retired(ctx, FAULT_OVERWRITE, operand, entry);
}

static void require_source(struct wait_ctx *ctx, struct operand operand,
                           const struct pending *entry)
{
    uint64_t traits = ctx->insn->traits;
    /* Translations are in order, and hardware drains one kind before it starts the other. */
    if (BIT(entry->queue) & REPLAY_QUEUES) {
        if (!(traits & T_VMEM))
            require_retired(ctx, FAULT_REPLAY, operand, entry);
    } else if (!(BIT(entry->queue) & EXPERT_QUEUES)) {
        require_retired(ctx, reg_is_scalar(operand.first) ? FAULT_EXEC : FAULT_SOURCE, operand,
                        entry);
    }
}

static void require_operand(struct wait_ctx *ctx, struct operand operand)
{
    inflight_prune(&ctx->inflight);
    FOR_EACH(const struct pending, entry, &ctx->inflight.entries) {
        if (!entry->holding.count ||
            !operand_covers(operand, entry->holding.first, entry->holding.count))
            continue;
        if (entry->queue < QUEUE_FIRST_SOURCE)
            require_result(ctx, operand, entry);
        else if (operand.written)
            require_source(ctx, operand, entry);
    }
}

/* Waiting at a barrier shows that the signal to it has answered. */
static void retire_barrier_result(struct wait_ctx *ctx)
{
    bool answered = false;
    FOR_EACH(const struct pending, entry, &ctx->inflight.entries) {
        if (entry->queue != QUEUE_BARRIER || !entry->holding.count)
            continue;
        const struct insn *signal = analysis_insn(ctx->analysis, entry->origin);
        const struct operand *barrier = program_source(ctx->program, signal, 0);
        int32_t id;
        answered = signal->op == OP_S_BARRIER_SIGNAL_ISFIRST && barrier &&
                   operand_constant(signal, *barrier, &id) &&
                   (int16_t)id == (int16_t)ctx->insn->immediate;
    }
    if (answered)
        inflight_drain(&ctx->inflight, BIT(QUEUE_BARRIER));
}

void registers_require(struct wait_ctx *ctx)
{
    const struct inflight *inflight = &ctx->inflight;
    if (ctx->insn->op == OP_S_BARRIER_WAIT)
        retire_barrier_result(ctx);
    FOR_EACH_OPERAND(operand, ctx->program, ctx->insn) {
        if (!operand->count)
            continue;
        if (bits_range(inflight->results, operand->first, operand->count) ||
            (operand->written && bits_range(inflight->sources, operand->first, operand->count)))
            require_operand(ctx, *operand);
    }
    /* The base of private memory is read without being named. */
    if (ctx->insn->traits & (T_FLAT | T_SCRATCH) &&
        bits_range(inflight->results, REG_FLAT_SCRATCH, 2))
        require_operand(ctx, (struct operand){.first = REG_FLAT_SCRATCH,
                                              .count = 2,
                                              .halves = HALF_BOTH,
                                              .read = true,
                                              .role = ROLE_IMPLICIT,
                                              .position = POSITION_NONE});
}

void registers_check_indexed(struct wait_ctx *ctx)
{
    const struct insn *insn = ctx->insn;
    inflight_prune(&ctx->inflight);
    FOR_EACH_OPERAND(operand, ctx->program, insn) {
        if (!(insn->marks & (operand->written ? MARK_UNBOUNDED_RESULT : MARK_UNBOUNDED_SOURCES)) ||
            !operand->count || reg_is_vector(operand->first) != !!(insn->traits & T_VALU) ||
            operand->role == ROLE_IMPLICIT)
            continue;
        FOR_EACH(const struct pending, entry, &ctx->inflight.entries)
            if (entry->queue < QUEUE_FIRST_SOURCE && entry->holding.count &&
                entry->holding.first > operand->first &&
                entry->holding.first < operand->first + LONGEST_ARRAY)
                require_retired(ctx, FAULT_INDEXED, *operand, entry);
    }
    report_missing_waits(ctx);
}

/* Whether an operation reads the operand only after issue, while it counts in that queue. */
static bool reads_late(enum queue queue, struct operand operand)
{
    if (queue == QUEUE_STORE_DATA)
        return operand.role == ROLE_DATA;
    if (queue == QUEUE_GDS_DATA || BIT(queue) & EXPORT_QUEUES)
        return reg_is_vector(operand.first) || operand.first == REG_EXEC;
    return true;
}

void registers_hold(struct wait_ctx *ctx, uint64_t queues)
{
    struct inflight *inflight = &ctx->inflight;
    enum queue completion = completion_of(queues);
    if (queues & REPLAY_QUEUES)
        completion = replay_issue(ctx, queues);
    FOR_EACH_OPERAND(operand, ctx->program, ctx->insn) {
        if (!operand->count)
            continue;
        struct holding holding = {operand->first, operand->count, 0};
        if (operand->read)
            FOR_EACH_BIT(queue, queues & ~RESULT_QUEUES)
                if (reads_late(queue, *operand))
                    inflight_hold(inflight, queue, completion, holding, ctx->index);
        if (operand->written) {
            holding.variant = result_variant(ctx, *operand);
            FOR_EACH_BIT(queue, queues & RESULT_QUEUES)
                inflight_hold(inflight, queue, QUEUE_NONE, holding, ctx->index);
        }
    }
}
