/* The daemon: one libuv loop that owns every socket, and workers that answer the messages. */
#ifndef WAVELINT_DAEMON_DAEMON_H
#define WAVELINT_DAEMON_DAEMON_H

#include "engine/engine.h"

enum {
    DEFAULT_MAX_REQUEST_BYTES = 64 * 1024 * 1024,
    DEFAULT_MAX_CONNECTIONS = 1024,
};

struct daemon_options {
    const char *const *addresses;
    size_t address_count;
    uint32_t workers;
    uint32_t max_request_bytes;
    uint32_t max_connections;
    struct limits limits;
};

/* Serves until SIGTERM or SIGINT, finishes the work in hand and returns true. If it cannot start,
 * it says why on standard error and returns false. */
bool daemon_run(const struct daemon_options *options);

#endif
