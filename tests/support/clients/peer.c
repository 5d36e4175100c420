#include "tests/support/clients/peer.h"

#include <arpa/inet.h>
#include <criterion/criterion.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "daemon/sockets/address.h"

/* The system's own, which sees the system's python3-jsonschema. */
#define PYTHON "/usr/bin/python3"

struct server server_start(const char *const *options)
{
    struct server server = {.addresses = {test_printf("unix:%s", scratch_path("daemon.sock"))}};
    VECTOR(const char *) argv = {0};
    const char *const *fixed = STRINGS(WAVELINT_BINARY, "serve", "--listen", "tcp:127.0.0.1:0",
                                       "--listen", server.addresses[0]);
    for (; *fixed; fixed++)
        *VECTOR_PUSH(test_arena(), &argv) = *fixed;
    for (; options && *options; options++)
        *VECTOR_PUSH(test_arena(), &argv) = *options;
    *VECTOR_PUSH(test_arena(), &argv) = NULL;

    server.process = process_start((struct command){.argv = argv.items});
    const char *tcp = strstr(process_await(&server.process, "listening on unix:"), "tcp:");
    cr_assert_not_null(tcp);
    server.addresses[1] = arena_string(test_arena(), (struct span){tcp, strcspn(tcp, "\n")});
    return server;
}

void server_stop(const struct server *server)
{
    struct outcome outcome = process_stop(&server->process, SIGTERM);
    cr_assert_eq(outcome.status, 0, "status %d: %s", outcome.status, outcome.err);
}

struct peer peer_open(const char *address)
{
    struct address parsed;
    cr_assert_null(address_parse(address, &parsed));
    struct sockaddr_in ip = {.sin_family = AF_INET,
                             .sin_port = htons(parsed.port),
                             .sin_addr = {htonl(INADDR_LOOPBACK)}};
    bool local = parsed.kind == ADDRESS_UNIX;
    struct peer peer = {.fd = socket(local ? AF_UNIX : AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    cr_assert_geq(peer.fd, 0);
    int failed = local ? connect(peer.fd, (struct sockaddr *)&parsed.local, sizeof parsed.local)
                       : connect(peer.fd, (struct sockaddr *)&ip, sizeof ip);
    cr_assert_not(failed, "%s: %s", address, strerror(errno));
    peer.replies = fdopen(peer.fd, "r");
    cr_assert_not_null(peer.replies);
    return peer;
}

void peer_close(struct peer *peer)
{
    cr_assert_eq(fclose(peer->replies), 0);
}

void peer_send(const struct peer *peer, const char *bytes)
{
    for (size_t left = strlen(bytes); left;) {
        ssize_t sent = send(peer->fd, bytes, left, MSG_NOSIGNAL);
        cr_assert_gt(sent, 0, "send: %s", strerror(errno));
        bytes += sent;
        left -= (size_t)sent;
    }
}

json_t *peer_receive(struct peer *peer)
{
    static json_t *kept;
    char *line = NULL;
    size_t capacity = 0;
    cr_assert_gt(getline(&line, &capacity, peer->replies), 0, "the daemon closed the connection");
    json_t *reply = json_loads(line, JSON_ALLOW_NUL, NULL);
    cr_assert_not_null(reply, "not JSON: %s", line);
    text_append(test_arena(), &peer->heard, span_of(line));
    free(line);
    kept = kept ? kept : json_array();
    json_array_append_new(kept, reply);
    return reply;
}

json_t *peer_ask(struct peer *peer, const char *line)
{
    peer_send(peer, test_printf("%s\n", quoted(line)));
    return peer_receive(peer);
}

void peer_expect_end(struct peer *peer)
{
    cr_assert_eq(fgetc(peer->replies), EOF);
    peer_close(peer);
}

void peer_expect_service(struct peer *peer)
{
    json_t *reply = peer_ask(peer, "{'jsonrpc':'2.0','id':'alive','method':'version'}");
    expect_at(reply, "id", "'alive'");
    expect_at(reply, "result.name", "'wavelint'");
}

char *quoted(const char *text)
{
    char *copy = test_printf("%s", text);
    for (char *at = copy; *at; at++)
        *at = *at == '\'' ? '"' : *at;
    return copy;
}

json_t *json_at(json_t *value, const char *path)
{
    while (value && *path) {
        size_t length = strcspn(path, ".");
        value = json_is_array(value)
                    ? json_array_get(value, strtoul(path, NULL, 10))
                    : json_object_get(value, test_printf("%.*s", (int)length, path));
        path += length + (path[length] == '.');
    }
    return value;
}

static const char *shown(const json_t *value)
{
    char *text = json_dumps(value, JSON_ENCODE_ANY);
    const char *copy = test_printf("%.2000s", text ? text : "nothing");
    free(text);
    return copy;
}

void expect_at(json_t *value, const char *path, const char *expected)
{
    json_t *wanted = json_loads(quoted(expected), JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    bool equal = json_equal(json_at(value, path), wanted);
    json_decref(wanted);
    if (!equal)
        cr_assert_fail("`%s` is not %s in %s", path, expected, shown(value));
}

void expect_error(json_t *reply, int code, const char *message_part)
{
    expect_at(reply, "error.code", test_printf("%d", code));
    const char *message = json_string_value(json_at(reply, "error.message"));
    cr_assert(message && strstr(message, message_part), "no `%s` in %s", message_part,
              shown(reply));
}

struct outcome validate_lines(const char *name, const char *lines)
{
    require_program(PYTHON);
    return run_command((struct command){
        .argv = STRINGS(PYTHON, test_printf("%s/tests/support/validate.py", SOURCE_ROOT),
                        test_printf("%s/docs/schema/%s.json", SOURCE_ROOT, name)),
        .input = span_of(lines),
    });
}

void expect_schema(const char *name, const char *lines)
{
    struct outcome outcome = validate_lines(name, lines);
    cr_assert_eq(outcome.status, 0, "%s%s", outcome.out, outcome.err);
}
