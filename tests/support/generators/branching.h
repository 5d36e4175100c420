/* Random gfx900 programs with faults, several functions, and every way of naming a jump's target.
 */
#ifndef WAVELINT_TESTS_SUPPORT_GENERATORS_BRANCHING_H
#define WAVELINT_TESTS_SUPPORT_GENERATORS_BRANCHING_H

#include <stdbool.h>

#include "tests/support/generators/random.h"

enum {
    MAX_STEPS = 256,
    CLEAN_VGPR = 20, /* Nothing writes it. */
};

enum step_kind {
    STEP_PLAIN,
    STEP_WAIT,
    STEP_READ,   /* Of the VGPR `source`. */
    STEP_BRANCH, /* Its low 16 bits count words to `target`. */
    STEP_GETPC,
    STEP_STRIDE, /* Its literal is the distance from the next offset's target to its own. */
    STEP_OFFSET, /* Its literal is the distance from the last s_getpc to `target`. */
};

enum spelling {
    BY_LABEL,
    BY_LABEL_AND_NUMBER,
    BY_NUMBER,
    IN_WORDS,
    SPELLINGS,
};

/* One instruction. */
struct step {
    const char *format; /* With `%s` where the source or target goes. */
    const char *label;  /* Its prefix, or NULL. */
    const char *remark;
    enum step_kind kind;
    enum spelling spelling;
    uint32_t size, address, word;
    uint32_t source, target;
    uint32_t line; /* Set by branching_text. */
    bool starts_function, aligned, sized, is_goal;
};

struct branching {
    struct step steps[MAX_STEPS];
    uint32_t count;
    uint32_t table[4], table_count; /* Steps whose addresses are in `.data`. */
};

void branching_make(struct random *random, struct branching *program);

const char *branching_text(struct branching *program);

#endif
