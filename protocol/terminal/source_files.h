/* The source files that debug information names, and the lines of a text. */
#ifndef WAVELINT_PROTOCOL_TERMINAL_SOURCE_FILES_H
#define WAVELINT_PROTOCOL_TERMINAL_SOURCE_FILES_H

#include "base/name_table.h"

struct lines {
    struct span text;
    VECTOR(const char *) ends; /* As far as has been needed. */
};

/* The files that chains have named, each read once. */
struct source_cache {
    struct arena *arena;
    struct name_table files;
    size_t bytes;
};

/* Without its line end; `data` is NULL if there is no such line. */
struct span line_at(struct arena *arena, struct lines *lines, int64_t line);

/* NULL if it is not at hand, or is no source file. A relative name is tried from the folder of
 * `input`, those above it, and the working folder. */
struct lines *source_named(struct source_cache *cache, const char *name, const char *input);

#endif
