/* Expert scheduling mode, in which hardware no longer orders VALU and memory instructions that
 * share a VGPR: software waits on va_vdst and vm_vsrc instead. Source: LLVM 22,
 * SIInsertWaitcnts.cpp, which does not yet protect a VALU's sources. */
#include "checks/wait/waiter.h"

#define VALU_QUEUES (BIT(QUEUE_COUNT) - BIT(QUEUE_VALU))
#define MEMORY_QUEUES (BIT(QUEUE_VALU) - BIT(QUEUE_VMEM_SOURCE))

enum {
    FLAVOUR_WRITTEN = 1,
    DEPENDENCY_MODE_MASK = 3, /* In SCHED_MODE; zero is the normal mode. */
};

void expert_follow_mode(struct waiter *waiter)
{
    const struct insn *insn = waiter->insn;
    if ((insn->op != OP_S_SETREG_IMM32 && insn->op != OP_S_SETREG) ||
        hwreg_id(insn) != HWREG_SCHED_MODE)
        return;
    uint32_t changed = hwreg_mask(insn) & DEPENDENCY_MODE_MASK;
    const struct operand *source = program_source(waiter->program, insn, 0);
    int32_t value;
    if (!source || !operand_constant(insn, *source, &value))
        value = -1;
    if ((uint32_t)value << hwreg_offset(insn) & changed) {
        waiter->path |= PATH_EXPERT_MODE;
    } else if (changed & 2) {
        waiter->path &= ~PATH_EXPERT_MODE;
        inflight_drain(&waiter->inflight, VALU_QUEUES | MEMORY_QUEUES);
    }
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

static void require_entry(struct waiter *waiter, struct operand operand,
                          const struct pending *entry)
{
    if (BIT(entry->queue) & VALU_QUEUES) {
        /* Hardware still orders one VALU after another. */
        if (!(waiter->insn->traits & T_VALU) &&
            (operand.written || entry->holding.flavour == FLAVOUR_WRITTEN))
            waiter_require(waiter, FAULT_EXPERT_VALU, operand, entry);
    } else if (BIT(entry->queue) & MEMORY_QUEUES && operand.written &&
               entry->queue != class_of(waiter->insn)) {
        waiter_require(waiter, FAULT_EXPERT_SOURCE, operand, entry);
    }
}

void expert_check(struct waiter *waiter)
{
    struct inflight *inflight = &waiter->inflight;
    inflight_settle(inflight);
    FOR_EACH_OPERAND(operand, waiter->program, waiter->insn) {
        if (!reg_is_vector(operand->first) ||
            !bits_range(inflight->sources, operand->first, operand->count))
            continue;
        FOR_EACH(const struct pending, entry, &inflight->entries)
            if (operand_covers(*operand, entry->holding.first, entry->holding.count))
                require_entry(waiter, *operand, entry);
    }
    waiter_settle(waiter);
}

void expert_hold(struct waiter *waiter, uint64_t queues)
{
    enum queue queue = class_of(waiter->insn);
    if (queue == QUEUE_NONE)
        return;
    bool valu = waiter->insn->traits & T_VALU;
    inflight_issue(&waiter->inflight, BIT(queue));
    FOR_EACH_OPERAND(operand, waiter->program, waiter->insn) {
        if (!reg_is_vector(operand->first) || !(valu || operand->read))
            continue;
        struct holding holding = {operand->first, operand->count,
                                  valu && operand->written ? FLAVOUR_WRITTEN : 0};
        /* A flat access is over only when both of its counters say so. */
        FOR_EACH_BIT(completion, queues & RESULT_QUEUES)
            inflight_hold(&waiter->inflight, queue, completion, holding, waiter->index);
        if (!(queues & RESULT_QUEUES))
            inflight_hold(&waiter->inflight, queue, QUEUE_NONE, holding, waiter->index);
    }
}

/* Only an access of the current node is sure to have run on every path. */
static bool surely_finishes(const struct waiter *waiter, const struct pending *entry,
                            struct wait wait)
{
    const struct inflight *inflight = &waiter->inflight;
    if (entry->origin < waiter->visit->node->first || entry->origin >= waiter->index)
        return false;
    uint64_t queues = queues_joined(&inflight->counters, waiter->program, entry->origin);
    return completion_of(queues) != QUEUE_NONE &&
           inflight->issued[entry->completion] - entry->completion_issue >=
               wait.count[inflight->counters.counter_of[entry->completion]];
}

/* An access that is over has read its sources, and so have the older ones of its class. */
void expert_before_wait(struct waiter *waiter, struct wait wait)
{
    struct inflight *inflight = &waiter->inflight;
    FOR_EACH_BIT(queue, inflight->queues & MEMORY_QUEUES) {
        unsigned youngest = NO_WAIT;
        FOR_EACH(const struct pending, entry, &inflight->entries)
            if (entry->queue == queue && surely_finishes(waiter, entry, wait))
                youngest = min_unsigned(youngest, inflight_age(inflight, entry));
        if (youngest != NO_WAIT)
            inflight_retire(inflight, BIT(queue), youngest);
    }
}
