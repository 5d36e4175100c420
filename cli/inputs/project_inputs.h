/* Joins the paths on a command line to the project's settings. */
#ifndef WAVELINT_CLI_INPUTS_PROJECT_INPUTS_H
#define WAVELINT_CLI_INPUTS_PROJECT_INPUTS_H

#include "cli/inputs/inputs.h"

/* Appends the inputs that the paths stand for, at least one, each with its settings. Those that
 * were found in a folder and are excluded are left out; returns how many. `project` may be NULL. */
uint32_t project_inputs(struct arena *arena, struct project *project, char **paths,
                        input_list *inputs);

/* For inputs that a hook chose, not the user: gives each its settings, and leaves out all that are
 * excluded. Returns how many those are. */
uint32_t project_filter(struct project *project, input_list *inputs);

/* Marks the inputs whose settings are refused for a fault that an earlier one has too. */
void note_repeated_faults(struct arena *arena, input_list *inputs);

#endif
