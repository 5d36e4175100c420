/* Where a barrier can go between two accesses. */
#ifndef WAVELINT_CHECKS_RACE_JUDGE_BARRIER_PLACES_H
#define WAVELINT_CHECKS_RACE_JUDGE_BARRIER_PLACES_H

#include "checks/race/judge/meeting.h"

enum {
    MAX_PLACES = 8,
};

/* Gaps that no branch lets a wave skip or repeat alone. The best comes first. */
struct barrier_places {
    unsigned count;
    struct gap gaps[MAX_PLACES];
};

/* The best is the last that is in no loop which the earlier access is outside of. `leaves_loop`
 * says whether that has taken it out of the later one's loop. */
struct barrier_places barrier_places_for(struct hearing *hearing, const struct meeting *meeting,
                                         bool *leaves_loop);

/* Keeps those that lie between the two accesses, unless that would leave none. Then it is false. */
bool barrier_places_serve(struct hearing *hearing, const struct meeting *meeting,
                          struct barrier_places *places);

#endif
