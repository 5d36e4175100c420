/* Sweeps a run phase by phase, a phase being the time between two barriers of the work-group, for
 * the accesses to bytes that waves contend for. Most phases have none. */
#ifndef WAVELINT_CHECKS_RACE_JUDGE_CONTENTION_H
#define WAVELINT_CHECKS_RACE_JUDGE_CONTENTION_H

#include "checks/race/judge/order.h"

typedef const struct lifetime *lifetime_ref;
typedef VECTOR(lifetime_ref) lifetime_list;

/* Sets of bytes of LDS. All are empty between phases, so one serves every run. */
struct byte_sets {
    uint64_t *own[TOUCH_KINDS], *others[TOUCH_KINDS], *contested;
    uint32_t *writers; /* For each block of bytes, the waves that may write there. */
};

struct byte_sets byte_sets_new(struct arena *arena, uint32_t lds);

struct sweep {
    struct group_runner *runner;
    struct arena *arena;
    const struct order *order;
    const struct byte_sets *sets;
    uint32_t phase, phases_begun;
    uint32_t next[MAX_WAVES];
    lifetime_list live[MAX_WAVES];
    lifetime_list candidates;
    lifetime_list suspects; /* Of `phase`. */
};

/* Goes on to the next phase that has suspects. Start with the first four fields set. */
bool sweep_next(struct sweep *sweep);

#endif
