#include "checks/race/judge/judge.h"

#include <stdlib.h>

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
    if (phase->suspects.items)
        qsort_r(phase->suspects.items, phase->suspects.count, sizeof(struct suspect),
                compare_suspects, hearing->run);
    runner_spend(hearing->runner, 4 * phase->suspects.count);
    find_missing_barriers(phase);
    find_missing_waits(phase);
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
