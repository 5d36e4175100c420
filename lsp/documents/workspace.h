/* The open documents and the work on them. It belongs to the loop's thread.
 *
 * Nothing is delayed: a change cancels the work on the earlier text and starts anew, and each
 * request is answered from a review of its own. Races take longest to find, so diagnostics are
 * given first without a search for them, and then again with one. Source is compiled and checked
 * as that second step is, but only once it is saved. */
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
    /* The first diagnostics of this text have been given, or it is source and has been saved. */
    bool slow_review_is_due;
    json_t *kept; /* See kept_findings.h. */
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
    struct compiling compiling;
    void (*on_task_done)(void *data);
    void *data;

    LIST_HEAD(, document) documents;
    LIST_HEAD(, task) tasks;
    unsigned task_count;
    uint64_t revisions;
    bool frozen; /* No new work is begun. */
};

bool document_is_source(const struct document *document);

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
