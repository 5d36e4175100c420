/* What the passes make of a program, as text for people. Its form may change between releases. */
#ifndef WAVELINT_ENGINE_DUMP_H
#define WAVELINT_ENGINE_DUMP_H

#include "engine/engine.h"

/* Appends the dump to the report, with a diagnostic for each jump that cannot be followed. It frees
 * `scratch`. */
void report_add_dump(struct report *report, struct arena *scratch, const struct reading *reading,
                     const struct check_request *request);

#endif
