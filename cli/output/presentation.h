/* Shows the findings of `check` and `compare` in every format but SARIF: as they come, or by cause
 * once all are there. */
#ifndef WAVELINT_CLI_OUTPUT_PRESENTATION_H
#define WAVELINT_CLI_OUTPUT_PRESENTATION_H

#include "cli/options.h"
#include "cli/output/causes.h"

struct presentation {
    struct arena *arena;
    const struct options *options;
    struct causes causes, lost;
    name_list notices; /* Failures that have no diagnostic, for the page. */
    bool lacks_source; /* Some input with findings has no debug information. */
};

struct presentation presentation_of(struct arena *arena, const struct options *options);

/* Sets `repeats` as causes_add does, if the findings are grouped. */
void presentation_add(struct presentation *presentation, const char *file, const json_t *report,
                      bool *repeats);

/* Likewise for findings that only the old build has. */
void presentation_add_lost(struct presentation *presentation, const char *file,
                           const json_t *report, bool *repeats);

/* How many causes will stand for the findings; 0 if each is shown. */
uint32_t presentation_causes(const struct presentation *presentation);

/* Prints what was held back. `totals` is the closing count. */
void presentation_finish(struct presentation *presentation, const char *totals);

void presentation_free(struct presentation *presentation);

#endif
