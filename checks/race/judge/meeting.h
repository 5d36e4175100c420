/* Whether two accesses touch one byte in a way that can change a result. */
#ifndef WAVELINT_CHECKS_RACE_JUDGE_MEETING_H
#define WAVELINT_CHECKS_RACE_JUDGE_MEETING_H

#include "checks/race/judge/order.h"
#include "checks/race/judge/replay.h"

/* One run that is being judged. */
struct hearing {
    struct group_runner *runner;
    struct run *run;
    struct order order;
    struct later_uses *later;
    const struct payload *payloads[MAX_WAVES][QUESTION_COUNT]; /* Made on demand. */
    uint32_t *visitors; /* For each node, the waves that pass it. */
};

struct meeting {
    const struct lifetime *sides[2];
    uint32_t byte, lanes[2];
};

/* Whatever their order. Writes of the same data do no harm, nor do reads that are never used. Fills
 * in the rest of the meeting. */
bool sides_meet(struct hearing *hearing, struct meeting *meeting);

/* Two addresses that the arguments move apart meet only if the host passes a stride or an offset
 * that is too small. */
static inline bool may_meet(const struct lds_access *a, const struct lds_access *b)
{
    return a->low < b->high && b->low < a->high &&
           a->drift - b->drift + LARGE_DRIFT / 2 < LARGE_DRIFT &&
           (a->kind != b->kind || a->kind == TOUCH_WRITE) && !(a->guessed && b->guessed);
}

static inline struct position lifetime_position(const struct run *run,
                                                const struct lifetime *lifetime)
{
    return position_of(run, lifetime->access->wave, lifetime->access->event);
}

#endif
