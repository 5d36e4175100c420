#include "daemon/daemon.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "daemon/process.h"
#include "daemon/sockets/admission.h"
#include "daemon/sockets/systemd.h"
#include "daemon/work/loop.h"
#include "protocol/methods.h"

static const int stop_signals[] = {SIGTERM, SIGINT, SIGHUP};

struct daemon {
    const struct daemon_options *options;
    uv_loop_t loop;
    uv_signal_t signals[COUNT_OF(stop_signals)];
    struct systemd systemd;
    struct listener *listeners; /* Those of the options, then systemd's. */
    size_t listener_count;
    struct pool pool;
    struct method_settings settings;
    struct rpc_service service;
    struct intake intake;
    struct connections connections;
    struct http http;
    struct admission admission;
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
    for (size_t i = 0; i < daemon->listener_count; i++)
        listener_close(&daemon->listeners[i]);
}

/* HTTP listeners stay open to the end, so that a load balancer can hear that the daemon is going.
 */
static void close_line_listeners(struct daemon *daemon)
{
    for (size_t i = 0; i < daemon->listener_count; i++) {
        if (daemon->listeners[i].address.kind != ADDRESS_HTTP)
            listener_close(&daemon->listeners[i]);
    }
}

static void on_idle(struct intake *intake)
{
    struct daemon *daemon = intake->data;
    if (daemon->stopping)
        uv_stop(&daemon->loop);
}

/* The first call lets the work in hand finish; a second abandons it. */
static void stop(struct daemon *daemon)
{
    if (daemon->stopping) {
        connections_abort(&daemon->connections);
        http_abort(&daemon->http);
        return;
    }
    daemon->stopping = true;
    systemd_stopping();
    close_line_listeners(daemon);
    connections_finish(&daemon->connections);
    http_drain(&daemon->http);
    if (!daemon->intake.holds)
        uv_stop(&daemon->loop);
}

static void on_signal(uv_signal_t *handle, int number)
{
    struct daemon *daemon = handle->data;
    /* A terminal that closes sends SIGHUP more than once. */
    if (number != SIGHUP || !daemon->stopping)
        stop(daemon);
}

static bool is_under_nohup(void)
{
    struct sigaction action;
    return !sigaction(SIGHUP, NULL, &action) && action.sa_handler == SIG_IGN;
}

static void on_client(struct listener *listener)
{
    admission_take(listener->data, listener);
}

static bool watch_signals(struct daemon *daemon)
{
    /* A client that has left must be an error from write, not the end of the daemon. */
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        if (stop_signals[i] == SIGHUP && is_under_nohup())
            continue;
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

static bool open_listener(struct daemon *daemon, size_t index)
{
    const struct daemon_options *options = daemon->options;
    struct listener *listener = &daemon->listeners[index];
    *listener = (struct listener){
        .on_client = on_client, .data = &daemon->admission, .has_token = options->token};
    const char *address = listener->name, *refusal = NULL;
    if (index < options->address_count) {
        address = options->addresses[index];
        refusal = listener_open(listener, &daemon->loop, address);
    } else {
        struct passed_socket passed = daemon->systemd.sockets[index - options->address_count];
        refusal = listener_adopt(listener, &daemon->loop, passed.fd, passed.http);
    }
    if (refusal)
        fprintf(stderr, "wavelint: cannot listen on %s: %s\n", address, refusal);
    return !refusal;
}

static bool open_listeners(struct daemon *daemon)
{
    for (size_t i = 0; i < daemon->listener_count && !daemon->failed; i++)
        daemon->failed = !open_listener(daemon, i);
    return !daemon->failed;
}

static bool count_listeners(struct daemon *daemon)
{
    const char *refusal = systemd_take(&daemon->systemd);
    daemon->listener_count = daemon->options->address_count + daemon->systemd.socket_count;
    if (refusal)
        fprintf(stderr, "wavelint: cannot use the sockets from systemd: %s\n", refusal);
    else if (!daemon->listener_count)
        fputs("wavelint: serve needs an address, such as --listen unix:wavelint.sock\n", stderr);
    return !refusal && daemon->listener_count;
}

static bool start_parts(struct daemon *daemon)
{
    uint32_t cache_bytes = daemon->options->cache_bytes;
    daemon->settings.decoder_command = process_decoder_command();
    daemon->http.cache = daemon->settings.cache = cache_bytes ? cache_new(cache_bytes) : NULL;
    daemon->intake.log = log_start();
    if (!daemon->intake.log || (cache_bytes && !daemon->settings.cache))
        return fail(daemon, "cannot start", UV_ENOMEM);
    int error = http_start(&daemon->http, &daemon->loop);
    return !error || fail(daemon, "cannot start the HTTP server", error);
}

static void stop_parts(struct daemon *daemon)
{
    http_stop(&daemon->http);
    if (daemon->intake.log)
        log_stop(daemon->intake.log);
    cache_free(daemon->settings.cache);
}

static void serve(struct daemon *daemon)
{
    int error = pool_start(&daemon->pool, &daemon->loop, daemon->options->workers);
    if (error) {
        fail(daemon, "cannot start the workers", error);
        return;
    }
    for (size_t i = 0; i < daemon->listener_count; i++)
        fprintf(stderr, "wavelint: listening on %s\n", daemon->listeners[i].name);
    systemd_ready(&daemon->systemd, &daemon->loop);
    admission_start(&daemon->admission, &daemon->loop);
    uv_run(&daemon->loop, UV_RUN_DEFAULT);
    admission_stop(&daemon->admission);
    pool_stop(&daemon->pool);
}

static bool run(struct daemon *daemon)
{
    daemon->listeners = calloc(daemon->listener_count, sizeof *daemon->listeners);
    int error = daemon->listeners ? uv_loop_init(&daemon->loop) : UV_ENOMEM;
    if (error) {
        free(daemon->listeners);
        return fail(daemon, "cannot start", error);
    }

    allow_many_files();
    if (watch_signals(daemon) && open_listeners(daemon) && start_parts(daemon))
        serve(daemon);

    close_listeners(daemon);
    stop_parts(daemon);
    loop_finish(&daemon->loop);
    free(daemon->listeners);
    return !daemon->failed;
}

bool daemon_run(const struct daemon_options *options)
{
    struct daemon daemon = {.options = options, .settings = {.limits = options->limits}};
    daemon.service = methods_service(&daemon.settings);
    daemon.intake = (struct intake){
        .pool = &daemon.pool,
        .service = &daemon.service,
        .limits = options->intake,
        .on_idle = on_idle,
        .data = &daemon,
    };
    daemon.connections.intake = daemon.http.intake = &daemon.intake;
    daemon.admission = (struct admission){
        .intake = &daemon.intake, .connections = &daemon.connections, .http = &daemon.http};
    daemon.http.token = options->token;
    bool served = count_listeners(&daemon) && run(&daemon);
    systemd_free(&daemon.systemd);
    return served;
}
