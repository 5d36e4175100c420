/* Joins the paths on a command line to the project's settings. */
#ifndef WAVELINT_CLI_PROJECT_INPUTS_H
#define WAVELINT_CLI_PROJECT_INPUTS_H

#include "cli/inputs.h"

/* Appends the inputs that the paths stand for, at least one, each with its settings. Those that
 * were found in a folder and are excluded are left out; returns how many. `project` may be NULL. */
uint32_t project_inputs(struct arena *arena, struct project *project, char **paths,
                        input_list *inputs);

#endif
