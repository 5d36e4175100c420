/* The races of a document's last full review, as an array of LSP diagnostics. They are shown until
 * the next one ends, so that they do not flicker at each keystroke. The array may be NULL. */
#ifndef WAVELINT_LSP_DOCUMENTS_KEPT_RACES_H
#define WAVELINT_LSP_DOCUMENTS_KEPT_RACES_H

#include "lsp/documents/text.h"

/* Moves them with their lines, and drops those whose line has changed. */
void kept_races_follow(json_t *races, const struct text *before, const struct text *after);

/* Whether one is on any of the lines that the extent touches. */
bool kept_races_touch(const json_t *races, const struct text *text, struct extent extent);

#endif
