/* Raw HTTP on a peer, against a daemon that also listens on a Unix socket. */
#ifndef WAVELINT_TESTS_SUPPORT_CLIENTS_WEB_H
#define WAVELINT_TESTS_SUPPORT_CLIENTS_WEB_H

#include "tests/support/clients/peer.h"

enum {
    ON_UNIX,
    ON_HTTP, /* These index the server's addresses. */
};

struct web_reply {
    int status;
    const char *head, *body;
    json_t *json; /* NULL unless the body is JSON. */
};

/* `options` ends in NULL, or is NULL. */
struct server web_start(const char *const *options);

/* Each of `headers` ends in CRLF. In `body`, ' stands for ". */
const char *web_request(const char *method_and_path, const char *headers, const char *body);

struct web_reply web_receive(struct peer *peer);

/* One request on a connection of its own. */
struct web_reply web_ask(const struct server *server, const char *method_and_path,
                         const char *headers, const char *body);

/* Waits until /metrics has this line. */
void web_await_metric(const struct server *server, const char *line);

#endif
