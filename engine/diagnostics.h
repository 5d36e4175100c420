/* Turns problems and findings into a report's diagnostics. */
#ifndef WAVELINT_ENGINE_DIAGNOSTICS_H
#define WAVELINT_ENGINE_DIAGNOSTICS_H

#include "engine/edits.h"

/* An `input/` error or warning makes the report incomplete. */
struct diagnostic *report_add(struct report *report, const struct rule *rule, struct place place,
                              const char *message);

/* The findings, together with the parts of their fixes that stand at barriers. */
struct findings fix_parts(const struct findings *findings);

struct diagnostic *report_add_finding(struct report *report, const struct editor *editor,
                                      const struct finding *finding);

/* Keeps every error, and the first warnings for which the limit leaves room after `reported` other
 * diagnostics. Returns how many went. */
uint32_t drop_excess_warnings(struct findings *findings, uint32_t reported);

/* Says so in a note, if any went. All was checked, so the report stays complete. */
void report_dropped_warnings(struct report *report, struct place place, uint32_t limit);

#endif
