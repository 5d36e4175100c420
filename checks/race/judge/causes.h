/* Turns the many pairs of accesses that race into few causes: one for each barrier or wait that is
 * missing. */
#ifndef WAVELINT_CHECKS_RACE_JUDGE_CAUSES_H
#define WAVELINT_CHECKS_RACE_JUDGE_CAUSES_H

#include "checks/race/judge/barrier_places.h"
#include "checks/race/judge/contention.h"
#include "checks/race/judge/meeting.h"
#include "checks/race/rules.h"

enum {
    PAIRS_PER_WORK = 8,
};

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

struct race_verdict verdict_open(struct group_runner *runner, struct arena *arena, gap_list added);

uint8_t *blame_of(const struct judged_phase *phase, const struct lifetime *lifetime);
bool lifetime_is_copy(const struct hearing *hearing, const struct lifetime *lifetime);

/* Whether the user leaves a race of that kind there. */
bool race_is_accepted(const struct judged_phase *phase, enum race_kind kind,
                      const struct lifetime *later);

/* Whether one would add nothing. */
bool race_is_settled(const struct judged_phase *phase, enum race_kind kind,
                     const struct lifetime *later);

struct cause *cause_add(const struct judged_phase *phase, enum race_kind kind,
                        const struct meeting *meeting);

/* Makes the meeting its witness. */
void cause_describe(const struct judged_phase *phase, struct cause *cause, enum race_kind kind,
                    const struct meeting *meeting);

/* NULL if it needs none there. */
struct needed_wait *cause_wait_at(const struct cause *cause, struct gap gap, bool is_added);

/* The cause that has a wait at the barrier, or else at an earlier one that the access passes in
 * flight: one stronger wait there would end both races. */
struct cause *cause_for_wait(const struct judged_phase *phase, const struct lifetime *pending,
                             const struct sync *signal, enum race_kind kind);

/* Makes its wait at that place cover `pending`, after which `age` more of its queue were issued. */
void cause_require(const struct judged_phase *phase, struct cause *cause, struct needed_wait place,
                   const struct lifetime *pending, uint32_t age);

#endif
