/* What one request and its reply may hold, against the real daemon. */
#include <criterion/criterion.h>
#include <stdlib.h>

#include "protocol/rpc.h"
#include "tests/support/clients/web.h"

#define FAULT "s_load_dword s4, s[0:1], 0x0\\nv_mov_b32 v1, s4\\n"
#define REPLY_LIMIT "--max-reply-bytes"
#define MEMORY_LIMIT "--max-memory-bytes"

enum {
    MIB = 1024 * 1024
};

/* The name keeps the cache from answering. */
static const char *check_of(int id, const char *name, int count, const char *code)
{
    return test_printf("{'jsonrpc':'2.0','id':%d,'method':'check','params':{'target':'gfx900',"
                       "'name':'%s','text':'.rept %d\\n%s.endr\\ns_endpgm'}}",
                       id, name, count, code);
}

static const char *batch_of(int checks, bool alike, int count, const char *code)
{
    text_buffer batch = {0};
    for (int i = 0; i < checks; i++)
        text_printf(test_arena(), &batch, "%s%s", i ? "," : "[",
                    check_of(i, test_printf("%d.s", alike ? 0 : i), count, code));
    return test_printf("%s]", batch.items);
}

static unsigned long number_after(const char *text, const char *name)
{
    const char *line = strstr(text, test_printf("\n%s", name));
    cr_assert_not_null(line, "no %s in %s", name, text);
    return strtoul(line + 1 + strlen(name), NULL, 10);
}

static unsigned long metric(const struct server *server, const char *name)
{
    return number_after(web_ask(server, "GET /metrics", "", "").body, name);
}

static void expect_peak_below(const struct server *server, unsigned long mebibytes)
{
    const char *path = test_printf("/proc/%d/status", (int)server->process.pid);
    const char *status = run_command((struct command){.argv = STRINGS("cat", path)}).out;
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    mebibytes *= 100; /* A sanitizer's allocator keeps what is freed. */
#endif
    cr_assert_lt(number_after(status, "VmHWM:") / 1024, mebibytes, "%s", status);
}

/* Over both protocols, after which the connection is still of use. */
static void expect_refused(const struct server *server, const char *request, const char *id,
                           const char *limit)
{
    struct peer peer = peer_open(server->addresses[ON_UNIX]);
    json_t *reply = peer_ask(&peer, request);
    expect_error(reply, RPC_OVER_LIMIT, limit);
    expect_at(reply, "id", id);
    peer_expect_service(&peer);
    expect_schema("response", peer.heard.items);
    peer_close(&peer);

    struct web_reply answer = web_ask(server, "POST /rpc", "", request);
    cr_assert_eq(answer.status, 413);
    expect_error(answer.json, RPC_OVER_LIMIT, limit);
}

TestSuite(memory, .timeout = 240);

Test(memory, a_short_batch_of_long_replies_is_refused_early_by_default)
{
    struct server server = web_start(NULL);
    expect_error(web_ask(&server, "POST /rpc", "", batch_of(100, false, 9000, FAULT)).json,
                 RPC_OVER_LIMIT, "67108864 bytes (" REPLY_LIMIT ")");
    cr_assert_lt(metric(&server, "wavelint_cache_misses_total"), 15);
    expect_peak_below(&server, 300);
    server_stop(&server);
}

Test(memory, cached_results_count_towards_the_reply)
{
    struct server server = web_start(STRINGS(REPLY_LIMIT, "100000"));
    expect_refused(&server, batch_of(1000, true, 10, FAULT), "null", REPLY_LIMIT);
    cr_assert_eq(metric(&server, "wavelint_cache_misses_total"), 1);
    cr_assert_lt(metric(&server, "wavelint_cache_hits_total"), 100);
    server_stop(&server);
}

Test(memory, one_check_is_refused_before_its_long_reply_is_made)
{
    struct server server = web_start(STRINGS(REPLY_LIMIT, "1000000"));
    /* Each diagnostic repeats the name, which would come to over 1 GB. */
    expect_refused(&server, check_of(7, test_printf("%030000d", 0), 9000, FAULT), "7", REPLY_LIMIT);
    expect_peak_below(&server, 100);
    cr_assert_eq(metric(&server, "wavelint_cache_entries"), 0);
    server_stop(&server);
}

Test(memory, a_reply_of_just_the_limit_is_whole)
{
    const char *requests[] = {check_of(1, "a.s", 5, FAULT), batch_of(3, true, 5, FAULT)};
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        struct server server = web_start(NULL);
        const char *whole = web_ask(&server, "POST /rpc", "", requests[i]).body;
        cr_assert_not_null(strstr(whole, "wait/read-before-load"), "%s", whole);
        server_stop(&server);

        server = web_start(STRINGS(REPLY_LIMIT, test_printf("%zu", strlen(whole))));
        cr_assert_str_eq(web_ask(&server, "POST /rpc", "", requests[i]).body, whole);
        cr_assert_str_eq(web_ask(&server, "POST /rpc", "", requests[i]).body, whole, "cached");
        server_stop(&server);

        server = web_start(STRINGS(REPLY_LIMIT, test_printf("%zu", strlen(whole) - 1)));
        expect_error(web_ask(&server, "POST /rpc", "", requests[i]).json, RPC_OVER_LIMIT,
                     REPLY_LIMIT);
        server_stop(&server);
    }
}

Test(memory, parsing_checking_and_unpacking_are_held_to_the_limit)
{
    struct server server = web_start(STRINGS(MEMORY_LIMIT, "20000000"));
    text_buffer objects = {0};
    for (int i = 0; i < 1000000; i++)
        text_append(test_arena(), &objects, span_of("{},"));
    expect_refused(&server, test_printf("[%s{}]", objects.items), "null", MEMORY_LIMIT);
    /* One string, for which the lexer's buffer grows past the limit. */
    expect_refused(&server, test_printf("['%017000000d']", 0), "null", MEMORY_LIMIT);
    expect_refused(&server, check_of(3, "a.s", 10000000, "s_nop 0\\n"), "3", MEMORY_LIMIT);
    /* The header of a compressed bundle that unpacks to 32 MiB. */
    expect_refused(&server,
                   test_printf("{'jsonrpc':'2.0','id':4,'method':'check','params':"
                               "{'binary':'Q0NPQgEAAAAAAAAC%060000d'}}",
                               0),
                   "4", MEMORY_LIMIT);
    expect_peak_below(&server, 100);
    cr_assert_eq(metric(&server, "wavelint_cache_entries"), 0);
    server_stop(&server);
}

Test(memory, the_checks_of_a_batch_use_the_same_memory_in_turn)
{
    struct server server = web_start(STRINGS(MEMORY_LIMIT, "20000000"));
    json_t *replies =
        web_ask(&server, "POST /rpc", "", batch_of(30, false, 50000, "s_nop 0\\n")).json;
    expect_at(replies, "29.result", "{'diagnostics':[],'complete':true,'instructions':50001}");
    server_stop(&server);
}

Test(memory, a_client_that_does_not_read_is_not_worked_for)
{
    enum {
        COUNT = 40
    };
    struct server server = web_start(STRINGS("-j", "1"));
    struct peer deaf = peer_open(server.addresses[ON_UNIX]);
    for (int i = 0; i < COUNT; i++)
        peer_send(&deaf,
                  quoted(test_printf("%s\n", check_of(i, test_printf("%02000d", i), 100, FAULT))));
    /* Clients take turns, so each of these would let one of its checks run. */
    struct peer other = peer_open(server.addresses[ON_UNIX]);
    for (int i = 0; i < 2 * COUNT; i++)
        peer_expect_service(&other);
    cr_assert_lt(metric(&server, "wavelint_buffered_bytes"), 10 * MIB);

    for (int i = 0; i < COUNT; i++)
        expect_at(peer_receive(&deaf), "result.instructions", "201");
    cr_assert_gt(deaf.heard.count, 20 * MIB);
    server_stop(&server);
    peer_expect_end(&deaf);
    peer_expect_end(&other);
}

Test(memory, the_command_reports_a_refused_input_and_goes_on)
{
    struct server server = web_start(STRINGS(REPLY_LIMIT, "10000"));
    const char *format =
        ".rept %d\ns_load_dword s4, s[0:1], 0x0\nv_mov_b32 v1, s4\n.endr\ns_endpgm\n";
    scratch_file("long.s", test_printf(format, 100));
    scratch_file("short.s", test_printf(format, 1));
    for (size_t i = 0; i < COUNT_OF(server.addresses); i++) {
        struct outcome outcome = RUN_WAVELINT("check", "--target=gfx900", "--format=jsonl",
                                              "--server", server.addresses[i], "long.s", "short.s");
        cr_assert_eq(outcome.status, 2);
        for (const char *const *part = STRINGS("input/limit", REPLY_LIMIT, "wait/read-before-load");
             *part; part++)
            cr_assert_not_null(strstr(outcome.out, *part), "%s%s", outcome.out, outcome.err);
    }
    server_stop(&server);
}
