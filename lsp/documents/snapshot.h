/* The files as one piece of work sees them: an open file's version, and otherwise the disk. It
 * notes every file that is asked for, found or not, so that a later change to any can be noticed.
 */
#ifndef WAVELINT_LSP_DOCUMENTS_SNAPSHOT_H
#define WAVELINT_LSP_DOCUMENTS_SNAPSHOT_H

#include "base/name_table.h"
#include "lsp/documents/file_version.h"

typedef VECTOR(struct file_version *) file_version_list;

struct dependency {
    const char *path, *identity;
    uint64_t stamp; /* An open file's revision, or disk_stamp. */
};

struct dependencies {
    struct arena arena;
    VECTOR(struct dependency) list;
};

struct snapshot {
    struct arena arena;
    file_version_list open, from_disk; /* It holds a reference to each. */
    struct name_table asked;
    struct dependencies dependencies;
};

/* NULL if there is no such file, or if `failure` says why it cannot be read. */
const struct file_version *snapshot_read(struct snapshot *snapshot, const char *path,
                                         const char **failure);
void snapshot_free(struct snapshot *snapshot);

/* Changes whenever the file does; 0 if there is none. */
uint64_t disk_stamp(const char *path);

#endif
