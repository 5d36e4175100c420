/* The line between two quoted ones, which a report does not carry but the command line has. */
#ifndef WAVELINT_CLI_CONTEXT_H
#define WAVELINT_CLI_CONTEXT_H

#include "engine/engine.h"

/* Gives `line_before` to each place that is two lines below another of its diagnostic. */
void context_add(struct arena *arena, json_t *report, const struct check_request *request);

#endif
