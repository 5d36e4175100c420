#include "daemon/sockets/systemd.h"

#include <stdlib.h>
#include <string.h>
#include <systemd/sd-daemon.h>

enum {
    FORGET_VARIABLES = 1,
    LISTENING = 1,
    /* systemd asks for two in each period; a third allows for a busy loop. */
    FEEDS_PER_PERIOD = 3,
};

static bool is_servable(int fd)
{
    return sd_is_socket(fd, AF_UNIX, SOCK_STREAM, LISTENING) > 0 ||
           sd_is_socket_inet(fd, AF_UNSPEC, SOCK_STREAM, LISTENING, 0) > 0;
}

static const char *keep_sockets(struct systemd *systemd, char *const *names, int count)
{
    systemd->sockets = calloc((size_t)count, sizeof *systemd->sockets);
    if (!systemd->sockets)
        return "out of memory";
    for (int i = 0; i < count; i++) {
        int fd = SD_LISTEN_FDS_START + i;
        if (!is_servable(fd))
            return "one is not a listening Unix or TCP socket; use ListenStream= with Accept=no";
        systemd->sockets[systemd->socket_count++] =
            (struct passed_socket){.fd = fd, .http = !strcmp(names[i], "http")};
    }
    return NULL;
}

const char *systemd_take(struct systemd *systemd)
{
    if (sd_watchdog_enabled(FORGET_VARIABLES, &systemd->watchdog_microseconds) <= 0)
        systemd->watchdog_microseconds = 0;

    /* This also marks the descriptors close-on-exec. */
    char **names = NULL;
    int count = sd_listen_fds_with_names(FORGET_VARIABLES, &names);
    if (count <= 0)
        return count ? strerror(-count) : NULL;
    const char *refusal = keep_sockets(systemd, names, count);
    for (int i = 0; i < count; i++)
        free(names[i]);
    free((void *)names);
    return refusal;
}

static void feed_watchdog(uv_timer_t *timer)
{
    (void)timer;
    sd_notify(0, "WATCHDOG=1");
}

void systemd_ready(struct systemd *systemd, uv_loop_t *loop)
{
    sd_notify(0, "READY=1");
    if (!systemd->watchdog_microseconds)
        return;
    /* Never 0, which to libuv means once. */
    uint64_t milliseconds = systemd->watchdog_microseconds / 1000 / FEEDS_PER_PERIOD + 1;
    uv_timer_init(loop, &systemd->watchdog);
    uv_timer_start(&systemd->watchdog, feed_watchdog, 0, milliseconds);
}

void systemd_stopping(void)
{
    sd_notify(0, "STOPPING=1");
}

void systemd_free(struct systemd *systemd)
{
    free(systemd->sockets);
}
