/* Works out the new text of every file, and writes none. */
#ifndef WAVELINT_CLI_FIX_PLAN_H
#define WAVELINT_CLI_FIX_PLAN_H

#include "cli/checker.h"
#include "cli/fix/sources.h"
#include "engine/fixer.h"

/* What came of one unit. */
struct verdict {
    const struct input *input;
    bool is_code_object;
    struct source_file *file; /* NULL unless it is assembly. */
    json_t *report;           /* Of the fixed text; NULL if memory ran out. */
};

struct plan {
    struct arena *arena;
    const struct options *options;
    struct sources sources;
    VECTOR(struct verdict) verdicts;
    spared_list spared;
};

/* Fixes the unit if it is assembly, and otherwise only checks it. */
void plan_add(struct plan *plan, struct checker *checker, const struct unit *unit);

/* Takes over the report as the unit's verdict, and fixes nothing. */
struct verdict *plan_keep(struct plan *plan, const struct unit *unit, json_t *report);

/* Fixes again until no file is wanted in two forms, or by a filter. */
void plan_settle(struct plan *plan);

void plan_free(struct plan *plan);

#endif
