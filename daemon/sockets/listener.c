#include "daemon/sockets/listener.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool socket_open(union socket_handle *socket, const struct listener *listener, int fd)
{
    const uv_handle_t *like = &listener->socket.handle;
    int error;
    if (like->type == UV_TCP) {
        uv_tcp_init(like->loop, &socket->tcp);
        uv_tcp_nodelay(&socket->tcp, 1);
        error = uv_tcp_open(&socket->tcp, fd);
    } else {
        uv_pipe_init(like->loop, &socket->pipe, 0);
        error = uv_pipe_open(&socket->pipe, fd);
    }
    if (error)
        close(fd);
    return !error;
}

void socket_allocate(uv_handle_t *handle, size_t size, uv_buf_t *buffer)
{
    (void)handle;
    buffer->base = malloc(size);
    buffer->len = buffer->base ? size : 0;
}

static int unix_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

/* Removes a socket that a killed daemon left behind, and nothing else. */
static const char *clear_path(const struct sockaddr_un *local)
{
    struct stat file;
    if (lstat(local->sun_path, &file))
        return errno == ENOENT ? NULL : strerror(errno);
    if (!S_ISSOCK(file.st_mode))
        return "the path exists and is not a socket";

    int probe = unix_socket();
    if (probe < 0)
        return strerror(errno);
    int error = connect(probe, (const struct sockaddr *)local, sizeof *local) ? errno : 0;
    close(probe);
    if (!error || error == EAGAIN)
        return "another process is listening there";
    if (error != ECONNREFUSED)
        return strerror(error);
    return unlink(local->sun_path) ? strerror(errno) : NULL;
}

/* Not uv_pipe_bind: on closing, libuv would unlink the path whoever owned it by then. */
static const char *bind_unix(struct listener *listener, uv_loop_t *loop)
{
    const struct sockaddr_un *local = &listener->address.local;
    const char *refusal = clear_path(local);
    if (refusal)
        return refusal;
    int fd = unix_socket();
    if (fd < 0)
        return strerror(errno);

    uv_pipe_init(loop, &listener->socket.pipe, 0);
    listener->open = true;
    int error = uv_pipe_open(&listener->socket.pipe, fd);
    if (error) {
        close(fd);
        return uv_strerror(error);
    }

    /* A chmod afterwards would leave a moment in which others could connect. */
    mode_t mask = umask(0177);
    error = bind(fd, (const struct sockaddr *)local, sizeof *local) ? errno : 0;
    umask(mask);
    if (error)
        return strerror(error);
    listener->made_file = !lstat(local->sun_path, &listener->file);
    snprintf(listener->name, sizeof listener->name, "unix:%s", local->sun_path);
    return NULL;
}

/* Returns NULL, or why this kind of listener may not be at `ip`, which is NULL for a name. */
static const char *exposure_fault(const struct listener *listener, const union ip_address *ip)
{
    bool loopback = ip && ip_is_loopback(ip);
    if (listener->address.kind == ADDRESS_TCP) {
        if (!loopback)
            return "plain TCP is for loopback only; use 127.0.0.1, [::1] or localhost";
        return listener->has_token
                   ? "plain TCP cannot carry the token of --token-file; use http:// or unix:"
                   : NULL;
    }
    if (!ip)
        return "the host must be an IP address or localhost";
    return loopback || listener->has_token ? NULL : "listening beyond loopback needs --token-file";
}

/* Returns 0 or a libuv error. */
static int name_tcp(struct listener *listener, union ip_address *ip)
{
    int size = sizeof *ip;
    char host[INET6_ADDRSTRLEN];
    int error = uv_tcp_getsockname(&listener->socket.tcp, &ip->any, &size);
    if (!error)
        error = uv_ip_name(&ip->any, host, sizeof host);
    if (error)
        return error;

    bool v6 = ip->any.sa_family == AF_INET6;
    snprintf(listener->name, sizeof listener->name, v6 ? "%s[%s]:%u" : "%s%s:%u",
             listener->address.kind == ADDRESS_HTTP ? "http://" : "tcp:", host,
             (unsigned)ntohs(v6 ? ip->v6.sin6_port : ip->v4.sin_port));
    return 0;
}

static const char *bind_tcp(struct listener *listener, uv_loop_t *loop)
{
    union ip_address ip;
    const char *refusal =
        exposure_fault(listener, address_ip(&listener->address, &ip) ? &ip : NULL);
    if (refusal)
        return refusal;

    uv_tcp_init(loop, &listener->socket.tcp);
    listener->open = true;
    int error = uv_tcp_bind(&listener->socket.tcp, &ip.any, 0);
    if (!error)
        error = name_tcp(listener, &ip);
    return error ? uv_strerror(error) : NULL;
}

static void on_arrival(uv_poll_t *poll, int status, int events)
{
    (void)events;
    struct listener *listener = poll->data;
    if (status)
        listener_rest(listener);
    else
        listener->on_client(listener);
}

static void on_rested(uv_timer_t *timer)
{
    struct listener *listener = timer->data;
    uv_poll_start(&listener->arrivals, UV_READABLE, on_arrival);
}

void listener_rest(struct listener *listener)
{
    uv_poll_stop(&listener->arrivals);
    uv_timer_start(&listener->rest, on_rested, LISTENER_REST_MS, 0);
}

/* Not uv_listen: out of descriptors, libuv closes on every waiting client and tells no one. */
static const char *start(struct listener *listener, uv_loop_t *loop)
{
    uv_fileno(&listener->socket.handle, &listener->fd);
    int error = listen(listener->fd, SOMAXCONN)
                    ? uv_translate_sys_error(errno)
                    : uv_poll_init(loop, &listener->arrivals, listener->fd);
    if (error)
        return uv_strerror(error);
    uv_timer_init(loop, &listener->rest);
    listener->arrivals.data = listener->rest.data = listener;
    listener->watched = true;
    error = uv_poll_start(&listener->arrivals, UV_READABLE, on_arrival);
    return error ? uv_strerror(error) : NULL;
}

const char *listener_open(struct listener *listener, uv_loop_t *loop, const char *address)
{
    const char *refusal = address_parse(address, &listener->address);
    if (!refusal)
        refusal = listener->address.kind == ADDRESS_UNIX ? bind_unix(listener, loop)
                                                         : bind_tcp(listener, loop);
    return refusal ? refusal : start(listener, loop);
}

static const char *adopt_unix(struct listener *listener, uv_loop_t *loop, int fd)
{
    struct sockaddr_un local = {0};
    if (getsockname(fd, (struct sockaddr *)&local, &(socklen_t){sizeof local}))
        return strerror(errno);
    if (!local.sun_path[0])
        local.sun_path[0] = '@'; /* As systemd writes an abstract address. */
    snprintf(listener->name, sizeof listener->name, "unix:%.*s", (int)sizeof local.sun_path,
             local.sun_path);

    uv_pipe_init(loop, &listener->socket.pipe, 0);
    listener->open = true;
    int error = uv_pipe_open(&listener->socket.pipe, fd);
    return error ? uv_strerror(error) : NULL;
}

static const char *adopt_tcp(struct listener *listener, uv_loop_t *loop, int fd)
{
    uv_tcp_init(loop, &listener->socket.tcp);
    listener->open = true;
    union ip_address ip;
    int error = uv_tcp_open(&listener->socket.tcp, fd);
    if (!error)
        error = name_tcp(listener, &ip);
    return error ? uv_strerror(error) : exposure_fault(listener, &ip);
}

const char *listener_adopt(struct listener *listener, uv_loop_t *loop, int fd, bool http)
{
    bool is_tcp = uv_guess_handle(fd) == UV_TCP;
    listener->address.kind = is_tcp ? ADDRESS_TCP : ADDRESS_UNIX;
    if (http)
        listener->address.kind = ADDRESS_HTTP;
    const char *refusal = is_tcp ? adopt_tcp(listener, loop, fd) : adopt_unix(listener, loop, fd);
    return refusal ? refusal : start(listener, loop);
}

void listener_close(struct listener *listener)
{
    const char *path = listener->address.local.sun_path;
    struct stat now;
    if (listener->made_file && !lstat(path, &now) && now.st_dev == listener->file.st_dev &&
        now.st_ino == listener->file.st_ino)
        unlink(path);
    if (listener->watched) {
        uv_close((uv_handle_t *)&listener->arrivals, NULL);
        uv_close((uv_handle_t *)&listener->rest, NULL);
    }
    if (listener->open)
        uv_close(&listener->socket.handle, NULL);
    listener->open = listener->watched = listener->made_file = false;
}
