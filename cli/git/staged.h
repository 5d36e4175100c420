/* Files as the next commit will have them. What a commit cannot hold is read from the disk: files
 * outside the repository, in a submodule, or ignored. Once it is open, any thread may read. */
#ifndef WAVELINT_CLI_GIT_STAGED_H
#define WAVELINT_CLI_GIT_STAGED_H

#include "base/name_table.h"
#include "cli/inputs/inputs.h"

enum staged_kind {
    STAGED_FILE,
    STAGED_LINK,
    STAGED_SUBMODULE,
};

struct staged_entry {
    const char *path; /* From the top of the work tree. */
    const char *object;
    enum staged_kind kind;
};

struct staged {
    const char *top;
    VECTOR(const struct staged_entry *) entries; /* Sorted by path. */
    struct name_table by_path;
};

/* Makes the top of the work tree the working folder. NULL after a complaint. */
struct staged *staged_open(struct arena *arena);

/* Returns 0, or an errno, which is ENOENT for a file that is not staged. */
int staged_read(const struct staged *staged, const char *path, struct contents *contents);

struct settings_source staged_settings(struct staged *staged);

#endif
