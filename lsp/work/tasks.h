/* A task takes a snapshot to a worker, and sends the answer that it brings back. */
#ifndef WAVELINT_LSP_WORK_TASKS_H
#define WAVELINT_LSP_WORK_TASKS_H

#include "lsp/documents/workspace.h"

/* `id` is NULL to publish diagnostics. */
void task_start(struct workspace *workspace, struct document *document,
                const struct handler *handler, const json_t *id, struct question question);

void tasks_cancel_request(struct workspace *workspace, const json_t *id);

/* Of one document, or of all if it is NULL. Requests are spared unless `with_requests`. */
void tasks_cancel(struct workspace *workspace, const struct document *document, bool with_requests);

/* Called by a task whose review is of the document's present text. */
void workspace_reviewed(struct workspace *workspace, struct document *document,
                        struct review *review);

#endif
