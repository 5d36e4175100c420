/* Real daemons behind real HAProxy, which runs daemon/deploy/haproxy.cfg as it is shipped. */
#include <criterion/criterion.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/mock.h"

#define TOKEN "0123456789abcdef0123456789abcdef"
#define TARGET "; wavelint: target=gfx900\n"
#define FAULT "global_load_dword v1, v[2:3], off\nv_mov_b32 v4, v1\n"
#define CREDENTIALS "--token-file=token", "--ca-file=certificate.pem"

enum {
    FILES = 1000
};

struct service {
    struct process replicas[2], proxy;
    const char *replica_urls[2];
    unsigned port;
    const char *url;
};

static void make_certificate(const char *name)
{
    struct outcome outcome = run_command((struct command){
        .argv = STRINGS("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                        "ec_paramgen_curve:prime256v1", "-nodes", "-days", "1", "-subj",
                        "/CN=wavelint test", "-addext", "subjectAltName=IP:127.0.0.1", "-out", name,
                        "-keyout", test_printf("%s.key", name))});
    cr_assert_eq(outcome.status, 0, "%s", outcome.err);
}

static struct service service_start(const char *replica_option)
{
    /* Debian keeps HAProxy off the PATH of ordinary users. */
    const char *path = getenv("PATH");
    setenv("PATH", test_printf("%s:/usr/sbin", path ? path : "/usr/bin"), true);
    require_program("haproxy");
    require_program("openssl");
    require_program("curl");
    make_certificate("certificate.pem");
    scratch_file("token", TOKEN "\n");

    struct service service;
    for (int i = 0; i < 2; i++) {
        service.replicas[i] = process_start((struct command){
            .argv = STRINGS(WAVELINT_BINARY, "serve", "--listen", "http://127.0.0.1:0",
                            "--token-file", "token", replica_option)});
        const char *url = strstr(process_await(&service.replicas[i], "listening on http"), "http");
        cr_assert_not_null(url);
        service.replica_urls[i] =
            arena_string(test_arena(), (struct span){url, strcspn(url, "\n")});
    }
    /* Clients can connect to an inherited socket before HAProxy is ready. */
    int listener = listen_on_loopback(0, &service.port);
    service.url = test_printf("https://127.0.0.1:%u", service.port);
    service.proxy = process_start((struct command){
        .argv = STRINGS("haproxy", "-db", "-f",
                        test_printf("%s/daemon/deploy/haproxy.cfg", SOURCE_ROOT)),
        .environment = STRINGS(
            test_printf("WAVELINT_BIND=fd@%d", listener), "WAVELINT_CERTIFICATE=certificate.pem",
            test_printf("WAVELINT_REPLICA_1=%s", service.replica_urls[0] + strlen("http://")),
            test_printf("WAVELINT_REPLICA_2=%s", service.replica_urls[1] + strlen("http://")))});
    close(listener);
    return service;
}

/* Returns HAProxy's log. */
static const char *service_stop(const struct service *service)
{
    struct outcome proxy = process_stop(&service->proxy, SIGTERM);
    cr_expect(!strstr(proxy.err, "parsing") && !strstr(proxy.err, "config :"), "%s", proxy.err);
    for (int i = 0; i < 2; i++) {
        if (service->replicas[i].pid)
            cr_expect_eq(process_stop(&service->replicas[i], SIGTERM).status, 0);
    }
    return proxy.out;
}

/* The body, then the status. */
static const char *get(const char *url, const char *path)
{
    return run_command(
               (struct command){.argv = STRINGS("curl", "-q", "-s", "--noproxy", "*", "--cacert",
                                                "certificate.pem", "--oauth2-bearer", TOKEN, "-w",
                                                "%{http_code}", test_printf("%s%s", url, path))})
        .out;
}

static long checks_done(const char *replica_url)
{
    const char *name = "\nwavelint_cache_misses_total ";
    const char *line = strstr(get(replica_url, "/metrics"), name);
    cr_assert_not_null(line);
    return strtol(line + strlen(name), NULL, 10);
}

/* Until there is `enough`, the stream ends, or it is silent for `patience` ms (-1 for ever). */
static void read_output(int fd, text_buffer *output, size_t enough, int patience)
{
    char block[4096];
    while (output->count < enough && poll(&(struct pollfd){fd, POLLIN, 0}, 1, patience) > 0) {
        ssize_t length = read(fd, block, sizeof block);
        if (length <= 0)
            return;
        text_append(test_arena(), output, (struct span){block, (size_t)length});
    }
}

/* The client prints into a pipe, so it cannot run far ahead of what the test has read. */
Test(replicas, one_is_killed_and_no_result_is_lost, .timeout = 120)
{
    /* Every other file is too large for HAProxy to send again by itself. */
    for (int i = 0; i < FILES; i++)
        scratch_file(
            test_printf("src/%04d.s", i),
            test_printf(TARGET "s_mov_b32 s0, %d ;%*s\n" FAULT "s_endpgm\n", i, i % 2 * 20000, ""));
    struct outcome here = RUN_WAVELINT("check", "--format=jsonl", "src");
    cr_assert(here.status == 1 && strstr(here.out, "src/0999.s"), "%s", here.err);

    struct service service = service_start(NULL);
    const char *pipe_path = scratch_path("output");
    cr_assert_not(mkfifo(pipe_path, 0600));
    struct process client = process_start(
        (struct command){.argv = STRINGS(WAVELINT_BINARY, "check", "--format=jsonl", "-j8",
                                         "--server", service.url, CREDENTIALS, "src"),
                         .output_path = pipe_path});
    int fd = open(pipe_path, O_RDONLY | O_CLOEXEC);
    cr_assert_geq(fd, 0);
    cr_assert_gt(fcntl(fd, F_SETPIPE_SZ, 1 << 16), 0);
    text_buffer output = {0};
    read_output(fd, &output, strlen(here.out) / 3, -1);
    long first = checks_done(service.replica_urls[0]),
         second = checks_done(service.replica_urls[1]);
    cr_assert(first && second && first + second < FILES * 3 / 4, "%ld and %ld", first, second);

    /* Frozen first, so that it dies with requests in hand. */
    kill(service.replicas[0].pid, SIGSTOP);
    read_output(fd, &output, SIZE_MAX, 200);
    cr_assert_lt(output.count, strlen(here.out));
    cr_assert_eq(process_stop(&service.replicas[0], SIGKILL).status, 128 + SIGKILL);
    service.replicas[0].pid = 0;
    read_output(fd, &output, SIZE_MAX, -1);
    close(fd);

    struct outcome there = process_wait(&client);
    cr_expect_eq(there.status, 1, "%s", there.err);
    cr_expect(output.items && !strcmp(output.items, here.out), "the output differs");
    cr_expect_gt(checks_done(service.replica_urls[1]), second + FILES / 8);
    const char *log = service_stop(&service);
    cr_expect(strstr(log, " +1\n") || strstr(log, "replica1 502 "),
              "no request met the dead replica");
}

Test(replicas, give_the_same_output_for_includes_and_large_files)
{
    scratch_file("src/k.s", TARGET ".include \"../lib/café.inc\"\r\n");
    scratch_file("lib/café.inc", FAULT "s_endpgm\n");
    scratch_file("src/large.s", test_printf(TARGET ";%2000000s\n" FAULT "s_endpgm\n", ""));
    struct outcome here = RUN_WAVELINT("check", "src");
    cr_assert(here.status == 1 && strstr(here.out, "café.inc:2") && strstr(here.out, "large.s:4"));
    struct service service = service_start("--max-request-bytes=3000000");
    const char *const urls[] = {service.url, service.replica_urls[0]};
    scratch_file("huge.s", test_printf(TARGET ";%9000000s\n", ""));
    for (size_t i = 0; i < COUNT_OF(urls); i++) {
        struct outcome there = RUN_WAVELINT("check", "--server", urls[i], CREDENTIALS, "src");
        cr_expect_eq(there.status, 1);
        cr_expect_str_eq(there.out, here.out);
        cr_expect_str_eq(there.err, here.err);

        there = RUN_WAVELINT("check", "--server", urls[i], CREDENTIALS, "-j1", "huge.s", "src");
        cr_expect(there.status == 2 && strstr(there.out, "--max-request-bytes") &&
                      strstr(there.out, here.out),
                  "%s%s", there.out, there.err);
    }
    service_stop(&service);
}

Test(replicas, need_a_trusted_certificate_and_the_token)
{
    struct service service = service_start(NULL);
    make_certificate("other.pem");
    scratch_file("wrong", "another-" TOKEN);
    cr_expect_str_eq(get(service.url, "/healthz"), "ok\n200");
    const char *metrics = get(service.url, "/metrics");
    cr_expect(strstr(metrics, "404") && !strstr(metrics, "wavelint_"), "%s", metrics);

    const char *const cases[][4] = {
        {service.url, "--token-file=token", NULL, "certificate is not trusted"},
        {service.url, "--token-file=token", "--ca-file=other.pem", "certificate is not trusted"},
        {test_printf("https://localhost:%u", service.port), CREDENTIALS,
         "certificate is not trusted"},
        {service.url, "--token-file=token", "--ca-file=token", "no PEM certificate"},
        {service.url, "--token-file=wrong", "--ca-file=certificate.pem", "token is not accepted"},
        {test_printf("%s/prefix", service.url), CREDENTIALS, "check the path"},
        {test_printf("http://127.0.0.1:%u", service.port), CREDENTIALS, "is the address https://?"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct outcome outcome =
            RUN_WAVELINT("check", "a.s", "--server", cases[i][0], cases[i][1], cases[i][2]);
        cr_expect(outcome.status == 2 && strstr(outcome.err, cases[i][3]), "%zu: %s", i,
                  outcome.err);
    }
    cr_expect_not(strstr(service_stop(&service), TOKEN));
}
