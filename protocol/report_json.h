/* A report as JSON: the result of `check`, and all that any output format needs. Its shape is
 * docs/schema/report.json. */
#ifndef WAVELINT_PROTOCOL_REPORT_JSON_H
#define WAVELINT_PROTOCOL_REPORT_JSON_H

#include "engine/engine.h"

/* A new reference that borrows nothing; NULL only when memory runs out. */
json_t *report_to_json(const struct report *report);

const char *severity_name(enum severity severity);

#endif
