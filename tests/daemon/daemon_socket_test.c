/* Listening, framing, limits and stopping, against the real daemon. */
#include <criterion/criterion.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/transport/client.h"
#include "protocol/rpc.h"
#include "tests/support/clients/peer.h"

static const char *requests(const char *method, int first, int count)
{
    text_buffer lines = {0};
    for (int id = first; id < first + count; id++)
        text_printf(test_arena(), &lines, "{'jsonrpc':'2.0','id':%d,'method':'%s'}\n", id, method);
    return quoted(lines.items);
}

/* Each id once, in any order. */
static void expect_replies(struct peer *peer, int first, int count)
{
    bool *seen = ARENA_NEW(test_arena(), bool, (size_t)count);
    for (int i = 0; i < count; i++) {
        json_t *reply = peer_receive(peer);
        json_int_t at = json_integer_value(json_at(reply, "id")) - first;
        cr_assert(json_at(reply, "result") && at >= 0 && at < count && !seen[at]);
        seen[at] = true;
    }
}

static void expect_refusal(const char *address, const char *why)
{
    struct outcome outcome = RUN_WAVELINT("serve", "--listen", address);
    cr_assert_eq(outcome.status, 2);
    cr_assert(strstr(outcome.err, address) && strstr(outcome.err, why), "%s", outcome.err);
}

static void expect_client_served(const char *address)
{
    char *error = NULL;
    struct rpc_client *client = client_open(address, (struct client_options){0}, &error);
    cr_assert_not_null(client, "%s", error);
    cr_assert_null(client_call(client, "nothing", NULL, &error));
    cr_assert(strstr(error, "unknown method `nothing`"), "%s", error);
    free(error);
    json_t *result = client_call(client, "version", NULL, &error);
    expect_at(result, "name", "'wavelint'");
    json_decref(result);
    client_close(client);
}

Test(listen, the_socket_file_is_private_and_removed)
{
    umask(0);
    struct server server = server_start(NULL);
    struct stat file;
    cr_assert_eq(stat(scratch_path("daemon.sock"), &file), 0);
    cr_assert_eq(file.st_mode & 0777, 0600);
    cr_assert_eq(process_stop(&server.process, SIGINT).status, 0);
    cr_assert_neq(stat(scratch_path("daemon.sock"), &file), 0);
}

Test(listen, only_a_stale_socket_is_replaced)
{
    struct server server = server_start(NULL);
    expect_refusal(server.addresses[0], "another process");
    expect_refusal(server.addresses[1], "in use");
    expect_client_served(server.addresses[0]);
    process_stop(&server.process, SIGKILL);

    server = server_start(NULL);
    expect_client_served(server.addresses[0]);
    cr_assert_eq(unlink(scratch_path("daemon.sock")), 0);
    const char *path = scratch_file("daemon.sock", "precious");
    server_stop(&server);
    expect_refusal(server.addresses[0], "not a socket");
    cr_assert_str_eq(read_file(path).data, "precious");
}

Test(listen, bad_addresses_are_refused)
{
    expect_refusal(test_printf("unix:%0200d", 0), "too long");
    expect_refusal("unix:", "empty");
    expect_refusal("unix:missing/daemon.sock", "No such file");
    expect_refusal("tcp:0.0.0.0:0", "loopback only");
    expect_refusal("tcp:[::]:0", "loopback only");
    expect_refusal("tcp:127.0.0.1:65536", "port");
    expect_refusal("tcp:127.0.0.1", "tcp:HOST:PORT");
    expect_refusal("daemon.sock", "unix:PATH");

    cr_assert_eq(RUN_WAVELINT("serve", "--listen", "unix:first.sock", "unix:").status, 2);
    cr_assert_neq(access(scratch_path("first.sock"), F_OK), 0);
}

Test(listen, bad_options_are_refused)
{
    cr_assert(strstr(RUN_WAVELINT("serve").err, "--listen"));
    cr_assert(strstr(RUN_WAVELINT("serve", "stray").err, "`stray`"));
    cr_assert(strstr(RUN_WAVELINT("serve", "-j", "0").err, "`0`"));
    cr_assert(strstr(RUN_WAVELINT("serve", "--max-seconds", "-1").err, "`-1`"));
    cr_assert_eq(RUN_WAVELINT("serve", "--nothing").status, 2);
    cr_assert(strstr(RUN_WAVELINT("serve", "--lisen").err, "did you mean `--listen`"));
    cr_assert(strstr(RUN_WAVELINT("serve", "--listen").err, "needs a value"));
    cr_assert(strstr(RUN_WAVELINT("serve", "--help").out, "--max-connections"));
}

Test(listen, ipv6_loopback)
{
    int probe = socket(AF_INET6, SOCK_STREAM, 0);
    struct sockaddr_in6 loopback = {.sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    if (probe < 0 || bind(probe, (struct sockaddr *)&loopback, sizeof loopback))
        cr_skip_test("this machine has no IPv6 loopback");
    close(probe);

    struct process process = process_start(
        (struct command){.argv = STRINGS(WAVELINT_BINARY, "serve", "--listen", "tcp:[::1]:0")});
    const char *address = strstr(process_await(&process, "\n"), "tcp:[::1]:");
    cr_assert_not_null(address);
    expect_client_served(test_printf("%.*s", (int)strcspn(address, "\n"), address));
    cr_assert_eq(process_stop(&process, SIGTERM).status, 0);
}

Test(traffic, many_clients_pipeline_and_half_close)
{
    enum {
        CLIENTS = 30,
        EACH = 150
    };
    struct server server = server_start(NULL);
    struct peer peers[CLIENTS];
    for (int i = 0; i < CLIENTS; i++) {
        peers[i] = peer_open(server.addresses[i % 2]);
        const char *lines = requests("version", i * EACH, EACH);
        peer_send(&peers[i], test_printf("%.*s", (int)strlen(lines) - 1, lines)); /* No last LF. */
        shutdown(peers[i].fd, SHUT_WR);
    }
    for (int i = 0; i < CLIENTS; i++) {
        expect_replies(&peers[i], i * EACH, EACH);
        peer_expect_end(&peers[i]);
    }
    server_stop(&server);
}

Test(traffic, a_request_may_arrive_byte_by_byte)
{
    struct server server = server_start(NULL);
    struct peer slow = peer_open(server.addresses[0]);
    struct peer other = peer_open(server.addresses[0]);
    for (const char *next = requests("version", 1, 1); *next; next++) {
        peer_send(&slow, (char[]){*next, '\0'});
        peer_expect_service(&other);
    }
    expect_replies(&slow, 1, 1);
    server_stop(&server);
    peer_expect_end(&slow);
    peer_expect_end(&other);
}

Test(traffic, clients_that_vanish_do_no_harm)
{
    struct server server = server_start(NULL);
    for (int i = 0; i < 20; i++) {
        struct peer peer = peer_open(server.addresses[i % 2]);
        peer_send(&peer, test_printf("%s{\"half", requests("targets", 0, 200)));
        peer_close(&peer);
    }
    expect_client_served(server.addresses[1]);
    server_stop(&server);
}

Test(limits, an_oversized_request_is_refused_before_it_ends)
{
    struct server server = server_start(STRINGS("--max-request-bytes", "100"));
    for (size_t i = 0; i < COUNT_OF(server.addresses); i++) {
        struct peer peer = peer_open(server.addresses[i]);
        const char *request = "{'jsonrpc':'2.0','id':1,'method':'version'}";
        expect_at(peer_ask(&peer, test_printf("%100s", request)), "id", "1");
        expect_error(peer_ask(&peer, test_printf("%101s", request)), RPC_OVER_LIMIT, "100 bytes");

        peer_send(&peer, test_printf("%101s", "["));
        expect_error(peer_receive(&peer), RPC_OVER_LIMIT, "--max-request-bytes");
        peer_send(&peer, test_printf("%1000000s\n", "]"));
        peer_expect_service(&peer);
        json_t *refusal = peer_ask(&peer, test_printf("%101s", request));
        expect_error(refusal, RPC_OVER_LIMIT, "on line 5");
        expect_at(refusal, "error.data", "{'line':5}");
        expect_schema("response", peer.heard.items);
        peer_close(&peer);
    }
    server_stop(&server);
}

Test(limits, a_client_too_many_is_told_so)
{
    struct server server = server_start(STRINGS("--max-connections", "1"));
    struct peer first = peer_open(server.addresses[0]);
    peer_expect_service(&first);

    struct peer second = peer_open(server.addresses[1]);
    expect_error(peer_receive(&second), RPC_BUSY, "--max-connections");
    expect_schema("response", second.heard.items);
    peer_expect_end(&second);
    for (size_t i = 0; i < COUNT_OF(server.addresses); i++) {
        char *error = NULL;
        struct rpc_client *client =
            client_open(server.addresses[i], (struct client_options){0}, &error);
        cr_assert_null(client_call(client, "version", NULL, &error));
        cr_assert(strstr(error, "busy"), "%s", error);
        free(error);
        client_close(client);
    }

    shutdown(first.fd, SHUT_WR);
    peer_expect_end(&first);
    expect_client_served(server.addresses[1]);
    server_stop(&server);
}

/* Sends requests and reads nothing, until the daemon stops taking them. Returns how many. */
static int flood(const struct peer *peer)
{
    enum {
        FAR_TOO_MANY = 4000,
        ID_BYTES = 8000,
        STALL_MS = 300,
    };
    const char *line =
        quoted(test_printf("{'jsonrpc':'2.0','id':'%0*d','method':'version'}\n", ID_BYTES, 0));
    struct pollfd writable = {.fd = peer->fd, .events = POLLOUT};
    int sent = 0;
    for (; poll(&writable, 1, STALL_MS) == 1; sent++) {
        cr_assert_lt(sent, FAR_TOO_MANY, "the daemon buffers without bound");
        peer_send(peer, line);
    }
    return sent;
}

Test(limits, a_client_that_does_not_read_is_held_back)
{
    struct server server = server_start(NULL);
    struct peer deaf = peer_open(server.addresses[0]);
    int sent = flood(&deaf);
    expect_client_served(server.addresses[0]);
    for (int i = 0; i < sent; i++)
        expect_at(peer_receive(&deaf), "result.protocol", "1");
    peer_expect_service(&deaf);

    flood(&deaf);
    server_stop(&server); /* It must not wait for ever. */
    peer_close(&deaf);
}

Test(stop, requests_in_hand_are_answered)
{
    enum {
        COUNT = 400
    };
    struct server server = server_start(STRINGS("-j", "1"));
    struct peer peer = peer_open(server.addresses[0]);
    peer_send(&peer, requests("targets", 0, COUNT));
    cr_assert_eq(poll(&(struct pollfd){.fd = peer.fd, .events = POLLIN}, 1, -1), 1);
    kill(server.process.pid, SIGTERM);
    expect_replies(&peer, 0, COUNT);
    peer_expect_end(&peer);
    cr_assert_eq(process_wait(&server.process).status, 0);
}
