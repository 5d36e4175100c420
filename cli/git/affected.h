/* Which sources the next commit can break. */
#ifndef WAVELINT_CLI_GIT_AFFECTED_H
#define WAVELINT_CLI_GIT_AFFECTED_H

#include "cli/git/staged.h"

/* Appends the sources that the commit changes, that include a file it changes, or that lie under
 * settings it changes. False after a complaint. */
bool affected_inputs(struct arena *arena, const struct staged *staged, input_list *inputs);

#endif
