/* A report as JSON: the result of `check`, and all that any output format needs. Its shape is
 * docs/schema/report.json. */
#ifndef WAVELINT_PROTOCOL_REPORTS_REPORT_JSON_H
#define WAVELINT_PROTOCOL_REPORTS_REPORT_JSON_H

#include "engine/engine.h"

/* A new reference that borrows nothing; NULL only when memory runs out. */
json_t *report_to_json(const struct report *report);

/* The same as compact text, made one diagnostic at a time. The caller frees it. NULL if memory
 * runs out, or as soon as it is over `most_bytes`, which sets `too_long`. */
char *report_to_text(const struct report *report, size_t most_bytes, bool *too_long);

const char *severity_name(enum severity severity);

/* Of a diagnostic that has one. NULL if memory ran out. */
json_t *witness_to_json(const struct diagnostic *diagnostic);

#endif
