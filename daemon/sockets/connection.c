/* Every event ends in `advance`, which does whatever the connection's state now allows.
 *
 * Back-pressure: while a client has too many requests in hand or too many replies unread, no more
 * of its input is framed or read, and so its writes block. Unread replies also hold back the
 * requests in hand, each of which could add a long one.
 *
 * The end of input does not mean that the client has left: it may be waiting for its replies. So
 * while a socket is not being read, a timer asks whether anyone is still there. The same timer
 * closes on a client that keeps the daemon waiting. */
#include "daemon/sockets/connection.h"

#include <poll.h>
#include <stdlib.h>

#include "daemon/sockets/lines.h"

enum {
    MAX_PENDING_REQUESTS = 64,
    MAX_UNSENT_BYTES = 4 * 1024 * 1024,
};

struct connection {
    union socket_handle socket;
    uv_timer_t watch;
    uv_shutdown_t shutdown;
    struct intake *intake;
    LIST_ENTRY(connection) link;
    struct lane lane;
    struct client_label label;

    struct lines lines;
    char *chunk;          /* The last read, */
    struct span unframed; /* and what is left of it. */
    unsigned pending_requests, pending_writes, open_handles;
    size_t pending_bytes;
    unsigned grace_used_ms;
    uint64_t input_awaited, output_awaited; /* Since when, by uv_now. */

    bool reading;
    bool input_ended;
    bool finishing;     /* New input is dropped. */
    bool dropped_input; /* And there was some. */
    bool shut_down;
    bool closed;
};

struct line_request {
    struct request request; /* First. */
    struct connection *connection;
};

struct reply {
    uv_write_t write; /* First. */
    char *text;
    size_t length;
};

static void advance(struct connection *connection);

static void free_if_unused(struct connection *connection)
{
    if (connection->open_handles || connection->pending_requests)
        return;
    struct intake *intake = connection->intake;
    LIST_REMOVE(connection, link);
    free(connection->chunk);
    free(connection);
    intake_release(intake);
}

static uint64_t now(const struct connection *connection)
{
    return uv_now(connection->watch.loop);
}

static void drop_line(struct connection *connection)
{
    connection->intake->metrics.buffered_bytes -= connection->lines.line.length;
    lines_drop(&connection->lines);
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
    connection->intake->metrics.connections--;
    drop_line(connection);
    pool_cancel(connection->intake->pool, &connection->lane);
    uv_close(&connection->socket.handle, on_closed);
    uv_close((uv_handle_t *)&connection->watch, on_closed);
}

static void on_written(uv_write_t *write, int status)
{
    struct reply *reply = (struct reply *)write;
    struct connection *connection = write->handle->data;
    connection->intake->metrics.buffered_bytes -= reply->length;
    connection->output_awaited = now(connection);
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
    reply->length = parts[0].len;
    connection->intake->metrics.buffered_bytes += reply->length;
    if (!connection->pending_writes++)
        connection->output_awaited = now(connection);
}

static void on_answered(struct request *request)
{
    struct connection *connection = ((struct line_request *)request)->connection;
    connection->pending_requests--;
    connection->pending_bytes -= request->length;
    if (!connection->lines.mid_line)
        connection->input_awaited = now(connection);
    if (request->reply || !request->answered)
        send_reply(connection, request->reply);
    free(request);
    advance(connection);
    free_if_unused(connection);
}

static void refuse(struct connection *connection, const struct refusal *refusal)
{
    drop_line(connection);
    intake_record(connection->intake, connection->label, outcome_of_code(refusal->code),
                  refusal->why);
    send_reply(connection, rpc_refusal(refusal->code, refusal->why, connection->lines.number));
}

static struct refusal submit_line(struct connection *connection)
{
    struct refusal refusal = intake_queue_refusal(connection->intake);
    if (refusal.code)
        return refusal;
    struct line_request *whole = malloc(sizeof *whole);
    if (!whole)
        return refusal_of(RPC_INTERNAL_ERROR, "out of memory");
    whole->connection = connection;
    struct request *request = &whole->request;
    *request = (struct request){
        .done = on_answered, .client = connection->label, .line = connection->lines.number};
    request->message = lines_take(&connection->lines, &request->length);
    connection->pending_requests++;
    connection->pending_bytes += request->length;
    intake_submit(connection->intake, &connection->lane, request);
    return refusal;
}

static bool is_behind(const struct connection *connection)
{
    return uv_stream_get_write_queue_size(&connection->socket.stream) >= MAX_UNSENT_BYTES;
}

/* When the daemon as a whole is short of room, a client that has anything in hand waits for that.
 */
static bool has_room(const struct connection *connection)
{
    const struct intake *intake = connection->intake;
    if (connection->closed)
        return false;
    if (intake_is_tight(intake) || intake->metrics.queued >= intake->limits.queue)
        return !connection->pending_requests && !connection->pending_writes;
    return connection->pending_requests < MAX_PENDING_REQUESTS &&
           connection->pending_bytes < connection->lines.limit && !is_behind(connection);
}

/* Takes input as far as the end of one line. */
static struct refusal feed_line(struct connection *connection)
{
    struct lines *lines = &connection->lines;
    size_t before = lines->line.length;
    enum frame frame = lines_feed(lines, &connection->unframed);
    size_t after = lines->line.length;
    struct refusal refusal =
        intake_bytes_refusal(connection->intake, after > before ? after - before : 0, after);
    connection->intake->metrics.buffered_bytes += after - before;

    if (frame == FRAME_TOO_LONG)
        return refusal_of(RPC_OVER_LIMIT,
                          "the request on line %zu is longer than %zu bytes (--max-request-bytes)",
                          lines->number, lines->limit);
    if (frame == FRAME_NO_MEMORY)
        return refusal_of(RPC_INTERNAL_ERROR, "out of memory");
    return frame == FRAME_MESSAGE && !refusal.code ? submit_line(connection) : refusal;
}

static void frame_input(struct connection *connection)
{
    while (connection->unframed.length && has_room(connection)) {
        bool was_mid_line = connection->lines.mid_line;
        struct refusal refusal = feed_line(connection);
        if (refusal.code)
            refuse(connection, &refusal);
        /* Only a line's first and last bytes wind the clock, so a trickle gains nothing. */
        if (!was_mid_line || !connection->lines.mid_line)
            connection->input_awaited = now(connection);
    }
    if (!connection->unframed.length) {
        free(connection->chunk);
        connection->chunk = NULL;
    }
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

static bool is_too_slow(const struct connection *connection)
{
    const struct intake *intake = connection->intake;
    return (connection->pending_writes &&
            intake_is_overdue(intake, now(connection) - connection->output_awaited)) ||
           (connection->lines.mid_line &&
            intake_is_overdue(intake, now(connection) - connection->input_awaited));
}

/* An idle client is told "busy", for it may be sending a request that is worth sending again. */
static struct refusal reason_to_close(const struct connection *connection)
{
    const struct intake *intake = connection->intake;
    if (is_too_slow(connection))
        return refusal_of(RPC_OVER_LIMIT,
                          "the client kept the daemon waiting for %u s (--max-client-seconds)",
                          intake->limits.client_seconds);
    if (connection->lines.mid_line || connection->pending_requests || connection->pending_writes)
        return (struct refusal){0};
    uint64_t idle_ms = now(connection) - connection->input_awaited;
    if (intake_is_overdue(intake, idle_ms))
        return refusal_of(RPC_BUSY, "busy: closed after %u idle seconds (--max-client-seconds)",
                          intake->limits.client_seconds);
    return intake_needs_slot(intake, idle_ms) ? intake->crowding : (struct refusal){0};
}

static void time_out(struct connection *connection)
{
    struct refusal refusal = reason_to_close(connection);
    if (!refusal.code)
        return;
    if (refusal.code != RPC_BUSY)
        intake_record(connection->intake, connection->label, OUTCOME_TIMEOUT, refusal.why);
    send_reply(connection, rpc_refusal(refusal.code, refusal.why, 0));
    close_connection(connection);
}

static void on_watch(uv_timer_t *timer)
{
    struct connection *connection = timer->data;
    bool attending = connection->reading && !connection->finishing;
    if (!attending)
        connection->input_awaited = now(connection);
    if (connection->finishing && !connection->pending_requests)
        connection->grace_used_ms += WATCH_MS;
    if (connection->grace_used_ms >= GRACE_MS || (!attending && peer_left(connection)))
        close_connection(connection);
    else
        time_out(connection);
}

static void set_reading(struct connection *connection, bool reading)
{
    if (reading && !connection->reading) {
        if (uv_read_start(&connection->socket.stream, socket_allocate, on_read)) {
            close_connection(connection);
            return;
        }
    } else if (!reading) {
        uv_read_stop(&connection->socket.stream);
    }
    connection->reading = reading;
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
    pool_pause(connection->intake->pool, &connection->lane,
               is_behind(connection) && !connection->finishing);
    bool framed = !connection->unframed.length;
    set_reading(connection, framed && !connection->input_ended &&
                                (connection->finishing || has_room(connection)));
    if ((connection->input_ended || connection->finishing) && framed &&
        !connection->pending_requests && !connection->pending_writes && !connection->closed)
        say_goodbye(connection);
}

struct refusal connections_accept(struct connections *connections, const struct listener *listener,
                                  int fd)
{
    struct intake *intake = connections->intake;
    struct connection *connection = calloc(1, sizeof *connection);
    if (!connection)
        return refusal_of(RPC_BUSY, "busy: out of memory");
    if (!intake_take_slot(intake)) {
        free(connection);
        return intake_no_slot(intake);
    }
    connection->intake = intake;
    connection->label = intake_label(intake, listener->address.kind);
    connection->lines.limit = intake->limits.request_bytes;
    intake->holds++;
    lane_init(&connection->lane);
    LIST_INSERT_HEAD(&connections->all, connection, link);

    bool opened = socket_open(&connection->socket, listener, fd);
    uv_timer_init(connection->socket.handle.loop, &connection->watch);
    connection->socket.handle.data = connection->watch.data = connection;
    connection->open_handles = 2;
    connection->input_awaited = now(connection);
    uv_timer_start(&connection->watch, on_watch, WATCH_MS, WATCH_MS);

    if (!opened)
        close_connection(connection);
    advance(connection);
    return (struct refusal){0};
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
