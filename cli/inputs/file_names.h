/* Names for files that do not depend on the working folder or on where a checkout lies. Absolute
 * paths are as in project/paths.h. */
#ifndef WAVELINT_CLI_INPUTS_FILE_NAMES_H
#define WAVELINT_CLI_INPUTS_FILE_NAMES_H

#include "compile/files.h"

const char *absolute_name(struct arena *arena, const char *path);

/* The path from the absolute `folder`. Links are resolved only if that brings it into the folder.
 */
const char *name_from(struct arena *arena, const char *folder, const char *path);

/* The top of the Git work tree that holds the working folder, or else that folder. */
const char *checkout_root(struct arena *arena);

/* A URI reference: relative for a file under `root`, which may be NULL; else `file:///…`. */
const char *uri_from(struct arena *arena, const char *root, const char *path);

#endif
