/* The curl recipe of docs/pipelines.md, run as it is printed but for the address. */
#include <criterion/criterion.h>
#include <signal.h>

#include "tests/support/mock.h"

#define PRINTED_URL "http://127.0.0.1:8700"

static const char *past(const char *text, const char *mark)
{
    const char *at = strstr(text, mark);
    cr_assert_not_null(at, "there is no `%s`", mark);
    return at + strlen(mark);
}

static void expect_recipe(const char *url, const char *kernel, bool passes, const char *says)
{
    require_program("curl");
    require_program("jq");
    const char *page = read_file(test_printf("%s/docs/pipelines.md", SOURCE_ROOT)).data;
    const char *start = past(past(page, "\n## curl\n"), "```sh\n"),
               *rest = past(start, PRINTED_URL);
    const char *script = test_printf("%.*s%s%.*s", (int)(rest - strlen(PRINTED_URL) - start), start,
                                     url, (int)strcspn(rest, "`"), rest);
    scratch_file("kernel.s", kernel);
    struct outcome outcome = run_command((struct command){.argv = STRINGS("bash", "-c", script),
                                                          .environment = STRINGS("no_proxy=*")});
    cr_expect((outcome.status == 0) == passes && strstr(outcome.out, says), "%d: %s%s",
              outcome.status, outcome.out, outcome.err);
}

Test(curl_recipe, passes_only_clean_code_and_says_why)
{
    scratch_file("token", "0123456789abcdef\n");
    struct process daemon = process_start(
        (struct command){.argv = STRINGS(WAVELINT_BINARY, "serve", "--listen", "http://127.0.0.1:0",
                                         "--token-file", "token", "--max-request-bytes=5000")});
    const char *url = past(process_await(&daemon, "listening on http"), "listening on ");
    url = arena_string(test_arena(), (struct span){url, strcspn(url, "\n")});
    expect_recipe(url, "s_endpgm\n", true, "");
    expect_recipe(url, "global_load_dword v1, v[2:3], off\nv_mov_b32 v4, v1\ns_endpgm\n", false,
                  "kernel.s:2: error: `v1`");
    expect_recipe(url, test_printf("%6000s", ""), false, "--max-request-bytes");
    scratch_file("token", "another");
    expect_recipe(url, "s_endpgm\n", false, "token");
    cr_expect_eq(process_stop(&daemon, SIGTERM).status, 0);
}

Test(curl_recipe, fails_without_a_report)
{
    scratch_file("token", "unused");
    for (const char *const *step = STRINGS("301\r\nLocation: /elsewhere|", "200|<html>"); *step;
         step++) {
        struct mock *mock = mock_start("http://", STRINGS(*step));
        expect_recipe(mock->address, "s_endpgm\n", false, "");
        mock_stop(mock);
        cr_expect_eq(mock->requests, 1);
    }
}
