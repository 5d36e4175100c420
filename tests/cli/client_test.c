/* `wavelint check --server` against servers that misbehave. */
#include <criterion/criterion.h>

#include "protocol/rpc.h"
#include "tests/support/mock.h"

#define TARGET "; wavelint: target=gfx900\n"
#define FAULTY TARGET "global_load_dword v1, v[2:3], off\nv_mov_b32 v4, v1\ns_endpgm\n"

#define RESULT(json) "200|{'jsonrpc':'2.0','id':$,'result':" json "}"
#define VERSION RESULT("{'name':'wavelint'}")
#define CLEAN RESULT("{'diagnostics':[],'complete':true,'instructions':3}")

static const char *busy(const char *headers)
{
    return test_printf("503%s|{'id':null,'error':{'code':%d,'message':'busy: queue'}}", headers,
                       RPC_BUSY);
}

static const char *all_of(struct outcome outcome)
{
    return test_printf("%s%s", outcome.out, outcome.err);
}

static void expect_outcome(struct outcome outcome, int status, const char *says)
{
    cr_expect(outcome.status == status && strstr(all_of(outcome), says),
              "wanted %d and `%s`, got %d:\n%s", status, says, outcome.status, all_of(outcome));
}

/* Checks three files, and stops the mock. */
static struct outcome check_at(struct mock *mock, const char *option)
{
    for (int i = 0; i < 3; i++)
        scratch_file(test_printf("src/%d.s", i), FAULTY);
    struct outcome outcome = RUN_WAVELINT("check", "-j1", "--server", mock->address, "src", option);
    mock_stop(mock);
    return outcome;
}

Test(http, one_connection_carries_every_call_to_the_prefix)
{
    struct mock *mock = mock_start("http://", STRINGS(VERSION, CLEAN));
    mock->address = test_printf("%s/team/lint/", mock->address);
    expect_outcome(check_at(mock, NULL), 0, "9 instructions");
    cr_expect_eq(mock->requests, 4);
    cr_expect_eq(mock->connections, 1);
    cr_expect(strstr(mock->heard.items, "POST /team/lint/rpc HTTP/1.1\r\n"));
    cr_expect_not(strstr(mock->heard.items, "Authorization"));
}

Test(http, a_token_is_sent_as_users_save_it_and_never_shown)
{
    scratch_file("token", "\xEF\xBB\xBFs3cret-file\r\n");
    scratch_file("two-lines", "s3cret\r\nHost: s3cret\n");
    scratch_file("empty", "\n");
    static const struct {
        const char *option, *variables[3], *sent, *says;
    } cases[] = {
        {"--token-file=token", {"WAVELINT_TOKEN_FILE=empty"}, "s3cret-file", "not accepted"},
        {NULL, {"WAVELINT_TOKEN_FILE=token", "WAVELINT_TOKEN=s3cret"}, "s3cret-file", "HTTP 401"},
        {NULL, {"WAVELINT_TOKEN_FILE=", "WAVELINT_TOKEN=s3cret\n"}, "s3cret", "not accepted"},
        {NULL, {"WAVELINT_TOKEN="}, NULL, "it needs a token"},
        {"--token-file=two-lines", {NULL}, NULL, "one line"},
        {"--token-file=empty", {NULL}, NULL, "`empty`: it is empty"},
        {"--token-file=absent", {NULL}, NULL, "`absent`: No such file"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct mock *mock = mock_start("http://", STRINGS("401|s3cret"));
        struct outcome outcome =
            run_command((struct command){.argv = STRINGS(WAVELINT_BINARY, "check", "--server",
                                                         mock->address, "a.s", cases[i].option),
                                         .environment = cases[i].variables});
        mock_stop(mock);
        expect_outcome(outcome, 2, cases[i].says);
        cr_expect_not(strstr(all_of(outcome), "s3cret"));
        if (cases[i].sent)
            cr_expect(strstr(mock->heard.items,
                             test_printf("Authorization: Bearer %s\r\n", cases[i].sent)));
        else
            cr_expect_not(strstr(mock->heard.items, "Authorization"));
    }
}

Test(http, bad_addresses_are_refused)
{
    struct mock *mock = mock_start("http://", STRINGS(VERSION));
    const char *host = mock->address + strlen("http://");
    const char *const cases[][2] = {
        {test_printf("ftp://%s", host), "http:// or https://"},
        {test_printf("file://%s", scratch_file("rpc", "")), "http:// or https://"},
        {test_printf("http://me:s3cret@%s", host), "`--token-file`"},
        {test_printf("http://%s/?token=s3cret", host), "`--token-file`"},
        {"http://127.0.0.1:99999", "expected http://HOST"},
        {"http://", "expected http://HOST"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct outcome outcome = RUN_WAVELINT("check", "--server", cases[i][0], "a.s");
        expect_outcome(outcome, 2, cases[i][1]);
        cr_expect_not(strstr(outcome.err, "s3cret"));
    }
    mock_stop(mock);
    cr_expect_eq(mock->connections, 0);
}

Test(http, what_is_not_wavelint_is_reported_once)
{
    static const char *const cases[][2] = {
        {"404|<html>", "/rpc; check the path (HTTP 404)"},
        {"307\r\nLocation: /elsewhere|", "a redirect is not followed"},
        {"200|<html>", "does not answer as wavelint"},
        {"418|<html>", "does not answer as wavelint does (HTTP 418)"},
        {RESULT("{'name':'other'}"), "does not answer as wavelint"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct mock *mock = mock_start("http://", STRINGS(cases[i][0]));
        struct outcome outcome = check_at(mock, NULL);
        expect_outcome(outcome, 2, cases[i][1]);
        cr_expect_str_empty(outcome.out);
        cr_expect_eq(mock->requests, 1);
    }
}

Test(http, a_server_that_is_down_is_reported_once_and_a_hook_goes_on)
{
    struct mock *proxy = mock_start("http://", STRINGS("503|<html>"));
    expect_outcome(check_at(proxy, NULL), 2, "no daemon answers behind the proxy (HTTP 503)");
    cr_expect_eq(proxy->requests, 3);

    struct outcome outcome = RUN_WAVELINT("check", "--server", proxy->address, "src");
    expect_outcome(outcome, 2, "cannot connect to http://");
    cr_expect(!*outcome.out && !strstr(outcome.err, "tried"), "%s", all_of(outcome));
    outcome = RUN_WAVELINT("check", "--hook", "--server", proxy->address, "src");
    expect_outcome(outcome, 1, "checking in this process");
    cr_expect_str_eq(outcome.out, RUN_WAVELINT("check", "src").out);
}

Test(http, an_input_that_is_too_large_does_not_stop_the_next)
{
    struct mock *mock = mock_start("http://", STRINGS(VERSION, "413|<html>", CLEAN));
    expect_outcome(check_at(mock, NULL), 2, "larger than the server takes (HTTP 413)");
    cr_expect_eq(mock->requests, 4);
}

Test(retries, outlast_a_passing_fault)
{
    struct mock *mock = mock_start("http://", STRINGS(VERSION, "502|", MOCK_HANG_UP, CLEAN, "503|",
                                                      "504|", CLEAN, busy(""), CLEAN));
    expect_outcome(check_at(mock, NULL), 0, "9 instructions");
    cr_expect_eq(mock->requests, 9);

    mock = mock_start("tcp:", STRINGS(busy(""), busy(""), CLEAN, MOCK_HANG_UP, CLEAN));
    expect_outcome(check_at(mock, NULL), 0, "9 instructions");
    cr_expect_eq(mock->requests, 6);
}

Test(retries, end_when_every_connection_is_lost)
{
    struct mock *mock = mock_start("tcp:", STRINGS(CLEAN, MOCK_HANG_UP));
    expect_outcome(check_at(mock, "--retries=2"), 2, "the connection was closed; tried 3 times");
    cr_expect_eq(mock->requests, 4);
}

Test(retries, wait_as_long_as_the_server_asks)
{
    struct mock *mock = mock_start("http://", STRINGS(VERSION, busy("\r\nRetry-After: 1"), CLEAN));
    uint64_t start = guard_now();
    expect_outcome(check_at(mock, NULL), 0, "9 instructions");
    cr_expect_geq(guard_now() - start, UINT64_C(1000000000));
}

/* A mock that fails in this way after the first file. */
static struct mock *failing_mock(bool is_http, const char *step)
{
    const char **script = ARENA_NEW(test_arena(), const char *, 4);
    script[0] = VERSION;
    script[1] = CLEAN;
    script[2] = step;
    return mock_start(is_http ? "http://" : "tcp:", script + !is_http);
}

Test(client, gives_up_once_for_the_whole_run)
{
    const struct {
        const char *step, *option, *says;
        unsigned tries;
    } cases[] = {
        {busy(""), "--retries=2", "tried 3 times", 3},
        {MOCK_SILENCE, "--timeout=2", "it took over 2 s", 1},
        {MOCK_FLOOD, NULL, "over the limit of 256 MiB", 1},
        {RESULT("{}"), NULL, "does not answer as wavelint", 1},
        {RESULT("{'diagnostics':[1],'complete':true}"), NULL, "does not answer as wavelint", 1},
        {"200|{'id':99,'result':{}}", NULL, "does not answer as wavelint", 1},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        bool is_http = i % 2;
        struct mock *mock = failing_mock(is_http, cases[i / 2].step);
        struct outcome outcome = check_at(mock, cases[i / 2].option);
        expect_outcome(outcome, 2, cases[i / 2].says);
        expect_outcome(outcome, 2, "inputs not begun: 1");
        cr_expect_eq(mock->requests, is_http + 1 + cases[i / 2].tries);
    }
}

Test(client, writes_no_baseline_after_giving_up)
{
    scratch_file("known.json", "");
    expect_outcome(check_at(failing_mock(true, RESULT("{}")), "--write-baseline=known.json"), 2,
                   "gave up");
    cr_expect_eq(read_file(scratch_path("known.json")).length, 0);
}

Test(client, a_hook_finishes_what_a_lost_daemon_began)
{
    for (int is_http = 0; is_http < 2; is_http++) {
        struct outcome outcome = check_at(failing_mock(is_http, MOCK_HANG_UP), "--hook");
        expect_outcome(outcome, 1, "checking in this process");
        cr_expect_str_eq(outcome.out, RUN_WAVELINT("check", "src/1.s", "src/2.s").out);
    }
}

Test(includes, are_sent_only_if_the_sources_include_them)
{
    scratch_file("src/k.s", TARGET "; notes.inc\n"
                                   ".macro take stem\n.include \"../lib/\\stem\\().inc\"\n.endm\n"
                                   "take outer\n"
                                   ".if 0\n.include \"unused.inc\"\n.endif\ns_endpgm\n");
    scratch_file("lib/outer.inc", ".include \"inner.inc\"\n");
    scratch_file("lib/inner.inc", "; wanted\n");
    const char *const *names = STRINGS("src/notes.inc", "src/unused.inc", "src/.env", "inner.inc",
                                       "lib/other.inc", scratch_path("home/key"));
    text_buffer missing = {0};
    for (; *names; names++) {
        scratch_file(**names == '/' ? "home/key" : *names, "private\n");
        text_printf(test_arena(), &missing, ",'%s'", *names);
    }
    const char *greedy = test_printf(
        RESULT("{'diagnostics':[],'complete':false,'missing_files':[%s]}"), missing.items + 1);
    for (int is_http = 0; is_http < 2; is_http++) {
        const char *const *script = STRINGS(VERSION, greedy);
        struct mock *mock = mock_start(is_http ? "http://" : "tcp:", script + !is_http);
        cr_expect_eq(RUN_WAVELINT("check", "--server", mock->address, "src/k.s").status, 2);
        mock_stop(mock);
        cr_expect(strstr(mock->heard.items, "; wanted"), "%s", mock->heard.items);
        cr_expect_not(strstr(mock->heard.items, "private"), "%s", mock->heard.items);
        cr_expect_eq(mock->requests, (unsigned)is_http + 2);
    }
}
