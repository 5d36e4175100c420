/* Decides which arguments to run next. */
#ifndef WAVELINT_CHECKS_RACE_RUN_AGENDA_H
#define WAVELINT_CHECKS_RACE_RUN_AGENDA_H

#include "checks/race/run/steering.h"

#define NO_SCOUT UINT32_MAX

/* To turn one decision of an earlier run. */
struct goal {
    struct course *course;
    uint32_t decision;
    uint32_t wave;
};

/* Of one way out of a node. Trips have a bit each. */
struct way_record {
    uint8_t taken, wanted; /* In which trips. */
    uint8_t failures;
};

struct agenda {
    struct group_runner *runner;
    uint64_t variety_budget; /* Past this much work, only accesses not yet reached are sought. */
    struct way_record (*ways)[2];
    bool *reached, *before_new; /* For each node. */
    VECTOR(struct goal) goals;
    const struct input_choice *widest; /* Those of the run that got furthest to a wave's end. */
    uint32_t widest_accesses;
    uint32_t shrunk_at; /* What that was when all data was last made small. */
    uint32_t variations;
    uint32_t kept; /* Derivations, in all courses. */
    uint64_t first_cost;
    bool has_run_long;
    bool only_reaches;   /* It wants no variety. */
    uint64_t progress;   /* The work that had been done when a run last reached a new access. */
    bool has_progressed; /* Since the last call of agenda_next. */
    uint32_t scout;      /* The wave whose decision the next run turns, or NO_SCOUT. */
    struct name_table behaviours; /* Digests of what scouts have done with LDS. */
};

struct agenda agenda_open(struct group_runner *runner);

/* Call it after each wave of a run. Returns whether the wave did anything with LDS or barriers that
 * it has not done in an earlier run. */
bool agenda_learn(struct agenda *agenda);

/* Sets what the next run is given. False when there is nothing more to try. */
bool agenda_next(struct agenda *agenda, struct run *run);

#endif
