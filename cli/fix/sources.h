/* The files that a run of `fix` has read, each once whatever its names. */
#ifndef WAVELINT_CLI_FIX_SOURCES_H
#define WAVELINT_CLI_FIX_SOURCES_H

#include "base/name_table.h"

struct source_file {
    const char *path;           /* The first name; NULL for standard input. */
    struct span original, text; /* The same bytes in memory until it is fixed. */
    bool yields_code;           /* For the input being fixed. */
    const char *first_user;     /* The input that `text` is for; NULL until one has used it. */
    bool spared;                /* It must stay as it is. */
    bool may_be_new;            /* It is created if it is missing. */
};

struct sources {
    struct arena *arena;
    VECTOR(struct source_file *) list;
    struct name_table by_identity, by_address;
};

/* The file at `path`, which may be NULL. If it is new, it keeps `copy`, which must be the
 * arena's. */
struct source_file *sources_add(struct sources *sources, const char *path, struct span copy);

/* NULL unless it is a regular file that can be read. Sets `spoilage` if it changed meanwhile. */
struct source_file *sources_read(struct sources *sources, const char *path, const char **spoilage);

/* The file whose `original` this is, or NULL. */
struct source_file *sources_find(struct sources *sources, struct span original);

/* Puts `text` in the file's place in one step. Returns NULL, or why the file is as it was. No
 * other thread may be running, since it would take the signals that this one holds back. */
const char *source_replace(struct arena *arena, const struct source_file *file);

#endif
