/* Applies the fixes of a check to copies of its files, and checks again until none is left. */
#ifndef WAVELINT_ENGINE_MEND_H
#define WAVELINT_ENGINE_MEND_H

#include "engine/engine.h"

struct mended_file {
    const char *name; /* As places give it; may be NULL for the input. */
    bool is_input;
    struct span original, text; /* `original` is the request's own, or its resolver's. */
};

struct mending {
    VECTOR(struct mended_file) files; /* Those that changed; none if `report.stop` is set. */
    /* Of the new texts. An error or warning that still has a fix says why in `declined`, unless it
     * was not asked for. */
    struct report report;
    uint32_t fixes;  /* How many were applied. */
    uint32_t rounds; /* How many checks it took. */
    struct arena arena;
};

enum mend_scope {
    MEND_ERRORS_AND_WARNINGS,
    MEND_ERRORS,
};

/* Only assembly text is ever changed. Included texts must last as long as the mending, which must
 * not be moved; names that resolve to the same bytes in memory are one file. The time limit holds
 * for each check. */
void mend(const struct check_request *request, enum mend_scope scope, struct mending *mending);

/* A file that must stay as it is, known by where its text lies. */
struct spared_file {
    struct span text;
    const char *reason;
};

typedef VECTOR(struct spared_file) spared_list;

void mend_sparing(const struct check_request *request, enum mend_scope scope, spared_list spared,
                  struct mending *mending);

void mending_free(struct mending *mending);

#endif
