/* One run of the engine over a snapshot, and the way back from its places to the editions. */
#ifndef WAVELINT_LSP_WORK_CHECK_H
#define WAVELINT_LSP_WORK_CHECK_H

#include "engine/engine.h"
#include "lsp/documents/snapshot.h"
#include "protocol/include_search.h"

struct site {
    const struct edition *edition; /* NULL for nowhere. */
    struct extent extent;
};

struct source {
    const char *name; /* The engine's. */
    const struct edition *edition;
};

struct check {
    struct snapshot *snapshot;
    const struct edition *root; /* What the engine is given. */
    const struct edition
        *viewed; /* What the user looks at: the root, or a file that it includes. */
    struct line_range insight_lines;
    const atomic_bool *cancelled;

    VECTOR(struct source) sources;
    json_t *params; /* NULL if the engine did not run. */
    struct include_search search;
    const struct edition *opened; /* By the search, last. */
    struct check_request request;
    struct report report;
};

/* The fields before `sources` must be set. The check must not be moved afterwards. */
void check_run(struct check *check);
void check_free(struct check *check);

/* The edition that the engine knows by that name; may be NULL. */
const struct edition *check_edition(const struct check *check, const char *name);

/* Where the place is written. */
struct site check_locate(const struct check *check, const struct place *place);

/* The invocation or the `.include` in the viewed file that leads to the place, or else the place
 * itself. Nowhere if that file has no part in it. */
struct site check_anchor(const struct check *check, const struct place *place);

#endif
