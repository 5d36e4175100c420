/* A blocking JSON-RPC client for the daemon. One belongs to one thread. Every `error` is a
 * message that names the address or the cause; the caller frees it. */
#ifndef WAVELINT_CLI_CLIENT_H
#define WAVELINT_CLI_CLIENT_H

#include <jansson.h>

struct client;

/* Connects to `unix:PATH` or `tcp:HOST:PORT`, or returns NULL. */
struct client *client_open(const char *address, char **error);

/* Returns a new reference to the result, or NULL when the daemon refuses the call or cannot be
 * reached. `params` is borrowed, and may be NULL. The client stays usable after a refusal. */
json_t *client_call(struct client *client, const char *method, json_t *params, char **error);

/* `client` may be NULL. */
void client_close(struct client *client);

#endif
