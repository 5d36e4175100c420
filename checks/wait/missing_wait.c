/* Gathers what one instruction lacks into one finding with one fix. */
#include "checks/wait/wait_ctx.h"

enum {
    UNACCEPTED = FAULT_COUNT /* In wait_ctx.missing. */
};

static void remember_other(struct missing_wait *missing, uint32_t origin)
{
    if (missing->other_count < MAX_CAUSES)
        missing->others[missing->other_count++] = origin;
}

/* NULL, or who makes the wait and what shows it to be needless. */
static const char *excuse_of(struct wait_ctx *ctx, enum wait_fault fault, struct operand operand,
                             struct pending *entry)
{
    if ((fault == FAULT_READ || fault == FAULT_OVERWRITE || fault == FAULT_CALL ||
         fault == FAULT_RETURN) &&
        loads_other_lanes(ctx, operand, entry))
        return "LLVM waits here, but Mesa's ACO does not: the load is for other lanes, or is "
               "pending only if both arms of a branch are skipped";
    if (fault == FAULT_OVERWRITE && loads_other_half(ctx, operand, entry))
        return "LLVM 22 waits here, but the loads are for different halves and Mesa's ACO does not";
    if (fault == FAULT_OVERWRITE && repeats_scalar_load(ctx, operand, entry))
        return "LLVM waits here, but both loads fetch the same word";
    const char *dispute = expert_dispute(ctx, entry);
    return dispute ? dispute : replay_dispute(ctx, fault, entry);
}

/* Whether the flat load is in flight even by the counts that compilers rely on. */
static bool is_pending_in_order(const struct wait_ctx *ctx, const struct pending *flat)
{
    FOR_EACH(const struct pending, entry, &ctx->inflight.entries)
        if (entry->origin == flat->origin && entry->queue < QUEUE_FIRST_SOURCE &&
            !(BIT(entry->queue) & FLAT_QUEUES) && entry->holding.count)
            return true;
    return false;
}

void require_retired(struct wait_ctx *ctx, enum wait_fault fault, struct operand operand,
                     const struct pending *entry)
{
    /* On its targets, only that rule puts a result in these queues. */
    if (BIT(entry->queue) & FLAT_QUEUES &&
        ctx->inflight.counters.families & wait_rules[FAULT_FLAT_COUNT].rule.families &&
        (fault == FAULT_READ || fault == FAULT_OVERWRITE)) {
        if (is_pending_in_order(ctx, entry))
            return;
        fault = FAULT_FLAT_COUNT;
    }
    const struct rule *rule = &wait_rules[fault].rule;
    if (!analysis_enables(ctx->analysis, rule))
        return;
    /* Compiled code has flat counts all over, and their fixes must not hide its real faults. */
    bool is_left = fault == FAULT_FLAT_COUNT || analysis_accepts(ctx->analysis, rule, ctx->index);
    unsigned slot = is_left ? fault : UNACCEPTED;
    struct pending blamed = *entry;
    const char *excuse = excuse_of(ctx, fault, operand, &blamed);
    if (excuse && !analysis_is_strict(ctx->analysis, rule, ctx->index))
        return;
    struct missing_wait *missing = &ctx->missing[slot];
    const struct inflight *inflight = &ctx->inflight;
    bool first = !(ctx->lacks & BIT(slot));
    ctx->lacks |= BIT(slot);
    if (first)
        *missing = (struct missing_wait){.wait = wait_for_nothing(), .excuse = excuse};
    if (!excuse)
        missing->excuse = NULL;
    inflight_require(inflight, entry, &missing->wait);
    missing->queues |= BIT(entry->queue);

    bool leads = first || fault < missing->fault ||
                 (fault == missing->fault &&
                  inflight_age(inflight, entry) < inflight_age(inflight, &missing->cause));
    if (!first)
        remember_other(missing, leads ? missing->cause.origin : blamed.origin);
    if (leads) {
        missing->fault = fault;
        missing->operand = operand;
        missing->cause = blamed;
    }
}

void require_token_retired(struct wait_ctx *ctx, enum wait_fault fault, uint64_t queues,
                           enum wait_token token)
{
    if (!(ctx->inflight.queues & queues))
        return;
    inflight_prune(&ctx->inflight);
    FOR_EACH(const struct pending, entry, &ctx->inflight.entries)
        if (queues & BIT(entry->queue) && holds_token(entry, token))
            require_retired(ctx, fault, NO_OPERAND, entry);
}

void apply_wait(struct wait_ctx *ctx, struct wait wait)
{
    if (ctx->path & PATH_EXPERT_MODE)
        expert_before_wait(ctx, wait);
    inflight_wait(&ctx->inflight, wait);
    if (ctx->inflight.counters.capacity[COUNTER_X]) {
        replay_after_wait(ctx, wait);
        drains_after_wait(ctx, wait);
    }
}

void hold_token(struct wait_ctx *ctx, enum queue queue, unsigned token)
{
    inflight_hold(&ctx->inflight, queue, QUEUE_NONE, (struct holding){.first = token}, ctx->index);
}

/* The operand through which the cause holds its registers. */
static unsigned holder_position(const struct wait_ctx *ctx, const struct pending *cause)
{
    if (cause->origin == NO_INSN)
        return POSITION_NONE;
    FOR_EACH_OPERAND(operand, ctx->program, analysis_insn(ctx->analysis, cause->origin))
        if (operand->first == cause->holding.first && cause->holding.count &&
            (operand->written || cause->queue >= QUEUE_FIRST_SOURCE))
            return operand->position;
    return POSITION_NONE;
}

static void explain_count(const struct wait_ctx *ctx, const struct missing_wait *missing,
                          struct finding *finding)
{
    const struct pending *cause = &missing->cause;
    const struct counters *counters = &ctx->inflight.counters;
    const char *counter = counter_name(counters, counters->counter_of[cause->queue]);
    unsigned age = min_unsigned(inflight_age(&ctx->inflight, cause),
                                counters->capacity[counters->counter_of[cause->queue]] - 1U);
    if (cause->queue == QUEUE_FLAT_LDS && !(missing->queues & BIT(QUEUE_FLAT_VMEM)))
        finding_note(ctx->analysis, finding,
                     "a flat access may go to LDS; if this one never does, mark it `wavelint: "
                     "space=global`");
    else if (holds_token(cause, TOKEN_CALLER))
        finding_note(ctx->analysis, finding,
                     "by the calling convention, the callee waits for what its caller left");
    else if (!queue_is_ordered(cause->queue))
        finding_note(ctx->analysis, finding,
                     "%s can finish out of order, so only %s(0) shows that one is done",
                     queue_name(cause->queue), counter);
    else if (age)
        finding_note(ctx->analysis, finding,
                     "on %s, %s finish in order, so %u younger can stay pending on %s",
                     ctx->analysis->target->processor->name, queue_name(cause->queue), age,
                     counter);
}

static const char *message_of(const struct wait_ctx *ctx, const struct missing_wait *missing)
{
    const struct wait_rule *rule = &wait_rules[missing->fault];
    if (rule->message[0] != ' ')
        return rule->message;
    struct holding held = missing->cause.holding;
    struct operand operand = missing->operand;
    const char *name = held.count
                           ? shared_registers(ctx->analysis, operand, held.first, held.count)
                           : shared_registers(ctx->analysis, operand, operand.first, operand.count);
    return arena_printf(ctx->analysis->findings->arena, "`%s`%s", name, rule->message);
}

static void report(const struct wait_ctx *ctx, const struct missing_wait *missing)
{
    const struct analysis *analysis = ctx->analysis;
    const struct wait_rule *rule = &wait_rules[missing->fault];
    struct mention at = {ctx->index, missing->operand.position, rule->label};
    struct finding *finding =
        analysis_report(analysis, &rule->rule, at, "%s", message_of(ctx, missing));
    if (missing->fault == FAULT_BARRIER)
        finding->severity = drains_barrier_severity(analysis);
    finding_relate(analysis, finding,
                   (struct mention){missing->cause.origin, holder_position(ctx, &missing->cause),
                                    rule->cause_label});
    for (uint32_t i = 0; i < missing->other_count; i++)
        finding_relate(analysis, finding,
                       (struct mention){missing->others[i], POSITION_NONE, "also still pending"});
    finding->other_causes = finding->related.count ? finding->related.count - 1 : 0;
    explain_count(ctx, missing, finding);
    finding_dispute(analysis, finding, missing->excuse);
    if (missing->fault == FAULT_VCCZ) {
        finding_waits(analysis, finding, missing->wait);
        finding_fix(analysis, finding, FIX_INSERT, ctx->index,
                    "s_waitcnt lgkmcnt(0)\ns_mov_b64 vcc, vcc");
    } else if (missing->fault == FAULT_GDS && ctx->insn->op == OP_S_ENDPGM) {
        finding_waits(analysis, finding, missing->wait);
        finding_fix(analysis, finding, FIX_INSERT, ctx->index, "s_waitcnt lgkmcnt(0)\ns_nop 0");
    } else if (missing->fault == FAULT_SCRATCH_FREED && !(ctx->insn->marks & MARK_LABEL) &&
               ctx->insn[-1].op == OP_S_NOP) { /* The message needs that nop next to it. */
        finding_waits(analysis, finding, missing->wait);
        wait_fix(analysis, finding, ctx->index - 1, missing->wait);
    } else {
        wait_fix(analysis, finding, ctx->index, missing->wait);
    }
    clobbers_decline(ctx, missing->wait, finding);
    for (size_t counter = 0; counter < COUNTER_COUNT; counter++)
        finding->demand += NO_WAIT - missing->wait.count[counter];
}

bool report_missing_waits(struct wait_ctx *ctx)
{
    uint32_t lacks = ctx->lacks;
    ctx->lacks = 0;
    FOR_EACH_BIT(slot, lacks) {
        replay_drop_implied(ctx, &ctx->missing[slot]);
        if (analysis_fault(ctx->analysis, ctx->visit))
            report(ctx, &ctx->missing[slot]);
    }
    return lacks & BIT(UNACCEPTED);
}

bool report_and_assume_wait(struct wait_ctx *ctx)
{
    bool assumes = report_missing_waits(ctx);
    if (assumes)
        apply_wait(ctx, ctx->missing[UNACCEPTED].wait);
    return assumes;
}
