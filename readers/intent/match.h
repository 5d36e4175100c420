/* Finds the instructions of a function from before the legalizer, the source, in its final code. */
#ifndef WAVELINT_READERS_INTENT_MATCH_H
#define WAVELINT_READERS_INTENT_MATCH_H

#include "model/program.h"

/* Where a fence goes. */
struct fence_place {
    uint32_t fence;  /* In the source. */
    uint32_t before; /* In the final code. */
    bool follows;    /* It ends the block before that instruction, so no branch lands on it. */
};

struct matching {
    struct arena *arena;
    const struct program *source, *final;
    uint32_t *final_of, *source_of; /* For each instruction, its match or NO_INSN. */
    uint32_t *landings; /* For a block of the source, by its first: where branches to it lead. */
    VECTOR(struct fence_place) placements;
};

/* The first accesses that differ, one of each program; NO_INSN where it has no more. */
struct mismatch {
    uint32_t source, final;
};

struct matching matching_start(struct arena *arena, const struct program *source,
                               const struct program *final);

/* Both must have the same accesses, barriers and calls. If not, nothing of them stays matched. */
bool match_functions(struct matching *matching, const struct function *source,
                     const struct function *final, struct mismatch *mismatch);

/* Of matched functions. Returns NO_INSN, or the first fence whose place is in doubt. */
uint32_t place_fences(struct matching *matching, const struct function *source,
                      const struct function *final);

/* Where a branch of the final code led in the source; NO_INSN if it is new or was rewritten. */
uint32_t source_destination(const struct matching *matching, uint32_t final);

/* What fences order, and no late pass adds, drops or moves. */
bool is_anchor(const struct insn *insn);

#endif
