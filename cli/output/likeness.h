/* What a finding is recognised by in another build, where registers and schedules differ. */
#ifndef WAVELINT_CLI_OUTPUT_LIKENESS_H
#define WAVELINT_CLI_OUTPUT_LIKENESS_H

#include <jansson.h>

#include "base/text.h"

/* Its function, rule, severity and pattern. */
const char *likeness_of(struct arena *arena, const json_t *diagnostic);

/* One missing wait gives a finding for each load that it would cover, unless a younger load is used
 * first, so their number changes with the schedule. For each of a report's diagnostics, this gives
 * the index of the first like it that the same wait would mend, which may be its own. */
const uint32_t *find_leaders(struct arena *arena, const json_t *diagnostics);

#endif
