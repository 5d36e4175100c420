/* The suspects of a phase are in the order of the code. The first that races with an earlier one
 * lacks a barrier, and the search goes on as if that were there. */
#include "checks/race/judge/judge.h"

/* Returns whether to go on as if the barrier were there. One barrier may serve several races. */
static bool blame_barrier(struct judged_phase *phase, const struct meeting *meeting)
{
    bool leaves_loop, known = false;
    struct barrier_places places = barrier_places_for(phase->hearing, meeting, &leaves_loop);
    FOR_EACH(struct cause, cause, &phase->verdict->causes)
        known = known ||
                (!cause->accepted && barrier_places_serve(phase->hearing, meeting, &cause->places));
    if (!known)
        cause_add(phase, RACE_MISSING_BARRIER, meeting)->places = places;
    if (!known && race_is_accepted(phase, RACE_MISSING_BARRIER, meeting->sides[1]))
        return false;
    *blame_of(phase, meeting->sides[1]) |= leaves_loop ? BLAME_LOOP_FOLLOWS_GAP : BLAME_FOLLOWS_GAP;
    return true;
}

bool follows_gap(const struct judged_phase *phase, const struct lifetime *lifetime)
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
        /* An instruction that races with itself does so in different trips too. */
        bool is_repeated = earlier->lifetime->access->insn == later->lifetime->access->insn &&
                           *blame_of(phase, later->lifetime) & BLAME_SAME_BYTES;
        if (is_repeated || !are_concurrent(earlier->lifetime, later->lifetime))
            continue;
        struct meeting meeting = {.sides = {earlier->lifetime, later->lifetime}};
        if (!compare_positions(hearing->run, earlier->position, later->position)) {
            if (has_twin)
                continue;
            if (!phase->same_bytes.sides[0] &&
                !race_is_settled(phase, RACE_SAME_BYTES, later->lifetime) &&
                sides_meet(hearing, &meeting))
                phase->same_bytes = meeting;
            /* What agrees with one wave's write of just the same bytes agrees with the others. */
            has_twin = earlier->lifetime->access->low == later->lifetime->access->low &&
                       earlier->lifetime->access->high == later->lifetime->access->high &&
                       earlier->lifetime->access->footprint->lanes ==
                           later->lifetime->access->footprint->lanes;
        } else if (race_is_settled(phase, RACE_MISSING_BARRIER, later->lifetime)) {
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

void find_missing_barriers(struct judged_phase *phase)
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
        struct cause *cause = cause_add(phase, RACE_SAME_BYTES, &phase->same_bytes);
        cause->same_role = a->low == b->low && a->high == b->high;
        blame |= cause->accepted ? 0 : BLAME_SAME_BYTES;
    }
    FOR_EACH(const struct suspect, suspect, &phase->suspects)
        *blame_of(phase, suspect->lifetime) |= blame;
}
