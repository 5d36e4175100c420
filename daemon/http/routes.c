/* What each HTTP request is answered. Every refusal has a JSON-RPC error as its body. */
#include <stdlib.h>

#include "daemon/http/client.h"

#define JSON_TYPE "application/json"
#define TEXT_TYPE "text/plain; charset=utf-8"
#define METRICS_TYPE "text/plain; version=0.0.4; charset=utf-8"

struct route {
    const char *path;
    const char *methods;
    bool is_public;
    enum MHD_Result (*answer)(struct http_client *client); /* NULL for the one that takes a body. */
};

static const char *header(const struct http_client *client, const char *name)
{
    return MHD_lookup_connection_value(client->connection, MHD_HEADER_KIND, name);
}

static void add_headers(const struct http_client *client, struct MHD_Response *response,
                        unsigned status)
{
    if (status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE,
                                "Bearer realm=\"wavelint\"");
    if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, client->exchange.route->methods);
    if (status == MHD_HTTP_SERVICE_UNAVAILABLE)
        MHD_add_response_header(response, MHD_HTTP_HEADER_RETRY_AFTER, "1");
    if (!client->admitted || client->http->draining)
        MHD_add_response_header(response, MHD_HTTP_HEADER_CONNECTION, "close");
}

/* Takes over `text`; NULL stands for a body that there was no memory for. */
static enum MHD_Result respond(struct http_client *client, unsigned status, const char *type,
                               char *text)
{
    size_t length = text ? strlen(text) : 0;
    struct MHD_Response *response =
        text ? MHD_create_response_from_buffer(length, text, MHD_RESPMEM_MUST_FREE) : NULL;
    if (!response) {
        free(text);
        return MHD_NO;
    }
    struct metrics *metrics = &client->http->intake->metrics;
    metrics->buffered_bytes += length - client->exchange.reply_bytes;
    client->exchange.reply_bytes = length;
    http_enter(client, HTTP_REPLYING);

    if (length)
        MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    add_headers(client, response, status);
    enum MHD_Result result = MHD_queue_response(client->connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result refuse_as(struct http_client *client, unsigned status, enum rpc_code code,
                                 const char *why)
{
    bool denied = status == MHD_HTTP_UNAUTHORIZED || status == MHD_HTTP_FORBIDDEN;
    intake_record(client->http->intake, client->label,
                  denied ? OUTCOME_DENIED : outcome_of_code(code), why);
    return respond(client, status, JSON_TYPE, rpc_refusal(code, why, 0));
}

static unsigned status_of(int code)
{
    if (code == RPC_BUSY)
        return MHD_HTTP_SERVICE_UNAVAILABLE;
    return code == RPC_OVER_LIMIT ? MHD_HTTP_CONTENT_TOO_LARGE : MHD_HTTP_INTERNAL_SERVER_ERROR;
}

static enum MHD_Result refuse(struct http_client *client, const struct refusal *refusal)
{
    return refuse_as(client, status_of(refusal->code), refusal->code, refusal->why);
}

static enum MHD_Result answer_health(struct http_client *client)
{
    if (client->http->draining)
        return respond(client, MHD_HTTP_SERVICE_UNAVAILABLE, TEXT_TYPE, strdup("stopping\n"));
    return respond(client, MHD_HTTP_OK, TEXT_TYPE, strdup("ok\n"));
}

static enum MHD_Result answer_metrics(struct http_client *client)
{
    const struct intake *intake = client->http->intake;
    return respond(client, MHD_HTTP_OK, METRICS_TYPE,
                   metrics_text(&intake->metrics, cache_count(client->http->cache),
                                intake->log ? log_dropped(intake->log) : 0));
}

static const struct route *route_of(const char *path)
{
    static const struct route routes[] = {
        {"/rpc", "POST", false, NULL},
        {"/healthz", "GET, HEAD", true, answer_health},
        {"/metrics", "GET, HEAD", false, answer_metrics},
    };
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        if (!strcmp(path, routes[i].path))
            return &routes[i];
    }
    return NULL;
}

static bool takes_method(const struct route *route, const char *method)
{
    if (!route->answer)
        return !strcmp(method, MHD_HTTP_METHOD_POST);
    return !strcmp(method, MHD_HTTP_METHOD_GET) || !strcmp(method, MHD_HTTP_METHOD_HEAD);
}

/* A browser sends Origin with every POST. A page whose own name was pointed at this machine may
 * read without it, but sends that name as the Host. */
static bool may_be_web_page(const struct http_client *client)
{
    const char *host = header(client, MHD_HTTP_HEADER_HOST);
    return header(client, MHD_HTTP_HEADER_ORIGIN) || (host && !authority_is_loopback(host));
}

static struct refusal size_refusal(const struct intake *intake, size_t more, size_t total)
{
    if (total > intake->limits.request_bytes)
        return refusal_of(RPC_OVER_LIMIT,
                          "the request is longer than %u bytes (--max-request-bytes)",
                          intake->limits.request_bytes);
    return intake_bytes_refusal(intake, more, total);
}

/* What can be told before the body is read. */
static struct refusal early_refusal(const struct http_client *client)
{
    const struct intake *intake = client->http->intake;
    if (client->http->draining)
        return refusal_of(RPC_BUSY, "busy: the daemon is stopping");
    const char *declared = header(client, MHD_HTTP_HEADER_CONTENT_LENGTH);
    size_t length = declared ? strtoull(declared, NULL, 10) : 0;
    struct refusal refusal = size_refusal(intake, length, length);
    if (!refusal.code && !client->admitted)
        return intake_no_slot(intake);
    return refusal.code ? refusal : intake_queue_refusal(intake);
}

static enum MHD_Result begin(struct http_client *client, const char *path, const char *method)
{
    struct http *http = client->http;
    const struct route *route = route_of(path);
    client->exchange.route = route;
    http_enter(client, HTTP_RECEIVING);
    if (!route)
        return refuse_as(client, MHD_HTTP_NOT_FOUND, RPC_INVALID_REQUEST,
                         "the paths are /rpc, /healthz and /metrics");
    if (!takes_method(route, method))
        return refuse_as(client, MHD_HTTP_METHOD_NOT_ALLOWED, RPC_INVALID_REQUEST,
                         "/rpc takes POST; /healthz and /metrics take GET");
    if (!route->is_public && http->token &&
        !token_admits(http->token, header(client, MHD_HTTP_HEADER_AUTHORIZATION)))
        return refuse_as(client, MHD_HTTP_UNAUTHORIZED, RPC_DENIED,
                         "the bearer token is missing or wrong (--token-file)");
    if (!route->is_public && !http->token && may_be_web_page(client))
        return refuse_as(client, MHD_HTTP_FORBIDDEN, RPC_DENIED,
                         "without --token-file, a request must have a loopback Host and no Origin");
    if (route->answer)
        return MHD_YES;

    struct refusal refusal = early_refusal(client);
    if (refusal.code)
        return refuse(client, &refusal);
    client->exchange.holds = true;
    http->intake->holds++;
    return MHD_YES;
}

static void drop_body(struct http_client *client)
{
    struct bytes *body = &client->exchange.body;
    client->http->intake->metrics.buffered_bytes -= body->length;
    bytes_clear(body);
}

/* libmicrohttpd cannot answer in the middle of a body, so the rest of a refused one is read off. */
static void receive(struct http_client *client, struct span part)
{
    struct exchange *exchange = &client->exchange;
    struct intake *intake = client->http->intake;
    if (exchange->route->answer)
        return;
    exchange->received += part.length;
    struct refusal refusal = size_refusal(intake, part.length, exchange->received);
    if (!refusal.code && exchange->refusal.code)
        return;
    if (!refusal.code && !bytes_append(&exchange->body, part))
        refusal = refusal_of(RPC_INTERNAL_ERROR, "out of memory");
    if (refusal.code) {
        exchange->refusal = refusal;
        drop_body(client);
    } else {
        intake->metrics.buffered_bytes += part.length;
    }
}

static void on_answered(struct request *request)
{
    struct http_client *client = (struct http_client *)request;
    client->exchange.reply_bytes = request->reply ? strlen(request->reply) : 0;
    client->http->intake->metrics.buffered_bytes += client->exchange.reply_bytes;
    http_enter(client, HTTP_ANSWERED);
    MHD_resume_connection(client->connection);
    http_wake(client->http);
}

static enum MHD_Result submit(struct http_client *client)
{
    struct exchange *exchange = &client->exchange;
    struct intake *intake = client->http->intake;
    if (!exchange->refusal.code)
        exchange->refusal = intake_queue_refusal(intake);
    if (exchange->refusal.code) {
        drop_body(client);
        return refuse(client, &exchange->refusal);
    }
    exchange->request = (struct request){.done = on_answered,
                                         .client = client->label,
                                         .message = exchange->body.data,
                                         .length = exchange->body.length,
                                         .line = 1};
    exchange->body = (struct bytes){0};
    http_enter(client, HTTP_WORKING);
    MHD_suspend_connection(client->connection);
    intake_submit(intake, &client->lane, &exchange->request);
    return MHD_YES;
}

static enum MHD_Result send_answer(struct http_client *client)
{
    struct request *request = &client->exchange.request;
    if (!request->answered)
        return respond(client, MHD_HTTP_INTERNAL_SERVER_ERROR, JSON_TYPE,
                       strdup(RPC_OUT_OF_MEMORY));
    char *reply = request->reply;
    request->reply = NULL;
    if (!reply)
        return respond(client, MHD_HTTP_NO_CONTENT, JSON_TYPE, strdup(""));
    return respond(client,
                   request->summary.refused ? status_of(request->summary.code) : MHD_HTTP_OK,
                   JSON_TYPE, reply);
}

enum MHD_Result http_handle(void *unused, struct MHD_Connection *connection, const char *path,
                            const char *method, const char *version, const char *part,
                            size_t *part_size, void **context)
{
    (void)unused;
    (void)version;
    struct http_client *client =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    *context = client;
    if (client->cut)
        return MHD_NO;
    if (client->stage == HTTP_IDLE)
        return begin(client, path, method);
    if (client->stage == HTTP_ANSWERED)
        return send_answer(client);
    if (client->stage != HTTP_RECEIVING)
        return MHD_YES;
    if (*part_size) {
        receive(client, (struct span){part, *part_size});
        *part_size = 0;
        return MHD_YES;
    }
    return client->exchange.route->answer ? client->exchange.route->answer(client) : submit(client);
}

void http_completed(void *unused, struct MHD_Connection *connection, void **context,
                    enum MHD_RequestTerminationCode reason)
{
    (void)unused;
    (void)connection;
    (void)reason;
    struct http_client *client = *context;
    if (!client)
        return;
    struct exchange *exchange = &client->exchange;
    struct intake *intake = client->http->intake;
    bool held = exchange->holds;
    if (held && client->stage == HTTP_RECEIVING && !exchange->timed_out)
        intake_record(intake, client->label, OUTCOME_CANCELLED, "the request did not arrive whole");
    drop_body(client);
    free(exchange->request.reply);
    intake->metrics.buffered_bytes -= exchange->reply_bytes;
    *exchange = (struct exchange){0};
    http_enter(client, HTTP_IDLE);
    if (held)
        intake_release(intake);
}
