#include "protocol/rpc.h"

#include <stdio.h>
#include <stdlib.h>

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
        json_object_set_new(error, "data", json_pack("{s:I}", "line", (json_int_t)line));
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
    json_t *reply = failure(NULL, RPC_PARSE_ERROR, message, line);
    json_t *data = json_object_get(json_object_get(reply, "error"), "data");
    json_object_set_new(data, "column", json_integer(fault->column));
    return reply;
}

void rpc_fail(struct rpc_call *call, enum rpc_code code, const char *message)
{
    json_decref(call->error);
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

static json_t *answer_valid(const struct message *message, const json_t *request)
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
                 .summary = message->summary},
    };
    struct rpc_call *call = &dispatch.call;
    unsigned failures = json_failed_allocations();
    enum stop stop = guard_run(&guard, run_method, &dispatch);
    arena_free(&arena);
    if (stop != STOP_NONE || json_failed_allocations() != failures)
        rpc_fail(call, RPC_INTERNAL_ERROR, "out of memory");

    json_t *id = json_object_get(request, "id");
    if (!call->error)
        return response(id, "result", call->result);
    json_decref(call->result);
    return response(id, "error", call->error);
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

/* Takes over `value`. jansson does not check every write, so a failed one could leave a gap. */
static char *dump(json_t *value)
{
    unsigned failures = json_failed_allocations();
    char *text = value ? json_dumps(value, JSON_COMPACT) : NULL;
    json_decref(value);
    if (json_failed_allocations() == failures)
        return text;
    free(text);
    return NULL;
}

/* As rpc_answer. Takes over `answer`, which is NULL if there was no memory for it. */
static bool reply_with(const struct message *message, json_t *answer, char **reply)
{
    message->summary->code = 0;
    note_error(message->summary, answer);
    *reply = dump(answer);
    return *reply;
}

/* As rpc_answer, for one request. */
static bool answer_request(const struct message *message, const json_t *request, char **reply)
{
    json_t *id = json_object_get(request, "id");
    const char *fault = rpc_request_fault(request);
    json_t *answer = fault
                         ? failure(is_id(id) ? id : NULL, RPC_INVALID_REQUEST, fault, message->line)
                         : answer_valid(message, request);
    note_error(message->summary, answer);
    if (fault || id) {
        *reply = dump(answer);
        return *reply;
    }
    json_decref(answer);
    *reply = NULL;
    return true;
}

static bool is_too_long(const struct message *message, size_t length)
{
    return message->service->batch_reply_bytes && length > message->service->batch_reply_bytes;
}

/* A short batch can ask for replies of any size, so each becomes text at once, and is counted. */
static bool write_replies(const struct message *message, const json_t *batch, FILE *out)
{
    size_t length = 0;
    for (size_t i = 0; i < json_array_size(batch) && !atomic_load(message->cancelled) &&
                       !is_too_long(message, length);
         i++) {
        char *one;
        if (!answer_request(message, json_array_get(batch, i), &one))
            return false;
        if (!one)
            continue;
        bool written = fputc(length ? ',' : '[', out) != EOF && fputs(one, out) != EOF;
        length += 1 + strlen(one);
        free(one);
        if (!written)
            return false;
    }
    return !length || fputc(']', out) != EOF;
}

static bool answer_batch(const struct message *message, const json_t *batch, char **reply)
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

    char *text = NULL;
    size_t length = 0;
    *reply = NULL;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return false;
    bool whole = write_replies(message, batch, out);
    whole = !fclose(out) && text && whole;
    if (whole && length && !is_too_long(message, length)) {
        *reply = text;
        return true;
    }
    free(text);
    if (!whole || !length)
        return whole;
    snprintf(why, sizeof why,
             "the replies to the batch are longer than %zu bytes (--max-buffered-bytes)",
             message->service->batch_reply_bytes);
    return reply_with(message, failure(NULL, RPC_OVER_LIMIT, why, message->line), reply);
}

bool rpc_answer(const struct rpc_service *service, struct span message, size_t line,
                const atomic_bool *cancelled, char **reply)
{
    struct rpc_summary unwanted = {0};
    struct rpc_summary *summary = service->summary ? service->summary : &unwanted;
    struct message context = {service, cancelled, guard_now(), line, summary};
    json_error_t fault;
    json_t *value = json_parse(message, cancelled, &fault);
    if (!value)
        return reply_with(&context, parse_failure(&fault, line), reply);

    bool whole = json_is_array(value) ? answer_batch(&context, value, reply)
                                      : answer_request(&context, value, reply);
    note_id(summary, json_object_get(value, "id"));
    if (json_is_array(value))
        summary->method = "batch";
    json_decref(value);
    return whole;
}

char *rpc_refusal(enum rpc_code code, const char *message, size_t line)
{
    return dump(failure(NULL, code, message, line));
}
