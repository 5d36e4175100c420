#include "tests/support/clients/web.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <unistd.h>

struct server web_start(const char *const *options)
{
    const char *local = test_printf("unix:%s", scratch_path("daemon.sock"));
    VECTOR(const char *) argv = {0};
    const char *const *fixed =
        STRINGS(WAVELINT_BINARY, "serve", "--listen", "http://127.0.0.1:0", local);
    for (; *fixed; fixed++)
        *VECTOR_PUSH(test_arena(), &argv) = *fixed;
    for (; options && *options; options++)
        *VECTOR_PUSH(test_arena(), &argv) = *options;
    *VECTOR_PUSH(test_arena(), &argv) = NULL;

    struct process process = process_start((struct command){.argv = argv.items});
    const char *url = strstr(process_await(&process, "listening on unix:"), "http://");
    cr_assert_not_null(url);
    return (struct server){process, {local, test_printf("%.*s", (int)strcspn(url, "\n"), url)}};
}

const char *web_request(const char *method_and_path, const char *headers, const char *body)
{
    return test_printf("%s HTTP/1.1\r\n%s%sContent-Length: %zu\r\n\r\n%s", method_and_path,
                       strstr(headers, "Host:") ? "" : "Host: localhost\r\n", headers, strlen(body),
                       quoted(body));
}

static void release_json(void *value)
{
    json_decref(value);
}

struct web_reply web_receive(struct peer *peer)
{
    text_buffer head = {0};
    char line[1024];
    do {
        cr_assert_not_null(fgets(line, sizeof line, peer->replies),
                           "the daemon closed the connection");
        text_append(test_arena(), &head, span_of(line));
    } while (strcmp(line, "\r\n") != 0);

    const char *declared = strstr(head.items, "Content-Length:");
    size_t length = declared ? strtoul(declared + strlen("Content-Length:"), NULL, 10) : 0;
    char *body = ARENA_NEW(test_arena(), char, length + 1);
    cr_assert_eq(fread(body, 1, length, peer->replies), length);
    json_t *json = json_loads(body, 0, NULL);
    *arena_defer(test_arena(), release_json) = json;
    return (struct web_reply){(int)strtol(head.items + strlen("HTTP/1.1"), NULL, 10), head.items,
                              body, json};
}

struct web_reply web_ask(const struct server *server, const char *method_and_path,
                         const char *headers, const char *body)
{
    struct peer peer = peer_open(server->addresses[ON_HTTP]);
    peer_send(&peer, web_request(method_and_path, headers, body));
    struct web_reply reply = web_receive(&peer);
    peer_close(&peer);
    return reply;
}

void web_await_metric(const struct server *server, const char *line)
{
    while (!strstr(web_ask(server, "GET /metrics", "", "").body, test_printf("\n%s\n", line)))
        usleep(20 * 1000);
}
