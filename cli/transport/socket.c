/* `unix:` and `tcp:`: a line goes out, and a line comes back. */
#include <errno.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

#include "cli/transport/transport.h"
#include "daemon/sockets/address.h"

struct line_socket {
    struct transport transport;
    struct address address;
    uint32_t seconds;
    int fd; /* -1 without a connection. */
};

static void set_timeout(int fd, int direction, uint32_t seconds)
{
    struct timeval limit = {.tv_sec = seconds};
    setsockopt(fd, SOL_SOCKET, direction, &limit, sizeof limit);
}

static void hang_up(struct transport *transport)
{
    struct line_socket *self = (struct line_socket *)transport;
    if (self->fd >= 0)
        close(self->fd);
    self->fd = -1;
}

static const char *connect_to(struct line_socket *self, const struct sockaddr *address,
                              socklen_t size)
{
    self->fd = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (self->fd < 0)
        return strerror(errno);
    set_timeout(self->fd, SO_SNDTIMEO, CONNECT_SECONDS); /* Linux applies it to connect too. */
    if (connect(self->fd, address, size)) {
        int error = errno == EINPROGRESS || errno == EAGAIN ? ETIMEDOUT : errno;
        hang_up(&self->transport);
        return strerror(error);
    }
    set_timeout(self->fd, SO_SNDTIMEO, self->seconds);
    set_timeout(self->fd, SO_RCVTIMEO, self->seconds);
    return NULL;
}

static const char *connect_tcp(struct line_socket *self)
{
    char port[sizeof "65535"];
    snprintf(port, sizeof port, "%u", self->address.port);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found;
    int error = getaddrinfo(self->address.host, port, &hints, &found);
    if (error)
        return gai_strerror(error);
    const char *why = NULL;
    for (const struct addrinfo *each = found; each && self->fd < 0; each = each->ai_next)
        why = connect_to(self, each->ai_addr, each->ai_addrlen);
    freeaddrinfo(found);
    return why;
}

static const char *ensure_connection(struct transport *transport)
{
    struct line_socket *self = (struct line_socket *)transport;
    const struct sockaddr_un *local = &self->address.local;
    if (self->fd >= 0)
        return NULL;
    if (self->address.kind == ADDRESS_UNIX)
        return connect_to(self, (const struct sockaddr *)local, sizeof *local);
    return connect_tcp(self);
}

/* False if time ran out. Another failure is left for the read to report: a daemon that turns a
 * client away says why first. */
static bool send_all(int fd, struct span rest)
{
    while (rest.length) {
        ssize_t sent = send(fd, rest.data, rest.length, MSG_NOSIGNAL);
        if (sent >= 0) {
            rest = (struct span){rest.data + sent, rest.length - (size_t)sent};
        } else if (errno == EAGAIN) {
            return false;
        } else if (errno != EINTR) {
            shutdown(fd, SHUT_WR);
            break;
        }
    }
    return true;
}

static enum delivery send_line(struct transport *transport, struct round_trip *exchange)
{
    struct line_socket *self = (struct line_socket *)transport;
    const char *why = ensure_connection(transport);
    if (self->fd < 0)
        return undelivered(exchange, DELIVERY_UNREACHABLE, why);
    if (!send_all(self->fd, exchange->request))
        return exchange_timed_out(exchange, self->seconds);
    for (char block[1 << 16];;) {
        ssize_t length = recv(self->fd, block, sizeof block, 0);
        if (length < 0 && errno == EINTR)
            continue;
        if (length < 0 && errno == EAGAIN)
            return exchange_timed_out(exchange, self->seconds);
        if (length <= 0)
            return undelivered(exchange, DELIVERY_INTERRUPTED, "the connection was closed");
        const char *end = memchr(block, '\n', (size_t)length);
        if (!exchange_receive(exchange, (struct span){block, (size_t)(end ? end - block : length)}))
            return DELIVERY_FAILED;
        if (end)
            return DELIVERY_ANSWERED;
    }
}

struct transport *socket_transport(struct arena *arena, const char *address,
                                   struct client_options options, const char **why)
{
    struct line_socket *self = ARENA_NEW(arena, struct line_socket, 1);
    self->transport = (struct transport){send_line, hang_up, ensure_connection};
    self->seconds = options.seconds;
    self->fd = -1;
    *why = address_parse(address, &self->address);
    return *why ? NULL : &self->transport;
}
