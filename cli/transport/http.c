/* `http://` and `https://`: each request is a POST to the URL's `/rpc`. */
#include <arpa/inet.h>
#include <strings.h>

#include "cli/transport/libcurl.h"
#include "cli/transport/transport.h"
#include "protocol/json_io.h"

struct http_transport {
    struct transport transport;
    struct libcurl curl;
    struct client_options options;
    const char *url;
    bool is_loopback;
    bool may_need_tls; /* It is plain HTTP, and has had no answer yet. */
    struct curl_slist headers[2];
    CURL *handle; /* Holds the connection; NULL without one. */
    char fault[CURL_ERROR_SIZE];
};

/* NULL if the URL has no such part. */
static const char *url_part(struct arena *arena, const struct libcurl *curl, CURLU *url,
                            CURLUPart part)
{
    char *text = NULL;
    const char *copy = curl->url_get(url, part, &text, 0) ? NULL : arena_printf(arena, "%s", text);
    curl->free(text);
    return copy;
}

static bool is_loopback(const char *host)
{
    struct in_addr ip;
    if (inet_pton(AF_INET, host, &ip) == 1)
        return ntohl(ip.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return !strcasecmp(host, "localhost") || !strcmp(host, "[::1]");
}

/* Returns NULL, or why the URL is refused. */
static const char *read_url(struct arena *arena, struct http_transport *self, const char *text)
{
    self->may_need_tls = !strncasecmp(text, "http://", strlen("http://"));
    if (!self->may_need_tls && strncasecmp(text, "https://", strlen("https://")) != 0)
        return "a URL starts with http:// or https://";
    if (strpbrk(text, "?#@"))
        return "a URL has no user, query or fragment; give a token with `--token-file`";
    const char *why = libcurl_load(&self->curl);
    if (why)
        return arena_printf(arena, "a URL needs libcurl: %s", why);

    CURLU *url = self->curl.url();
    const char *host = url && !self->curl.url_set(url, CURLUPART_URL, text, 0)
                           ? url_part(arena, &self->curl, url, CURLUPART_HOST)
                           : NULL;
    self->curl.url_cleanup(url);
    if (!host)
        return "expected http://HOST[:PORT][/PREFIX], or the same with https";
    self->is_loopback = is_loopback(host);
    size_t length = strlen(text);
    while (text[length - 1] == '/')
        length--;
    self->url = arena_printf(arena, "%.*s/rpc", (int)length, text);
    return NULL;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl sets the type. */
static size_t on_body(char *data, size_t size, size_t count, void *exchange)
{
    return exchange_receive(exchange, (struct span){data, size * count}) ? size * count : 0;
}

/* By default, libcurl verifies the certificate and its name, and follows no redirect. That also
 * keeps it to the scheme that read_url has seen. */
static CURL *new_handle(struct http_transport *self)
{
    const struct libcurl *curl = &self->curl;
    CURL *handle = curl->easy_init();
    if (!handle)
        return NULL;
    curl->easy_setopt(handle, CURLOPT_URL, self->url);
    curl->easy_setopt(handle, CURLOPT_HTTPHEADER, self->headers);
    curl->easy_setopt(handle, CURLOPT_USERAGENT, "wavelint/" WAVELINT_VERSION);
    curl->easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl->easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl->easy_setopt(handle, CURLOPT_TIMEOUT, (long)self->options.seconds);
    curl->easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_body);
    curl->easy_setopt(handle, CURLOPT_ERRORBUFFER, self->fault);
    if (self->is_loopback) /* A proxy's loopback is not ours. */
        curl->easy_setopt(handle, CURLOPT_PROXY, "");
    if (self->options.ca_file) {
        curl->easy_setopt(handle, CURLOPT_CAINFO, self->options.ca_file);
        curl->easy_setopt(handle, CURLOPT_CAPATH, NULL);
    }
    return handle;
}

static enum delivery judge_fault(struct http_transport *self, struct round_trip *exchange,
                                 CURLcode code)
{
    const char *fault = *self->fault ? self->fault : self->curl.easy_strerror(code);
    curl_off_t connected_at = 0;
    switch (code) {
    case CURLE_WRITE_ERROR: /* on_body has said why. */
        return DELIVERY_FAILED;
    case CURLE_OPERATION_TIMEDOUT:
        self->curl.easy_getinfo(self->handle, CURLINFO_PRETRANSFER_TIME_T, &connected_at);
        if (connected_at)
            return exchange_timed_out(exchange, self->options.seconds);
        return undelivered(exchange, DELIVERY_UNREACHABLE, fault);
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
        return undelivered(exchange, DELIVERY_UNREACHABLE, fault);
    case CURLE_SSL_CONNECT_ERROR:
        return undelivered(exchange, DELIVERY_UNREACHABLE,
                           arena_printf(&exchange->arena,
                                        "the TLS handshake failed (%s); is the address http://?",
                                        fault));
    case CURLE_PEER_FAILED_VERIFICATION:
        return undelivered(exchange, DELIVERY_FAILED,
                           arena_printf(&exchange->arena,
                                        "its TLS certificate is not trusted (%s); `--ca-file` "
                                        "names a private authority",
                                        fault));
    case CURLE_SSL_CACERT_BADFILE:
        return undelivered(
            exchange, DELIVERY_FAILED,
            arena_printf(&exchange->arena, "no PEM certificate can be read (%s)", fault));
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_WEIRD_SERVER_REPLY:
        return undelivered(exchange, DELIVERY_FAILED, "it does not speak HTTP");
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_PARTIAL_FILE:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM:
        return undelivered(exchange, DELIVERY_INTERRUPTED,
                           arena_printf(&exchange->arena, "the connection was closed (%s)%s", fault,
                                        self->may_need_tls ? "; is the address https://?" : ""));
    default:
        return undelivered(exchange, DELIVERY_FAILED, fault);
    }
}

/* A body that is no JSON-RPC error is a proxy's page, and is not shown. */
static const char *daemons_words(struct round_trip *exchange)
{
    json_error_t fault;
    struct span body = {exchange->reply.items, exchange->reply.count};
    json_t *reply = body.length ? json_parse(body, NULL, &fault) : NULL;
    const char *message =
        json_string_value(json_object_get(json_object_get(reply, "error"), "message"));
    message = message ? arena_printf(&exchange->arena, "%s", message) : NULL;
    json_decref(reply);
    return message;
}

static enum delivery judge_status(const struct http_transport *self, struct round_trip *exchange,
                                  long status)
{
    const char *said = daemons_words(exchange);
    const char *why = said ? said : NOT_WAVELINT;
    enum delivery delivery = DELIVERY_FAILED;
    switch (status) {
    case 401:
        why = self->options.token ? "the token is not accepted"
                                  : "it needs a token; use `--token-file` or WAVELINT_TOKEN";
        break;
    case 404:
    case 405:
        why = arena_printf(&exchange->arena, "wavelint is not at %s; check the path", self->url);
        break;
    case 413:
        delivery = DELIVERY_OVER_LIMIT;
        why = said ? said : "the request is larger than the server takes";
        break;
    case 500:
        delivery = said ? DELIVERY_REFUSED : DELIVERY_FAILED;
        break;
    case 502:
    case 503:
    case 504:
        delivery = said ? DELIVERY_BUSY : DELIVERY_INTERRUPTED;
        why = said ? said : "no daemon answers behind the proxy";
        break;
    default:
        if (status / 100 == 3)
            why = "a redirect is not followed; name the final address";
    }
    return undelivered(exchange, delivery,
                       arena_printf(&exchange->arena, "%s (HTTP %ld)", why, status));
}

static enum delivery post(struct transport *transport, struct round_trip *exchange)
{
    struct http_transport *self = (struct http_transport *)transport;
    const struct libcurl *curl = &self->curl;
    if (!self->handle)
        self->handle = new_handle(self);
    if (!self->handle)
        return undelivered(exchange, DELIVERY_FAILED, "out of memory");
    curl->easy_setopt(self->handle, CURLOPT_POSTFIELDSIZE_LARGE,
                      (curl_off_t)exchange->request.length);
    curl->easy_setopt(self->handle, CURLOPT_POSTFIELDS, exchange->request.data);
    curl->easy_setopt(self->handle, CURLOPT_WRITEDATA, exchange);
    CURLcode code = curl->easy_perform(self->handle);

    long status = 0;
    curl_off_t retry_after = 0;
    curl->easy_getinfo(self->handle, CURLINFO_RESPONSE_CODE, &status);
    curl->easy_getinfo(self->handle, CURLINFO_RETRY_AFTER, &retry_after);
    self->may_need_tls &= !status;
    if (retry_after > 0)
        exchange->retry_after = retry_after < UINT32_MAX ? (uint32_t)retry_after : UINT32_MAX;
    /* A server that refuses a request may hang up before all of it is sent. */
    if (code && status < 300)
        return judge_fault(self, exchange, code);
    return status == 200 ? DELIVERY_ANSWERED : judge_status(self, exchange, status);
}

static void hang_up(struct transport *transport)
{
    struct http_transport *self = (struct http_transport *)transport;
    self->curl.easy_cleanup(self->handle);
    self->handle = NULL;
}

struct transport *http_transport(struct arena *arena, const char *url,
                                 struct client_options options, const char **why)
{
    struct http_transport *self = ARENA_NEW(arena, struct http_transport, 1);
    self->transport = (struct transport){.send = post, .hang_up = hang_up};
    self->options = options;
    self->headers[0].data = arena_printf(arena, "Content-Type: application/json");
    if (options.token) {
        self->headers[0].next = &self->headers[1];
        self->headers[1].data = arena_printf(arena, "Authorization: Bearer %s", options.token);
    }
    *why = read_url(arena, self, url);
    return *why ? NULL : &self->transport;
}
