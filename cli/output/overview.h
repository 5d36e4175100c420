/* Causes and findings in the terminal, with their counts and their urgency. */
#ifndef WAVELINT_CLI_OUTPUT_OVERVIEW_H
#define WAVELINT_CLI_OUTPUT_OVERVIEW_H

#include "cli/output/causes.h"
#include "protocol/terminal/paint.h"

/* Adds lines to the diagnostic, and prints it. */
void print_with_urgency(const struct terminal *terminal, json_t *diagnostic);

/* One example of each cause; or each finding, if they are few. */
void print_causes(const struct terminal *terminal, const struct causes *causes);

/* A cause that only the old build has, in one sentence. */
const char *describe_lost(struct arena *arena, const struct cause *cause);

/* One row for each cause. */
void print_cause_rows(const struct terminal *terminal, const struct causes *causes,
                      bool shows_change);

#endif
