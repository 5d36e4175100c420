/* The daemon: one libuv loop that owns every socket, and workers that answer the messages. */
#ifndef WAVELINT_DAEMON_DAEMON_H
#define WAVELINT_DAEMON_DAEMON_H

#include "daemon/http/token.h"
#include "daemon/work/intake.h"
#include "engine/engine.h"

enum {
    DEFAULT_MAX_REQUEST_BYTES = 64 * 1024 * 1024,
    DEFAULT_MAX_REPLY_BYTES = 64 * 1024 * 1024,
    DEFAULT_MAX_MEMORY_BYTES = 2000 * 1024 * 1024, /* Enough for the limit of instructions. */
    DEFAULT_MAX_CONNECTIONS = 1024,
    DEFAULT_MAX_BUFFERED_BYTES = 512 * 1024 * 1024,
    DEFAULT_MAX_QUEUE = 2048,
    DEFAULT_MAX_CLIENT_SECONDS = 60,
    DEFAULT_CACHE_BYTES = 64 * 1024 * 1024,
};

struct daemon_options {
    const char *const *addresses; /* Beside any sockets that systemd passes. */
    size_t address_count;
    uint32_t workers;
    const struct bearer_token *token; /* May be NULL. */
    uint32_t cache_bytes;             /* 0 for no cache. */
    struct intake_limits intake;
    struct limits limits;
};

/* Serves until SIGTERM, SIGINT or SIGHUP, finishes the work in hand and returns true. If it cannot
 * start, it says why on standard error and returns false. */
bool daemon_run(const struct daemon_options *options);

#endif
