/* What further trips of a loop do to scalar registers, as a lane sees it that has left. */
#ifndef WAVELINT_CHECKS_DIVERGENCE_TRIPS_H
#define WAVELINT_CHECKS_DIVERGENCE_TRIPS_H

#include "checks/divergence/divergence.h"

/* Where paths or operands meet, a later kind wins. */
enum trip_kind {
    TRIP_INVARIANT,   /* Made of what the loop does not write. */
    TRIP_ORIGINAL,    /* What `reg` held when the lane left, plus `offset`. */
    TRIP_KEPT,        /* One of several such registers, or logic on them. */
    TRIP_COMPUTED,    /* Arithmetic on those. */
    TRIP_OVERWRITTEN, /* A mask in which the lane's bit was lost to EXEC. */
    TRIP_ADVANCED,    /* Computed again from its own result. */
    TRIP_PICKED,
    TRIP_WHOLE_WAVE, /* Read from a lane or counted from a mask, so it is no one lane's value. */
};

enum lane_bit {
    BIT_UNKNOWN,
    BIT_CLEAR,
    BIT_SET,
};

struct trip_value {
    uint8_t kind, bit;
    uint16_t reg;
    uint32_t offset;
    uint32_t cause;
};

/* A loop, cut open behind a branch that stays in it while some mask holds a lane. */
struct trips {
    const struct analysis *analysis;
    struct graph graph; /* Its root is empty, and leads to where that branch stays. */
    uint64_t written[FOLLOWED_WORDS + 1]; /* By the loop. */
    uint64_t
        lacking[FOLLOWED_WORDS + 1]; /* The masks that a lane is in none of once it has left. */
    uint32_t pick;                   /* The v_readfirstlane of a waterfall, or NO_INSN. */

    /* trips_solve sets these. */
    bool sits_out; /* Some lane work runs without the lane. */
    unsigned count;
    uint8_t regs[FOLLOWED_REGS]; /* Those that a stored state has. */
    char *entries;
    struct trip_value values[FOLLOWED_REGS];
};

/* Returns the instructions and nodes that it has run. */
uint64_t trips_solve(struct arena *arena, struct trips *trips);

/* Sets `values` to those at the end of one of its nodes. */
void trips_run(struct trips *trips, const struct node *node);

#endif
