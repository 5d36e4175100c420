/* The answers that are drawn from a review. They run on a worker. */
#ifndef WAVELINT_LSP_ANSWERS_ANSWERS_H
#define WAVELINT_LSP_ANSWERS_ANSWERS_H

#include "lsp/work/review.h"

struct question {
    const json_t *params;
    struct extent extent; /* Its position or range. */
};

json_t *diagnostic_to_lsp(struct review *review, const struct shown *shown);

/* Whether a request for code actions stems from more than a move of the cursor. */
bool actions_are_asked_for(const struct question *question);

json_t *answer_with_diagnostics(struct review *review, const struct question *question);
json_t *answer_pull(struct review *review, const struct question *question);
json_t *answer_code_actions(struct review *review, const struct question *question);
json_t *answer_hover(struct review *review, const struct question *question);
json_t *answer_inlay_hints(struct review *review, const struct question *question);

#endif
