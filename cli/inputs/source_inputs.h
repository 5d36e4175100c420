/* Decides which of the files that a command line names are compiled, and by what commands. */
#ifndef WAVELINT_CLI_INPUTS_SOURCE_INPUTS_H
#define WAVELINT_CLI_INPUTS_SOURCE_INPUTS_H

#include "cli/inputs/selection.h"

/* Whether the name is that of source or of a compilation database. */
bool needs_compiler(const char *path);

/* Gives source its commands, and replaces a database by its files. False after a complaint. */
bool resolve_sources(struct arena *arena, const struct options *options,
                     struct selection *selection);

#endif
