/* What the daemon takes from systemd and tells it. Started otherwise, it finds no socket here and
 * its notifications go nowhere. */
#ifndef WAVELINT_DAEMON_SOCKETS_SYSTEMD_H
#define WAVELINT_DAEMON_SOCKETS_SYSTEMD_H

#include <stdbool.h>
#include <stddef.h>
#include <uv.h>

struct passed_socket {
    int fd;
    bool http; /* It was named so, with FileDescriptorName=http. */
};

/* Starts zeroed, and must last as long as the loop runs. */
struct systemd {
    struct passed_socket *sockets;
    size_t socket_count;
    uint64_t watchdog_microseconds; /* 0 if nothing watches. */
    uv_timer_t watchdog;
};

/* Returns NULL, or why what was passed cannot be served. Call it before any thread starts, for it
 * changes the environment; and call systemd_free whatever it returns. */
const char *systemd_take(struct systemd *systemd);

/* From then on the loop feeds the watchdog, so a loop that hangs gets the daemon restarted. */
void systemd_ready(struct systemd *systemd, uv_loop_t *loop);

void systemd_stopping(void);

/* Leaves the sockets open: they belong to whoever adopted them. */
void systemd_free(struct systemd *systemd);

#endif
