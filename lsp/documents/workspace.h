/* The open documents and the work on them. It belongs to the loop's thread.
 *
 * Nothing is delayed: a change cancels the work on the earlier text and starts anew, and each
 * request is answered from a review of its own. Races take longest to find, so diagnostics are
 * given first without a search for them, and then again with one. */
#ifndef WAVELINT_LSP_DOCUMENTS_WORKSPACE_H
#define WAVELINT_LSP_DOCUMENTS_WORKSPACE_H

#include "daemon/work/pool.h"
#include "lsp/answers/answers.h"
#include "lsp/transport/outbox.h"

struct document {
    LIST_ENTRY(document) link;
    struct file_version *version;
    struct file_version *settled;     /* See struct review. */
    struct dependencies dependencies; /* Of its last review. */
    const struct document *includer;  /* If set, it is checked as a part of that one. */
    bool races_are_due;               /* The first diagnostics of this text have been given. */
    json_t *races;                    /* See kept_races.h. */
};

struct handler {
    const char *method;
    const char *place; /* The parameter that says where: `position`, `range` or NULL. */
    bool needs_insights;
    json_t *(*answer)(struct review *review, const struct question *question);
};

struct workspace {
    struct pool *pool;
    struct lane race_lane; /* Of all searches for races, so that they leave a worker free. */
    struct outbox *outbox;
    const struct client *client;
    void (*on_task_done)(void *data);
    void *data;

    LIST_HEAD(, document) documents;
    LIST_HEAD(, task) tasks;
    unsigned task_count;
    uint64_t revisions;
    bool frozen; /* No new work is begun. */
};

struct document *workspace_find(const struct workspace *workspace, const char *uri);

/* These two take over the version. */
void workspace_open(struct workspace *workspace, struct file_version *version);
void workspace_change(struct workspace *workspace, struct document *document,
                      struct file_version *version);
void workspace_save(struct workspace *workspace, struct document *document);
void workspace_close(struct workspace *workspace, struct document *document);

/* Rechecks the documents that depend on a file that has changed on the disk. */
void workspace_look_at_disk(struct workspace *workspace);

/* Every task must be done. */
void workspace_free(struct workspace *workspace);

#endif
