/* The real daemon, short of file descriptors. */
#include <criterion/criterion.h>
#include <sys/resource.h>
#include <unistd.h>

#include "protocol/rpc.h"
#include "tests/support/binaries.h"
#include "tests/support/clients/web.h"

#define VERSION "{'jsonrpc':'2.0','id':1,'method':'version'}"
#define SHORTAGE "out of file descriptors"

enum {
    LIMIT = 64,
    CROWD = 2 * LIMIT,
};

/* The server's second address is of that transport. */
static struct server start_on(const char *transport)
{
    const char *const *options = STRINGS("--max-client-seconds", "0");
    struct server server = strcmp(transport, "http") ? server_start(options) : web_start(options);
    if (!strcmp(transport, "unix"))
        server.addresses[1] = server.addresses[0];
    return server;
}

static void set_limit(const struct server *server, rlim_t count)
{
    struct rlimit files;
    cr_assert_eq(prlimit(server->process.pid, RLIMIT_NOFILE, NULL, &files), 0);
    files.rlim_cur = count;
    cr_assert_eq(prlimit(server->process.pid, RLIMIT_NOFILE, &files, NULL), 0);
}

static bool is_http(const struct server *server)
{
    return server->addresses[1][0] == 'h';
}

static struct peer asking_peer(const struct server *server)
{
    struct peer peer = peer_open(server->addresses[1]);
    peer_send(&peer,
              is_http(server) ? web_request("POST /rpc", "", VERSION) : quoted(VERSION "\n"));
    return peer;
}

/* The only other answer allowed is a refusal for want of descriptors. */
static bool is_served(const struct server *server, struct peer *peer)
{
    struct web_reply reply =
        is_http(server) ? web_receive(peer) : (struct web_reply){.json = peer_receive(peer)};
    if (json_at(reply.json, "result"))
        return true;
    expect_error(reply.json, RPC_BUSY, SHORTAGE);
    if (is_http(server))
        cr_assert(reply.status == 503 && strstr(reply.head, "Retry-After: 1"), "%s", reply.head);
    return false;
}

/* Each stays connected. Returns how many were refused. */
static unsigned gather(const struct server *server, struct peer *crowd)
{
    for (size_t i = 0; i < CROWD; i++)
        crowd[i] = asking_peer(server);
    unsigned refused = 0;
    for (size_t i = 0; i < CROWD; i++)
        refused += !is_served(server, &crowd[i]);
    cr_assert(refused > 0 && refused < CROWD, "%u", refused);
    return refused;
}

static void disperse(struct peer *crowd)
{
    for (size_t i = 0; i < CROWD; i++)
        peer_close(&crowd[i]);
}

static void await_service(const struct server *server)
{
    for (bool served = false; !served; usleep(20 * 1000)) {
        struct peer peer = asking_peer(server);
        served = is_served(server, &peer);
        peer_close(&peer);
    }
}

static unsigned occurrences(const char *text, const char *part)
{
    unsigned count = 0;
    for (text = strstr(text, part); text; text = strstr(text + 1, part))
        count++;
    return count;
}

TestSuite(descriptors, .timeout = 120);

Test(descriptors, every_client_gets_a_reply_and_every_refusal_a_log_line)
{
    for (const char *const *transport = STRINGS("unix", "tcp", "http"); *transport; transport++) {
        struct server server = start_on(*transport);
        set_limit(&server, LIMIT);
        struct peer crowd[CROWD];
        unsigned refused = gather(&server, crowd);
        disperse(crowd);
        server_stop(&server);
        const char *log = read_file(server.process.err_path).data;
        cr_assert_eq(occurrences(log, "outcome=busy why=\"busy: " SHORTAGE), refused, "%s", log);
        cr_assert_eq(occurrences(log, test_printf("transport=%s ", *transport)), CROWD, "%s", log);
    }
}

Test(descriptors, idle_clients_give_way)
{
    for (const char *const *transport = STRINGS("unix", "http"); *transport; transport++) {
        struct server server = start_on(*transport);
        set_limit(&server, LIMIT);
        struct peer crowd[CROWD];
        gather(&server, crowd);
        await_service(&server);
        disperse(crowd);
        server_stop(&server);
    }
}

Test(descriptors, a_client_that_is_in_can_still_have_machine_code_decoded)
{
    assemble("k", "gfx900", PLAIN, FAULTY);
    const char *code = TOOL("base64", "-w0", "k.o");
    struct server server = start_on("unix");
    set_limit(&server, LIMIT);
    struct peer crowd[CROWD];
    gather(&server, crowd);
    json_t *reply = peer_ask(
        &crowd[0],
        test_printf("{'jsonrpc':'2.0','id':1,'method':'check','params':{'binary':'%s'}}", code));
    expect_at(reply, "result.diagnostics.0.rule", "'wait/read-before-load'");
    disperse(crowd);
    server_stop(&server);
}

Test(descriptors, with_none_for_a_refusal_clients_wait_and_the_log_says_so)
{
    for (const char *const *transport = STRINGS("unix", "tcp", "http"); *transport; transport++) {
        struct server server = start_on(*transport);
        set_limit(&server, 3);
        struct peer peer = asking_peer(&server);
        process_await(&server.process, "so they wait: too many open files");
        set_limit(&server, LIMIT);
        cr_assert(is_served(&server, &peer));
        peer_close(&peer);
        server_stop(&server);
    }
}
