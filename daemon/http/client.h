/* What the two halves of the HTTP server share: http.c keeps the connections, and routes.c
 * answers the requests on them. */
#ifndef WAVELINT_DAEMON_HTTP_CLIENT_H
#define WAVELINT_DAEMON_HTTP_CLIENT_H

#include <microhttpd.h>

#include "daemon/http/http.h"
#include "daemon/sockets/bytes.h"

enum http_stage {
    HTTP_IDLE, /* Until a request's headers are whole. */
    HTTP_RECEIVING,
    HTTP_WORKING, /* libmicrohttpd leaves the connection alone. */
    HTTP_ANSWERED,
    HTTP_REPLYING,
    HTTP_LINGERING, /* libmicrohttpd is done with the connection. */
};

/* One request and its reply. */
struct exchange {
    struct request request; /* First. */
    struct bytes body;
    size_t received;
    const struct route *route;
    bool holds;             /* The daemon waits for it before stopping. */
    struct refusal refusal; /* Decided in the middle of the body. */
    size_t reply_bytes;
    bool timed_out;
};

struct http_client {
    struct exchange exchange; /* First. */
    struct http *http;
    struct client_label label;
    struct MHD_Connection *connection; /* It works on a duplicate of the socket. */
    union socket_handle socket;
    uv_timer_t watch;
    unsigned open_handles;
    LIST_ENTRY(http_client) link;
    struct lane lane;
    enum http_stage stage;
    uint64_t stage_began; /* By uv_now. */
    bool admitted;        /* It counts towards --max-connections. */
    bool cut;
};

void http_enter(struct http_client *client, enum http_stage stage);

/* Has libmicrohttpd look at its connections again, soon. */
void http_wake(struct http *http);

/* libmicrohttpd's callback: for the headers, for each part of the body, and then for the reply. */
enum MHD_Result http_handle(void *unused, struct MHD_Connection *connection, const char *path,
                            const char *method, const char *version, const char *part,
                            size_t *part_size, void **context);

/* Its callback for when a request is over, answered or not. */
void http_completed(void *unused, struct MHD_Connection *connection, void **context,
                    enum MHD_RequestTerminationCode reason);

#endif
