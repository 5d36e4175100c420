/* Gathers what one instruction lacks into one finding with one fix. */
#include "checks/wait/waiter.h"

enum {
    UNACCEPTED = FAULT_COUNT /* In waiter.shortfalls. */
};

static void remember_other(struct shortfall *shortfall, uint32_t origin)
{
    if (shortfall->other_count < MAX_CAUSES)
        shortfall->others[shortfall->other_count++] = origin;
}

void waiter_require(struct waiter *waiter, enum wait_fault fault, struct operand operand,
                    const struct pending *entry)
{
    const struct rule *rule = &wait_rules[fault].rule;
    if (!analysis_enables(waiter->analysis, rule))
        return;
    unsigned slot = analysis_accepts(waiter->analysis, rule, waiter->index) ? fault : UNACCEPTED;
    struct shortfall *shortfall = &waiter->shortfalls[slot];
    const struct inflight *inflight = &waiter->inflight;
    bool first = !(waiter->lacks & BIT(slot));
    waiter->lacks |= BIT(slot);
    if (first)
        *shortfall = (struct shortfall){.wait = wait_for_nothing()};
    inflight_require(inflight, entry, &shortfall->wait);
    shortfall->queues |= BIT(entry->queue);

    bool leads = first || fault < shortfall->fault ||
                 (fault == shortfall->fault &&
                  inflight_age(inflight, entry) < inflight_age(inflight, &shortfall->cause));
    if (!first)
        remember_other(shortfall, leads ? shortfall->cause.origin : entry->origin);
    if (leads) {
        shortfall->fault = fault;
        shortfall->operand = operand;
        shortfall->cause = *entry;
    }
}

void waiter_require_token(struct waiter *waiter, enum wait_fault fault, uint64_t queues,
                          enum token token)
{
    if (!(waiter->inflight.queues & queues))
        return;
    inflight_settle(&waiter->inflight);
    FOR_EACH(const struct pending, entry, &waiter->inflight.entries)
        if (queues & BIT(entry->queue) && holds_token(entry, token))
            waiter_require(waiter, fault, NO_OPERAND, entry);
}

void waiter_wait(struct waiter *waiter, struct wait wait)
{
    if (waiter->path & PATH_EXPERT_MODE)
        expert_before_wait(waiter, wait);
    inflight_wait(&waiter->inflight, wait);
    if (waiter->inflight.counters.capacity[COUNTER_X])
        replay_after_wait(waiter, wait);
}

void waiter_hold_token(struct waiter *waiter, enum queue queue, unsigned token)
{
    inflight_hold(&waiter->inflight, queue, QUEUE_NONE, (struct holding){.first = token},
                  waiter->index);
}

/* The operand through which the cause holds its registers. */
static unsigned holder_position(const struct waiter *waiter, const struct pending *cause)
{
    if (cause->origin == NO_INSN)
        return POSITION_NONE;
    FOR_EACH_OPERAND(operand, waiter->program, analysis_insn(waiter->analysis, cause->origin))
        if (operand->first == cause->holding.first && cause->holding.count &&
            (operand->written || cause->queue >= QUEUE_FIRST_SOURCE))
            return operand->position;
    return POSITION_NONE;
}

static void explain_count(const struct waiter *waiter, const struct shortfall *shortfall,
                          struct finding *finding)
{
    const struct pending *cause = &shortfall->cause;
    const struct counters *counters = &waiter->inflight.counters;
    const char *counter = counter_name(counters, counters->counter_of[cause->queue]);
    unsigned age = inflight_age(&waiter->inflight, cause);
    if (cause->queue == QUEUE_FLAT_LDS && !(shortfall->queues & BIT(QUEUE_FLAT_VMEM)))
        finding_note(waiter->analysis, finding,
                     "a flat access may go to LDS; if this one never does, mark it `wavelint: "
                     "space=global`");
    else if (holds_token(cause, TOKEN_CALLER))
        finding_note(waiter->analysis, finding,
                     "by the calling convention, the callee waits for what its caller left");
    else if (!queue_is_ordered(cause->queue))
        finding_note(waiter->analysis, finding,
                     "%s can finish out of order, so only %s(0) shows that one is done",
                     queue_name(cause->queue), counter);
    else if (age)
        finding_note(waiter->analysis, finding,
                     "on %s, %s finish in order, so %u younger can stay pending on %s",
                     waiter->analysis->target->processor->name, queue_name(cause->queue), age,
                     counter);
}

static const char *message_of(const struct waiter *waiter, const struct shortfall *shortfall)
{
    const struct wait_rule *rule = &wait_rules[shortfall->fault];
    if (rule->message[0] != ' ')
        return rule->message;
    struct holding held = shortfall->cause.holding;
    struct operand operand = shortfall->operand;
    const char *name =
        held.count ? shared_registers(waiter->analysis, operand, held.first, held.count)
                   : shared_registers(waiter->analysis, operand, operand.first, operand.count);
    return arena_printf(waiter->analysis->findings->arena, "`%s`%s", name, rule->message);
}

static void report(const struct waiter *waiter, const struct shortfall *shortfall)
{
    const struct analysis *analysis = waiter->analysis;
    const struct wait_rule *rule = &wait_rules[shortfall->fault];
    struct mention at = {waiter->index, shortfall->operand.position, rule->label};
    struct finding *finding =
        analysis_report(analysis, &rule->rule, at, "%s", message_of(waiter, shortfall));
    if (shortfall->fault == FAULT_BARRIER)
        finding->severity = drains_barrier_severity(analysis);
    finding_relate(analysis, finding,
                   (struct mention){shortfall->cause.origin,
                                    holder_position(waiter, &shortfall->cause), rule->cause_label});
    for (uint32_t i = 0; i < shortfall->other_count; i++)
        finding_relate(analysis, finding,
                       (struct mention){shortfall->others[i], POSITION_NONE, "also still pending"});
    explain_count(waiter, shortfall, finding);
    if (shortfall->fault == FAULT_VCCZ) {
        finding_waits(analysis, finding, shortfall->wait);
        finding_fix(analysis, finding, FIX_INSERT, waiter->index,
                    "s_waitcnt lgkmcnt(0)\ns_mov_b64 vcc, vcc");
    } else {
        wait_fix(analysis, finding, waiter->index, shortfall->wait);
    }
    clobbers_decline(waiter, shortfall->wait, finding);
    for (size_t counter = 0; counter < COUNTER_COUNT; counter++)
        finding->demand += NO_WAIT - shortfall->wait.count[counter];
}

bool waiter_advise(struct waiter *waiter)
{
    uint32_t lacks = waiter->lacks;
    waiter->lacks = 0;
    FOR_EACH_BIT(slot, lacks) {
        replay_drop_implied(waiter, &waiter->shortfalls[slot]);
        if (analysis_fault(waiter->analysis, waiter->visit))
            report(waiter, &waiter->shortfalls[slot]);
    }
    return lacks & BIT(UNACCEPTED);
}

bool waiter_settle(struct waiter *waiter)
{
    bool assumes = waiter_advise(waiter);
    if (assumes)
        waiter_wait(waiter, waiter->shortfalls[UNACCEPTED].wait);
    return assumes;
}
