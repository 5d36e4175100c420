/* One version of one file. It never changes once it is shared, so workers read it without a lock.
 * References are counted by the thread that made it. */
#ifndef WAVELINT_LSP_DOCUMENTS_FILE_VERSION_H
#define WAVELINT_LSP_DOCUMENTS_FILE_VERSION_H

#include "lsp/documents/text.h"

struct file_version {
    struct arena arena;
    unsigned references;
    const char *uri;
    const char *path;     /* NULL if the URI names no file. */
    const char *identity; /* The same for every name of the file. */
    bool is_mir;
    json_int_t client_version;
    uint64_t revision; /* Never used twice in a session; 0 for a file from the disk. */
    struct text text;
};

struct file_version *file_version_new(const char *uri, struct span bytes);
struct file_version *file_version_copy(const struct file_version *version);
struct file_version *file_version_retain(struct file_version *version);
void file_version_release(struct file_version *version); /* Takes NULL too. */

/* Applies `contentChanges` in order. False if one is malformed. */
bool file_version_change(struct file_version *version, enum encoding encoding,
                         const json_t *changes);

bool file_version_is_settings(const struct file_version *version);

/* The absolute path without links, as far as it exists. */
const char *path_identity(struct arena *arena, const char *path);

#endif
