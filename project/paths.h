/* Paths as text, and the patterns that match them. Nothing here looks at the disk, so a link counts
 * as lying where it is named. An absolute path is normal: `/a/b`, and the root is empty. */
#ifndef WAVELINT_PROJECT_PATHS_H
#define WAVELINT_PROJECT_PATHS_H

#include "base/text.h"

/* `path` as seen from the absolute `folder`, without `.`, `..` or spare slashes. */
char *path_resolve(struct arena *arena, const char *folder, const char *path);

struct span path_parent(struct span path);

/* What follows `folder` and a slash; NULL if the path does not lie under it. */
const char *path_under(const char *folder, const char *path);

/* NULL, or why the pattern is refused. */
const char *pattern_refusal(const char *pattern);

struct pattern {
    const char *folder;
    VECTOR(const char *) parts;
};

struct pattern pattern_compile(struct arena *arena, const char *folder, const char *text);

/* Whether it matches the absolute path, or a folder that the path lies in. */
bool pattern_matches(const struct pattern *pattern, const char *path);

#endif
