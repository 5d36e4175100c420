/* One version of one file. It never changes once it is shared, so workers read it without a lock.
 * References are counted by the thread that made it. */
#ifndef WAVELINT_LSP_DOCUMENTS_EDITION_H
#define WAVELINT_LSP_DOCUMENTS_EDITION_H

#include "lsp/documents/text.h"

struct edition {
    struct arena arena;
    unsigned references;
    const char *uri;
    const char *path;     /* NULL if the URI names no file. */
    const char *identity; /* The same for every name of the file. */
    bool is_mir;
    json_int_t version; /* The client's. */
    uint64_t revision;  /* Never used twice in a session; 0 for a file from the disk. */
    struct text text;
};

struct edition *edition_new(const char *uri, struct span bytes);
struct edition *edition_copy(const struct edition *edition);
struct edition *edition_retain(struct edition *edition);
void edition_release(struct edition *edition); /* Takes NULL too. */

/* Applies `contentChanges` in order. False if one is malformed. */
bool edition_change(struct edition *edition, enum encoding encoding, const json_t *changes);

bool edition_is_settings(const struct edition *edition);

/* The absolute path without links, as far as it exists. */
const char *path_identity(struct arena *arena, const char *path);

#endif
