/* The things that scalar branches test. Each subject's values are cut into at most 64 cells, such
 * that every test of it holds on whole cells; what a path knows is then a set of cells. */
#ifndef WAVELINT_MODEL_FLOW_SUBJECTS_H
#define WAVELINT_MODEL_FLOW_SUBJECTS_H

#include "model/graph.h"

#define SIGN UINT32_C(0x80000000)

enum subject_kind {
    SUBJECT_VALUE, /* A register, against constants. Cell i starts at cuts[i]. */
    SUBJECT_PAIR,  /* A register, against `other`. */
    SUBJECT_BITS,  /* Whether a register has any of the bits in `other`. */
    SUBJECT_FLAG,  /* Whether SCC, VCC or EXEC is zero. */
};

enum {
    MAX_CELLS = 64,
    MAX_SUBJECTS = 96,
};

struct subject {
    uint8_t kind, width;
    uint16_t reg;
    uint32_t other;

    uint32_t cuts[MAX_CELLS], cut_count;
    const struct subject *source; /* One that is copied into it, and followed with it; or NULL. */
};

typedef VECTOR(struct subject) subject_list;

static inline bool same_subject(const struct subject *a, const struct subject *b)
{
    return a->kind == b->kind && a->reg == b->reg && a->width == b->width && a->other == b->other;
}

/* A subject, then its source. */
enum {
    OWN,
    SOURCE,
    FOLLOWED,
};

struct knowledge {
    uint64_t cells[FOLLOWED];
};

/* What a node does to one subject. */
struct passage {
    uint64_t cells;  /* At its last instruction. */
    uint64_t taken;  /* With `decides`, the cells in which its branch is taken. */
    bool decides;    /* Its branch tests the subject. */
    bool overwrites; /* What was known on entry is of no use at its end. */
    bool copied;     /* What was known on entry went into the subject that this is the source of. */
};

/* Lets most subjects pass a node without running it. */
struct footprint {
    uint64_t written[WORDS_FOR(REG_SCC + 1) + 1];
    uint32_t last_test; /* The last instruction to write SCC, or the node's end. */
};

/* One for each node. */
const struct footprint *footprints_of(struct arena *arena, const struct program *program,
                                      const struct graph *graph);

subject_list subjects_of(struct arena *arena, const struct program *program,
                         const struct graph *graph);
/* 1 for NULL. */
uint64_t subject_all_cells(const struct subject *subject);
void subject_pass(const struct subject *subject, const struct program *program,
                  const struct node *node, const struct footprint *footprint,
                  struct knowledge entry, struct passage passages[FOLLOWED]);

#endif
