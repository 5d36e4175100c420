#include "lsp/work/tasks.h"

#include <stdlib.h>

#include "daemon/process.h"
#include "lsp/documents/kept_findings.h"
#include "protocol/json_io.h"

struct task {
    struct job job;   /* First. */
    struct lane lane; /* Its own, so that it can be cancelled alone. */
    LIST_ENTRY(task) link;
    struct workspace *workspace;
    struct document *document; /* NULL once it is cancelled. */
    int cancellation;
    const struct handler *handler;
    json_t *id, *result;
    struct question question;
    struct review review;
};

static bool gives_diagnostics(const struct task *task)
{
    return !task->id || task->handler->answer == answer_pull;
}

static void run(struct job *job)
{
    struct task *task = (struct task *)job;
    unsigned failures = json_failed_allocations();
    if (!atomic_load(&task->lane.cancelled)) /* The race lane drops no job. */
        review_run(&task->review);
    if (atomic_load(&task->lane.cancelled))
        return;
    json_t *result = task->handler->answer(&task->review, &task->question);
    if (json_failed_allocations() == failures)
        task->result = result;
    else
        json_decref(result);
}

static void deliver(struct task *task)
{
    struct outbox *outbox = task->workspace->outbox;
    const struct file_version *version = task->review.actual.viewed;
    if (!task->result && task->id)
        send_error(outbox, task->id, RPC_INTERNAL_ERROR, "out of memory");
    else if (!task->result)
        send_complaint(outbox, "wavelint ran out of memory, and its diagnostics are out of date");
    else if (task->id)
        send_result(outbox, task->id, json_incref(task->result));
    else
        send_notification(outbox, "textDocument/publishDiagnostics",
                          json_pack("{s:s,s:I,s:O}", "uri", version->uri, "version",
                                    version->client_version, "diagnostics", task->result));
}

static void done(struct job *job)
{
    struct task *task = (struct task *)job;
    struct workspace *workspace = task->workspace;
    LIST_REMOVE(task, link);
    workspace->task_count--;
    if (task->document) {
        deliver(task);
        /* Another request's review would hide that the diagnostics are out of date. */
        if (gives_diagnostics(task))
            workspace_reviewed(workspace, task->document, &task->review);
    } else if (task->id) {
        send_error(workspace->outbox, task->id, task->cancellation, "cancelled");
    }
    json_decref(task->result);
    json_decref(task->id);
    json_decref((json_t *)task->question.params);
    review_free(&task->review);
    free(task);
    workspace->on_task_done(workspace->data);
}

static bool is_slow(const struct task *task)
{
    const struct document *document = task->document;
    if (gives_diagnostics(task))
        return document->slow_review_is_due;
    if (document_is_source(document))
        return false;
    if (task->handler->answer == answer_code_actions && actions_are_asked_for(&task->question))
        return true;
    return task->handler->answer != answer_inlay_hints &&
           kept_findings_touch(document->kept, &document->version->text, task->question.extent);
}

static void prepare_review(struct task *task)
{
    const struct document *document = task->document;
    struct review *review = &task->review;
    review->client = task->workspace->client;
    review->is_of_source = document_is_source(document);
    if (review->is_of_source && task->workspace->compiling.on_save && is_slow(task))
        review->compiling = &task->workspace->compiling;
    review->settled = file_version_retain(document->settled);
    for (struct document *each = LIST_FIRST(&task->workspace->documents); each;
         each = LIST_NEXT(each, link))
        *VECTOR_PUSH(&review->snapshot.arena, &review->snapshot.open) =
            file_version_retain(each->version);
    if (gives_diagnostics(task))
        review->kept = document->kept ? json_deep_copy(document->kept) : json_array();
    review->actual = (struct check){
        .root = document->includer ? document->includer->version : document->version,
        .viewed = document->version,
        .skips_races = !is_slow(task),
        .cancelled = &task->lane.cancelled,
    };
    const struct text *text = &document->version->text;
    if (task->handler->needs_insights && !document->includer)
        review->actual.insight_lines =
            (struct line_range){text_line_at(text, task->question.extent.start) + 1,
                                text_line_at(text, task->question.extent.end) + 1};
}

void task_start(struct workspace *workspace, struct document *document,
                const struct handler *handler, const json_t *id, struct question question)
{
    struct task *task = malloc(sizeof *task);
    if (!task) {
        send_error(workspace->outbox, id, RPC_INTERNAL_ERROR, "out of memory");
        return;
    }
    *task = (struct task){
        .job = {.run = run, .done = done},
        .workspace = workspace,
        .document = document,
        .handler = handler,
        .id = json_incref((json_t *)id),
        .question = {json_incref((json_t *)question.params), question.extent},
    };
    lane_init(&task->lane);
    prepare_review(task);
    LIST_INSERT_HEAD(&workspace->tasks, task, link);
    workspace->task_count++;
    pool_submit(workspace->pool,
                task->review.actual.skips_races ? &task->lane : &workspace->race_lane, &task->job);
}

static void cancel(struct task *task, int code)
{
    if (!task->document)
        return;
    task->document = NULL;
    task->cancellation = code;
    pool_cancel(task->workspace->pool, &task->lane);
}

void tasks_cancel_request(struct workspace *workspace, const json_t *id)
{
    for (struct task *task = LIST_FIRST(&workspace->tasks); task; task = LIST_NEXT(task, link))
        if (json_equal(task->id, id))
            cancel(task, LSP_REQUEST_CANCELLED);
}

void tasks_cancel(struct workspace *workspace, const struct document *document, bool with_requests)
{
    for (struct task *task = LIST_FIRST(&workspace->tasks); task; task = LIST_NEXT(task, link))
        if ((!document || task->document == document) && (with_requests || !task->id))
            cancel(task, task->handler->answer == answer_pull ? LSP_SERVER_CANCELLED
                                                              : LSP_CONTENT_MODIFIED);
}
