/* Turns the many pairs of accesses that race into few causes: one for each barrier or wait that is
 * missing. */
#ifndef WAVELINT_CHECKS_RACE_JUDGE_CAUSES_H
#define WAVELINT_CHECKS_RACE_JUDGE_CAUSES_H

#include "checks/race/judge/barrier_places.h"
#include "checks/race/judge/contention.h"
#include "checks/race/judge/meeting.h"
#include "checks/race/rules.h"

struct needed_wait {
    struct gap gap; /* That of a barrier; for RACE_OWN_COPY, before the access. */
    bool is_added;
    struct wait wait;
};

struct cause {
    enum race_kind kind;
    const struct witness *witness;
    bool accepted; /* The user leaves it, so it explains no other race. */
    bool guessed;
    uint32_t node;                /* Of the later access. */
    bool same_role;               /* RACE_SAME_BYTES: the two waves write exactly the same bytes. */
    struct barrier_places places; /* RACE_MISSING_BARRIER; there may be none. */
    VECTOR(struct needed_wait) waits;
};

/* What is known of each instruction, over all runs. */
enum blame {
    BLAME_FOLLOWS_GAP = 1,      /* A barrier is taken to stand before it. */
    BLAME_LOOP_FOLLOWS_GAP = 2, /* Or before its loop. */
    BLAME_UNORDERED = 4,        /* It has contended in a phase that lacks a barrier. */
    BLAME_SAME_BYTES = 8,
    BLAME_FOLLOWS_WAIT = 16, /* A wait for a copy of its own wave is missing before it. */
};

struct race_verdict {
    struct arena *arena;
    struct byte_sets sets;
    struct later_uses later;
    gap_list added;    /* Barriers to try, in the order of their instructions. */
    uint8_t *blame;    /* For each instruction, as runner.sightings. */
    uint8_t *reported; /* Likewise, a bit for each kind of accepted cause there. */
    VECTOR(struct cause) causes;
    uint32_t stuck; /* As in struct order, for the first run that has one. */
    bool splits_barrier;
    bool overflowed; /* There are more causes than are kept. */
};

struct race_verdict verdict_open(struct group_runner *runner, struct arena *arena, gap_list added);

/* Adds the causes of the run's races. */
void judge_run(struct race_verdict *verdict, struct group_runner *runner, struct run *run);

#endif
