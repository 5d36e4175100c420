/* Clients on stream sockets: their lines become jobs, and the replies become lines. All of this
 * runs on the loop's thread. */
#ifndef WAVELINT_DAEMON_SOCKETS_CONNECTION_H
#define WAVELINT_DAEMON_SOCKETS_CONNECTION_H

#include "daemon/sockets/listener.h"
#include "daemon/work/intake.h"

struct connections {
    struct intake *intake;
    LIST_HEAD(, connection) all; /* Starts zeroed. Each is one of the intake's holds. */
};

/* Takes over `fd`, a client of `listener`, unless it returns a refusal. */
struct refusal connections_accept(struct connections *connections, const struct listener *listener,
                                  int fd);

/* Each takes no new request, answers those it has, and closes. */
void connections_finish(struct connections *connections);

/* Each closes now, and its work is cancelled. */
void connections_abort(struct connections *connections);

#endif
