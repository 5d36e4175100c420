/* One run of the engine over a snapshot, and the way back from its places to the versions. */
#ifndef WAVELINT_LSP_WORK_CHECK_H
#define WAVELINT_LSP_WORK_CHECK_H

#include "compile/compile.h"
#include "engine/engine.h"
#include "lsp/documents/snapshot.h"
#include "protocol/params.h"

struct location {
    const struct file_version *version; /* NULL for nowhere. */
    struct extent extent;
};

struct named_file {
    const char *name; /* The engine's. */
    const struct file_version *version;
};

struct check {
    struct snapshot *snapshot;
    const struct file_version *root; /* What the engine is given. */
    const struct file_version
        *viewed; /* What the user looks at: the root, or a file that it includes. */
    const struct compiled *compiled; /* Of the root, if that is source. */
    struct line_range insight_lines;
    bool skips_races;
    const atomic_bool *cancelled;

    VECTOR(struct named_file) sources;
    struct check_params params;        /* Without a name if the engine did not run. */
    const struct file_version *opened; /* By the search, last. */
    struct check_request request;
    struct report report;
};

/* The fields before `sources` must be set. The check must not be moved afterwards. */
void check_run(struct check *check);
/* The first step of that, after which places in the root can be located. */
struct file_settings check_open(struct check *check);
void check_free(struct check *check);

/* The version that the engine knows by that name; may be NULL. */
const struct file_version *check_file(const struct check *check, const char *name);

/* Where the place is written. */
struct location check_locate(const struct check *check, const struct place *place);

/* The invocation or the `.include` in the viewed file that leads to the place, or else the place
 * itself. Nowhere if that file has no part in it. */
struct location check_anchor(const struct check *check, const struct place *place);

#endif
