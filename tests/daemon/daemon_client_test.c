/* `wavelint check --server` against the real daemon, with in-process `check` as the reference. */
#include <criterion/criterion.h>
#include <errno.h>
#include <stdlib.h>

#include "checks/rules.h"
#include "cli/transport/client.h"
#include "tests/support/clients/peer.h"

#define TARGET "; wavelint: target=gfx900\n"
#define FAULT "global_load_dword v1, v[2:3], off\nv_mov_b32 v4, v1\n"
#define CLEAN TARGET "s_endpgm\n"
#define FAULTY TARGET FAULT "s_endpgm\n"

static struct outcome run_check(const char *const *first, const char *const *arguments)
{
    VECTOR(const char *) argv = {0};
    const char *const *parts[] = {STRINGS(WAVELINT_BINARY, "check"), first, arguments};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        for (const char *const *word = parts[i]; *word; word++)
            *VECTOR_PUSH(test_arena(), &argv) = *word;
    *VECTOR_PUSH(test_arena(), &argv) = NULL;
    return run_command((struct command){.argv = argv.items, .input = span_of(FAULTY)});
}

/* `status` and `says` keep two equal failures from passing. */
static void expect_same(const struct server *server, const char *const *arguments, int status,
                        const char *says)
{
    static const char *const forms[] = {"--format=jsonl", "--format=human", "--color=always"};
    for (size_t form = 0; form < COUNT_OF(forms); form++) {
        struct outcome here = run_check(STRINGS(forms[form]), arguments);
        cr_assert_eq(here.status, status, "%s: %d\n%s%s", arguments[0], here.status, here.out,
                     here.err);
        cr_assert(strstr(here.out, says), "no `%s` in %s", says, here.out);
        for (size_t i = 0; i < COUNT_OF(server->addresses); i++) {
            struct outcome there =
                run_check(STRINGS(forms[form], "--server", server->addresses[i]), arguments);
            cr_assert_eq(there.status, here.status, "%s", there.err);
            cr_assert_str_eq(there.out, here.out);
            cr_assert_str_eq(there.err, here.err);
        }
    }
}

static const char *repeated(const char *lines, int count)
{
    text_buffer text = {0};
    for (int i = 0; i < count; i++)
        text_append(test_arena(), &text, span_of(lines));
    return test_printf(TARGET "%ss_endpgm\n", text.items);
}

Test(same_output, for_files_as_users_save_them)
{
    static const struct {
        const char *name, *contents;
        int status;
        const char *says;
    } files[] = {
        {"clean.s", CLEAN, 0, ""},
        {"naïve \"one\".s", FAULTY, 1, "wait/read-before-load"},
        {"caf\xE9.s", FAULTY, 1, "caf\xEF\xBF\xBD.s"},
        {"windows.s",
         "\xEF\xBB\xBF; wavelint: target=gfx900\r\n\tglobal_load_dword v1, v[2:3], off ; é\r\n"
         "\t/* \xE9 */ v_mov_b32 v4, v1 ; \x1B[2J\r\n\ts_endpgm",
         1, "wait/read-before-load"},
        {"operand.s", TARGET "v_mov_b32 v1, v[9:2]\ns_endpgm\n", 2, "input/bad-operand"},
        {"untargeted.s", "s_endpgm\n", 2, "input/"},
        {"stream.json",
         "{\"target\":\"gfx900\",\"instructions\":[\"s_load_dword s4, s[0:1], 0x0\",\n"
         "{\"op\":\"v_add_f32\",\"operands\":[\"v1\",\"s4\",\"v2\"]},"
         "{\"op\":\"v_mov_b32\",\"operands\":[\"v1\",0.1]},\"s_endpgm\"]}",
         1, "wait/read-before-load"},
        {"target.json", "{\"target\":\"gfx9999\",\"instructions\":[]}", 2, "gfx9999"},
        {"broken.json", "{\"target\":\n", 2, "malformed JSON"},
    };
    struct server server = server_start(NULL);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        scratch_file(files[i].name, files[i].contents);
        expect_same(&server, STRINGS(files[i].name), files[i].status, files[i].says);
    }
    static const char with_nul[] = TARGET "s_nop\0 0\n" FAULT "s_endpgm\n";
    scratch_bytes("nul.s", (struct span){with_nul, sizeof with_nul - 1});
    expect_same(&server, STRINGS("nul.s"), 2, "input/");
    expect_same(&server, STRINGS("absent.s", "clean.s"), 2, "absent.s");
    expect_same(&server, STRINGS("-"), 1, "wait/read-before-load");
    expect_same(&server, STRINGS("untargeted.s", "--target", "gfx1100", "--wave", "64"), 0, "");
    server_stop(&server);
}

Test(same_output, for_the_example_of_every_rule_at_once)
{
    for (size_t i = 0; rule_at(i); i++) {
        const char *example = rule_example(test_arena(), rule_at(i), false);
        if (example && strncmp(rule_at(i)->id, "input/", strlen("input/")) != 0)
            scratch_file(test_printf("rules/%s.s", rule_at(i)->id), example);
    }
    struct server server = server_start(NULL);
    expect_same(&server, STRINGS("rules", "-j", "4"), 1, "hazard/vcmpx-exec-war");

    struct outcome outcome = RUN_WAVELINT("check", "--format=jsonl", "rules");
    text_buffer reports = {0};
    for (const char *line = outcome.out; *line; line += strcspn(line, "\n") + 1)
        text_printf(test_arena(), &reports,
                    "{\"diagnostics\":[%.*s],\"complete\":true,\"instructions\":1}\n",
                    (int)strcspn(line, "\n"), line);
    expect_schema("report", reports.items);
    server_stop(&server);
}

Test(same_output, when_request_and_reply_outgrow_the_socket_buffers)
{
    const char *padded = test_printf("; %1000s\n" FAULT, "");
    scratch_file("long.s", repeated(padded, 1500));
    struct server server = server_start(NULL);
    expect_same(&server, STRINGS("--all", "long.s"), 1, "4501");
    server_stop(&server);
}

Test(same_output, under_the_same_limits)
{
    static const char *const limits[] = {"--max-diagnostics=2", "--max-instructions=2"};
    scratch_file("five.s", repeated(FAULT, 5));
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        struct server server = server_start(STRINGS(limits[i]));
        struct outcome here = RUN_WAVELINT("check", limits[i], "five.s");
        struct outcome there = RUN_WAVELINT("check", "--server", server.addresses[0], "five.s");
        cr_assert(strstr(here.out, "input/limit"), "%s", here.out);
        cr_assert_str_eq(there.out, here.out);
        cr_assert_eq(there.status, 2);
        server_stop(&server);
    }
}

/* The daemon's limit also shows that it is the daemon that does the checking. */
Test(client, a_refused_input_does_not_stop_the_next)
{
    scratch_file("big.s", repeated("s_nop 0\n", 200000));
    scratch_file("small.s", FAULTY);
    struct server server = server_start(STRINGS("--max-request-bytes", "1000"));
    for (size_t i = 0; i < COUNT_OF(server.addresses); i++) {
        struct outcome outcome = run_command((struct command){
            .argv = STRINGS(WAVELINT_BINARY, "check", "-j", "1", "big.s", "small.s"),
            .environment = STRINGS(test_printf("WAVELINT_SERVER=%s", server.addresses[i])),
        });
        cr_assert_eq(outcome.status, 2);
        cr_assert(strstr(outcome.out, "--max-request-bytes") && strstr(outcome.out, "big.s") &&
                      strstr(outcome.out, "error[input/limit]") &&
                      strstr(outcome.out, "wait/read-before-load"),
                  "%s", outcome.out);
    }
    server_stop(&server);

    struct outcome outcome = RUN_WAVELINT("check", "--server", server.addresses[0], "small.s");
    cr_assert_eq(outcome.status, 2);
    cr_assert_str_empty(outcome.out);
    cr_assert(strstr(outcome.err, "cannot connect to unix:"), "%s", outcome.err);
}

Test(client, a_missing_daemon_is_named)
{
    struct server server = server_start(NULL);
    char *error = NULL;
    struct rpc_client *client =
        client_open(server.addresses[0], (struct client_options){0}, &error);
    cr_assert(client_reach(client, &error));
    server_stop(&server);
    cr_assert_null(client_call(client, "version", NULL, &error));
    cr_assert(strstr(error, "no reply from unix:"), "%s", error);
    free(error);

    cr_assert_not(client_reach(client, &error));
    client_close(client);
    cr_assert(strstr(error, server.addresses[0]) && strstr(error, strerror(ENOENT)), "%s", error);
    free(error);
}
