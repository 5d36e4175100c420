/* The limits that hold over all clients, the cache and the log, against the real daemon. */
#include <criterion/criterion.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/rpc.h"
#include "tests/support/clients/web.h"

#define VERSION "{'jsonrpc':'2.0','id':1,'method':'version'}"
#define RULES "{'jsonrpc':'2.0','id':1,'method':'rules'}"
#define SLOW ".rept 1000000\\n.rept 1000000\\nx = 1\\n.endr\\n.endr"

static const char *check_of(const char *target, const char *text)
{
    return test_printf(
        "{'jsonrpc':'2.0','id':1,'method':'check','params':{'target':'%s','text':'%s'}}", target,
        text);
}

static const char *batch_of(const char *request, int count)
{
    text_buffer batch = {0};
    for (int i = 0; i < count; i++)
        text_printf(test_arena(), &batch, "%s%s", i ? "," : "[", request);
    return test_printf("%s]", batch.items);
}

static const char *batch_ending_in(const char *batch, const char *last)
{
    return test_printf("%.*s,%s]", (int)strlen(batch) - 1, batch, last);
}

static const char *framed(size_t transport, const char *request)
{
    return transport == ON_HTTP ? web_request("POST /rpc", "", request)
                                : test_printf("%s\n", quoted(request));
}

static json_t *receive_on(size_t transport, struct peer *peer)
{
    return transport == ON_HTTP ? web_receive(peer).json : peer_receive(peer);
}

static json_t *ask_on(const struct server *server, size_t transport, const char *request)
{
    struct peer peer = peer_open(server->addresses[transport]);
    peer_send(&peer, framed(transport, request));
    json_t *reply = receive_on(transport, &peer);
    peer_close(&peer);
    return reply;
}

static void await_outcome(const struct server *server, size_t transport, const char *outcome)
{
    web_await_metric(server,
                     test_printf("wavelint_requests_total{transport=\"%s\",outcome=\"%s\"} 1",
                                 transport == ON_HTTP ? "http" : "unix", outcome));
}

/* It keeps a worker for many minutes, unless it is cancelled or runs out of time. */
static const char *endless_batch(void)
{
    return batch_of(check_of("gfx900", SLOW), 5000);
}

static struct peer endless_peer(const struct server *server, size_t transport)
{
    struct peer peer = peer_open(server->addresses[transport]);
    peer_send(&peer, framed(transport, endless_batch()));
    web_await_metric(server, "wavelint_queued_requests 1");
    return peer;
}

static void expect_busy(const struct server *server, const char *request, const char *option)
{
    struct web_reply reply = web_ask(server, "POST /rpc", "", request);
    cr_assert(reply.status == 503 && strstr(reply.head, "Retry-After: 1"), "%s", reply.head);
    expect_error(reply.json, -32001, option);
    struct peer peer = peer_open(server->addresses[ON_UNIX]);
    const char *line = test_printf("%s\n", quoted(request));
    send(peer.fd, line, strlen(line), MSG_NOSIGNAL); /* It may be closed already. */
    expect_error(peer_receive(&peer), -32001, option);
    peer_close(&peer);
}

static void expect_served(const struct server *server, const char *request)
{
    struct web_reply reply = web_ask(server, "POST /rpc", "", request);
    cr_assert_not_null(json_at(reply.json, "result"), "%s", reply.body);
}

TestSuite(overload, .timeout = 120);

Test(overload, a_full_queue_is_busy_until_its_client_leaves)
{
    struct server server = web_start(STRINGS("--max-queue", "1", "--max-seconds", "0"));
    for (size_t transport = 0; transport < COUNT_OF(server.addresses); transport++) {
        struct peer leaver = endless_peer(&server, transport);
        expect_busy(&server, VERSION, "--max-queue");
        peer_close(&leaver);
        await_outcome(&server, transport, "cancelled");
    }

    /* A client with a request in hand is held back, not refused. */
    struct peer peer = peer_open(server.addresses[ON_UNIX]);
    peer_send(&peer, quoted(VERSION "\n" VERSION "\n" VERSION "\n"));
    for (int i = 0; i < 3; i++)
        expect_at(peer_receive(&peer), "result.name", "'wavelint'");
    server_stop(&server);
    peer_expect_end(&peer);
}

Test(overload, a_huge_request_holds_up_no_other_and_a_second_signal_ends_it)
{
    struct server server = web_start(STRINGS("--max-seconds", "0"));
    struct peer peer = endless_peer(&server, ON_HTTP);
    expect_served(&server, check_of("gfx900", "s_endpgm"));
    kill(server.process.pid, SIGINT);
    server_stop(&server);
    peer_expect_end(&peer);
}

Test(overload, large_messages_share_a_budget_and_leave_room_for_small_ones)
{
    struct server server = web_start(STRINGS("--max-buffered-bytes", "400000"));
    struct peer peer = peer_open(server.addresses[ON_UNIX]);
    peer_send(&peer, test_printf("%300000s", "["));
    web_await_metric(&server, "wavelint_buffered_bytes 300000");
    const char *large = test_printf("%70000s", VERSION);
    expect_busy(&server, large, "--max-buffered-bytes");
    expect_served(&server, VERSION);
    peer_close(&peer);
    web_await_metric(&server, "wavelint_buffered_bytes 0");
    expect_served(&server, large);
    expect_error(web_ask(&server, "POST /rpc", "", test_printf("%300001s", "")).json,
                 RPC_OVER_LIMIT, "--max-buffered-bytes");
    server_stop(&server);
}

Test(overload, the_first_signal_lets_running_checks_finish)
{
    for (size_t transport = ON_UNIX; transport <= ON_HTTP; transport++) {
        struct server server = web_start(STRINGS("--max-seconds", "1"));
        struct peer peer = peer_open(server.addresses[transport]);
        peer_send(&peer, framed(transport, endless_batch()));
        while (strstr(web_ask(&server, "GET /metrics", "", "").body,
                      "\nwavelint_cache_misses_total 0"))
            usleep(1000);
        kill(server.process.pid, SIGTERM);
        expect_error(json_at(receive_on(transport, &peer), "4999"), RPC_OVER_LIMIT,
                     "--max-seconds");
        peer_expect_end(&peer);
        cr_assert_eq(process_wait(&server.process).status, 0);
    }
}

Test(overload, each_limit_of_a_check_is_named)
{
    static const struct {
        const char *text, *named;
    } cases[] = {
        {".rept 101\\ns_nop 0\\n.endr", "limit of 100 instructions"},
        {".macro again\\nagain\\n.endm\\nagain", "256"},
        {".rept 9\\ns_load_dword s4, s[0:1], 0x0\\nv_mov_b32 v1, s4\\n.endr", "input/limit"},
    };
    struct server server =
        web_start(STRINGS("--max-instructions", "100", "--max-diagnostics", "1"));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct web_reply reply =
            web_ask(&server, "POST /rpc", "", check_of("gfx900", cases[i].text));
        expect_at(reply.json, "result.complete", "false");
        cr_assert(strstr(reply.body, cases[i].named), "%s", reply.body);
    }
    expect_error(ask_on(&server, ON_HTTP, batch_of("1", RPC_MAX_BATCH + 1)), RPC_OVER_LIMIT,
                 "10000");
    server_stop(&server);
}

Test(overload, replies_count_towards_the_budget)
{
    struct server server = web_start(STRINGS("--max-buffered-bytes", "1000"));
    struct web_reply reply = web_ask(&server, "POST /rpc", "", RULES);
    cr_assert_eq(reply.status, 413);
    expect_error(reply.json, RPC_OVER_LIMIT, "--max-buffered-bytes");
    server_stop(&server);
}

Test(overload, a_batch_stops_once_its_replies_outgrow_the_budget)
{
    struct server server = web_start(STRINGS("--max-buffered-bytes", "200000"));
    const char *batch = batch_ending_in(batch_of(RULES, 1000), check_of("gfx900", "s_endpgm"));
    for (size_t transport = 0; transport < COUNT_OF(server.addresses); transport++)
        expect_error(ask_on(&server, transport, batch), RPC_OVER_LIMIT, "--max-buffered-bytes");
    web_await_metric(&server, "wavelint_cache_misses_total 0");
    server_stop(&server);
}

Test(overload, the_memory_of_a_huge_request_is_given_back)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    cr_skip_test("a sanitizer's allocator keeps what is freed");
#endif
    struct server server = web_start(NULL);
    /* Parsed, this takes over 100 MB. */
    expect_error(ask_on(&server, ON_HTTP, batch_of("{}", 500000)), RPC_OVER_LIMIT, "batch");
    const char *name = "\nprocess_resident_memory_bytes ";
    const char *line = strstr(web_ask(&server, "GET /metrics", "", "").body, name);
    cr_assert_not_null(line);
    cr_assert_lt(strtoul(line + strlen(name), NULL, 10), 50000000, "%s", line);
    server_stop(&server);
}

Test(overload, connections_are_counted_together_and_idle_ones_give_way)
{
    struct server server =
        web_start(STRINGS("--max-connections", "2", "--max-client-seconds", "0"));
    struct peer web = peer_open(server.addresses[ON_HTTP]);
    peer_send(&web, web_request("POST /rpc", "", VERSION));
    cr_assert_eq(web_receive(&web).status, 200);
    struct peer local = peer_open(server.addresses[ON_UNIX]);
    peer_expect_service(&local);
    expect_busy(&server, VERSION, "--max-connections");
    cr_assert_eq(web_ask(&server, "GET /healthz", "", "").status, 200);

    while (web_ask(&server, "POST /rpc", "", VERSION).status != 200)
        usleep(100 * 1000);
    server_stop(&server);
    peer_close(&web);
    peer_close(&local);
}

static void trickle_until_answered(const struct peer *peer)
{
    while (!poll(&(struct pollfd){.fd = peer->fd, .events = POLLIN}, 1, 100))
        send(peer->fd, " ", 1, MSG_NOSIGNAL);
}

Test(overload, silent_and_trickling_clients_run_out_of_time)
{
    struct server server = web_start(STRINGS("--max-client-seconds", "2"));
    struct peer silent[] = {peer_open(server.addresses[ON_UNIX]),
                            peer_open(server.addresses[ON_HTTP])};
    expect_served(&server, VERSION);
    struct peer slow = peer_open(server.addresses[ON_UNIX]);
    peer_send(&slow, "{");
    trickle_until_answered(&slow);
    expect_error(peer_receive(&slow), RPC_OVER_LIMIT, "--max-client-seconds");
    peer_close(&slow);

    slow = peer_open(server.addresses[ON_HTTP]);
    peer_send(&slow, "POST /rpc HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100000\r\n\r\n");
    trickle_until_answered(&slow);
    struct web_reply reply = web_receive(&slow);
    cr_assert_eq(reply.status, 408);
    expect_error(reply.json, RPC_OVER_LIMIT, "--max-client-seconds");
    peer_close(&slow);

    expect_error(peer_receive(&silent[ON_UNIX]), RPC_BUSY, "--max-client-seconds");
    peer_expect_end(&silent[ON_UNIX]);
    peer_expect_end(&silent[ON_HTTP]);
    web_await_metric(&server, "wavelint_buffered_bytes 0");
    server_stop(&server);
}

Test(overload, a_client_that_does_not_read_runs_out_of_time)
{
    struct server server = web_start(STRINGS("--max-client-seconds", "2"));
    /* The replies must be more than the kernel will hold. */
    const size_t reply_bytes[] = {[ON_UNIX] = 1000000, [ON_HTTP] = 6000000};
    size_t one_reply = strlen(web_ask(&server, "POST /rpc", "", RULES).body);
    for (size_t transport = 0; transport < COUNT_OF(server.addresses); transport++) {
        const char *request =
            framed(transport, batch_of(RULES, (int)(reply_bytes[transport] / one_reply)));
        struct peer deaf = peer_open(server.addresses[transport]);
        peer_send(&deaf, request);
        await_outcome(&server, transport, "timeout");
        web_await_metric(&server, "wavelint_buffered_bytes 0");
        peer_close(&deaf);
    }
    server_stop(&server);
}

TestSuite(cache, .timeout = 120);

Test(cache, only_the_same_complete_check_is_a_hit)
{
    struct server server = web_start(NULL);
    const char *text = "s_load_dword s4, s[0:1], 0x0\\nv_mov_b32 v1, s4\\ns_endpgm";
    struct web_reply first = web_ask(&server, "POST /rpc", "", check_of("gfx900", text));
    expect_at(first.json, "result.diagnostics.0.line", "2");
    cr_assert_str_eq(web_ask(&server, "POST /rpc", "", check_of("gfx900", text)).body, first.body);
    expect_served(&server, check_of("gfx906", text));
    for (int i = 0; i < 2; i++)
        expect_at(web_ask(&server, "POST /rpc", "", check_of("gfx900", "nonsense")).json,
                  "result.complete", "false");
    web_await_metric(&server, "wavelint_cache_hits_total 1");
    web_await_metric(&server, "wavelint_cache_entries 2");
    web_await_metric(&server, "wavelint_request_duration_seconds_count 5");
    server_stop(&server);
}

Test(cache, a_batch_out_of_time_neither_fills_nor_reads_it)
{
    struct server server = web_start(STRINGS("--max-seconds", "1"));
    const char *quick = check_of("gfx900", "s_endpgm");
    expect_served(&server, quick);
    json_t *replies = ask_on(&server, ON_HTTP, batch_ending_in(endless_batch(), quick));
    expect_at(replies, "0.result.diagnostics.0.rule", "'input/limit'");
    expect_error(json_at(replies, "5000"), RPC_OVER_LIMIT, "--max-seconds");
    web_await_metric(&server, "wavelint_cache_entries 1");
    server_stop(&server);
}

Test(cache, the_least_recently_used_gives_way)
{
    struct server server = web_start(STRINGS("--cache-bytes", "2000"));
    for (int i = 0; i < 50; i++) {
        expect_served(&server, check_of("gfx900", "s_endpgm"));
        expect_served(&server, check_of("gfx900", test_printf("s_endpgm ; %d", i)));
    }
    expect_served(&server, check_of("gfx900", "s_endpgm ; 0"));
    web_await_metric(&server, "wavelint_cache_hits_total 49");
    web_await_metric(&server, "wavelint_instructions_total 52");
    server_stop(&server);
}

TestSuite(log, .timeout = 120);

Test(log, has_one_line_for_a_request_and_none_of_its_text)
{
    struct server server = web_start(NULL);
    expect_served(&server, check_of("gfx900", "s_endpgm ; private"));
    web_ask(&server, "POST /rpc", "",
            "{'jsonrpc':'2.0','id':'a\\n\\u001b\\u009b','method':'private'}");
    web_ask(&server, "POST /rpc", "", "private");
    web_ask(&server, "GET /private", "", "");
    const char *log = process_stop(&server.process, SIGTERM).err;
    cr_assert(strstr(log, " transport=http client=1 outcome=ok method=check id=1 code=0 "), "%s",
              log);
    cr_assert(strstr(log, "method=- id=\"a\\n\\u001B\\u009B\" code=-32601"), "%s", log);
    cr_assert_null(strstr(log, "private"), "%s", log);
    int lines = 0;
    for (; *log; log++)
        lines += *log == '\n';
    cr_assert_eq(lines, 2 + 4);
}

Test(log, a_full_pipe_stalls_neither_service_nor_stopping)
{
    cr_assert_eq(mkfifo(scratch_path("pipe"), 0600), 0);
    struct server server = {
        .process = process_start((struct command){
            .argv = STRINGS("sh", "-c", "exec \"$0\" serve --listen http://127.0.0.1:0 2>pipe",
                            WAVELINT_BINARY)})};
    FILE *log = fopen(scratch_path("pipe"), "re");
    char line[100];
    cr_assert(log && fgets(line, sizeof line, log));
    const char *url = strstr(line, "http://");
    cr_assert_not_null(url, "%s", line);
    server.addresses[ON_HTTP] = test_printf("%.*s", (int)strcspn(url, "\n"), url);

    text_buffer requests = {0};
    for (int i = 0; i < 100; i++)
        text_append(test_arena(), &requests, span_of(web_request("POST /rpc", "", VERSION)));
    struct peer peer = peer_open(server.addresses[ON_HTTP]);
    while (strstr(web_ask(&server, "GET /metrics", "", "").body, "dropped_lines_total 0")) {
        peer_send(&peer, requests.items);
        for (int i = 0; i < 100; i++)
            cr_assert_eq(web_receive(&peer).status, 200);
    }
    server_stop(&server);
    peer_expect_end(&peer);
    cr_assert_eq(fclose(log), 0);
}
