/* What `check` does with each report: holds it against a baseline, and prints it. */
#ifndef WAVELINT_CLI_OUTPUT_H
#define WAVELINT_CLI_OUTPUT_H

#include "cli/options.h"
#include "cli/tally.h"
#include "cli/units.h"
#include "protocol/fingerprint.h"

/* A report, and what must be learnt of its findings before its unit is released. */
struct checked {
    const struct input *input;
    bool is_code_object;
    json_t *report; /* NULL if memory ran out. */
    struct identity *identities;
    struct arena arena;
};

/* Opens the baselines that the options or the inputs' settings name. NULL after a complaint. */
struct output *output_open(struct arena *arena, const struct options *options, input_list *inputs);

/* Takes over the report. Any thread may call this; the rest are for one at a time. */
struct checked output_prepare(const struct output *output, const struct unit *unit, json_t *report);
void checked_free(struct checked *checked);

/* Leaves in the report only what the baseline does not know. */
void output_add(struct output *output, const struct checked *checked, struct tally *tally);

/* Reports a failure that has no diagnostic. */
void output_complain(struct output *output, const char *message);

/* Counts stale entries, and writes the baseline if asked to. False after a complaint. */
bool output_settle(struct output *output, struct tally *tally);

/* Returns the exit status, which is `status` unless the output fails. */
int output_close(struct output *output, int status);

#endif
