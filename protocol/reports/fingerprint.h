/* What a finding is recognised by after its file has been edited. Users store these, so the recipe
 * in docs/pipelines.md cannot change without a new version of the baseline format. */
#ifndef WAVELINT_PROTOCOL_REPORTS_FINGERPRINT_H
#define WAVELINT_PROTOCOL_REPORTS_FINGERPRINT_H

#include <jansson.h>

#include "base/text.h"

enum {
    CONTEXT_PARTS = 3, /* The causes, the line before, the line after. */
    CONTEXT_PART_LENGTH = 4,
    CONTEXT_LENGTH = CONTEXT_PARTS * CONTEXT_PART_LENGTH,
};

/* No field is NULL. */
struct identity {
    const char *rule, *function, *code;
    const char *context; /* No part of the fingerprint: it tells equal findings apart. */
};

/* One for each diagnostic of the report. `text` is that of the file `name`, and may be empty. */
struct identity *identify_findings(struct arena *arena, const json_t *report, const char *name,
                                   struct span text);

/* The targets that a diagnostic holds for: at least one, which may be empty; then NULL. */
const char *finding_target(const json_t *report, const json_t *diagnostic, size_t index);

const char *fingerprint(struct arena *arena, const struct identity *identity, const char *target);

/* Whether findings of the rule say that something was not checked. */
bool means_unchecked(const char *rule);

/* Whether it only says how far the search for races got. A baseline lists no such note. */
bool is_coverage_note(const json_t *diagnostic);

#endif
