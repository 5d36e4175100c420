/* An access that was issued before a barrier and has not finished lacks a wait there. */
#include "checks/race/judge/judge.h"

/* Whether the wait that an added barrier brings with it ends the access before this signal. */
static bool ends_at_added_barrier(const struct judged_phase *phase, const struct lifetime *pending,
                                  const struct sync *signal)
{
    unsigned queue = pending->access->queue,
             counter = phase->hearing->runner->plan->counters.counter_of[queue];
    for (const struct sync *sync = signal; phase->verdict->added.count && sync > pending->start;
         sync--) {
        runner_spend(phase->hearing->runner, 1);
        FOR_EACH(const struct cause, cause, &phase->verdict->causes) {
            const struct needed_wait *wait =
                sync->is_added && !cause->accepted ? cause_wait_at(cause, sync->gap, true) : NULL;
            if (wait && wait->wait.count[counter] != NO_WAIT &&
                wait->wait.count[counter] <= sync->issued[queue] - pending->sequence)
                return true;
        }
    }
    return false;
}

/* Several ways into one block may each lack the wait, and so may the barriers of waves that are out
 * of step. */
static struct cause *cause_sharing_access(const struct judged_phase *phase,
                                          const struct lifetime *later, enum race_kind kind)
{
    const struct run *run = phase->hearing->run;
    bool enters_block = later->start->passage !=
                        run->traces[later->access->wave].events.items[later->access->event].passage;
    FOR_EACH(struct cause, cause, &phase->verdict->causes)
        if (!cause->accepted && cause->kind == kind &&
            (enters_block ? cause->node == lifetime_position(run, later).passage.node
                          : cause->witness->sides[1].insn == later->access->insn))
            return cause;
    return NULL;
}

static void blame_wait(struct judged_phase *phase, const struct lifetime *pending,
                       const struct lifetime *later)
{
    struct hearing *hearing = phase->hearing;
    const struct wave_order *order = &hearing->order.waves[pending->access->wave];
    const struct sync *signal =
        &order->syncs.items[order->signals.items[later->start->clock[pending->access->wave] - 1]];
    unsigned queue = pending->access->queue;
    uint32_t age = signal->issued[queue] - pending->sequence;
    enum race_kind kind =
        lifetime_is_copy(hearing, pending) || lifetime_is_copy(hearing, later) || signal->is_added
            ? RACE_MISSING_WAIT
            : RACE_DS_IN_FLIGHT;
    if (race_is_settled(phase, kind, later) || ends_at_added_barrier(phase, pending, signal))
        return;
    struct cause *cause = cause_for_wait(phase, pending, signal, kind);
    cause = cause ? cause : cause_sharing_access(phase, later, kind);
    const struct needed_wait *wait =
        cause ? cause_wait_at(cause, signal->gap, signal->is_added) : NULL;
    bool worsens = cause && kind == RACE_MISSING_WAIT && cause->kind != kind;
    struct meeting meeting = {.sides = {pending, later}};
    if ((wait && !worsens &&
         wait->wait.count[hearing->runner->plan->counters.counter_of[queue]] <= age) ||
        !sides_meet(hearing, &meeting))
        return;
    if (!cause || (worsens && race_is_accepted(phase, kind, later)))
        cause = cause_add(phase, kind, &meeting);
    else if (worsens)
        cause_describe(phase, cause, kind, &meeting);
    cause_require(phase, cause,
                  (struct needed_wait){.gap = signal->gap, .is_added = signal->is_added}, pending,
                  age);
}

/* Whether the access finishes before a barrier that is taken to stand before `later`. */
static bool finishes_before_cut(const struct hearing *hearing, const struct lifetime *pending,
                                const struct suspect *later)
{
    unsigned wave = pending->access->wave;
    return later->cut && pending->finish < hearing->run->traces[wave].events.count &&
           compare_positions(hearing->run, position_of(hearing->run, wave, pending->finish),
                             later->cut->position) < 0;
}

void find_missing_waits(struct judged_phase *phase)
{
    struct hearing *hearing = phase->hearing;
    lifetime_list crossing = {0};
    FOR_EACH(const struct suspect, suspect, &phase->suspects)
        if (suspect->lifetime->end->epoch > suspect->lifetime->start->epoch)
            *VECTOR_PUSH(hearing->run->arena, &crossing) = suspect->lifetime;
    FOR_EACH(const struct suspect, later, &phase->suspects) {
        if (later->lifetime->start->phase != phase->number ||
            !runner_spend(hearing->runner, crossing.count / PAIRS_PER_WORK))
            continue;
        for (uint32_t i = crossing.count; i-- > 0;) {
            const struct lifetime *pending = crossing.items[i];
            if (pending->access->wave != later->lifetime->access->wave &&
                may_meet(pending->access, later->lifetime->access) &&
                issues_before(pending, later->lifetime) &&
                !finishes_before(pending, later->lifetime) &&
                !finishes_before_cut(hearing, pending, later))
                blame_wait(phase, pending, later->lifetime);
        }
    }
}
