/* Clients on stream sockets: their lines become jobs, and the replies become lines. All of this
 * runs on the loop's thread. */
#ifndef WAVELINT_DAEMON_CONNECTION_H
#define WAVELINT_DAEMON_CONNECTION_H

#include "daemon/intake.h"

struct connections {
    struct intake *intake;
    LIST_HEAD(, connection) all; /* Starts zeroed. Each is one of the intake's holds. */
};

/* Takes the client that is waiting at `listener`. False if there is no memory for it. */
bool connections_accept(struct connections *connections, uv_stream_t *listener);

/* Each takes no new request, answers those it has, and closes. */
void connections_finish(struct connections *connections);

/* Each closes now, and its work is cancelled. */
void connections_abort(struct connections *connections);

#endif
