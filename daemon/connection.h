/* Clients on stream sockets: their lines become jobs, and the replies become lines. All of this
 * runs on the loop's thread. */
#ifndef WAVELINT_DAEMON_CONNECTION_H
#define WAVELINT_DAEMON_CONNECTION_H

#include "daemon/pool.h"
#include "protocol/rpc.h"

struct connections {
    struct pool *pool;
    const struct rpc_service *service;
    uint32_t max_request_bytes, max_connections;
    void (*on_empty)(struct connections *connections); /* The last one and its jobs are gone. */
    void *data;                                        /* For on_empty. */

    /* These start zeroed. */
    LIST_HEAD(, connection) all;
    uint32_t open_count;
};

/* Takes the client that is waiting at `listener`. False if there is no memory for it. */
bool connections_accept(struct connections *connections, uv_stream_t *listener);

/* Each takes no new request, answers those it has, and closes. */
void connections_finish(struct connections *connections);

/* Each closes now, and its work is cancelled. */
void connections_abort(struct connections *connections);

#endif
