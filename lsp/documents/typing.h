/* Finds the line that the user is in the middle of typing. */
#ifndef WAVELINT_LSP_DOCUMENTS_TYPING_H
#define WAVELINT_LSP_DOCUMENTS_TYPING_H

#include "lsp/documents/text.h"

#define NO_LINE UINT32_MAX

struct typing {
    uint32_t line;       /* In the later text; NO_LINE if the change only removed something. */
    struct span earlier; /* What stood there before. */
};

/* False if the texts differ in more than one line that is not blank. */
bool typing_find(const struct text *before, const struct text *after, struct typing *typing);

#endif
