/* A listening socket that only this user (Unix), this machine (TCP) or the holders of the token
 * (HTTP) can use. */
#ifndef WAVELINT_DAEMON_SOCKETS_LISTENER_H
#define WAVELINT_DAEMON_SOCKETS_LISTENER_H

#include <stdbool.h>
#include <sys/stat.h>
#include <uv.h>

#include "daemon/sockets/address.h"

union socket_handle {
    uv_handle_t handle;
    uv_stream_t stream;
    uv_pipe_t pipe;
    uv_tcp_t tcp;
};

enum {
    LISTENER_REST_MS = 50
};

/* Starts zeroed but for the first group of fields, and must last as long as the loop runs. */
struct listener {
    void (*on_client)(struct listener *listener); /* One is waiting to be accepted from `fd`. */
    void *data;                                   /* For on_client. */
    bool has_token;                               /* Whether the daemon has one. */

    union socket_handle socket;
    int fd;
    uv_poll_t arrivals;
    uv_timer_t rest;
    struct address address;
    char name[sizeof "unix:" + sizeof(struct sockaddr_un)]; /* With the port that was given. */
    bool open, watched, made_file;
    struct stat file;
};

/* Takes over `fd`, a client of `listener`. Close `socket` even if this fails. */
bool socket_open(union socket_handle *socket, const struct listener *listener, int fd);

/* For uv_read_start. The reader frees the buffer. */
void socket_allocate(uv_handle_t *handle, size_t size, uv_buf_t *buffer);

/* Returns NULL, or why it cannot listen. Call it before any thread starts, for it changes the
 * umask; and call listener_close whatever it returns. */
const char *listener_open(struct listener *listener, uv_loop_t *loop, const char *address);

/* The same, under the same rules, for a Unix or TCP socket that is already listening. */
const char *listener_adopt(struct listener *listener, uv_loop_t *loop, int fd, bool http);

/* Leaves clients waiting for LISTENER_REST_MS. */
void listener_rest(struct listener *listener);

/* Also removes a socket file that it made, unless something else has taken its place. */
void listener_close(struct listener *listener);

#endif
