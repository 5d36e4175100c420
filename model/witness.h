/* The runs of a work-group in which a race, or another error, happens. */
#ifndef WAVELINT_MODEL_WITNESS_H
#define WAVELINT_MODEL_WITNESS_H

#include "base/vector.h"

#include <stdbool.h>

enum moment_kind {
    MOMENT_ACCESS,  /* The racing access issues. */
    MOMENT_FINISH,  /* The wait that covers it. */
    MOMENT_BARRIER, /* `s_barrier`, which is both of the next two. */
    MOMENT_SIGNAL,
    MOMENT_BARRIER_WAIT,
};

struct moment {
    enum moment_kind kind;
    uint32_t insn;
    uint32_t barrier; /* Of the last three kinds: which of the wave's barriers it is, from 1. */
};

struct witness_side {
    uint32_t wave, lane;
    const char *kind; /* `read`, `write`, `atomic`, `copy` (to LDS) or `copy-out` */
    uint32_t insn;
    uint32_t trip;                  /* Of the innermost loop, from 1; 0 outside loops. */
    VECTOR(struct moment) timeline; /* A few moments around the access, in order. */
};

struct witness_argument {
    const char *name; /* The metadata's, or `kernarg+0x10`, `workgroup_id_x` and their like. */
    uint32_t value;
};

typedef VECTOR(struct witness_argument) argument_list;

struct witness {
    uint32_t byte;
    struct witness_side sides[2]; /* The finding stands on the second. */
    argument_list arguments;      /* Those that the two waves' paths depend on. */
    uint16_t workgroup[3];
    bool workgroup_assumed;
    bool is_certain; /* It rests on no guess. */
};

/* A concrete launch in which one wave runs from the cause of an error to the instruction that it
 * stands on. */
struct confirmation {
    argument_list arguments; /* Those that its path depends on. */
    uint32_t wave;
    uint16_t workgroup[3];
    bool workgroup_assumed;
};

/* Of instructions that access LDS. */
struct lds_coverage {
    uint64_t placed, unplaced;
};

#endif
