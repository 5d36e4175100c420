/* Every event ends in `advance`, which does whatever the state now allows. While the session is
 * busy or the client leaves its messages unread, no more input is taken, and so its writes block.
 */
#include "lsp/server.h"

#include <stdio.h>
#include <stdlib.h>

#include "daemon/complain.h"
#include "daemon/process.h"
#include "daemon/work/loop.h"
#include "lsp/session.h"
#include "lsp/transport/channel.h"
#include "lsp/transport/framing.h"
#include "lsp/transport/surrogates.h"
#include "protocol/json_io.h"

enum {
    MAX_UNSENT_BYTES = 4 * 1024 * 1024,
    MAX_PARSED_ON_LOOP = 64 * 1024,
    LAST_WRITE_TICKS = 6, /* For the client to take its last messages. */
};

struct server {
    struct job parse_job; /* First. */
    struct lane parse_lane;
    bool parsing;
    json_t *parsed;
    json_error_t parse_error;

    uv_loop_t loop;
    uv_timer_t ticker;
    unsigned ticks_since_end;
    struct pool pool;
    struct channel channel;
    struct framing framing;
    struct session session;
    bool stopped;
};

static void send_message(void *data, const json_t *message)
{
    struct server *server = data;
    unsigned failures = json_failed_allocations();
    char *body = json_dumps(message, JSON_COMPACT), *framed;
    int length = body && json_failed_allocations() == failures
                     ? asprintf(&framed, "Content-Length: %zu\r\n\r\n%s", strlen(body), body)
                     : -1;
    free(body);
    if (length >= 0) {
        channel_write(&server->channel, framed, (size_t)length);
    } else {
        complain("out of memory");
        server->channel.output_failed = true;
    }
}

static void parse(struct job *job)
{
    struct server *server = (struct server *)job;
    const text_buffer *body = &server->framing.body;
    replace_non_characters(body->items, body->count);
    server->parsed =
        json_parse((struct span){body->items, body->count}, NULL, &server->parse_error);
}

static void hand_over(struct server *server)
{
    if (!server->parsed)
        send_error(
            &server->session.outbox, NULL, RPC_PARSE_ERROR,
            arena_printf(&server->framing.arena, "malformed JSON: %s", server->parse_error.text));
    else if (!server->session.ended)
        session_receive(&server->session, server->parsed);
    json_decref(server->parsed);
    framing_reset(&server->framing);
}

static void take_input(struct server *server)
{
    enum framed framed = framing_feed(&server->framing, &server->channel.unread);
    if (framed == FRAMED_MESSAGE && server->framing.body.count > MAX_PARSED_ON_LOOP) {
        server->parsing = true;
        pool_submit(&server->pool, &server->parse_lane, &server->parse_job);
    } else if (framed == FRAMED_MESSAGE) {
        parse(&server->parse_job);
        hand_over(server);
    } else if (framed != FRAMED_NOTHING) {
        const char *why = framed == FRAMED_TOO_LONG
                              ? "a message is larger than 256 MiB"
                              : "a message does not start with `Content-Length: N`";
        complain("%s", why);
        send_error(&server->session.outbox, NULL, RPC_PARSE_ERROR, why);
        session_end(&server->session, false);
    }
}

static void advance(void *data)
{
    struct server *server = data;
    struct channel *channel = &server->channel;
    struct session *session = &server->session;
    if (server->stopped)
        return;
    while (session_advance(session) && !server->parsing && !channel->output_failed &&
           channel->unsent_bytes < MAX_UNSENT_BYTES) {
        channel_read(channel);
        if (channel->input_ended)
            session_end(session, true);
        else if (channel->unread.length)
            take_input(server);
        else
            break;
    }
    if (channel->output_failed)
        session_end(session, false);
    server->stopped = session->ended && !session->workspace.task_count && !server->parsing &&
                      (!channel->unsent_bytes || server->ticks_since_end >= LAST_WRITE_TICKS);
    if (server->stopped)
        uv_stop(&server->loop);
}

static void on_parsed(struct job *job)
{
    struct server *server = (struct server *)job;
    server->parsing = false;
    hand_over(server);
    advance(server);
}

static void on_tick(uv_timer_t *timer)
{
    struct server *server = timer->data;
    server->ticks_since_end += server->session.ended;
    session_tick(&server->session);
    advance(server);
}

static int serve(struct server *server, unsigned workers)
{
    int error = channel_open(&server->channel, &server->loop);
    if (!error)
        error = pool_start(&server->pool, &server->loop, workers);
    if (error)
        return error;
    uv_timer_init(&server->loop, &server->ticker);
    server->ticker.data = server;
    uv_timer_start(&server->ticker, on_tick, 0, TICK_MS);
    uv_run(&server->loop, UV_RUN_DEFAULT);
    pool_stop(&server->pool);
    return 0;
}

bool server_run(unsigned workers, struct compiling compiling)
{
    struct server server = {
        .parse_job = {.run = parse, .done = on_parsed},
        .channel = {.on_event = advance, .data = &server},
    };
    lane_init(&server.parse_lane);
    session_init(&server.session, &server.pool);
    server.session.outbox = (struct outbox){.send = send_message, .data = &server};
    server.session.workspace.on_task_done = advance;
    server.session.workspace.compiling = compiling;
    server.session.workspace.data = &server;

    int error = channel_is_available() ? uv_loop_init(&server.loop) : UV_EBADF;
    if (!error) {
        error = serve(&server, workers);
        loop_finish(&server.loop);
        channel_restore(&server.channel);
    }
    if (error)
        complain("cannot serve on standard input and output: %s", uv_strerror(error));
    framing_reset(&server.framing);
    session_free(&server.session);
    return server.session.phase == PHASE_SHUT_DOWN;
}
