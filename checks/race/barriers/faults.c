#include "checks/race/barriers/faults.h"

#include "checks/race/run/uniformity.h"

const char group_barrier_name[] = "the work-group's barrier";

static bool is_blamed(const struct barrier_case *self, uint32_t insn)
{
    return insn != NO_INSN && bits_test(self->blamed, insn - self->plan->first_insn);
}

struct finding *report_breach(struct barrier_case *self, struct breach breach)
{
    const struct analysis *analysis = self->analysis;
    if (is_blamed(self, breach.at) || is_blamed(self, breach.cause) ||
        !analysis_fault(analysis, &(struct visit){.reporting = true}))
        return NULL;
    struct finding *finding = analysis_report(analysis, barrier_fault_rule(breach.fault),
                                              whole_insn(breach.at, NULL), "%s", breach.message);
    finding->fix = breach.advice;
    self->has_breach |= !finding->accepted;
    if (breach.cause != breach.at)
        finding_relate(analysis, finding, whole_insn(breach.cause, breach.cause_label));
    bits_set(self->blamed, breach.at - self->plan->first_insn);
    if (breach.cause != NO_INSN && !finding->accepted)
        bits_set(self->blamed, breach.cause - self->plan->first_insn);
    return finding;
}

struct breach second_signal(const struct barrier_case *self, const char *name, uint32_t at,
                            uint32_t first)
{
    return (struct breach){
        BARRIER_SIGNALLED_TWICE,
        at,
        first,
        arena_printf(self->analysis->scratch,
                     "a wave signals %s a second time without having waited for it", name),
        "signalled here",
        "put `s_barrier_wait` on every path between the two signals"};
}

struct breach end_without_wait(const struct barrier_case *self, const char *name, uint32_t end,
                               uint32_t signal)
{
    return (struct breach){BARRIER_NOT_AWAITED,
                           end,
                           signal,
                           arena_printf(self->analysis->scratch,
                                        "a wave that has signalled %s ends without waiting for it",
                                        name),
                           "signalled here",
                           "put `s_barrier_wait` on every path from the signal to the end"};
}

struct breach wait_without_signal(uint32_t at)
{
    return (struct breach){
        BARRIER_NEVER_COMPLETES,
        at,
        NO_INSN,
        "a wave waits at the work-group's barrier without having signalled it, so it hangs",
        NULL,
        "put one `s_barrier_signal -1` on every path to each wait"};
}

bool is_in_doubt(struct barrier_case *self, const struct trace *trace, uint32_t passage,
                 unsigned taints)
{
    FOR_EACH(const struct open_branch, branch, &trace->open_branches) {
        uint32_t node = trace->passages.items[branch->passage].node;
        if (branch->passage >= passage && self->plan->nodes[node].matters &&
            (!branch->taints || (branch->taints & taints && branch_varies(self->runner, node))))
            return true;
    }
    return false;
}
