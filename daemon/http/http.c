/* The daemon keeps its own descriptor of each socket, for three things that libmicrohttpd does not
 * do: notice that a client left while its request was with a worker, end a connection that
 * trickles, and read off what a refused client is still sending, since closing on it would reset
 * the connection and could lose the refusal. */
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "daemon/http/client.h"

enum {
    MAX_UNADMITTED = 1024
};

static void run_library(struct http *http);

static void on_next_run(uv_idle_t *idle)
{
    run_library(idle->data);
}

static void on_events(uv_poll_t *poll, int status, int events)
{
    (void)status;
    (void)events;
    run_library(poll->data);
}

void http_wake(struct http *http)
{
    uv_idle_start(&http->next_run, on_next_run);
}

/* No timeout is set in the library, so it names one only when it has work left over. */
static void run_library(struct http *http)
{
    uv_idle_stop(&http->next_run);
    MHD_run(http->library);
    MHD_UNSIGNED_LONG_LONG timeout;
    if (MHD_get_timeout(http->library, &timeout) == MHD_YES)
        http_wake(http);
}

void http_enter(struct http_client *client, enum http_stage stage)
{
    client->stage = stage;
    client->stage_began = uv_now(client->watch.loop);
}

static int socket_of(const struct http_client *client)
{
    int fd = -1;
    uv_fileno(&client->socket.handle, &fd);
    return fd;
}

static void release_slot(struct http_client *client)
{
    client->http->intake->metrics.connections -= client->admitted;
    client->http->unadmitted += client->admitted;
    client->admitted = false;
}

static void on_closed(uv_handle_t *handle)
{
    struct http_client *client = handle->data;
    if (!--client->open_handles)
        free(client);
}

/* libmicrohttpd must not have it. */
static void close_client(struct http_client *client)
{
    release_slot(client);
    client->http->unadmitted--;
    LIST_REMOVE(client, link);
    uv_close(&client->socket.handle, on_closed);
    uv_close((uv_handle_t *)&client->watch, on_closed);
}

/* libmicrohttpd then finds the connection dead, and lets go of it. */
static void cut(struct http_client *client)
{
    client->cut = true;
    if (client->stage == HTTP_WORKING)
        pool_cancel(client->http->intake->pool, &client->lane);
    shutdown(socket_of(client), SHUT_RDWR);
}

static void on_unwanted(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer)
{
    free(buffer->base);
    if (count < 0)
        close_client(stream->data);
}

static void linger(struct http_client *client)
{
    client->connection = NULL;
    release_slot(client);
    http_enter(client, HTTP_LINGERING);
    shutdown(socket_of(client), SHUT_WR);
    if (client->cut || client->http->unadmitted > MAX_UNADMITTED ||
        uv_read_start(&client->socket.stream, socket_allocate, on_unwanted))
        close_client(client);
}

static void on_connection(void *data, struct MHD_Connection *connection, void **context,
                          enum MHD_ConnectionNotificationCode event)
{
    struct http *http = data;
    if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
        linger(*context);
        return;
    }
    *context = http->arriving;
    http->arriving->connection = connection;
    http->arriving = NULL;
}

/* HTTP cannot tell a client that has closed from one that has only stopped sending. */
static bool has_left(const struct http_client *client)
{
    struct pollfd state = {.fd = socket_of(client), .events = POLLRDHUP};
    if (client->stage == HTTP_ANSWERED || client->stage == HTTP_REPLYING || poll(&state, 1, 0) < 1)
        return false;
    int unread = 0;
    return client->stage == HTTP_WORKING || ioctl(state.fd, FIONREAD, &unread) || !unread;
}

static bool is_overdue(const struct http_client *client, uint64_t waited_ms)
{
    if (client->stage == HTTP_WORKING || client->stage == HTTP_ANSWERED)
        return false;
    /* A slow client may read its refusal only after it has sent everything. */
    if (client->stage == HTTP_LINGERING)
        return (client->http->unadmitted > MAX_UNADMITTED / 2 && waited_ms >= GRACE_MS) ||
               intake_is_overdue(client->http->intake, waited_ms);
    if (client->stage == HTTP_IDLE && intake_needs_slot(client->http->intake, waited_ms))
        return true;
    return ((!client->admitted || client->http->draining) && waited_ms >= GRACE_MS) ||
           intake_is_overdue(client->http->intake, waited_ms);
}

void http_send_refusal(int fd, const char *status, const struct refusal *refusal)
{
    char *body = rpc_refusal(refusal->code, refusal->why, 0);
    if (body)
        dprintf(fd,
                "HTTP/1.1 %s\r\nConnection: close\r\n"
                "Content-Type: application/json\r\nContent-Length: %zu\r\n\r\n%s",
                status, strlen(body), body);
    free(body);
}

static void time_out(struct http_client *client)
{
    struct refusal refusal =
        client->http->draining
            ? refusal_of(RPC_BUSY, "busy: the daemon is stopping, and can wait no longer")
            : refusal_of(RPC_OVER_LIMIT,
                         "the client kept the daemon waiting (--max-client-seconds)");
    intake_record(client->http->intake, client->label, OUTCOME_TIMEOUT, refusal.why);
    client->exchange.timed_out = true;
    /* libmicrohttpd cannot answer in the middle of a body, and has nothing of its own on the way.
     */
    if (client->stage == HTTP_RECEIVING)
        http_send_refusal(socket_of(client), "408 Request Timeout", &refusal);
}

static void on_watch(uv_timer_t *timer)
{
    struct http_client *client = timer->data;
    bool overdue = is_overdue(client, uv_now(timer->loop) - client->stage_began);
    if (client->stage == HTTP_LINGERING) {
        if (overdue)
            close_client(client);
    } else if (!client->cut && (overdue || has_left(client))) {
        if (overdue && client->stage != HTTP_IDLE)
            time_out(client);
        cut(client);
    }
}

/* libmicrohttpd closes the duplicate, even if it refuses it. */
static void hand_over(struct http_client *client, int duplicate)
{
    struct http *http = client->http;
    struct sockaddr_storage peer;
    socklen_t size = sizeof peer;
    http->arriving = client;
    if (getpeername(socket_of(client), (struct sockaddr *)&peer, &size))
        close(duplicate);
    else
        MHD_add_connection(http->library, duplicate, (struct sockaddr *)&peer, size);
    if (http->arriving)
        close_client(client);
    http->arriving = NULL;
    http_wake(http);
}

struct refusal http_accept(struct http *http, const struct listener *listener, int fd,
                           int duplicate)
{
    struct http_client *client = calloc(1, sizeof *client);
    if (!client)
        return refusal_of(RPC_BUSY, "busy: out of memory");
    client->admitted = intake_take_slot(http->intake);
    if (!client->admitted && http->unadmitted >= MAX_UNADMITTED) {
        free(client);
        return intake_no_slot(http->intake);
    }
    client->http = http;
    client->label = intake_label(http->intake, ADDRESS_HTTP);
    http->unadmitted += !client->admitted;
    lane_init(&client->lane);
    LIST_INSERT_HEAD(&http->clients, client, link);

    socket_open(&client->socket, listener, fd); /* If it fails, so does hand_over. */
    uv_timer_init(client->socket.handle.loop, &client->watch);
    client->socket.handle.data = client->watch.data = client;
    client->open_handles = 2;
    uv_timer_start(&client->watch, on_watch, WATCH_MS, WATCH_MS);
    http_enter(client, HTTP_IDLE);

    hand_over(client, duplicate);
    return (struct refusal){0};
}

int http_start(struct http *http, uv_loop_t *loop)
{
    http->library =
        MHD_start_daemon(MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME, 0,
                         NULL, NULL, http_handle, NULL, MHD_OPTION_NOTIFY_CONNECTION, on_connection,
                         http, MHD_OPTION_NOTIFY_COMPLETED, http_completed, NULL,
                         MHD_OPTION_CONNECTION_LIMIT, UINT_MAX, MHD_OPTION_END);
    if (!http->library)
        return UV_ENOMEM;
    uv_idle_init(loop, &http->next_run);
    int error =
        uv_poll_init(loop, &http->events,
                     MHD_get_daemon_info(http->library, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd);
    http->events.data = http->next_run.data = http;
    return error ? error : uv_poll_start(&http->events, UV_READABLE, on_events);
}

void http_drain(struct http *http)
{
    http->draining = true;
    for (struct http_client *each = LIST_FIRST(&http->clients); each; each = LIST_NEXT(each, link))
        http_enter(each, each->stage);
}

void http_abort(struct http *http)
{
    for (struct http_client *each = LIST_FIRST(&http->clients); each; each = LIST_NEXT(each, link))
        cut(each);
}

void http_stop(struct http *http)
{
    if (!http->library)
        return;
    if (uv_is_active((uv_handle_t *)&http->events))
        uv_close((uv_handle_t *)&http->events, NULL);
    MHD_stop_daemon(http->library);
    uv_close((uv_handle_t *)&http->next_run, NULL);
    while (!LIST_EMPTY(&http->clients))
        close_client(LIST_FIRST(&http->clients));
}
