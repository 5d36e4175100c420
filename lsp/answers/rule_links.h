/* Rule links lead to the manual's pages, which the server writes to the user's cache folder, so
 * that they describe this very build and need no network. */
#ifndef WAVELINT_LSP_ANSWERS_RULE_LINKS_H
#define WAVELINT_LSP_ANSWERS_RULE_LINKS_H

#include "model/finding.h"

/* Returns the URI of the pages' folder, or NULL if they cannot be written. */
const char *rule_pages_write(struct arena *arena);

const char *rule_link(struct arena *arena, const char *pages, const struct rule *rule);

#endif
