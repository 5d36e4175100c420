/* A listening socket that only this user (Unix), this machine (TCP) or the holders of the token
 * (HTTP) can use. */
#ifndef WAVELINT_DAEMON_LISTENER_H
#define WAVELINT_DAEMON_LISTENER_H

#include <stdbool.h>
#include <sys/stat.h>
#include <uv.h>

#include "daemon/address.h"

union socket_handle {
    uv_handle_t handle;
    uv_stream_t stream;
    uv_pipe_t pipe;
    uv_tcp_t tcp;
};

/* Readies `socket` for uv_accept from `listener`. */
void socket_prepare(union socket_handle *socket, uv_stream_t *listener);

/* Starts zeroed but for `has_token`, and must last as long as the loop runs. */
struct listener {
    union socket_handle socket; /* First. Its `data` is the caller's. */
    struct address address;
    char name[sizeof "unix:" + sizeof(struct sockaddr_un)]; /* With the port that was given. */
    bool has_token;                                         /* Whether the daemon has one. */
    bool open, made_file;
    struct stat file;
};

/* Returns NULL, or why it cannot listen. Call it before any thread starts, for it changes the
 * umask; and call listener_close whatever it returns. */
const char *listener_open(struct listener *listener, uv_loop_t *loop, const char *address,
                          uv_connection_cb on_connection);

/* The same, under the same rules, for a Unix or TCP socket that is already listening. */
const char *listener_adopt(struct listener *listener, uv_loop_t *loop, int fd, bool http,
                           uv_connection_cb on_connection);

/* Also removes a socket file that it made, unless something else has taken its place. */
void listener_close(struct listener *listener);

#endif
