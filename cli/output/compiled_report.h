/* Turns a report on a compiler's assembly into one on the source that it came from. */
#ifndef WAVELINT_CLI_OUTPUT_COMPILED_REPORT_H
#define WAVELINT_CLI_OUTPUT_COMPILED_REPORT_H

#include "compile/compile.h"

/* `name` is the user's for the source. With `moves_places`, each `file` and `line` become the
 * source's; a format that shows both the source and the instructions needs no such move. */
void compiled_report_adapt(struct arena *arena, json_t *report, const struct compiled *compiled,
                           const char *name, bool moves_places);

#endif
