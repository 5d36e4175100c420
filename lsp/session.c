#include "lsp/session.h"

#include <errno.h>
#include <signal.h>

#include "lsp/answers/rule_links.h"
#include "lsp/work/tasks.h"
#include "project/project.h"
#include "protocol/json_io.h"

enum {
    MAX_TASKS = 64,
    GRACE_TICKS = 3,
};

static const struct handler handlers[] = {
    {"textDocument/diagnostic", NULL, false, answer_pull},
    {"textDocument/codeAction", "range", false, answer_code_actions},
    {"textDocument/hover", "position", true, answer_hover},
    {"textDocument/inlayHint", "range", true, answer_inlay_hints},
};

static const json_t *about_document(const json_t *params, const char *key)
{
    return json_object_get(json_object_get(params, "textDocument"), key);
}

static struct document *document_of(struct session *session, const json_t *params)
{
    return workspace_find(&session->workspace, json_string_value(about_document(params, "uri")));
}

static bool is_alive(int process)
{
    return !kill(process, 0) || errno != ESRCH;
}

static void initialize(struct session *session, const json_t *id, const json_t *params)
{
    session->client = client_read(json_object_get(params, "capabilities"));
    if (session->client.rule_links)
        session->client.rule_pages = rule_pages_write(&session->arena);
    /* From inside a container, the editor's process cannot be seen. */
    json_int_t editor = json_integer_value(json_object_get(params, "processId"));
    if (editor > 0 && editor <= INT32_MAX && is_alive((int)editor))
        session->editor = (int)editor;
    session->phase = PHASE_RUNNING;
    send_result(&session->outbox, id, client_offer(&session->client));
}

static void initialized(struct session *session, const json_t *params)
{
    (void)params;
    if (session->client.watches_files)
        send_request(&session->outbox, "client/registerCapability",
                     json_pack("{s:[{s:s,s:s,s:{s:[{s:s}]}}]}", "registrations", "id", "settings",
                               "method", "workspace/didChangeWatchedFiles", "registerOptions",
                               "watchers", "globPattern", "**/" SETTINGS_FILE_NAME));
}

static void did_close(struct session *session, const json_t *params)
{
    struct document *document = document_of(session, params);
    if (document)
        workspace_close(&session->workspace, document);
}

static void did_open(struct session *session, const json_t *params)
{
    const char *uri = json_string_value(about_document(params, "uri"));
    struct span text = json_span(about_document(params, "text"));
    if (!uri || !text.data) {
        send_complaint(&session->outbox, "wavelint: `didOpen` needs a `uri` and a `text`");
        return;
    }
    did_close(session, params);
    struct file_version *version = file_version_new(uri, text);
    version->client_version = json_integer_value(about_document(params, "version"));
    version->is_mir = span_is(json_span(about_document(params, "languageId")), "mir");
    workspace_open(&session->workspace, version);
}

static void did_change(struct session *session, const json_t *params)
{
    struct document *document = document_of(session, params);
    if (!document)
        return;
    struct file_version *version = file_version_copy(document->version);
    version->client_version = json_integer_value(about_document(params, "version"));
    if (file_version_change(version, session->client.encoding,
                            json_object_get(params, "contentChanges"))) {
        workspace_change(&session->workspace, document, version);
        return;
    }
    /* Fixes for a text other than the editor's would damage it. */
    file_version_release(version);
    workspace_close(&session->workspace, document);
    send_complaint(&session->outbox, "wavelint cannot follow a change that is malformed or too "
                                     "large; close the file and open it again");
}

static void did_save(struct session *session, const json_t *params)
{
    struct document *document = document_of(session, params);
    if (document)
        workspace_save(&session->workspace, document);
}

static void did_change_files(struct session *session, const json_t *params)
{
    (void)params;
    workspace_look_at_disk(&session->workspace);
}

static void cancel_request(struct session *session, const json_t *params)
{
    tasks_cancel_request(&session->workspace, json_object_get(params, "id"));
}

static void notify(struct session *session, struct span method, const json_t *params)
{
    static const struct {
        const char *method;
        void (*run)(struct session *session, const json_t *params);
    } notifications[] = {
        {"initialized", initialized},
        {"textDocument/didOpen", did_open},
        {"textDocument/didChange", did_change},
        {"textDocument/didSave", did_save},
        {"textDocument/didClose", did_close},
        {"workspace/didChangeWatchedFiles", did_change_files},
        {"$/cancelRequest", cancel_request},
    };
    if (span_is(method, "exit"))
        session_end(session, false);
    for (size_t i = 0; session->phase == PHASE_RUNNING && i < COUNT_OF(notifications); i++)
        if (span_is(method, notifications[i].method))
            notifications[i].run(session, params);
}

static bool read_extent(const struct session *session, const struct text *text, const char *key,
                        struct question *question)
{
    const json_t *place = json_object_get(question->params, key);
    if (!strcmp(key, "range"))
        return text_read_range(text, session->client.encoding, place, &question->extent);
    bool valid = text_read_position(text, session->client.encoding, place, &question->extent.start);
    question->extent.end = question->extent.start;
    return valid;
}

static void ask(struct session *session, const struct handler *handler, const json_t *id,
                const json_t *params)
{
    struct document *document = document_of(session, params);
    struct question question = {.params = params};
    if (!document)
        send_error(&session->outbox, id, RPC_INVALID_PARAMS, "the document is not open");
    else if (handler->place &&
             !read_extent(session, &document->version->text, handler->place, &question))
        send_error(&session->outbox, id, RPC_INVALID_PARAMS, "the position or range is malformed");
    else
        task_start(&session->workspace, document, handler, id, question);
}

static void request(struct session *session, const json_t *id, struct span method,
                    const json_t *params)
{
    const struct handler *handler = NULL;
    for (size_t i = 0; i < COUNT_OF(handlers); i++)
        if (span_is(method, handlers[i].method))
            handler = &handlers[i];
    struct outbox *outbox = &session->outbox;
    if (session->phase == PHASE_SHUT_DOWN) {
        send_error(outbox, id, RPC_INVALID_REQUEST, "only `exit` may follow `shutdown`");
    } else if (span_is(method, "initialize")) {
        if (session->phase == PHASE_NEW)
            initialize(session, id, params);
        else
            send_error(outbox, id, RPC_INVALID_REQUEST, "`initialize` may come only once");
    } else if (session->phase == PHASE_NEW) {
        send_error(outbox, id, LSP_NOT_INITIALIZED, "`initialize` must come first");
    } else if (span_is(method, "shutdown")) {
        session->phase = PHASE_SHUT_DOWN;
        session->workspace.frozen = true;
        session->shutdown_id = json_incref((json_t *)id);
    } else if (handler) {
        ask(session, handler, id, params);
    } else {
        send_error(outbox, id, RPC_METHOD_NOT_FOUND, "unknown method");
    }
}

void session_receive(struct session *session, const json_t *message)
{
    const json_t *id = json_object_get(message, "id");
    const json_t *method = json_object_get(message, "method");
    if (!method && (json_object_get(message, "result") || json_object_get(message, "error")))
        return;
    const char *fault = rpc_request_fault(message);
    if (fault)
        send_error(&session->outbox, json_is_string(id) || json_is_number(id) ? id : NULL,
                   RPC_INVALID_REQUEST, fault);
    else if (id)
        request(session, id, json_span(method), json_object_get(message, "params"));
    else
        notify(session, json_span(method), json_object_get(message, "params"));
}

void session_tick(struct session *session)
{
    if (session->editor && !is_alive(session->editor))
        session_end(session, false);
    if (!session->workspace.frozen)
        workspace_look_at_disk(&session->workspace);
    else if (++session->frozen_ticks >= GRACE_TICKS)
        tasks_cancel(&session->workspace, NULL, true);
}

void session_end(struct session *session, bool gently)
{
    session->ended = session->workspace.frozen = true;
    if (!gently)
        tasks_cancel(&session->workspace, NULL, true);
}

bool session_advance(struct session *session)
{
    if (session->shutdown_id && !session->workspace.task_count) {
        send_result(&session->outbox, session->shutdown_id, json_null());
        json_decref(session->shutdown_id);
        session->shutdown_id = NULL;
    }
    return !session->ended && !session->shutdown_id && session->workspace.task_count < MAX_TASKS;
}

void session_init(struct session *session, struct pool *pool)
{
    *session = (struct session){
        .workspace = {.pool = pool, .outbox = &session->outbox, .client = &session->client}};
    lane_init(&session->workspace.race_lane);
}

void session_free(struct session *session)
{
    workspace_free(&session->workspace);
    arena_free(&session->arena);
}
