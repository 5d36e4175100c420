/* Every event ends in `advance`, which does whatever the connection's state now allows.
 *
 * Back-pressure: while a client has too many requests in hand or too many replies unread, no more
 * of its input is framed or read, and so its writes block.
 *
 * The end of input does not mean that the client has left: it may be waiting for its replies. So
 * while a socket is not being read, a timer asks whether anyone is still there. */
#include "daemon/connection.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

#include "daemon/lines.h"
#include "daemon/listener.h"

enum {
    MAX_PENDING_REQUESTS = 64,
    MAX_UNSENT_BYTES = 4 * 1024 * 1024,
    WATCH_MS = 250,
    GRACE_MS = 3000, /* For a client to take its last replies when the daemon stops. */
};

struct connection {
    union socket_handle socket;
    uv_timer_t watch;
    uv_shutdown_t shutdown;
    struct connections *owner;
    LIST_ENTRY(connection) link;
    struct lane lane;

    struct lines lines;
    char *chunk;          /* The last read, */
    struct span unframed; /* and what is left of it. */
    unsigned pending_requests, pending_writes, open_handles;
    size_t pending_bytes;
    unsigned grace_used_ms;

    bool reading;
    bool input_ended;
    bool finishing;     /* New input is dropped. */
    bool dropped_input; /* And there was some. */
    bool shut_down;
    bool closed;
};

struct request {
    struct job job; /* First. */
    struct connection *connection;
    const struct rpc_service *service;
    char *message;
    size_t length, line;
    char *reply;
    bool answered;
};

struct reply {
    uv_write_t write; /* First. */
    char *text;
};

static void advance(struct connection *connection);

static void free_if_unused(struct connection *connection)
{
    if (connection->open_handles || connection->pending_requests)
        return;
    struct connections *owner = connection->owner;
    LIST_REMOVE(connection, link);
    lines_clear(&connection->lines);
    free(connection->chunk);
    free(connection);
    if (LIST_EMPTY(&owner->all))
        owner->on_empty(owner);
}

static void on_closed(uv_handle_t *handle)
{
    struct connection *connection = handle->data;
    connection->open_handles--;
    free_if_unused(connection);
}

static void close_connection(struct connection *connection)
{
    if (connection->closed)
        return;
    connection->closed = true;
    connection->owner->open_count--;
    pool_cancel(connection->owner->pool, &connection->lane);
    uv_close(&connection->socket.handle, on_closed);
    uv_close((uv_handle_t *)&connection->watch, on_closed);
}

static void on_written(uv_write_t *write, int status)
{
    struct reply *reply = (struct reply *)write;
    struct connection *connection = write->handle->data;
    free(reply->text);
    free(reply);
    connection->pending_writes--;
    if (status)
        close_connection(connection);
    advance(connection);
}

/* Takes over `text`; NULL stands for a reply that there was no memory for. */
static void send_reply(struct connection *connection, char *text)
{
    char *line = text ? text : RPC_OUT_OF_MEMORY;
    uv_buf_t parts[] = {{.base = line, .len = strlen(line)}, {.base = "\n", .len = 1}};
    struct reply *reply = connection->closed ? NULL : malloc(sizeof *reply);
    if (!reply ||
        uv_write(&reply->write, &connection->socket.stream, parts, COUNT_OF(parts), on_written)) {
        free(text);
        free(reply);
        close_connection(connection);
        return;
    }
    reply->text = text;
    connection->pending_writes++;
}

static void answer(struct job *job)
{
    struct request *request = (struct request *)job;
    struct rpc_service service = *request->service;
    service.worker = job->decoder;
    request->answered = rpc_answer(&service, (struct span){request->message, request->length},
                                   request->line, &job->lane->cancelled, &request->reply);
}

static void on_answered(struct job *job)
{
    struct request *request = (struct request *)job;
    struct connection *connection = request->connection;
    connection->pending_requests--;
    connection->pending_bytes -= request->length;
    if (request->reply || !request->answered)
        send_reply(connection, request->reply);
    free(request->message);
    free(request);
    advance(connection);
    free_if_unused(connection);
}

static void submit_line(struct connection *connection)
{
    struct request *request = malloc(sizeof *request);
    if (!request) {
        lines_clear(&connection->lines);
        send_reply(connection, NULL);
        return;
    }
    *request = (struct request){
        .job = {.run = answer, .done = on_answered},
        .connection = connection,
        .service = connection->owner->service,
        .line = connection->lines.number,
    };
    request->message = lines_take(&connection->lines, &request->length);
    connection->pending_requests++;
    connection->pending_bytes += request->length;
    pool_submit(connection->owner->pool, &connection->lane, &request->job);
}

static void refuse_long_line(struct connection *connection)
{
    char why[120];
    snprintf(why, sizeof why,
             "the request on line %zu is longer than %zu bytes (--max-request-bytes)",
             connection->lines.number, connection->lines.limit);
    send_reply(connection, rpc_refusal(RPC_OVER_LIMIT, why, connection->lines.number));
}

static bool has_room(const struct connection *connection)
{
    return !connection->closed && connection->pending_requests < MAX_PENDING_REQUESTS &&
           connection->pending_bytes < connection->lines.limit &&
           uv_stream_get_write_queue_size(&connection->socket.stream) < MAX_UNSENT_BYTES;
}

static void frame_input(struct connection *connection)
{
    while (connection->unframed.length && has_room(connection)) {
        switch (lines_feed(&connection->lines, &connection->unframed)) {
        case FRAME_NONE:
            break;
        case FRAME_MESSAGE:
            submit_line(connection);
            break;
        case FRAME_TOO_LONG:
            refuse_long_line(connection);
            break;
        case FRAME_NO_MEMORY:
            send_reply(connection, NULL);
            break;
        }
    }
    if (!connection->unframed.length) {
        free(connection->chunk);
        connection->chunk = NULL;
    }
}

static void on_allocate(uv_handle_t *handle, size_t size, uv_buf_t *buffer)
{
    (void)handle;
    buffer->base = malloc(size);
    buffer->len = buffer->base ? size : 0;
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer)
{
    struct connection *connection = stream->data;
    connection->chunk = buffer->base;
    if (count == UV_EOF) {
        connection->input_ended = true;
        if (!connection->finishing)
            connection->unframed = span_of("\n"); /* The last line may lack its own. */
    } else if (count < 0) {
        close_connection(connection);
    } else if (connection->finishing) {
        connection->dropped_input |= count > 0;
    } else {
        connection->unframed = (struct span){buffer->base, (size_t)count};
    }
    advance(connection);
}

/* TCP shows a closed peer and a half-closed one alike until something is sent to it. A space does
 * no harm, being legal before the next reply. */
static bool peer_left(struct connection *connection)
{
    struct pollfd state = {.events = POLLRDHUP};
    if (uv_fileno(&connection->socket.handle, &state.fd) || poll(&state, 1, 0) < 1)
        return false;
    if (state.revents & (POLLHUP | POLLERR))
        return true;
    if (connection->socket.handle.type != UV_TCP || !connection->pending_requests)
        return false;
    int sent = uv_try_write(&connection->socket.stream, &(uv_buf_t){.base = " ", .len = 1}, 1);
    return sent < 0 && sent != UV_EAGAIN;
}

static void on_watch(uv_timer_t *timer)
{
    struct connection *connection = timer->data;
    if (connection->finishing && !connection->pending_requests)
        connection->grace_used_ms += WATCH_MS;
    if (connection->grace_used_ms >= GRACE_MS || peer_left(connection))
        close_connection(connection);
}

static void set_reading(struct connection *connection, bool reading)
{
    if (reading && !connection->reading) {
        if (uv_read_start(&connection->socket.stream, on_allocate, on_read)) {
            close_connection(connection);
            return;
        }
    } else if (!reading) {
        uv_read_stop(&connection->socket.stream);
    }
    connection->reading = reading;

    if (reading && !connection->finishing)
        uv_timer_stop(&connection->watch);
    else if (!uv_is_active((uv_handle_t *)&connection->watch))
        uv_timer_start(&connection->watch, on_watch, WATCH_MS, WATCH_MS);
}

/* Closing on a client that is still sending resets the connection, and could lose the replies that
 * are on their way. Such a client is sent the end of the stream, and has a while to close. */
static void say_goodbye(struct connection *connection)
{
    if (connection->input_ended || !connection->dropped_input) {
        close_connection(connection);
    } else if (!connection->shut_down) {
        connection->shut_down = true;
        if (uv_shutdown(&connection->shutdown, &connection->socket.stream, NULL))
            close_connection(connection);
    }
}

static void advance(struct connection *connection)
{
    frame_input(connection);
    if (connection->closed)
        return;
    bool framed = !connection->unframed.length;
    set_reading(connection, framed && !connection->input_ended &&
                                (connection->finishing || has_room(connection)));
    if ((connection->input_ended || connection->finishing) && framed &&
        !connection->pending_requests && !connection->pending_writes && !connection->closed)
        say_goodbye(connection);
}

static void turn_away(struct connection *connection)
{
    char why[100];
    snprintf(why, sizeof why, "busy: all %u connections are in use (--max-connections)",
             connection->owner->max_connections);
    send_reply(connection, rpc_refusal(RPC_BUSY, why, 0));
    connection->input_ended = true;
}

bool connections_accept(struct connections *connections, uv_stream_t *listener)
{
    struct connection *connection = calloc(1, sizeof *connection);
    if (!connection)
        return false;
    connection->owner = connections;
    connection->lines.limit = connections->max_request_bytes;
    lane_init(&connection->lane);
    LIST_INSERT_HEAD(&connections->all, connection, link);
    connections->open_count++;

    if (listener->type == UV_TCP) {
        uv_tcp_init(listener->loop, &connection->socket.tcp);
        uv_tcp_nodelay(&connection->socket.tcp, 1);
    } else {
        uv_pipe_init(listener->loop, &connection->socket.pipe, 0);
    }
    uv_timer_init(listener->loop, &connection->watch);
    connection->socket.handle.data = connection->watch.data = connection;
    connection->open_handles = 2;

    if (uv_accept(listener, &connection->socket.stream))
        close_connection(connection);
    else if (connections->open_count > connections->max_connections)
        turn_away(connection);
    advance(connection);
    return true;
}

void connections_finish(struct connections *connections)
{
    for (struct connection *each = LIST_FIRST(&connections->all); each;
         each = LIST_NEXT(each, link)) {
        each->finishing = true;
        advance(each);
    }
}

void connections_abort(struct connections *connections)
{
    for (struct connection *each = LIST_FIRST(&connections->all); each;
         each = LIST_NEXT(each, link))
        close_connection(each);
}
