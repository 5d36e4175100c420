/* A blocking JSON-RPC client for the daemon. One belongs to one thread. Every `error` is a
 * message that names the address or the cause; the caller frees it. */
#ifndef WAVELINT_CLI_TRANSPORT_CLIENT_H
#define WAVELINT_CLI_TRANSPORT_CLIENT_H

#include <jansson.h>

#include "cli/transport/transport.h"

struct rpc_client;

/* For `unix:PATH`, `tcp:HOST:PORT` or a URL; NULL if the address is bad. Nothing is sent yet. The
 * strings must outlast the client. */
struct rpc_client *client_open(const char *address, struct client_options options, char **error);

/* Whether the daemon is there. One that is down is not waited for. */
bool client_reach(struct rpc_client *client, char **error);

/* Returns a new reference to the result, or NULL when the daemon refuses the call or cannot be
 * reached. `params` is borrowed, and may be NULL. The call may be sent more than once. */
json_t *client_call(struct rpc_client *client, const char *method, json_t *params, char **error);

/* After a failed call: whether the daemon is at fault, so that no other call would fare better. */
bool client_is_lost(const struct rpc_client *client);

/* After a failed call: whether it was past one of the daemon's limits. */
bool client_met_limit(const struct rpc_client *client);

/* `client` may be NULL. */
void client_close(struct rpc_client *client);

#endif
