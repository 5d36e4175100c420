/* Applies the fixes of a check to copies of its files, and checks again until none is left. */
#ifndef WAVELINT_ENGINE_FIXER_H
#define WAVELINT_ENGINE_FIXER_H

#include "engine/engine.h"

struct fixed_file {
    const char *name; /* As places give it; may be NULL for the input. */
    bool is_input;
    struct span original, text; /* `original` is the request's own, or its resolver's. */
};

struct fix_result {
    VECTOR(struct fixed_file) files; /* Those that changed; none if `report.stop` is set. */
    /* Of the new texts. An error or warning that still has a fix says why in `declined`, unless it
     * was not asked for. */
    struct report report;
    uint32_t fixes;  /* How many were applied. */
    uint32_t rounds; /* How many checks it took. */
    struct arena arena;
};

enum fix_scope {
    FIX_ERRORS_AND_WARNINGS,
    FIX_ERRORS,
};

/* Only assembly text is ever changed. Included texts must last as long as the result, which must
 * not be moved; names that resolve to the same bytes in memory are one file. The time limit holds
 * for each check. */
void fix_all(const struct check_request *request, enum fix_scope scope, struct fix_result *result);

/* A file that must stay as it is, known by where its text lies. */
struct spared_file {
    struct span text;
    const char *reason;
};

typedef VECTOR(struct spared_file) spared_list;

void fix_all_sparing(const struct check_request *request, enum fix_scope scope, spared_list spared,
                     struct fix_result *result);

void fix_result_free(struct fix_result *result);

#endif
