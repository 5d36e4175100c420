/* Searches a folder for inputs. */
#ifndef WAVELINT_CLI_INPUTS_FOLDERS_H
#define WAVELINT_CLI_INPUTS_FOLDERS_H

#include "cli/inputs/inputs.h"

/* Appends what the path stands for, which is at least one input, if only a failed one. `project`
 * may be NULL. */
void inputs_add(struct arena *arena, struct project *project, input_list *inputs, char *path);

#endif
