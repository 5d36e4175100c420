/* The texts of an input and its included files while they are being edited. */
#ifndef WAVELINT_ENGINE_DRAFTS_H
#define WAVELINT_ENGINE_DRAFTS_H

#include "base/name_table.h"
#include "engine/engine.h"

struct splice {
    size_t start, end;         /* In the text that it is made to. */
    size_t new_start, new_end; /* In the result. */
    const char *text;
    const char *tag;
    uint32_t order;
};

struct draft {
    const char *name;
    struct span original, previous, text;
    VECTOR(struct splice) staged;
    VECTOR(struct splice) applied; /* From `previous` to `text`, in order. */
    uint64_t *claimed;             /* The positions that staged splices touch. */
};

struct drafts {
    struct arena *arena;
    struct includes includes;    /* Of the originals. */
    VECTOR(struct draft *) list; /* The input comes first. */
    struct name_table by_name;
};

void drafts_open(struct drafts *drafts, struct arena *arena, const struct check_request *request);

/* By the name that places give it; NULL if it has not been read. */
struct draft *drafts_find(struct drafts *drafts, const char *name);

/* Checks the present texts as `request` says. */
void drafts_check(struct drafts *drafts, struct check_request request, struct report *report);

/* Stages all the edits of a diagnostic from the latest check, or none if one touches a staged
 * edit. `tag` is for drafts_blame. */
bool drafts_stage(struct drafts *drafts, const struct diagnostic *diagnostic, const char *tag);

void drafts_apply(struct drafts *drafts);

/* The tag of the last edit that drafts_apply has just made on that line, or NULL. */
const char *drafts_blame(struct drafts *drafts, const struct place *place);

/* Goes back to before the last drafts_apply, or to the originals. */
void drafts_undo(struct drafts *drafts);
void drafts_reset(struct drafts *drafts);

#endif
