/* The operations that may be unfinished at a point, and what each of them holds.
 *
 * An entry's age is the number of younger operations in its own queue. In an ordered queue, they
 * cannot finish before it does; so while it is unfinished the counter exceeds its age, and a wait
 * for that age or less retires it. Other queues on the counter only make the wait stronger. A
 * full counter stalls issue, so an entry as old as the counter's capacity has retired too. In an
 * unordered queue nothing ages, and only a wait for zero helps. */
#ifndef WAVELINT_CHECKS_COUNTERS_INFLIGHT_H
#define WAVELINT_CHECKS_COUNTERS_INFLIGHT_H

#include "checks/counters/counters.h"

/* What an operation holds: registers, or with count 0 anything that a check cares to number. */
struct holding {
    uint16_t first; /* Below HOLDING_END. */
    uint8_t count;
    uint8_t variant; /* The check's own; entries that differ in it stay apart. */
};

enum {
    HOLDING_END = 1 << 11,
    VARIANT_COUNT = 7, /* As many as share a byte with a count of up to 32. */
};

struct pending {
    struct holding holding;
    uint8_t queue;
    uint8_t completion; /* A second queue in which retiring also ends it, or QUEUE_NONE. */
    uint32_t issue, completion_issue;
    uint32_t origin;
};

struct inflight {
    struct arena *arena;
    struct counters counters;
    VECTOR(struct pending) entries;
    uint32_t issued[QUEUE_COUNT + 1];
    /* Filters that may err towards "held": registers of result queues, and of the others. */
    uint64_t results[WORDS_FOR(REG_END) + 1], sources[WORDS_FOR(REG_END) + 1];
    uint64_t queues; /* Likewise. */
};

/* It uses the FACT_LEAST keys below this one; a check keeps its other facts elsewhere. */
#define INFLIGHT_KEY_END (FACT_LEAST | 1U << 29)

void inflight_init(struct inflight *inflight, const struct analysis *analysis);
void inflight_load(struct inflight *inflight, const struct visit *visit);
void inflight_save(const struct inflight *inflight, struct visit *visit);

/* Counts one operation in each of the queues. Then inflight_hold says what it holds. */
void inflight_issue(struct inflight *inflight, uint64_t queues);
void inflight_hold(struct inflight *inflight, enum queue queue, enum queue completion,
                   struct holding holding, uint32_t origin);

void inflight_wait(struct inflight *inflight, struct wait wait);
void inflight_drain(struct inflight *inflight, uint64_t queues);

/* Retires the entries of those queues that have at least that age. */
void inflight_retire(struct inflight *inflight, uint64_t queues, unsigned age);

/* Has the next inflight_prune drop one of `entries`. */
void inflight_drop(struct inflight *inflight, const struct pending *entry);

/* Forgets the holdings of no register that have that number, in those queues. */
void inflight_release(struct inflight *inflight, uint64_t queues, unsigned number);

/* Gives the entries of those queues whose variant is below `end` another one. */
void inflight_relabel(struct inflight *inflight, uint64_t queues, unsigned end, unsigned variant);

/* Drops the entries that back-pressure has retired. Call it before looking at `entries`. */
void inflight_prune(struct inflight *inflight);

/* Also the weakest count that retires the entry. */
static inline unsigned inflight_age(const struct inflight *inflight, const struct pending *entry)
{
    return inflight->issued[entry->queue] - entry->issue;
}

/* A clock for the entries that have no completion queue, in the place of their age there. */
static inline void inflight_tick(struct inflight *inflight)
{
    inflight->issued[QUEUE_NONE]++;
}

/* The fewest ticks since such an entry was held. */
static inline unsigned inflight_elapsed(const struct inflight *inflight,
                                        const struct pending *entry)
{
    return inflight->issued[QUEUE_NONE] - entry->completion_issue;
}

/* Makes `wait` strong enough to retire the entry. */
static inline void inflight_require(const struct inflight *inflight, const struct pending *entry,
                                    struct wait *wait)
{
    enum counter counter = inflight->counters.counter_of[entry->queue];
    wait_require(
        wait, counter,
        min_unsigned(inflight_age(inflight, entry), inflight->counters.capacity[counter] - 1U));
}

#endif
