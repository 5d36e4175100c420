#include "lsp/documents/workspace.h"

#include <stdlib.h>

#include "lsp/documents/kept_findings.h"
#include "lsp/work/tasks.h"

#define FOR_EACH_DOCUMENT(each, workspace)                                                         \
    /* NOLINTNEXTLINE(bugprone-macro-parentheses): a name */                                       \
    for (struct document *each = LIST_FIRST(&(workspace)->documents); each;                        \
         (each) = LIST_NEXT(each, link))

bool document_is_source(const struct document *document)
{
    return !document->includer && document->version->path &&
           source_type_of(document->version->path);
}

struct document *workspace_find(const struct workspace *workspace, const char *uri)
{
    FOR_EACH_DOCUMENT(document, workspace)
        if (uri && !strcmp(document->version->uri, uri))
            return document;
    return NULL;
}

static void publish(struct workspace *workspace, struct document *document)
{
    static const struct handler publishing = {.answer = answer_with_diagnostics};
    if (workspace->frozen || workspace->client->pulls_diagnostics)
        return;
    tasks_cancel(workspace, document, false);
    task_start(workspace, document, &publishing, NULL, (struct question){0});
}

static void refresh_diagnostics(struct workspace *workspace, struct document *document)
{
    publish(workspace, document);
    if (!workspace->frozen && workspace->client->pulls_diagnostics)
        send_request(workspace->outbox, "workspace/diagnostic/refresh", NULL);
}

/* For a reason other than its own text, of which the client therefore knows nothing. */
static void recheck(struct workspace *workspace, struct document *document)
{
    if (workspace->frozen)
        return;
    document->slow_review_is_due = false;
    refresh_diagnostics(workspace, document);
    if (workspace->client->refreshes_hints)
        send_request(workspace->outbox, "workspace/inlayHint/refresh", NULL);
}

static bool includes(const struct document *includer, const struct document *document)
{
    FOR_EACH(const struct dependency, dependency, &includer->dependencies.list)
        if (!strcmp(dependency->identity, document->version->identity))
            return strcmp(includer->version->identity, document->version->identity) != 0;
    return false;
}

/* An included file may mean nothing without the target and the symbols of the one that includes
 * it. An includer has none itself, so there are no cycles. */
static const struct document *find_includer(const struct workspace *workspace,
                                            const struct document *document)
{
    if (file_version_is_settings(document->version))
        return NULL;
    FOR_EACH_DOCUMENT(other, workspace)
        if (!other->includer && includes(other, document))
            return other;
    return NULL;
}

static void forget_dependencies(struct document *document)
{
    arena_free(&document->dependencies.arena);
    document->dependencies = (struct dependencies){0};
}

static void update_includers(struct workspace *workspace)
{
    FOR_EACH_DOCUMENT(document, workspace) {
        const struct document *includer = find_includer(workspace, document);
        if (includer == document->includer)
            continue;
        document->includer = includer;
        forget_dependencies(document);
        recheck(workspace, document);
    }
}

static uint64_t stamp_now(const struct workspace *workspace, const struct dependency *dependency)
{
    FOR_EACH_DOCUMENT(document, workspace)
        if (!strcmp(document->version->identity, dependency->identity))
            return document->version->revision;
    return disk_stamp(dependency->path);
}

/* Looks at the file with that identity, or at all if it is NULL. */
static void recheck_if_stale(struct workspace *workspace, struct document *document,
                             const char *identity)
{
    bool stale = false;
    FOR_EACH(struct dependency, dependency, &document->dependencies.list) {
        if ((identity && strcmp(dependency->identity, identity) != 0) ||
            !strcmp(dependency->identity, document->version->identity))
            continue;
        uint64_t stamp = stamp_now(workspace, dependency);
        stale |= stamp != dependency->stamp;
        dependency->stamp = stamp;
    }
    if (stale)
        recheck(workspace, document);
}

static void recheck_users(struct workspace *workspace, const char *identity)
{
    FOR_EACH_DOCUMENT(document, workspace)
        recheck_if_stale(workspace, document, identity);
}

void workspace_look_at_disk(struct workspace *workspace)
{
    recheck_users(workspace, NULL);
}

static void settle(struct document *document)
{
    file_version_release(document->settled);
    document->settled = file_version_retain(document->version);
}

void workspace_reviewed(struct workspace *workspace, struct document *document,
                        struct review *review)
{
    if (review->is_of_source) { /* What it depends on counts only when it is next saved. */
        document->slow_review_is_due &= review_is_quick(review);
        json_decref(document->kept);
        document->kept = json_incref(review->kept);
        return;
    }
    if (review->actual.report.complete)
        settle(document);
    const struct document *root = document->includer ? document->includer : document;
    if (strcmp(review->actual.root->uri, root->version->uri) != 0)
        return;
    forget_dependencies(document);
    document->dependencies = review->snapshot.dependencies;
    review->snapshot.dependencies = (struct dependencies){0};
    json_decref(document->kept);
    document->kept = json_incref(review->kept);
    if (review_skipped_races(review)) {
        document->slow_review_is_due = true;
        refresh_diagnostics(workspace, document);
    }
    recheck_if_stale(workspace, document, NULL);
    update_includers(workspace);
}

void workspace_open(struct workspace *workspace, struct file_version *version)
{
    struct document *document = calloc(1, sizeof *document);
    if (!document) {
        file_version_release(version);
        send_complaint(workspace->outbox, "wavelint has no memory to open the file");
        return;
    }
    version->revision = ++workspace->revisions;
    document->version = version;
    settle(document);
    document->includer = find_includer(workspace, document);
    LIST_INSERT_HEAD(&workspace->documents, document, link);
    publish(workspace, document);
    recheck_users(workspace, version->identity);
}

void workspace_change(struct workspace *workspace, struct document *document,
                      struct file_version *version)
{
    tasks_cancel(workspace, document, true);
    struct typing typing;
    if (!typing_find(&document->settled->text, &version->text, &typing))
        settle(document);
    version->revision = ++workspace->revisions;
    kept_findings_follow(document->kept, &document->version->text, &version->text);
    document->slow_review_is_due = false;
    file_version_release(document->version);
    document->version = version;
    publish(workspace, document);
    recheck_users(workspace, version->identity);
}

void workspace_save(struct workspace *workspace, struct document *document)
{
    if (document_is_source(document) && workspace->compiling.on_save) {
        document->slow_review_is_due = true;
        refresh_diagnostics(workspace, document);
        return;
    }
    if (document->settled == document->version)
        return;
    settle(document);
    recheck(workspace, document);
}

static void document_free(struct document *document)
{
    file_version_release(document->version);
    file_version_release(document->settled);
    forget_dependencies(document);
    json_decref(document->kept);
    free(document);
}

void workspace_close(struct workspace *workspace, struct document *document)
{
    tasks_cancel(workspace, document, true);
    LIST_REMOVE(document, link);
    if (!workspace->client->pulls_diagnostics)
        send_notification(workspace->outbox, "textDocument/publishDiagnostics",
                          json_pack("{s:s,s:[]}", "uri", document->version->uri, "diagnostics"));
    update_includers(workspace);
    recheck_users(workspace, document->version->identity);
    document_free(document);
}

void workspace_free(struct workspace *workspace)
{
    for (struct document *next = LIST_FIRST(&workspace->documents); next;) {
        struct document *document = next;
        next = LIST_NEXT(document, link);
        document_free(document);
    }
}
