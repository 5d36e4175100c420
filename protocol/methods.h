/* wavelint's JSON-RPC methods, as docs/protocol.md describes them. */
#ifndef WAVELINT_PROTOCOL_METHODS_H
#define WAVELINT_PROTOCOL_METHODS_H

#include "engine/engine.h"
#include "protocol/cache.h"
#include "protocol/rpc.h"

/* Rises only when a change would break a client. */
enum {
    PROTOCOL_VERSION = 1
};

struct method_settings {
    struct limits limits;
    const struct decoder_command *decoder_command; /* For a call whose `worker` is no decoder. */
    struct cache *cache; /* May be NULL. Its results hold for these limits only. */
};

/* The service borrows `settings`. */
struct rpc_service methods_service(const struct method_settings *settings);

#endif
