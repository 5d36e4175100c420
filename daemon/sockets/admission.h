/* Takes clients from the listeners, and hands each to its transport or tells it why not. All of
 * this runs on the loop's thread. */
#ifndef WAVELINT_DAEMON_SOCKETS_ADMISSION_H
#define WAVELINT_DAEMON_SOCKETS_ADMISSION_H

#include "daemon/http/http.h"
#include "daemon/sockets/connection.h"

struct admission {
    struct intake *intake;
    struct connections *connections;
    struct http *http;

    /* These start zeroed. */
    TAILQ_HEAD(, refused) refused; /* The oldest first. */
    unsigned refused_count;
    uv_timer_t watch;
    bool stalled; /* The last accept failed, and the log says so. */
};

/* Call admission_stop afterwards, and keep `admission` while the loop runs. */
void admission_start(struct admission *admission, uv_loop_t *loop);

/* Deals with one client that is waiting at `listener`. */
void admission_take(struct admission *admission, struct listener *listener);

void admission_stop(struct admission *admission);

#endif
