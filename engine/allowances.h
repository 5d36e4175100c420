/* `wavelint: allow` comments at work. */
#ifndef WAVELINT_ENGINE_ALLOWANCES_H
#define WAVELINT_ENGINE_ALLOWANCES_H

#include "checks/checks.h"
#include "engine/engine.h"

/* Removes the findings that the input allows, and reports allowances that are wrong. It
 * reports unused ones if `notes_unused`. */
void apply_allowances(struct report *report, const struct reading *reading, struct check_run *run,
                      bool notes_unused);

/* Where the comments allow each rule. */
site_sets allowed_sites(struct arena *arena, const struct reading *reading);

/* NULL if the list is. */
const site_sets *assumed_sites(struct arena *arena, const struct program *program,
                               const assumption_list *assumptions);

/* NULL, or why a comment cannot allow that rule. */
const char *allowance_refusal(struct arena *arena, const char *id);

#endif
