/* What the user is shown of one file. Every answer is drawn from a review, made on a worker.
 *
 * A line that cannot be read hides the faults that span it, and an unclosed `.if` or a broken
 * `.set` affects the whole file. So if the line being typed cannot be read, only its own error is
 * taken from that check; the rest comes from a second, with the line as it was before. */
#ifndef WAVELINT_LSP_WORK_REVIEW_H
#define WAVELINT_LSP_WORK_REVIEW_H

#include "lsp/client.h"
#include "lsp/documents/typing.h"
#include "lsp/work/check.h"

struct shown {
    const struct check *check;
    const struct diagnostic *diagnostic;
    struct location anchor;
};

struct review {
    const struct client *client;
    bool is_of_source;
    const struct compiling *compiling; /* NULL unless the source is to be compiled now. */
    struct snapshot snapshot;
    struct check actual;
    struct file_version
        *settled; /* The viewed file before the typing began. It holds a reference. */

    struct file_version *stand_in; /* NULL unless a line is half typed. */
    uint32_t half_typed;
    struct check steady; /* Of the stand-in. */
    VECTOR(struct shown) shown;
    /* A copy of the document's kept findings, until answer_with_diagnostics puts new ones there. */
    json_t *kept;
};

void review_run(struct review *review);
void review_free(struct review *review);

/* Whether a review that includes races may show more. */
bool review_skipped_races(const struct review *review);

/* Whether the findings of the last slow review still stand. */
bool review_is_quick(const struct review *review);

/* Whether the site is on the line for which the stand-in has other text. */
bool review_is_half_typed(const struct review *review, struct location site);

/* Whether its anchor is on any of the lines that the extent of the viewed file touches. */
bool review_shows_at(const struct review *review, const struct shown *shown, struct extent extent);

#endif
