/* Clients over HTTP. The daemon accepts them, so a listener is the same whatever it speaks; from
 * there libmicrohttpd reads and writes, driven by the loop. All of this runs on the loop's thread.
 */
#ifndef WAVELINT_DAEMON_HTTP_HTTP_H
#define WAVELINT_DAEMON_HTTP_HTTP_H

#include "daemon/http/token.h"
#include "daemon/sockets/listener.h"
#include "daemon/work/intake.h"

struct http {
    struct intake *intake;
    const struct bearer_token *token; /* May be NULL. */
    struct cache *cache;              /* For its metrics; may be NULL. */

    /* These start zeroed. */
    struct MHD_Daemon *library;
    uv_poll_t events;
    uv_idle_t next_run;
    LIST_HEAD(, http_client) clients;
    struct http_client *arriving; /* The one that libmicrohttpd is being given. */
    unsigned unadmitted;          /* Clients that hold none of --max-connections. */
    bool draining;
};

/* Returns 0 or a libuv error. Call http_stop either way, and keep `http` while the loop runs. */
int http_start(struct http *http, uv_loop_t *loop);

/* Takes over two descriptors of one client of `listener`, unless it returns a refusal. */
struct refusal http_accept(struct http *http, const struct listener *listener, int fd,
                           int duplicate);

/* Writes a last response straight to a socket. `status` may go on with further headers. */
void http_send_refusal(int fd, const char *status, const struct refusal *refusal);

/* Requests that have begun are finished; new ones, and /healthz, get 503. */
void http_drain(struct http *http);

/* Each connection closes now, and its work is cancelled. */
void http_abort(struct http *http);

/* No request may be in hand. */
void http_stop(struct http *http);

#endif
