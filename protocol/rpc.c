#include "protocol/rpc.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/budget.h"
#include "base/c_locale.h"
#include "protocol/json_io.h"

static json_t *error_json(enum rpc_code code, const char *message)
{
    return json_pack("{s:i,s:o}", "code", code, "message", json_text_of(message));
}

/* Takes over `value`. */
static json_t *response(json_t *id, const char *key, json_t *value)
{
    return json_pack("{s:s,s:O?,s:o}", "jsonrpc", "2.0", "id", id, key, value);
}

/* An error that may lack an id, and so says which line it answers unless that is 0. */
static json_t *failure(json_t *id, enum rpc_code code, const char *message, size_t line)
{
    json_t *error = error_json(code, message);
    if (line)
        json_put(&error, "data", json_pack("{s:I}", "line", (json_int_t)line));
    return response(id, "error", error);
}

static json_t *parse_failure(const json_error_t *fault, size_t first_line)
{
    if (json_error_code(fault) == json_error_out_of_memory)
        return failure(NULL, RPC_INTERNAL_ERROR, "out of memory", first_line);

    size_t line = first_line + (size_t)fault->line - 1;
    char message[JSON_ERROR_TEXT_LENGTH + 80];
    snprintf(message, sizeof message, "malformed JSON at line %zu, column %d: %s", line,
             fault->column, fault->text);
    json_t *error = error_json(RPC_PARSE_ERROR, message);
    json_put(&error, "data",
             json_pack("{s:I,s:i}", "line", (json_int_t)line, "column", fault->column));
    return response(NULL, "error", error);
}

void rpc_fail(struct rpc_call *call, enum rpc_code code, const char *message)
{
    json_decref(call->error);
    json_decref(call->result);
    free(call->result_text);
    call->result = NULL;
    call->result_text = NULL;
    call->error = error_json(code, message);
}

static bool is_id(const json_t *id)
{
    return json_is_string(id) || json_is_number(id) || json_is_null(id);
}

/* Many clients write `"params": null` for none. */
static const json_t *params_of(const json_t *request)
{
    const json_t *params = json_object_get(request, "params");
    return json_is_null(params) ? NULL : params;
}

const char *rpc_request_fault(const json_t *request)
{
    if (!json_is_object(request))
        return "a request must be an object";
    if (!span_is(json_span(json_object_get(request, "jsonrpc")), "2.0"))
        return "`jsonrpc` must be \"2.0\"";
    const json_t *id = json_object_get(request, "id");
    if (id && !is_id(id))
        return "`id` must be a string, a number or null";
    if (!json_is_string(json_object_get(request, "method")))
        return "`method` must be a string";
    const json_t *params = params_of(request);
    if (params && !json_is_object(params) && !json_is_array(params))
        return "`params` must be an object or an array";
    return NULL;
}

struct message {
    const struct rpc_service *service;
    const atomic_bool *cancelled;
    uint64_t started;
    size_t line;
    struct rpc_summary *summary;
    struct budget budget;
    size_t reply_room;
    bool too_long;
};

struct dispatch {
    const struct rpc_service *service;
    struct span method;
    struct rpc_call call;
};

static void run_method(void *data)
{
    struct dispatch *dispatch = data;
    const struct rpc_service *service = dispatch->service;
    struct rpc_call *call = &dispatch->call;
    for (size_t i = 0; i < service->method_count; i++) {
        if (span_is(dispatch->method, service->methods[i].name)) {
            call->summary->method = service->methods[i].name;
            service->methods[i].run(call);
            return;
        }
    }

    text_buffer message = {0};
    text_printf(call->arena, &message, "unknown method `%.80s`; the methods are",
                dispatch->method.data);
    for (size_t i = 0; i < service->method_count; i++)
        text_printf(call->arena, &message, "%s `%s`", i ? "," : "", service->methods[i].name);
    rpc_fail(call, RPC_METHOD_NOT_FOUND, message.items);
}

static void note_error(struct rpc_summary *summary, const json_t *reply)
{
    if (!summary->code)
        summary->code =
            (int)json_integer_value(json_object_get(json_object_get(reply, "error"), "code"));
}

static void note_id(struct rpc_summary *summary, const json_t *id)
{
    size_t length =
        is_id(id) && json_string_length(id) < sizeof summary->id
            ? json_dumpb(id, summary->id, sizeof summary->id, JSON_ENCODE_ANY | JSON_ENSURE_ASCII)
            : 0;
    /* DEL is the one control character that JSON leaves as it is. */
    summary->id[length < sizeof summary->id && !memchr(summary->id, '\x7f', length) ? length : 0] =
        '\0';
}

/* Takes over `value`. */
static char *dump(json_t *value)
{
    struct json_writer out = {0};
    json_write(&out, value, 0);
    return json_writer_finish(&out);
}

/* As rpc_answer. Takes over `answer`, which is NULL if there was no memory for it. */
static bool reply_with(const struct message *message, json_t *answer, char **reply)
{
    message->summary->code = 0;
    note_error(message->summary, answer);
    *reply = dump(answer);
    return *reply;
}

/* Takes over `head`, the text of an object, and adds a member to it. */
static char *with_result(char *head, const char *result)
{
    size_t open_length = strlen(head) - strlen("}");
    char *reply = realloc(head, open_length + strlen(result) + sizeof ",\"result\":}");
    if (reply)
        stpcpy(stpcpy(stpcpy(reply + open_length, ",\"result\":"), result), "}");
    else
        free(head);
    return reply;
}

/* Returns the reply, or NULL if there was no memory for it. */
static char *answer_valid(struct message *message, const json_t *request)
{
    struct guard guard = {0};
    struct arena arena = {.guard = &guard};
    struct dispatch dispatch = {
        .service = message->service,
        .method = json_span(json_object_get(request, "method")),
        .call = {.params = params_of(request),
                 .settings = message->service->settings,
                 .worker = message->service->worker,
                 .cancelled = message->cancelled,
                 .started = message->started,
                 .arena = &arena,
                 .reply_room = message->reply_room,
                 .summary = message->summary},
    };
    struct rpc_call *call = &dispatch.call;
    enum stop stop = guard_run(&guard, run_method, &dispatch);
    arena_free(&arena);
    message->too_long |= call->too_long;
    if (stop != STOP_NONE || !(call->result || call->result_text || call->error || call->too_long))
        rpc_fail(call, RPC_INTERNAL_ERROR, "out of memory");

    json_t *id = json_object_get(request, "id");
    json_t *answer = call->error         ? response(id, "error", call->error)
                     : call->result_text ? json_pack("{s:s,s:O?}", "jsonrpc", "2.0", "id", id)
                                         : response(id, "result", json_incref(call->result));
    json_decref(call->result);
    note_error(message->summary, answer);
    char *reply = dump(answer);
    if (reply && !call->error && call->result_text)
        reply = with_result(reply, call->result_text);
    free(call->result_text);
    return reply;
}

static void take_room(struct message *message, size_t length)
{
    message->too_long |= length > message->reply_room;
    message->reply_room -= message->too_long ? 0 : length;
}

static bool is_over_limit(const struct message *message)
{
    return message->too_long || message->budget.exceeded;
}

/* As rpc_answer, for one request. */
static bool answer_request(struct message *message, const json_t *request, char **reply)
{
    json_t *id = json_object_get(request, "id");
    const char *fault = rpc_request_fault(request);
    if (fault) {
        json_t *answer = failure(is_id(id) ? id : NULL, RPC_INVALID_REQUEST, fault, message->line);
        note_error(message->summary, answer);
        *reply = dump(answer);
    } else {
        *reply = answer_valid(message, request);
    }
    if (fault || id) {
        take_room(message, *reply ? strlen(*reply) : 0);
        return *reply;
    }
    free(*reply);
    message->too_long = message->budget.exceeded = false; /* Nobody could be told. */
    *reply = NULL;
    return true;
}

/* A short batch can ask for replies of any size, so each becomes text at once, and is counted. */
static void write_replies(struct message *message, const json_t *batch, struct json_writer *out)
{
    take_room(message, strlen("]"));
    int64_t parsed = message->budget.used;
    for (size_t i = 0; i < json_array_size(batch) && !out->failed &&
                       !atomic_load(message->cancelled) && !is_over_limit(message);
         i++) {
        message->budget.used = parsed; /* What the decoder has learnt outlasts a check. */
        char *one;
        out->failed = !answer_request(message, json_array_get(batch, i), &one);
        if (!one)
            continue;
        take_room(message, strlen(","));
        if (!is_over_limit(message)) {
            json_write_text(out, out->length ? "," : "[");
            json_write_text(out, one);
        }
        free(one);
    }
    if (out->length)
        json_write_text(out, "]");
}

static bool answer_batch(struct message *message, const json_t *batch, char **reply)
{
    size_t count = json_array_size(batch);
    char why[120];
    if (!count)
        return reply_with(message,
                          failure(NULL, RPC_INVALID_REQUEST,
                                  "a batch must hold at least one request", message->line),
                          reply);
    if (count > RPC_MAX_BATCH) {
        snprintf(why, sizeof why, "a batch may hold %d requests, not %zu", RPC_MAX_BATCH, count);
        return reply_with(message, failure(NULL, RPC_OVER_LIMIT, why, message->line), reply);
    }

    struct json_writer out = {0};
    write_replies(message, batch, &out);
    bool is_due = out.length || out.failed;
    *reply = is_due ? json_writer_finish(&out) : NULL;
    return *reply || !is_due;
}

/* As rpc_answer. `value` is NULL if the message could not be parsed within its budget. */
static bool refuse_whole(const struct message *message, const json_t *value, char **reply)
{
    const struct rpc_service *service = message->service;
    char why[160];
    if (message->too_long)
        snprintf(why, sizeof why, "the reply would be longer than %u bytes (%s)",
                 service->reply_bytes, service->reply_option);
    else
        snprintf(why, sizeof why,
                 "the request would take over %u bytes of memory (--max-memory-bytes)",
                 service->memory_bytes);
    message->summary->refused = true;
    json_t *id = json_object_get(value, "id");
    return reply_with(message, failure(is_id(id) ? id : NULL, RPC_OVER_LIMIT, why, message->line),
                      reply);
}

bool rpc_answer(const struct rpc_service *service, struct span message, size_t line,
                const atomic_bool *cancelled, char **reply)
{
    struct rpc_summary unwanted = {0};
    struct rpc_summary *summary = service->summary ? service->summary : &unwanted;
    struct message context = {
        .service = service,
        .cancelled = cancelled,
        .started = guard_now(),
        .line = line,
        .summary = summary,
        .budget = {.limit = service->memory_bytes},
        .reply_room = service->reply_bytes ? service->reply_bytes : SIZE_MAX,
    };
    locale_t callers = c_locale_enter(); /* An id may be a real number. */
    budget_use(&context.budget);
    json_error_t fault;
    json_t *value = json_parse(message, cancelled, &fault);
    *reply = NULL;
    bool whole = value && (json_is_array(value) ? answer_batch(&context, value, reply)
                                                : answer_request(&context, value, reply));
    budget_use(NULL);
    summary->memory = context.budget.peak;

    if (is_over_limit(&context)) {
        free(*reply);
        whole = refuse_whole(&context, value, reply);
    } else if (!value) {
        whole = reply_with(&context, parse_failure(&fault, line), reply);
    }
    note_id(summary, json_object_get(value, "id"));
    if (json_is_array(value))
        summary->method = "batch";
    json_decref(value);
    c_locale_leave(callers);
    return whole;
}

char *rpc_refusal(enum rpc_code code, const char *message, size_t line)
{
    return dump(failure(NULL, code, message, line));
}
