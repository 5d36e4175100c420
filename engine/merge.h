/* Joins the reports of one input for several targets, so that each fault is said once. */
#ifndef WAVELINT_ENGINE_MERGE_H
#define WAVELINT_ENGINE_MERGE_H

#include "base/name_table.h"
#include "engine/engine.h"

struct merge {
    struct report *report;
    struct name_table known; /* From a diagnostic's identity to its index plus one. */
    struct name_table missing_files;
    uint32_t target_count;
};

/* `report` holds what was found for the first target. */
struct merge merge_start(struct report *report, const struct target *target);

/* Takes over or frees the memory of `part`. */
void merge_add(struct merge *merge, struct report *part, const struct target *target);

void merge_finish(struct merge *merge);

#endif
