/* The bytes of a file: mapped if it is a regular one, and otherwise read. */
#ifndef WAVELINT_CLI_INPUTS_CONTENTS_H
#define WAVELINT_CLI_INPUTS_CONTENTS_H

#include "cli/inputs/mapping.h"

struct contents {
    struct span bytes;
    struct mapping *mapping; /* Or NULL. Ask mapping_failure once the bytes have been used. */
};

/* Fills empty contents with all that is left to read. `path` is NULL for a pipe or standard input.
 * Returns 0, or an errno. */
int contents_read(int descriptor, const char *path, struct contents *contents);

/* The same for a file by its path, or for standard input if that is NULL. */
int contents_open(const char *path, struct contents *contents);

/* Sets `bytes` to a copy in the arena, or returns why that would not be the file's. */
const char *contents_copy(struct arena *arena, const struct contents *contents, struct span *bytes);

/* The message for an errno. */
const char *cannot_read(struct arena *arena, const char *name, int error);

/* Leaves the contents empty. */
void contents_release(struct contents *contents);

#endif
