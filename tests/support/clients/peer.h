/* A running daemon, and raw connections to it that can send anything. JSON values returned here
 * last as long as the test. */
#ifndef WAVELINT_TESTS_SUPPORT_CLIENTS_PEER_H
#define WAVELINT_TESTS_SUPPORT_CLIENTS_PEER_H

#include <jansson.h>
#include <stdio.h>

#include "tests/support/process.h"

struct server {
    struct process process;
    const char *addresses[2]; /* Unix, then TCP. */
};

/* `options` ends in NULL, or is NULL. */
struct server server_start(const char *const *options);

/* Sends SIGTERM and expects a clean exit. */
void server_stop(const struct server *server);

struct peer {
    int fd;
    FILE *replies;
    text_buffer heard; /* Every reply so far. */
};

struct peer peer_open(const char *address);
void peer_close(struct peer *peer);
void peer_send(const struct peer *peer, const char *bytes);
json_t *peer_receive(struct peer *peer);

/* Sends one line and receives one. In `line`, ' stands for ". */
json_t *peer_ask(struct peer *peer, const char *line);

/* Expects the daemon to close the connection with nothing more to say, and closes it too. */
void peer_expect_end(struct peer *peer);

/* Expects the next reply on the connection to be that to a new request. */
void peer_expect_service(struct peer *peer);

/* Turns ' into ", so that JSON can be read in C. */
char *quoted(const char *text);

/* Follows a path such as `result.diagnostics.0.rule`; NULL if it leads nowhere. */
json_t *json_at(json_t *value, const char *path);

/* `expected` is JSON, with ' for ". */
void expect_at(json_t *value, const char *path, const char *expected);
void expect_error(json_t *reply, int code, const char *message_part);

/* Validates each line against docs/schema/NAME.json; the status is 0 if all fit. */
struct outcome validate_lines(const char *name, const char *lines);
void expect_schema(const char *name, const char *lines);

#endif
