/* A branch holds a signed 16-bit count of words. Finds where added code would put the target of one
 * out of its reach. */
#ifndef WAVELINT_ENGINE_REACH_H
#define WAVELINT_ENGINE_REACH_H

#include "readers/reading.h"

struct reach {
    const struct reading *reading;
    /* Each instruction has two places for new code: before its labels, and after them. */
    uint32_t *growth; /* In bytes, by place. NULL if no branch is near its limit. */
    uint64_t *full;   /* A bit for each place; NULL until reach_settle. */
};

/* For that many fixes at most. */
struct reach reach_open(struct arena *arena, const struct reading *reading, uint64_t fixes);

void reach_count(struct reach *reach, const struct fix_step *step);

/* Once all steps are counted. A branch that they would overstretch together bars all of them. */
void reach_settle(struct arena *arena, struct reach *reach);

bool reach_bars(const struct reach *reach, const struct fix_step *step);

#endif
