/* The last descriptors are kept for the workers' decoders and for refusing clients. The kernel
 * gives out the lowest that is free, so a client's number tells whether the rest are in use.
 *
 * Closing on a refused client would fail its first write, and it might never read why. So its
 * input is read off until it leaves, its time is up, or the next one needs its place. */
#include "daemon/sockets/admission.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/bits.h"

enum {
    MAX_REFUSED = 64,
    DESCRIPTORS_PER_WORKER = 2, /* While it starts its decoder. */
    RESERVE_SHARE = 8,          /* Neither reserve takes over an eighth. */
};

struct refused {
    union socket_handle socket; /* First. */
    struct admission *admission;
    uint64_t since; /* By uv_now. */
    TAILQ_ENTRY(refused) link;
};

struct descriptors {
    unsigned limit, for_refused, for_clients;
};

/* The limit can be changed from outside at any time. */
static struct descriptors share_descriptors(const struct admission *admission)
{
    struct rlimit files;
    bool known = !getrlimit(RLIMIT_NOFILE, &files) && files.rlim_cur < INT32_MAX;
    unsigned limit = known ? (unsigned)files.rlim_cur : INT32_MAX;
    unsigned share = limit / RESERVE_SHARE;
    unsigned for_refused = min_unsigned(share, MAX_REFUSED);
    unsigned for_workers =
        min_unsigned(share, DESCRIPTORS_PER_WORKER * admission->intake->pool->thread_count);
    return (struct descriptors){limit, for_refused, limit - for_refused - for_workers};
}

static void on_closed(uv_handle_t *handle)
{
    free(handle);
}

static void dismiss(struct refused *client)
{
    TAILQ_REMOVE(&client->admission->refused, client, link);
    client->admission->refused_count--;
    uv_close(&client->socket.handle, on_closed);
}

static bool has_stayed(const struct refused *client, uint64_t ms)
{
    return client && uv_now(client->socket.handle.loop) - client->since >= ms;
}

static void on_watch(uv_timer_t *timer)
{
    struct admission *admission = timer->data;
    while (has_stayed(TAILQ_FIRST(&admission->refused), GRACE_MS))
        dismiss(TAILQ_FIRST(&admission->refused));
    if (!admission->refused_count)
        uv_timer_stop(timer);
}

static void on_unwanted(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer)
{
    free(buffer->base);
    if (count < 0)
        dismiss((struct refused *)stream);
}

/* Takes over `fd`. */
static void linger(struct admission *admission, const struct listener *listener, int fd)
{
    struct refused *client = malloc(sizeof *client);
    if (!client) {
        close(fd);
        return;
    }
    *client = (struct refused){.admission = admission, .since = uv_now(admission->watch.loop)};
    TAILQ_INSERT_TAIL(&admission->refused, client, link);
    admission->refused_count++;
    if (!uv_is_active((uv_handle_t *)&admission->watch))
        uv_timer_start(&admission->watch, on_watch, WATCH_MS, WATCH_MS);
    if (!socket_open(&client->socket, listener, fd) || shutdown(fd, SHUT_WR) ||
        uv_read_start(&client->socket.stream, socket_allocate, on_unwanted))
        dismiss(client);
}

/* A new socket has room for so short a reply. */
static void send_refusal(const struct listener *listener, int fd, const struct refusal *refusal)
{
    if (listener->address.kind == ADDRESS_HTTP) {
        http_send_refusal(fd, "503 Service Unavailable\r\nRetry-After: 1", refusal);
        return;
    }
    char *line = rpc_refusal(refusal->code, refusal->why, 0);
    dprintf(fd, "%s\n", line ? line : RPC_OUT_OF_MEMORY);
    free(line);
}

static struct refusal no_descriptor(struct intake *intake, struct descriptors descriptors)
{
    return intake_crowd(intake, refusal_of(RPC_BUSY,
                                           "busy: out of file descriptors, of which the daemon "
                                           "may have %u (ulimit -n, LimitNOFILE=)",
                                           descriptors.limit));
}

/* Takes over `fd`, unless it returns a refusal. */
static struct refusal hand_over(struct admission *admission, const struct listener *listener,
                                int fd, struct descriptors descriptors)
{
    bool is_http = listener->address.kind == ADDRESS_HTTP;
    int last = is_http ? fcntl(fd, F_DUPFD_CLOEXEC, 0) : fd;
    /* However low the limit, one client is served. */
    bool fits = last >= 0 && ((unsigned)last < descriptors.for_clients ||
                              !admission->intake->metrics.connections);
    struct refusal refusal = !fits     ? no_descriptor(admission->intake, descriptors)
                             : is_http ? http_accept(admission->http, listener, fd, last)
                                       : connections_accept(admission->connections, listener, fd);
    if (refusal.code && is_http && last >= 0)
        close(last);
    return refusal;
}

/* With no descriptor even for a refusal, clients wait in the listener's backlog. */
static void stall(struct admission *admission, struct listener *listener, int error,
                  struct descriptors descriptors)
{
    if (!admission->stalled && admission->intake->log)
        log_printf(admission->intake->log, "why=\"cannot accept clients, so they wait: %s\"",
                   uv_strerror(uv_translate_sys_error(error)));
    admission->stalled = true;
    if (error == EMFILE || error == ENFILE)
        no_descriptor(admission->intake, descriptors);
    if (has_stayed(TAILQ_FIRST(&admission->refused), LISTENER_REST_MS))
        dismiss(TAILQ_FIRST(&admission->refused));
    else
        listener_rest(listener);
}

void admission_take(struct admission *admission, struct listener *listener)
{
    struct descriptors descriptors = share_descriptors(admission);
    struct refused *oldest = TAILQ_FIRST(&admission->refused);
    bool is_full = oldest && admission->refused_count >= descriptors.for_refused;
    if (is_full && !has_stayed(oldest, LISTENER_REST_MS)) {
        listener_rest(listener);
        return;
    }
    int fd = accept4(listener->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd < 0) {
        if (errno != EAGAIN && errno != EINTR && errno != ECONNABORTED)
            stall(admission, listener, errno, descriptors);
        return;
    }
    admission->stalled = false;
    struct refusal refusal = hand_over(admission, listener, fd, descriptors);
    if (!refusal.code)
        return;
    intake_record(admission->intake, intake_label(admission->intake, listener->address.kind),
                  OUTCOME_BUSY, refusal.why);
    send_refusal(listener, fd, &refusal);
    if (is_full)
        dismiss(oldest);
    linger(admission, listener, fd);
}

void admission_start(struct admission *admission, uv_loop_t *loop)
{
    TAILQ_INIT(&admission->refused);
    uv_timer_init(loop, &admission->watch);
    admission->watch.data = admission;
}

void admission_stop(struct admission *admission)
{
    while (!TAILQ_EMPTY(&admission->refused))
        dismiss(TAILQ_FIRST(&admission->refused));
    uv_close((uv_handle_t *)&admission->watch, NULL);
}
