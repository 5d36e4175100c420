/* What happens to each report: it is held against a baseline or an old build, and printed. */
#ifndef WAVELINT_CLI_OUTPUT_OUTPUT_H
#define WAVELINT_CLI_OUTPUT_OUTPUT_H

#include "cli/output/checked.h"
#include "cli/output/tally.h"

/* Opens the baselines that the options or the inputs' settings name. NULL after a complaint. */
struct output *output_open(struct arena *arena, const struct options *options, input_list *inputs);

/* Checks the unit as its output needs. Any thread may call this; the rest are for one at a time. */
struct checked output_check(const struct output *output, struct checker *checker,
                            const struct unit *unit);

/* Leaves in the report only what is news. */
void output_add(struct output *output, struct checked *checked, struct tally *tally);

/* Reports a failure that has no diagnostic. */
void output_complain(struct output *output, const char *message);

/* Counts stale entries or lost findings, and writes the baseline if asked to. False after a
 * complaint. */
bool output_settle(struct output *output, struct tally *tally);

/* Prints what was held back to be grouped. False if that fails. */
bool output_finish(struct output *output, struct tally *tally);

/* Returns the exit status, which is `status` unless the output fails. */
int output_close(struct output *output, const struct tally *tally, int status);

#endif
