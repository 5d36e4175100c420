/* The review of a saved source file, compiled as its project's compilation database says. */
#ifndef WAVELINT_LSP_WORK_SOURCE_REVIEW_H
#define WAVELINT_LSP_WORK_SOURCE_REVIEW_H

#include "lsp/work/review.h"

void source_review_run(struct review *review);

#endif
