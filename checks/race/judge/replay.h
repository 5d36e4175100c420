/* Runs a wave again along its path, this time every instruction, to learn what its accesses carry.
 * Only waves that contend for a byte are replayed. */
#ifndef WAVELINT_CHECKS_RACE_JUDGE_REPLAY_H
#define WAVELINT_CHECKS_RACE_JUDGE_REPLAY_H

#include "checks/race/run/run.h"

enum {
    MAX_ACCESS_WORDS = 4,
};

struct payload {
    uint64_t used[MAX_ACCESS_WORDS]; /* Of a read: for each word, the lanes that make use of it. */
    /* Of a write, each word's value in each lane, or a digest of how it was made. Of a copy to LDS,
     * one row of source addresses. NULL where nothing is known. */
    uint32_t (*data)[MAX_LANES];
};

/* The registers whose values the code may still use, at the end of each node. */
struct later_uses {
    const uint64_t *at_ends; /* Made on demand. */
};

/* Each costs more than the one before. */
enum replay_question {
    ASK_USES,
    ASK_SOURCES, /* Of copies. */
    ASK_DATA,    /* Of other writes. */
    QUESTION_COUNT,
};

static inline enum replay_question question_about(const struct insn *write)
{
    return write->traits & T_TO_LDS ? ASK_SOURCES : ASK_DATA;
}

/* One for each of the wave's accesses, with the answers to that question. */
const struct payload *replay_wave(struct group_runner *runner, struct run *run, unsigned wave,
                                  enum replay_question question, struct later_uses *later);

#endif
