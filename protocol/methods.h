/* wavelint's JSON-RPC methods, as docs/protocol.md describes them. */
#ifndef WAVELINT_PROTOCOL_METHODS_H
#define WAVELINT_PROTOCOL_METHODS_H

#include "engine/engine.h"
#include "protocol/rpc.h"

/* Rises only when a change would break a client. */
enum {
    PROTOCOL_VERSION = 1
};

/* The service borrows `limits`. */
struct rpc_service methods_service(const struct limits *limits);

#endif
