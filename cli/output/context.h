/* Lines of the source that the terminal form shows, but a report does not carry. */
#ifndef WAVELINT_CLI_OUTPUT_CONTEXT_H
#define WAVELINT_CLI_OUTPUT_CONTEXT_H

#include "engine/engine.h"

/* Gives `line_before` to each place that is two lines below another of its diagnostic, and
 * `old_line` to each edit. */
void context_add(struct arena *arena, json_t *report, const struct check_request *request);

#endif
