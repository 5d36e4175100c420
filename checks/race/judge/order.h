/* When each access of a run begins and ends, in terms of barriers.
 *
 * Barriers are counted and never matched by address, since waves may pass different instructions.
 * A wave's epoch is the number of signals that it has given. Its clock says, of each other wave, up
 * to which epoch it has heard. */
#ifndef WAVELINT_CHECKS_RACE_JUDGE_ORDER_H
#define WAVELINT_CHECKS_RACE_JUDGE_ORDER_H

#include "checks/race/run/run.h"

/* A place between two instructions of one block. */
struct gap {
    uint32_t insn;
    bool after;
};

typedef VECTOR(struct gap) gap_list;

static inline bool same_gap(struct gap a, struct gap b)
{
    return a.insn == b.insn && a.after == b.after;
}

/* One operation on a barrier, and the wave's state after it. s_barrier is a signal and a wait. */
struct sync {
    enum op op;
    uint32_t operand;
    struct gap gap;
    bool is_added; /* It stands for a fix, and is not in the code. */
    uint32_t passage;
    uint32_t issued[QUEUE_FIRST_SOURCE];

    const uint32_t *clock;
    uint32_t epoch, waits;
    uint32_t phase;   /* How often the work-group's barrier had completed when it last waited. */
    uint32_t signals; /* At that barrier. */
};

struct lifetime {
    const struct lds_access *access;
    const struct sync *start, *end; /* The last before it issues, and before it has finished. */
    uint32_t sequence;              /* Its place in its queue. */
    uint32_t finish;                /* The event that ends it; past the last for the wave's end. */
};

struct wave_order {
    VECTOR(struct sync) syncs; /* The first stands for the wave's start. */
    VECTOR(uint32_t) signals;  /* The sync that ends each epoch. */
    struct lifetime *lifetimes;
    uint32_t lifetime_count; /* Of the accesses that the wave can get to. */
    bool is_stuck;           /* At the sync that follows the last. */
};

struct order {
    struct wave_order waves[MAX_WAVES];
    uint32_t stuck;      /* A barrier wait that never completes, or NO_INSN. */
    bool splits_barrier; /* An added barrier stands between a signal and its wait. */
};

/* With a barrier added in each of the gaps. */
void order_run(struct group_runner *runner, const struct run *run, gap_list added,
               struct order *order);

static inline bool finishes_before(const struct lifetime *a, const struct lifetime *b)
{
    return a->end->epoch < b->start->clock[a->access->wave];
}

static inline bool issues_before(const struct lifetime *a, const struct lifetime *b)
{
    return a->start->epoch < b->start->clock[a->access->wave];
}

/* An instruction in a run. */
struct position {
    struct passage passage;
    uint32_t insn;
};

struct position position_of(const struct run *run, unsigned wave, uint32_t event);

/* Their order if all waves went through the code in step, as the lanes of a wave do. */
int compare_positions(const struct run *run, struct position a, struct position b);

#endif
