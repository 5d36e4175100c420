/* A wave's copies are not ordered with its other accesses either. */
#include "checks/race/judge/judge.h"

/* One wave on its way through its accesses. */
struct own_copies {
    lifetime_list copies;
    uint32_t oldest; /* That may be in flight. */
    uint32_t issued[QUEUE_FIRST_SOURCE];
    /* The last access before which a wait is missing, and the state there. */
    const struct lifetime *anchor;
    uint32_t issued_at_anchor[QUEUE_FIRST_SOURCE];
};

static void set_anchor(struct own_copies *own, const struct lifetime *access)
{
    own->anchor = access;
    memcpy(own->issued_at_anchor, own->issued, sizeof own->issued);
}

static struct cause *cause_at(const struct race_verdict *verdict, const struct lifetime *access)
{
    FOR_EACH(struct cause, cause, &verdict->causes)
        if (cause->kind == RACE_OWN_COPY && cause->witness->sides[1].insn == access->access->insn)
            return cause;
    return NULL;
}

/* A wait that is missing anyway, at a barrier or an access since the copy, is made to cover it. */
static void blame_own_copy(struct judged_phase *phase, struct own_copies *own,
                           const struct lifetime *copy, const struct lifetime *later)
{
    const struct sync *signal = later->start;
    while (signal > copy->start && !op_arrives_at_barrier(signal->op))
        signal--;
    unsigned queue = copy->access->queue;
    struct cause *cause =
        signal > copy->start ? cause_for_wait(phase, copy, signal, RACE_MISSING_WAIT) : NULL;
    struct needed_wait place = {.gap = signal->gap};
    uint32_t age = signal->issued[queue] - copy->sequence;
    bool is_anchored = own->anchor && own->anchor > copy && own->anchor->start == later->start;
    if (!cause && is_anchored) {
        cause = cause_at(phase->verdict, own->anchor);
        place.gap = (struct gap){own->anchor->access->insn, false};
        age = own->issued_at_anchor[queue] - copy->sequence;
    }
    const struct needed_wait *wait = cause ? cause_wait_at(cause, place.gap, false) : NULL;
    struct meeting meeting = {.sides = {copy, later}};
    if ((wait &&
         wait->wait.count[phase->hearing->runner->plan->counters.counter_of[queue]] <= age) ||
        !sides_meet(phase->hearing, &meeting))
        return;
    if (!cause) {
        cause = cause_add(phase, RACE_OWN_COPY, &meeting);
        place.gap = (struct gap){later->access->insn, false};
        age = own->issued[queue] - copy->sequence;
        *blame_of(phase, later) |= cause->accepted ? 0 : BLAME_FOLLOWS_WAIT;
        if (!cause->accepted)
            set_anchor(own, later);
    }
    cause_require(phase, cause, place, copy, age);
}

void find_own_copies(struct judged_phase *phase, unsigned wave)
{
    struct hearing *hearing = phase->hearing;
    const struct wave_order *order = &hearing->order.waves[wave];
    const struct event *events = hearing->run->traces[wave].events.items;
    struct own_copies own = {0};
    for (uint32_t at = 0, counted = 0; at < order->lifetime_count; at++) {
        const struct lifetime *later = &order->lifetimes[at];
        for (; counted < later->access->event; counted++)
            FOR_EACH_BIT(queue, events[counted].step->queues)
                own.issued[queue]++;
        while (own.oldest < own.copies.count && own.copies.items[own.oldest]->finish <= counted)
            own.oldest++;
        if (phase->verdict->overflowed ||
            !runner_spend(hearing->runner, (own.copies.count - own.oldest) / PAIRS_PER_WORK))
            return;
        if (*blame_of(phase, later) & BLAME_FOLLOWS_WAIT)
            set_anchor(&own, later);
        for (uint32_t i = own.copies.count; i-- > own.oldest;) {
            const struct lifetime *copy = own.copies.items[i];
            if (may_meet(copy->access, later->access) && copy->finish > counted &&
                copy->access->queue != later->access->queue &&
                !race_is_settled(phase, RACE_OWN_COPY, later))
                blame_own_copy(phase, &own, copy, later);
        }
        if (lifetime_is_copy(hearing, later))
            *VECTOR_PUSH(hearing->run->arena, &own.copies) = later;
    }
}
