/* Finds the line that the user is in the middle of typing. */
#ifndef WAVELINT_LSP_DOCUMENTS_TYPING_H
#define WAVELINT_LSP_DOCUMENTS_TYPING_H

#include "lsp/documents/text.h"

#define NO_LINE UINT32_MAX

/* The texts are the same before `first`, and from the two ends on. */
struct changed_lines {
    uint32_t first, old_end, new_end;
};

struct changed_lines lines_changed(const struct text *before, const struct text *after);

struct typing {
    uint32_t line;       /* In the later text; NO_LINE if the change only removed something. */
    struct span earlier; /* What stood there before. */
};

/* False if the texts differ in more than one line that is not blank. */
bool typing_find(const struct text *before, const struct text *after, struct typing *typing);

#endif
