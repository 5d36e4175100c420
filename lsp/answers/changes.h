/* The places in which two texts differ, so that an editor keeps its cursor and marks elsewhere. */
#ifndef WAVELINT_LSP_ANSWERS_CHANGES_H
#define WAVELINT_LSP_ANSWERS_CHANGES_H

#include "lsp/documents/text.h"

struct change {
    struct extent old;
    struct span new;
};

typedef VECTOR(struct change) change_list;

/* In order, and apart from each other. */
change_list changes_between(struct arena *arena, const struct text *old, const struct text *new);

#endif
