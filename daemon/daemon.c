#include "daemon/daemon.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "daemon/connection.h"
#include "daemon/listener.h"
#include "daemon/loop.h"
#include "protocol/methods.h"

static const int stop_signals[] = {SIGTERM, SIGINT};

struct daemon {
    const struct daemon_options *options;
    uv_loop_t loop;
    uv_signal_t signals[COUNT_OF(stop_signals)];
    struct listener *listeners;
    struct pool pool;
    struct rpc_service service;
    struct connections connections;
    bool stopping, failed;
};

static bool fail(struct daemon *daemon, const char *what, int error)
{
    fprintf(stderr, "wavelint: %s: %s\n", what, uv_strerror(error));
    daemon->failed = true;
    return false;
}

static void close_listeners(struct daemon *daemon)
{
    for (size_t i = 0; i < daemon->options->address_count; i++)
        listener_close(&daemon->listeners[i]);
}

static void on_empty(struct connections *connections)
{
    struct daemon *daemon = connections->data;
    if (daemon->stopping)
        uv_stop(&daemon->loop);
}

/* The first call lets the work in hand finish; a second abandons it. */
static void stop(struct daemon *daemon)
{
    if (daemon->stopping) {
        connections_abort(&daemon->connections);
        return;
    }
    daemon->stopping = true;
    close_listeners(daemon);
    connections_finish(&daemon->connections);
    if (LIST_EMPTY(&daemon->connections.all))
        uv_stop(&daemon->loop);
}

static void on_signal(uv_signal_t *handle, int number)
{
    (void)number;
    stop(handle->data);
}

static void on_connection(uv_stream_t *listener, int status)
{
    struct daemon *daemon = listener->data;
    if (status) {
        fprintf(stderr, "wavelint: cannot accept a client: %s\n", uv_strerror(status));
    } else if (!connections_accept(&daemon->connections, listener)) {
        /* libuv offers no further client until this one is taken, so the listener is dead. */
        fail(daemon, "cannot accept a client", UV_ENOMEM);
        stop(daemon);
    }
}

static bool watch_signals(struct daemon *daemon)
{
    /* A client that has left must be an error from write, not the end of the daemon. */
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        int error = uv_signal_init(&daemon->loop, &daemon->signals[i]);
        daemon->signals[i].data = daemon;
        if (!error)
            error = uv_signal_start(&daemon->signals[i], on_signal, stop_signals[i]);
        if (error)
            return fail(daemon, "cannot watch signals", error);
    }
    return true;
}

/* The usual soft limit is too low for the default number of connections. */
static void allow_many_files(void)
{
    struct rlimit files;
    if (!getrlimit(RLIMIT_NOFILE, &files)) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

static bool open_listeners(struct daemon *daemon)
{
    for (size_t i = 0; i < daemon->options->address_count; i++) {
        const char *address = daemon->options->addresses[i];
        struct listener *listener = &daemon->listeners[i];
        const char *refusal = listener_open(listener, &daemon->loop, address, on_connection);
        if (refusal) {
            fprintf(stderr, "wavelint: cannot listen on %s: %s\n", address, refusal);
            daemon->failed = true;
            return false;
        }
        listener->socket.handle.data = daemon;
    }
    return true;
}

static void serve(struct daemon *daemon)
{
    int error = pool_start(&daemon->pool, &daemon->loop, daemon->options->workers);
    if (error) {
        fail(daemon, "cannot start the workers", error);
        return;
    }
    for (size_t i = 0; i < daemon->options->address_count; i++)
        fprintf(stderr, "wavelint: listening on %s\n", daemon->listeners[i].name);
    uv_run(&daemon->loop, UV_RUN_DEFAULT);
    pool_stop(&daemon->pool);
}

bool daemon_run(const struct daemon_options *options)
{
    struct daemon daemon = {.options = options, .service = methods_service(&options->limits)};
    daemon.connections = (struct connections){
        .pool = &daemon.pool,
        .service = &daemon.service,
        .max_request_bytes = options->max_request_bytes,
        .max_connections = options->max_connections,
        .on_empty = on_empty,
        .data = &daemon,
    };
    daemon.listeners = calloc(options->address_count, sizeof *daemon.listeners);
    int error = daemon.listeners ? uv_loop_init(&daemon.loop) : UV_ENOMEM;
    if (error) {
        free(daemon.listeners);
        return fail(&daemon, "cannot start", error);
    }

    allow_many_files();
    if (watch_signals(&daemon) && open_listeners(&daemon))
        serve(&daemon);

    close_listeners(&daemon);
    loop_finish(&daemon.loop);
    free(daemon.listeners);
    return !daemon.failed;
}
