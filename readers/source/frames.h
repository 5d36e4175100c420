/* Chains of places in the source language, as every reader makes them. */
#ifndef WAVELINT_READERS_SOURCE_FRAMES_H
#define WAVELINT_READERS_SOURCE_FRAMES_H

#include "readers/reading.h"

enum {
    MAX_INLINING = 128, /* Of a longer chain, the outer calls and the innermost place are kept. */
    LONGEST_PATH = 1024,
    LONGEST_FUNCTION = 512,
};

/* `name` as seen from `folder`, which may be NULL, without `.` and with no `..` but at its start.
 * Empty if `name` is, or if the two are longer than LONGEST_PATH. */
const char *source_path(struct arena *arena, const char *folder, const char *name);

/* A copy, in which a name longer than LONGEST_FUNCTION loses its template arguments or its end.
 * NULL if `name` is NULL or empty. */
const char *source_function(struct arena *arena, const char *name);

/* Puts a copy of `frame` before its `caller`, and decides `in_library`. A frame without a file or a
 * line says nothing, so then the result is the caller. */
const struct source_frame *source_frame_add(struct arena *arena, struct source_frame frame);

#endif
