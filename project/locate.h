/* Finds where a parsed value stood in its text, which jansson does not record. */
#ifndef WAVELINT_PROJECT_LOCATE_H
#define WAVELINT_PROJECT_LOCATE_H

#include "project/project.h"

/* Sets the fault's line and column to those of the value, or of its key. `root` was parsed from
 * `text`. `true`, `false` and `null` have no identity, so the first of their kind is found. */
void locate_value(struct span text, const json_t *root, const json_t *value, bool key,
                  struct settings_fault *fault);

#endif
