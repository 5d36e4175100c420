/* `wavelint:` comments in source, which the compiler drops. */
#ifndef WAVELINT_COMPILE_COMMENTS_H
#define WAVELINT_COMPILE_COMMENTS_H

#include "readers/comments/annotation.h"

struct source_settings {
    const char *target; /* May be NULL. */
    unsigned wave;      /* May be 0. */
    struct launch launch;
};

/* Returns NULL, or what is wrong with the comment on `line`. `marker` starts a comment. */
const char *comments_read_settings(struct arena *arena, struct span source, const char *marker,
                                   struct source_settings *settings, uint32_t *line);

/* The assembly, with each `allow` comment of a source line before the instructions of that line.
 * Relative names of files are tried from `folder` and above it. */
struct span comments_carry_allowances(struct arena *arena, struct span assembly, const char *marker,
                                      const char *folder);

#endif
