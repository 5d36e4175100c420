/* What the real daemon does when its terminal closes. */
#include <criterion/criterion.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/rpc.h"
#include "tests/support/binaries.h"
#include "tests/support/clients/web.h"

/* It runs until --max-seconds. */
#define ENDLESS                                                                                    \
    "{'jsonrpc':'2.0','id':1,'method':'check','params':{'target':'gfx900','text':"                 \
    "'.rept 1000000\\n.rept 1000000\\nx = 1\\n.endr\\n.endr'}}"

/* The tests may themselves be run under nohup. */
static void heed_hangups(void)
{
    cr_assert_neq(signal(SIGHUP, SIG_DFL), SIG_ERR);
}

static void expect_clean_exit(const struct process *daemon)
{
    struct outcome outcome = process_wait(daemon);
    cr_assert_eq(outcome.status, 0, "%d: %s", outcome.status, outcome.err);
    cr_assert_neq(access(scratch_path("daemon.sock"), F_OK), 0);
}

TestSuite(hangup, .init = heed_hangups, .timeout = 120);

Test(hangup, requests_in_hand_are_answered_however_often_it_comes)
{
    struct server server = web_start(STRINGS("--max-seconds", "2"));
    text_buffer batch = {0};
    for (int i = 0; i < 1000; i++)
        text_printf(test_arena(), &batch, "%s" ENDLESS, i ? "," : "[");
    text_printf(test_arena(), &batch, "]\n");
    struct peer local = peer_open(server.addresses[ON_UNIX]);
    struct peer web = peer_open(server.addresses[ON_HTTP]);
    peer_send(&local, quoted(batch.items));
    peer_send(&web, web_request("POST /rpc", "", batch.items));
    web_await_metric(&server, "wavelint_queued_requests 2");

    kill(server.process.pid, SIGHUP);
    while (!access(scratch_path("daemon.sock"), F_OK))
        usleep(1000);
    kill(server.process.pid, SIGHUP);
    expect_error(json_at(peer_receive(&local), "999"), RPC_OVER_LIMIT, "--max-seconds");
    expect_error(json_at(web_receive(&web).json, "999"), RPC_OVER_LIMIT, "--max-seconds");
    peer_expect_end(&local);
    peer_expect_end(&web);
    expect_clean_exit(&server.process);
}

Test(hangup, under_nohup_the_daemon_goes_on)
{
    const char *address = test_printf("unix:%s", scratch_path("daemon.sock"));
    struct process daemon = process_start(
        (struct command){.argv = STRINGS("nohup", WAVELINT_BINARY, "serve", "--listen", address)});
    process_await(&daemon, "listening on");
    kill(daemon.pid, SIGHUP);
    for (int i = 0; i < 3; i++) {
        struct peer peer = peer_open(address);
        peer_expect_service(&peer);
        peer_close(&peer);
    }
    kill(daemon.pid, SIGTERM);
    expect_clean_exit(&daemon);
}

Test(hangup, the_decoder_outlives_it_to_finish_the_work)
{
    assemble("k", "gfx900", PLAIN, FAULTY);
    TOOL("cp", WAVELINT_BINARY, ".");
    /* As a terminal does, it signals both the daemon and the decoder. */
    const char *decoder =
        scratch_file("wavelint-decode", "#!/bin/sh\nkill -HUP $PPID $$\nkill -INT $$\n"
                                        "exec '" WAVELINT_BINARY "-decode'\n");
    cr_assert_eq(chmod(decoder, 0700), 0);
    struct process daemon = process_start((struct command){
        .argv = STRINGS(scratch_path("wavelint"), "serve", "--listen", "unix:daemon.sock")});
    process_await(&daemon, "listening on");

    struct outcome served = CHECK("--server", "unix:daemon.sock", "k.o");
    cr_assert_eq(served.status, 1, "%s%s", served.out, served.err);
    cr_assert_str_eq(served.out, CHECK("k.o").out);
    expect_clean_exit(&daemon);
}
