/* The suspects of a phase are put in the order of the code. The first that races with an earlier
 * one lacks a barrier, and the search goes on as if that were there. An access that was issued
 * before a barrier and had not finished lacks a wait there instead. */
#include "checks/race/judge/causes.h"

#include <stdlib.h>

#include "checks/race/judge/witnesses.h"
#include "checks/race/run/accesses.h"

enum {
    MAX_CAUSES = 256,
    PAIRS_PER_WORK = 8,
};

struct suspect {
    const struct lifetime *lifetime;
    struct position position;
    const struct suspect *cut; /* The first after the last missing barrier before it; or NULL. */
};

struct judged_phase {
    struct race_verdict *verdict;
    struct hearing *hearing;
    uint32_t number;
    VECTOR(struct suspect) suspects;
    struct meeting apart;      /* A race of waves that run different code, if `sides` are set. */
    struct meeting same_bytes; /* Likewise, one of a single instruction with itself. */
    bool lacks_barrier;
};

struct race_verdict verdict_open(struct group_runner *runner, struct arena *arena, gap_list added)
{
    return (struct race_verdict){.arena = arena,
                                 .sets = byte_sets_new(arena, runner->group.lds),
                                 .added = added,
                                 .blame = ARENA_NEW(arena, uint8_t, runner->insn_count),
                                 .reported = ARENA_NEW(arena, uint8_t, runner->insn_count),
                                 .stuck = NO_INSN};
}

static uint8_t *blame_of(const struct judged_phase *phase, const struct lifetime *lifetime)
{
    return &phase->verdict->blame[lifetime->access->insn - phase->hearing->runner->first_insn];
}

static bool is_copy(const struct hearing *hearing, const struct lifetime *lifetime)
{
    return insn_is_copy(&hearing->runner->program->insns.items[lifetime->access->insn]);
}

static bool accepts(const struct judged_phase *phase, enum race_kind kind,
                    const struct lifetime *later)
{
    const struct analysis *analysis = phase->hearing->runner->plan->analysis;
    if (phase->verdict->added.count)
        return !analysis_enables(analysis, race_rule(kind)) ||
               sites_hold(&analysis->policy->allowed, race_rule(kind), later->access->insn);
    return analysis_accepts(analysis, race_rule(kind), later->access->insn);
}

/* Whether a race of that kind there would add nothing. */
static bool is_settled(const struct judged_phase *phase, enum race_kind kind,
                       const struct lifetime *later)
{
    const struct group_runner *runner = phase->hearing->runner;
    return phase->verdict->reported[later->access->insn - runner->first_insn] >> kind & 1 ||
           !analysis_enables(runner->plan->analysis, race_rule(kind));
}

static void describe(const struct judged_phase *phase, struct cause *cause, enum race_kind kind,
                     const struct meeting *meeting)
{
    cause->kind = kind;
    cause->node = lifetime_position(phase->hearing->run, meeting->sides[1]).passage.node;
    cause->witness = witness_of(phase->hearing, meeting);
    cause->guessed = meeting->sides[0]->access->guessed || meeting->sides[1]->access->guessed;
}

static struct cause *add_cause(const struct judged_phase *phase, enum race_kind kind,
                               const struct meeting *meeting)
{
    struct race_verdict *verdict = phase->verdict;
    bool accepted = accepts(phase, kind, meeting->sides[1]);
    verdict->overflowed |= !accepted && verdict->causes.count >= MAX_CAUSES;
    struct cause *cause = verdict->overflowed
                              ? ARENA_NEW(phase->hearing->run->arena, struct cause, 1)
                              : VECTOR_PUSH(verdict->arena, &verdict->causes);
    *cause = (struct cause){.accepted = accepted};
    describe(phase, cause, kind, meeting);
    verdict->reported[meeting->sides[1]->access->insn - phase->hearing->runner->first_insn] |=
        (uint8_t)(accepted << kind);
    return cause;
}

/* Returns whether to go on as if the barrier were there. One barrier may serve several races. */
static bool blame_barrier(struct judged_phase *phase, const struct meeting *meeting)
{
    bool leaves_loop, known = false;
    struct barrier_places places = barrier_places_for(phase->hearing, meeting, &leaves_loop);
    FOR_EACH(struct cause, cause, &phase->verdict->causes)
        known = known ||
                (!cause->accepted && barrier_places_serve(phase->hearing, meeting, &cause->places));
    if (!known)
        add_cause(phase, RACE_MISSING_BARRIER, meeting)->places = places;
    if (!known && accepts(phase, RACE_MISSING_BARRIER, meeting->sides[1]))
        return false;
    *blame_of(phase, meeting->sides[1]) |= leaves_loop ? BLAME_LOOP_FOLLOWS_GAP : BLAME_FOLLOWS_GAP;
    return true;
}

static bool follows_gap(const struct judged_phase *phase, const struct lifetime *lifetime)
{
    const struct run *run = phase->hearing->run;
    unsigned blame = *blame_of(phase, lifetime);
    return lifetime->start->phase == phase->number &&
           (blame & BLAME_FOLLOWS_GAP ||
            (blame & BLAME_LOOP_FOLLOWS_GAP &&
             run->trips.items[lifetime_position(run, lifetime).passage.trip].number == 1));
}

static bool are_concurrent(const struct lifetime *a, const struct lifetime *b)
{
    return a->access->wave != b->access->wave && may_meet(a->access, b->access) &&
           !issues_before(a, b) && !issues_before(b, a);
}

/* Looks for a race with the suspects from `first` on. True if a barrier is taken to stand before
 * it.
 */
static bool look_back(struct judged_phase *phase, const struct suspect *first,
                      const struct suspect *later)
{
    struct hearing *hearing = phase->hearing;
    bool has_twin = false;
    runner_spend(hearing->runner, (uint32_t)(later - first) / PAIRS_PER_WORK);
    for (const struct suspect *earlier = later; earlier-- > first;) {
        if (!are_concurrent(earlier->lifetime, later->lifetime))
            continue;
        struct meeting meeting = {.sides = {earlier->lifetime, later->lifetime}};
        if (!compare_positions(hearing->run, earlier->position, later->position)) {
            if (has_twin)
                continue;
            if (!phase->same_bytes.sides[0] &&
                !(*blame_of(phase, later->lifetime) & BLAME_SAME_BYTES) &&
                !is_settled(phase, RACE_SAME_BYTES, later->lifetime) &&
                sides_meet(hearing, &meeting))
                phase->same_bytes = meeting;
            /* What agrees with one wave's write of just the same bytes agrees with the others. */
            has_twin = earlier->lifetime->access->low == later->lifetime->access->low &&
                       earlier->lifetime->access->high == later->lifetime->access->high &&
                       earlier->lifetime->access->footprint->lanes ==
                           later->lifetime->access->footprint->lanes;
        } else if (is_settled(phase, RACE_MISSING_BARRIER, later->lifetime)) {
            break;
        } else if (hearing->visitors[earlier->position.passage.node] &
                   hearing->visitors[later->position.passage.node]) {
            if (sides_meet(hearing, &meeting))
                return blame_barrier(phase, &meeting);
        } else if (!phase->apart.sides[0] &&
                   !(*blame_of(phase, earlier->lifetime) & *blame_of(phase, later->lifetime) &
                     BLAME_UNORDERED) &&
                   sides_meet(hearing, &meeting)) {
            phase->apart = meeting;
        }
    }
    return false;
}

static void find_missing_barriers(struct judged_phase *phase)
{
    struct group_runner *runner = phase->hearing->runner;
    const struct suspect *cut = NULL, *group = phase->suspects.items;
    FOR_EACH(struct suspect, suspect, &phase->suspects) {
        if (compare_positions(phase->hearing->run, group->position, suspect->position))
            group = suspect;
        cut = follows_gap(phase, suspect->lifetime) ? group : cut;
        if (runner->work < runner->budget &&
            look_back(phase, cut ? cut : phase->suspects.items, suspect))
            cut = group;
        suspect->cut = cut;
    }
    phase->lacks_barrier = cut;
    if (phase->apart.sides[0] && !cut) {
        phase->lacks_barrier = blame_barrier(phase, &phase->apart);
        *blame_of(phase, phase->apart.sides[1]) &=
            (uint8_t)~(BLAME_FOLLOWS_GAP | BLAME_LOOP_FOLLOWS_GAP);
    }
    uint8_t blame = phase->lacks_barrier ? BLAME_UNORDERED : 0;
    if (phase->same_bytes.sides[0]) {
        const struct lds_access *a = phase->same_bytes.sides[0]->access,
                                *b = phase->same_bytes.sides[1]->access;
        struct cause *cause = add_cause(phase, RACE_SAME_BYTES, &phase->same_bytes);
        cause->same_role = a->low == b->low && a->high == b->high;
        blame |= cause->accepted ? 0 : BLAME_SAME_BYTES;
    }
    FOR_EACH(const struct suspect, suspect, &phase->suspects)
        *blame_of(phase, suspect->lifetime) |= blame;
}

static struct needed_wait *wait_at(const struct cause *cause, struct gap gap, bool is_added)
{
    FOR_EACH(struct needed_wait, wait, &cause->waits)
        if (same_gap(wait->gap, gap) && wait->is_added == is_added)
            return wait;
    return NULL;
}

/* The cause that has a wait at the barrier, or else at an earlier one that the access passes in
 * flight: one stronger wait there would end both races. */
static struct cause *cause_for_wait(const struct judged_phase *phase,
                                    const struct lifetime *pending, const struct sync *signal,
                                    enum race_kind kind)
{
    unsigned counter = phase->hearing->runner->plan->counters.counter_of[pending->access->queue];
    for (const struct sync *sync = signal; sync > pending->start; sync--) {
        FOR_EACH(struct cause, cause, &phase->verdict->causes) {
            const struct needed_wait *wait = wait_at(cause, sync->gap, sync->is_added);
            if (wait && !cause->accepted && cause->kind != RACE_OWN_COPY &&
                (wait->wait.count[counter] != NO_WAIT || (sync == signal && cause->kind == kind)))
                return cause;
        }
        runner_spend(phase->hearing->runner, phase->verdict->causes.count / PAIRS_PER_WORK);
    }
    return NULL;
}

static void require(const struct judged_phase *phase, struct cause *cause, struct needed_wait place,
                    const struct lifetime *pending, uint32_t age)
{
    struct needed_wait *wait = wait_at(cause, place.gap, place.is_added);
    if (!wait) {
        wait = VECTOR_PUSH(phase->verdict->arena, &cause->waits);
        *wait = (struct needed_wait){place.gap, place.is_added, wait_for_nothing()};
    }
    wait_require(&wait->wait,
                 phase->hearing->runner->plan->counters.counter_of[pending->access->queue], age);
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
    enum race_kind kind = is_copy(hearing, pending) || is_copy(hearing, later) || signal->is_added
                              ? RACE_MISSING_WAIT
                              : RACE_DS_IN_FLIGHT;
    if (is_settled(phase, kind, later))
        return;
    struct cause *cause = cause_for_wait(phase, pending, signal, kind);
    /* Several ways into one block may each lack the wait. */
    FOR_EACH(struct cause, other, &phase->verdict->causes)
        if (!cause && !other->accepted && other->kind == kind &&
            other->node == lifetime_position(hearing->run, later).passage.node &&
            later->start->passage != hearing->run->traces[later->access->wave]
                                         .events.items[later->access->event]
                                         .passage)
            cause = other;
    const struct needed_wait *wait = cause ? wait_at(cause, signal->gap, signal->is_added) : NULL;
    bool worsens = cause && kind == RACE_MISSING_WAIT && cause->kind != kind;
    struct meeting meeting = {.sides = {pending, later}};
    if ((wait && !worsens &&
         wait->wait.count[hearing->runner->plan->counters.counter_of[queue]] <= age) ||
        !sides_meet(hearing, &meeting))
        return;
    if (!cause || (worsens && accepts(phase, kind, later)))
        cause = add_cause(phase, kind, &meeting);
    else if (worsens)
        describe(phase, cause, kind, &meeting);
    require(phase, cause, (struct needed_wait){.gap = signal->gap, .is_added = signal->is_added},
            pending, age);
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

static void find_missing_waits(struct judged_phase *phase)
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

static int compare_suspects(const void *left, const void *right, void *run)
{
    const struct suspect *a = left, *b = right;
    int order = compare_positions(run, a->position, b->position);
    order = order ? order : compare_unsigned(a->lifetime->access->wave, b->lifetime->access->wave);
    return order ? order : (a->lifetime > b->lifetime) - (a->lifetime < b->lifetime);
}

static void add_suspect(struct judged_phase *phase, const struct lifetime *lifetime)
{
    struct run *run = phase->hearing->run;
    *VECTOR_PUSH(run->arena, &phase->suspects) =
        (struct suspect){lifetime, lifetime_position(run, lifetime), NULL};
}

static void judge_phase(struct judged_phase *phase, const struct sweep *sweep)
{
    struct hearing *hearing = phase->hearing;
    const struct group_runner *runner = hearing->runner;
    if (!hearing->visitors) {
        hearing->visitors =
            ARENA_NEW(hearing->run->arena, uint32_t, runner->plan->graph->nodes.count);
        for (unsigned wave = 0; wave < runner->group.waves; wave++)
            FOR_EACH(const struct passage, passage, &hearing->run->traces[wave].passages)
                hearing->visitors[passage->node] |= 1U << wave;
    }
    /* An access that follows a missing barrier marks its place, whether it contends or not. */
    FOR_EACH(const lifetime_ref, each, &sweep->suspects)
        if (!follows_gap(phase, *each))
            add_suspect(phase, *each);
    for (unsigned wave = 0; wave < runner->group.waves; wave++)
        FOR_EACH(const lifetime_ref, each, &sweep->live[wave])
            if (follows_gap(phase, *each))
                add_suspect(phase, *each);
    qsort_r(phase->suspects.items, phase->suspects.count, sizeof(struct suspect), compare_suspects,
            hearing->run);
    runner_spend(hearing->runner, 4 * phase->suspects.count);
    find_missing_barriers(phase);
    find_missing_waits(phase);
}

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
    const struct needed_wait *wait = cause ? wait_at(cause, place.gap, false) : NULL;
    struct meeting meeting = {.sides = {copy, later}};
    if ((wait &&
         wait->wait.count[phase->hearing->runner->plan->counters.counter_of[queue]] <= age) ||
        !sides_meet(phase->hearing, &meeting))
        return;
    if (!cause) {
        cause = add_cause(phase, RACE_OWN_COPY, &meeting);
        place.gap = (struct gap){later->access->insn, false};
        age = own->issued[queue] - copy->sequence;
        *blame_of(phase, later) |= cause->accepted ? 0 : BLAME_FOLLOWS_WAIT;
        if (!cause->accepted)
            set_anchor(own, later);
    }
    require(phase, cause, place, copy, age);
}

/* A wave's copies are not ordered with its other accesses either. */
static void find_own_copies(struct judged_phase *phase, unsigned wave)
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
                !is_settled(phase, RACE_OWN_COPY, later))
                blame_own_copy(phase, &own, copy, later);
        }
        if (is_copy(hearing, later))
            *VECTOR_PUSH(hearing->run->arena, &own.copies) = later;
    }
}

void judge_run(struct race_verdict *verdict, struct group_runner *runner, struct run *run)
{
    struct hearing hearing = {.runner = runner, .run = run, .later = &verdict->later};
    order_run(runner, run, verdict->added, &hearing.order);
    verdict->stuck = verdict->stuck == NO_INSN ? hearing.order.stuck : verdict->stuck;
    verdict->splits_barrier |= hearing.order.splits_barrier;
    struct sweep sweep = {
        .runner = runner, .arena = run->arena, .order = &hearing.order, .sets = &verdict->sets};
    struct judged_phase phase = {0};
    while (!verdict->overflowed && sweep_next(&sweep)) {
        phase =
            (struct judged_phase){verdict, &hearing, sweep.phase,
                                  .suspects = {phase.suspects.items, 0, phase.suspects.capacity}};
        judge_phase(&phase, &sweep);
    }
    phase = (struct judged_phase){.verdict = verdict, .hearing = &hearing};
    bool has_copies = runner->plan->analysis->traits & (T_TO_LDS | T_FROM_LDS);
    for (unsigned wave = 0; has_copies && !verdict->added.count && wave < runner->group.waves;
         wave++)
        find_own_copies(&phase, wave);
}
