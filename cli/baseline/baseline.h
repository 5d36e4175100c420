/* The findings that a project has accepted, and which of them a run meets again. */
#ifndef WAVELINT_CLI_BASELINE_BASELINE_H
#define WAVELINT_CLI_BASELINE_BASELINE_H

#include "cli/output/checked.h"

struct baseline_use {
    const char *path;
    const struct staged *staged; /* As in struct input. */
    const char *only_target;     /* Of `--target`; may be NULL. */
    bool writes;                 /* Then every finding is accepted, and the file need not exist. */
};

/* It lives in the arena. NULL after a complaint. */
struct baseline *baseline_open(struct arena *arena, struct baseline_use use);

enum listing {
    LISTS_NOTHING,
    LISTS_FINDINGS,
    LISTS_VERSION_1, /* In some of its entries at least. */
    LISTS_ANEW,      /* It is being written. */
};

/* How the baseline stands to an input. Any thread may call this and the next. */
enum listing baseline_listing(const struct baseline *baseline, const struct input *input);

enum standing {
    STANDING_NEW,
    STANDING_KNOWN,
    STANDING_COVERS, /* Known by version 1, and followed by the same statement as it was then. */
};

/* One for each diagnostic, in the report's arena. No entry is used up. */
enum standing *baseline_try(const struct baseline *baseline, struct checked *checked);

/* Sets `known` for each of the report's diagnostics, and may add notes to the others. */
void baseline_match(struct baseline *baseline, const struct checked *checked, bool *known);

/* Ends the run, and counts the entries that it shows to be fixed. */
uint64_t baseline_settle(struct baseline *baseline);

/* After baseline_settle: writes the run's findings, and the entries that it could not judge.
 * Returns NULL, or why the file is as it was. */
const char *baseline_write(struct baseline *baseline);

#endif
