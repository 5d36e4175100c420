/* What only a document's slow review finds, as an array of LSP diagnostics: races, and everything
 * in source. They are shown until the next one ends, so that they do not flicker at each keystroke.
 * The array may be NULL. */
#ifndef WAVELINT_LSP_DOCUMENTS_KEPT_FINDINGS_H
#define WAVELINT_LSP_DOCUMENTS_KEPT_FINDINGS_H

#include "lsp/documents/text.h"

/* Moves them with their lines, and drops those whose line has changed. */
void kept_findings_follow(json_t *kept, const struct text *before, const struct text *after);

/* Whether one is on any of the lines that the extent touches. */
bool kept_findings_touch(const json_t *kept, const struct text *text, struct extent extent);

#endif
