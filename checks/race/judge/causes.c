#include "checks/race/judge/causes.h"

#include "checks/race/judge/witnesses.h"
#include "checks/race/run/accesses.h"

enum {
    MAX_CAUSES = 256,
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

uint8_t *blame_of(const struct judged_phase *phase, const struct lifetime *lifetime)
{
    return &phase->verdict->blame[lifetime->access->insn - phase->hearing->runner->first_insn];
}

bool lifetime_is_copy(const struct hearing *hearing, const struct lifetime *lifetime)
{
    return insn_is_copy(&hearing->runner->program->insns.items[lifetime->access->insn]);
}

bool race_is_accepted(const struct judged_phase *phase, enum race_kind kind,
                      const struct lifetime *later)
{
    const struct analysis *analysis = phase->hearing->runner->plan->analysis;
    if (phase->verdict->added.count)
        return !analysis_enables(analysis, race_rule(kind)) ||
               sites_hold(&analysis->policy->allowed, race_rule(kind), later->access->insn);
    return analysis_accepts(analysis, race_rule(kind), later->access->insn);
}

bool race_is_settled(const struct judged_phase *phase, enum race_kind kind,
                     const struct lifetime *later)
{
    const struct group_runner *runner = phase->hearing->runner;
    return phase->verdict->reported[later->access->insn - runner->first_insn] >> kind & 1 ||
           !analysis_enables(runner->plan->analysis, race_rule(kind));
}

void cause_describe(const struct judged_phase *phase, struct cause *cause, enum race_kind kind,
                    const struct meeting *meeting)
{
    cause->kind = kind;
    cause->node = lifetime_position(phase->hearing->run, meeting->sides[1]).passage.node;
    cause->witness = witness_of(phase->hearing, meeting);
    cause->guessed = meeting->sides[0]->access->guessed || meeting->sides[1]->access->guessed;
}

struct cause *cause_add(const struct judged_phase *phase, enum race_kind kind,
                        const struct meeting *meeting)
{
    struct race_verdict *verdict = phase->verdict;
    bool accepted = race_is_accepted(phase, kind, meeting->sides[1]);
    verdict->overflowed |= !accepted && verdict->causes.count >= MAX_CAUSES;
    struct cause *cause = verdict->overflowed
                              ? ARENA_NEW(phase->hearing->run->arena, struct cause, 1)
                              : VECTOR_PUSH(verdict->arena, &verdict->causes);
    *cause = (struct cause){.accepted = accepted};
    cause_describe(phase, cause, kind, meeting);
    verdict->reported[meeting->sides[1]->access->insn - phase->hearing->runner->first_insn] |=
        (uint8_t)(accepted << kind);
    return cause;
}

struct needed_wait *cause_wait_at(const struct cause *cause, struct gap gap, bool is_added)
{
    FOR_EACH(struct needed_wait, wait, &cause->waits)
        if (same_gap(wait->gap, gap) && wait->is_added == is_added)
            return wait;
    return NULL;
}

struct cause *cause_for_wait(const struct judged_phase *phase, const struct lifetime *pending,
                             const struct sync *signal, enum race_kind kind)
{
    unsigned counter = phase->hearing->runner->plan->counters.counter_of[pending->access->queue];
    for (const struct sync *sync = signal; sync > pending->start; sync--) {
        FOR_EACH(struct cause, cause, &phase->verdict->causes) {
            const struct needed_wait *wait = cause_wait_at(cause, sync->gap, sync->is_added);
            if (wait && !cause->accepted && cause->kind != RACE_OWN_COPY &&
                (wait->wait.count[counter] != NO_WAIT || (sync == signal && cause->kind == kind)))
                return cause;
        }
        runner_spend(phase->hearing->runner, phase->verdict->causes.count / PAIRS_PER_WORK);
    }
    return NULL;
}

void cause_require(const struct judged_phase *phase, struct cause *cause, struct needed_wait place,
                   const struct lifetime *pending, uint32_t age)
{
    struct needed_wait *wait = cause_wait_at(cause, place.gap, place.is_added);
    if (!wait) {
        wait = VECTOR_PUSH(phase->verdict->arena, &cause->waits);
        *wait = (struct needed_wait){place.gap, place.is_added, wait_for_nothing()};
    }
    wait_require(&wait->wait,
                 phase->hearing->runner->plan->counters.counter_of[pending->access->queue], age);
}
