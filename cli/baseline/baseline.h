/* The findings that a project has accepted, and which of them a run meets again. */
#ifndef WAVELINT_CLI_BASELINE_BASELINE_H
#define WAVELINT_CLI_BASELINE_BASELINE_H

#include "cli/inputs.h"
#include "protocol/fingerprint.h"

struct baseline_use {
    const char *path;
    const struct staged *staged; /* As in struct input. */
    const char *only_target;     /* Of `--target`; may be NULL. */
    bool writes;                 /* Then every finding is accepted, and the file need not exist. */
};

/* It lives in the arena. NULL after a complaint. */
struct baseline *baseline_open(struct arena *arena, struct baseline_use use);

/* Sets `known` for each of the report's diagnostics, and may add notes to the others. The report
 * may be NULL. */
void baseline_match(struct baseline *baseline, const struct input *input, bool is_code_object,
                    json_t *report, const struct identity *identities, bool *known);

/* Ends the run, and counts the entries that it shows to be mended. */
uint64_t baseline_settle(struct baseline *baseline);

/* After baseline_settle: writes the run's findings, and the entries that it could not judge.
 * Returns NULL, or why the file is as it was. */
const char *baseline_write(struct baseline *baseline);

#endif
