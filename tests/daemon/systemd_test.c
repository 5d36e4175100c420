/* The daemon as systemd starts it: with sockets already listening, and a socket to report to. */
#include <arpa/inet.h>
#include <criterion/criterion.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/sockets/address.h"
#include "tests/support/clients/peer.h"

static const char faults[] = SOURCE_ROOT "/examples/faults.s";

/* Whatever its address, only this machine can reach it. Children inherit it. */
static int ip_socket(int type, in_addr_t host)
{
    int fd = socket(AF_INET, type, 0);
    struct sockaddr_in ip = {.sin_family = AF_INET, .sin_addr = {htonl(host)}};
    cr_assert_geq(fd, 0);
    cr_assert_eq(setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, "lo", sizeof "lo"), 0);
    cr_assert_eq(bind(fd, (struct sockaddr *)&ip, sizeof ip), 0);
    cr_assert(type != SOCK_STREAM || !listen(fd, 1));
    return fd;
}

static unsigned port_of(int fd)
{
    struct sockaddr_in ip = {0};
    cr_assert_eq(getsockname(fd, (struct sockaddr *)&ip, &(socklen_t){sizeof ip}), 0);
    return ntohs(ip.sin_port);
}

/* systemd-socket-activate cannot pick a free port, so a shell passes this one. */
static struct process pass(int fd, const char *name, const char *options)
{
    const char *script = test_printf("LISTEN_PID=$$ exec \"$0\" serve %s 3<&%d", options, fd);
    return process_start((struct command){
        .argv = STRINGS("bash", "-c", script, WAVELINT_BINARY),
        .environment = STRINGS("LISTEN_FDS=1", test_printf("LISTEN_FDNAMES=%s", name)),
    });
}

static void expect_refusal(struct process daemon, const char *reason)
{
    struct outcome outcome = process_wait(&daemon);
    cr_assert_eq(outcome.status, 2, "%s", outcome.err);
    cr_assert_not_null(strstr(outcome.err, reason), "%s", outcome.err);
}

static void expect_findings(const char *address)
{
    struct outcome outcome = RUN_WAVELINT("check", "--server", address, faults);
    cr_assert_eq(outcome.status, 1, "%s", outcome.err);
    cr_assert_not_null(strstr(outcome.out, "wait/read-before-load"));
}

static void expect_http(const char *address)
{
    struct peer peer = peer_open(address);
    peer_send(&peer, "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n");
    char status[64];
    cr_assert_not_null(fgets(status, sizeof status, peer.replies));
    cr_assert_str_eq(status, "HTTP/1.1 200 OK\r\n");
    peer_close(&peer);
}

static void stop(struct process daemon)
{
    server_stop(&(struct server){.process = daemon});
}

static int notify_socket(void)
{
    struct address address;
    cr_assert_null(address_parse(test_printf("unix:%s", scratch_path("notify")), &address));
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    cr_assert_geq(fd, 0);
    cr_assert_eq(bind(fd, (struct sockaddr *)&address.local, sizeof address.local), 0);
    struct timeval patience = {.tv_sec = 30};
    cr_assert_eq(setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience), 0);
    return fd;
}

/* Empty if none comes. */
static const char *notification(int fd, int flags)
{
    char message[64];
    ssize_t length = recv(fd, message, sizeof message, flags);
    return test_printf("%.*s", length > 0 ? (int)length : 0, message);
}

/* Listens on a.sock and b.sock, and starts `program` for the first client. */
static struct process activate(const char *program, const char *names, const char *watchdog)
{
    require_program("systemd-socket-activate");
    struct process process = process_start((struct command){
        .argv = STRINGS("systemd-socket-activate", "-l", scratch_path("a.sock"), "-l",
                        scratch_path("b.sock"), "--fdname", names, "-E",
                        test_printf("NOTIFY_SOCKET=%s", scratch_path("notify")), "-E",
                        test_printf("WATCHDOG_USEC=%s", watchdog), program, "serve"),
    });
    process_await(&process, "b.sock as 4");
    return process;
}

Test(systemd, the_first_client_starts_it_and_the_sockets_outlive_it)
{
    struct process daemon = activate(WAVELINT_BINARY, "a:http", "30000000");
    expect_findings("unix:a.sock");
    expect_http(test_printf("unix:%s", scratch_path("b.sock")));
    process_await(&daemon, test_printf("listening on unix:%s", scratch_path("a.sock")));
    stop(daemon);
    cr_assert_eq(access(scratch_path("a.sock"), F_OK), 0);
    cr_assert_eq(access(scratch_path("b.sock"), F_OK), 0);
}

Test(systemd, it_reports_readiness_life_and_stopping)
{
    int manager = notify_socket();
    struct process daemon = activate(WAVELINT_BINARY, "a:b", "60000");
    struct peer peer = peer_open(test_printf("unix:%s", scratch_path("a.sock")));
    cr_assert_str_eq(notification(manager, 0), "READY=1");
    for (int i = 0; i < 3; i++)
        cr_assert_str_eq(notification(manager, 0), "WATCHDOG=1");
    peer_close(&peer);

    kill(daemon.pid, SIGTERM);
    const char *message = NULL;
    do
        message = notification(manager, 0);
    while (!strcmp(message, "WATCHDOG=1"));
    cr_assert_str_eq(message, "STOPPING=1");
    cr_assert_eq(process_wait(&daemon).status, 0);
}

Test(systemd, a_daemon_that_cannot_listen_is_never_ready)
{
    int manager = notify_socket();
    expect_refusal(
        process_start((struct command){
            .argv = STRINGS(WAVELINT_BINARY, "serve", "--listen", "unix:no/such.sock"),
            .environment = STRINGS(test_printf("NOTIFY_SOCKET=%s", scratch_path("notify"))),
        }),
        "cannot listen");
    cr_assert_str_empty(notification(manager, MSG_DONTWAIT));
}

Test(systemd, a_client_waits_on_a_tcp_socket_between_two_daemons)
{
    int fd = ip_socket(SOCK_STREAM, INADDR_LOOPBACK);
    for (int i = 0; i < 2; i++) {
        struct peer peer = peer_open(test_printf("tcp:127.0.0.1:%u", port_of(fd)));
        struct process daemon = pass(fd, "wavelint.socket", "");
        peer_expect_service(&peer);
        peer_close(&peer);
        stop(daemon);
    }
}

Test(systemd, a_socket_named_http_speaks_it_and_outlives_the_daemon)
{
    int fd = ip_socket(SOCK_STREAM, INADDR_LOOPBACK);
    for (int i = 0; i < 2; i++) {
        struct process daemon = pass(fd, "http", "");
        expect_http(test_printf("tcp:127.0.0.1:%u", port_of(fd)));
        stop(daemon);
    }
}

Test(systemd, beyond_loopback_only_http_with_a_token_is_served)
{
    int fd = ip_socket(SOCK_STREAM, INADDR_ANY);
    cr_assert_eq(chmod(scratch_file("token", "0123456789abcdef0123456789abcdef\n"), 0400), 0);
    expect_refusal(pass(fd, "plain", ""), "loopback");
    expect_refusal(pass(fd, "plain", "--token-file token"), "TCP");
    expect_refusal(pass(fd, "http", ""), "--token-file");

    struct process daemon = pass(fd, "http", "--token-file token");
    process_await(&daemon, test_printf("listening on http://0.0.0.0:%u", port_of(fd)));
    stop(daemon);
}

Test(systemd, a_datagram_socket_is_refused)
{
    expect_refusal(pass(ip_socket(SOCK_DGRAM, INADDR_LOOPBACK), "plain", ""), "ListenStream=");
}

Test(systemd, sockets_meant_for_another_process_are_left_alone)
{
    expect_refusal(process_start((struct command){
                       .argv = STRINGS(WAVELINT_BINARY, "serve"),
                       .environment = STRINGS("LISTEN_FDS=1", "LISTEN_PID=1"),
                   }),
                   "needs an address");
}

Test(systemd, the_decoder_inherits_nothing_of_systemd)
{
    require_program(LLVM("llvm-mc"));
    struct command assemble = {.argv =
                                   STRINGS(LLVM("llvm-mc"), "-triple=amdgcn-amd-amdhsa",
                                           "-mcpu=gfx900", "-filetype=obj", "-o", "a.o", faults)};
    cr_assert_eq(run_command(assemble).status, 0);
    cr_assert_eq(run_command((struct command){.argv = STRINGS("cp", WAVELINT_BINARY, ".")}).status,
                 0);
    const char *decoder =
        scratch_file("wavelint-decode", "#!/bin/sh\nenv >variables\n"
                                        "find /proc/$$/fd -lname 'socket:*' -fprintf sockets %f\n");
    cr_assert_eq(chmod(decoder, 0700), 0);

    struct process daemon = activate(scratch_path("wavelint"), "a:b", "30000000");
    cr_assert_eq(RUN_WAVELINT("check", "--server", "unix:a.sock", "a.o").status, 2);
    stop(daemon);

    const char *variables = read_file(scratch_path("variables")).data;
    cr_assert_not_null(strstr(variables, "PATH="));
    for (const char *const *name = STRINGS("NOTIFY_", "LISTEN_", "WATCHDOG_"); *name; name++)
        cr_assert_null(strstr(variables, *name), "%s", variables);
    cr_assert_str_eq(read_file(scratch_path("sockets")).data, "01");
}
