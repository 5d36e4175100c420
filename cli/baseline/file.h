/* The format of a baseline file. docs/schema/baseline.json says the same for other tools. */
#ifndef WAVELINT_CLI_BASELINE_FILE_H
#define WAVELINT_CLI_BASELINE_FILE_H

#include "protocol/reports/fingerprint.h"

/* One finding for one target. Equal findings are equal entries. */
struct baseline_entry {
    const char *file; /* The input, from the baseline's folder. */
    const char *target;
    struct identity identity;
    bool is_version_1; /* What the finding's fix would remove was not listed with it. */
};

typedef VECTOR(struct baseline_entry) baseline_entries;

/* Returns NULL, or why the bytes are refused. */
const char *baseline_parse(struct arena *arena, struct span bytes, baseline_entries *entries);

/* Sorts the entries. Lines end as they do in `earlier`. Empty if memory ran out. */
struct span baseline_format(struct arena *arena, baseline_entries *entries, struct span earlier);

#endif
