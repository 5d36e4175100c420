/* Matches the findings of a new build with those of an old one, by function, processor, rule,
 * severity and pattern. Registers, paths and places play no part, except to choose among equals. */
#ifndef WAVELINT_CLI_OUTPUT_COMPARISON_H
#define WAVELINT_CLI_OUTPUT_COMPARISON_H

#include <jansson.h>

#include "base/name_table.h"

/* Zero all but the arena. */
struct comparison {
    struct arena *arena;
    VECTOR(struct old_finding) old;
    VECTOR(struct old_slot) slots;
    struct name_table by_likeness, by_detail; /* Chains of slots. */
    struct name_table met[2];                 /* The code of the new build, and of the old. */
    uint32_t reports, taken;
};

/* Each of these sets `flags` for some of the report's diagnostics, but never for one that says that
 * something went unchecked. The old build's reports come first, and all their findings are flagged.
 * `file` must outlive the comparison. */
void comparison_add_old(struct comparison *comparison, const char *file, const json_t *report,
                        bool *flags);

/* Flags those that the old build has too, and gives the others a `change`. */
void comparison_match_new(struct comparison *comparison, const json_t *report, bool *flags);

/* What is left of the next old report with findings left, each with a `change`; NULL at the end. */
json_t *comparison_next_lost(struct comparison *comparison, const char **file);

#endif
