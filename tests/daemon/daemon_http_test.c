/* HTTP's routes, statuses and access, against the real daemon. */
#include <criterion/criterion.h>
#include <signal.h>
#include <unistd.h>

#include "daemon/work/intake.h"
#include "tests/support/clients/web.h"

#define VERSION "{'jsonrpc':'2.0','id':1,'method':'version'}"

static void expect_status(struct web_reply reply, int status, const char *part)
{
    cr_assert_eq(reply.status, status, "%s%s", reply.head, reply.body);
    cr_assert(strstr(reply.head, part) || strstr(reply.body, part), "%s%s", reply.head, reply.body);
}

static void expect_no_start(const char *const *argv, const char *why)
{
    struct outcome outcome = run_command((struct command){.argv = argv});
    cr_assert_eq(outcome.status, 2);
    cr_assert(strstr(outcome.err, why), "%s", outcome.err);
}

#define EXPECT_NO_START(why, ...)                                                                  \
    expect_no_start(STRINGS(WAVELINT_BINARY, "serve", "--listen", __VA_ARGS__), why)

TestSuite(http, .timeout = 120);

Test(http, each_route_has_its_status)
{
    struct server server = web_start(NULL);
    expect_status(web_ask(&server, "POST /rpc", "", VERSION), 200, "application/json");
    expect_status(web_ask(&server, "POST /rpc", "", "{'jsonrpc':'2.0','method':'version'}"), 204,
                  "No Content");
    expect_status(web_ask(&server, "POST /rpc", "", ""), 200, "-32700");
    expect_at(web_ask(&server, "POST /rpc", "", "{\r\n'id':,").json, "error.data.line", "2");
    expect_status(web_ask(&server, "GET /healthz", "", ""), 200, "ok\n");
    expect_status(web_ask(&server, "GET /metrics", "", ""), 200, "version=0.0.4");
    expect_status(web_ask(&server, "GET /rpc", "", ""), 405, "Allow: POST");
    expect_status(web_ask(&server, "POST /healthz", "", "x"), 405, "Allow: GET");
    struct web_reply lost = web_ask(&server, "GET /", "", "");
    expect_status(lost, 404, "/rpc");
    expect_schema("response", lost.body);
    server_stop(&server);
}

Test(http, requests_may_be_pipelined_chunked_or_trickled)
{
    struct server server = web_start(NULL);
    struct peer peer = peer_open(server.addresses[ON_HTTP]);
    const char *request = web_request("POST /rpc", "", VERSION);
    peer_send(&peer, test_printf("%s%s", request, request));
    peer_send(
        &peer,
        test_printf("POST /rpc HTTP/1.1\r\nHost: [::1]:80\r\nTransfer-Encoding: chunked\r\n\r\n"
                    "1\r\n \r\n%zx\r\n%s\r\n0\r\n\r\n",
                    strlen(VERSION), quoted(VERSION)));
    for (; *request; request++)
        peer_send(&peer, (char[]){*request, '\0'});
    for (int i = 0; i < 4; i++)
        expect_at(web_receive(&peer).json, "result.name", "'wavelint'");
    server_stop(&server);
    peer_expect_end(&peer);
}

Test(http, an_oversized_body_is_refused)
{
    struct server server = web_start(STRINGS("--max-request-bytes", "100"));
    expect_status(web_ask(&server, "POST /rpc", "", test_printf("%100s", VERSION)), 200,
                  "wavelint");
    /* This client sends everything before it reads. */
    expect_status(web_ask(&server, "POST /rpc", "", test_printf("%8000000s", "")), 413,
                  "--max-request-bytes");

    struct peer peer = peer_open(server.addresses[ON_HTTP]);
    peer_send(
        &peer,
        test_printf("POST /rpc HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n"
                    "64\r\n%100s\r\n1\r\n \r\n0\r\n\r\n",
                    ""));
    expect_status(web_receive(&peer), 413, "--max-request-bytes");
    peer_send(&peer, "POST /rpc HTTP/1.1\r\nHost: localhost\r\nContent-Length: 101\r\n\r\n");
    expect_status(web_receive(&peer), 413, "--max-request-bytes");
    peer_expect_end(&peer);
    web_await_metric(&server, "wavelint_buffered_bytes 0");
    server_stop(&server);
}

Test(http, a_refusal_waits_for_a_slow_sender)
{
    struct server server = web_start(STRINGS("--max-request-bytes", "100"));
    struct peer peer = peer_open(server.addresses[ON_HTTP]);
    peer_send(&peer, "POST /rpc HTTP/1.1\r\nHost: localhost\r\nContent-Length: 200\r\n\r\n");
    usleep((GRACE_MS + 2 * WATCH_MS) * 1000);
    for (int i = 0; i < 200; i++) {
        usleep(1000);
        peer_send(&peer, " ");
    }
    expect_status(web_receive(&peer), 413, "--max-request-bytes");
    peer_expect_end(&peer);
    server_stop(&server);
}

Test(http, a_request_that_is_not_http_harms_no_other)
{
    struct server server = web_start(NULL);
    const char *const requests[] = {
        "POST /rpc HTTP/1.1\r\nHost: localhost\r\nContent-Length: many\r\n\r\n",
        "POST /rpc HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n",
        "POST /rpc HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999999999999999999999\r\n\r\n",
        web_request("POST /rpc", test_printf("Cookie: %0100000d\r\n", 0), VERSION),
    };
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        struct peer peer = peer_open(server.addresses[ON_HTTP]);
        peer_send(&peer, requests[i]);
        cr_assert_eq(web_receive(&peer).status / 100, 4, "request %zu", i);
        peer_close(&peer);
    }
    web_await_metric(&server, "wavelint_connections 1");
    web_await_metric(&server, "wavelint_buffered_bytes 0");
    server_stop(&server);
}

Test(http, the_token_guards_all_but_health)
{
    struct server server =
        web_start(STRINGS("--token-file", scratch_file("token", "\xEF\xBB\xBFs3cret\r\n")));
    const char *const wrong[] = {"Bearer s3cre", "Bearer s3crett", "Bearer S3CRET",
                                 "Bearer ",      "Basic s3cret",   "s3cret"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        expect_status(
            web_ask(&server, "POST /rpc", test_printf("Authorization: %s\r\n", wrong[i]), VERSION),
            401, "WWW-Authenticate: Bearer");
    struct web_reply refusal = web_ask(&server, "GET /metrics?token=s3cret", "", "");
    expect_status(refusal, 401, "--token-file");
    expect_schema("response", refusal.body);
    expect_status(web_ask(&server, "GET /healthz", "", ""), 200, "ok");
    expect_status(web_ask(&server, "POST /rpc",
                          "Host: lint.example\r\nauthorization: bearer s3cret\r\n", VERSION),
                  200, "wavelint");
    expect_status(web_ask(&server, "GET /metrics", "Authorization: Bearer s3cret\r\n", ""), 200,
                  "{transport=\"http\",outcome=\"denied\"} 7\n");
    struct outcome outcome = process_stop(&server.process, SIGTERM);
    cr_assert(strstr(outcome.err, "outcome=denied") && !strstr(outcome.err, "s3cre"), "%s",
              outcome.err);
}

Test(http, without_a_token_web_pages_are_kept_out)
{
    struct server server = web_start(NULL);
    expect_status(web_ask(&server, "POST /rpc", "Origin: null\r\n", VERSION), 403, "Origin");
    expect_status(web_ask(&server, "GET /metrics", "Host: localhost.example:80\r\n", ""), 403,
                  "Host");
    expect_status(web_ask(&server, "POST /rpc", "Host: 127.0.0.1.example\r\n", VERSION), 403,
                  "Host");
    expect_status(web_ask(&server, "POST /rpc",
                          "Host: [::1]\r\nContent-Type: application/x-www-form-urlencoded\r\n",
                          VERSION),
                  200, "wavelint");
    server_stop(&server);
}

Test(http, unsafe_or_unclear_settings_are_refused)
{
    const char *url = "http://127.0.0.1:0";
    EXPECT_NO_START("needs --token-file", "http://0.0.0.0:0");
    EXPECT_NO_START("needs --token-file", "http://[::]:0");
    EXPECT_NO_START("IP address", "http://lint.invalid:0");
    EXPECT_NO_START("http://HOST:PORT", "http://localhost");
    EXPECT_NO_START("without a path", "http://localhost:0/rpc");
    EXPECT_NO_START("plain TCP", url, "tcp:127.0.0.1:0", "--token-file", scratch_file("good", "x"));
    EXPECT_NO_START("empty", url, "--token-file", scratch_file("empty", "\xEF\xBB\xBF\r\n"));
    EXPECT_NO_START("one line", url, "--token-file", scratch_file("two", "a\nb\n"));
    EXPECT_NO_START("longer", url, "--token-file", scratch_file("long", test_printf("%05000d", 0)));
    EXPECT_NO_START("No such file", url, "--token-file", "missing");
    EXPECT_NO_START("directory", url, "--token-file", ".");
}

Test(http, stopping_finishes_a_request_that_has_begun)
{
    struct server server = web_start(NULL);
    struct peer peer = peer_open(server.addresses[ON_HTTP]);
    const char *request = web_request("POST /rpc", "Expect: 100-continue\r\n", VERSION);
    peer_send(&peer, test_printf("%.*s", (int)(strlen(request) - strlen(VERSION)), request));
    cr_assert_eq(web_receive(&peer).status, 100);

    kill(server.process.pid, SIGTERM);
    while (web_ask(&server, "GET /healthz", "", "").status != 503)
        usleep(1000);
    expect_status(web_ask(&server, "POST /rpc", "", VERSION), 503, "stopping");
    peer_send(&peer, quoted(VERSION));
    expect_status(web_receive(&peer), 200, "wavelint");
    peer_expect_end(&peer);
    cr_assert_eq(process_wait(&server.process).status, 0);
}
