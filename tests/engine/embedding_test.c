/* The layers up to library/ and project/ in a process that is not ours. */
#include <criterion/criterion.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/time.h>

#include "engine/fixer.h"
#include "protocol/json_io.h"
#include "protocol/methods.h"
#include "tests/support/binaries.h"

#define TARGET "; wavelint: target=gfx900\n"

static const char *faults(unsigned count)
{
    return test_printf(TARGET ".rept %u\n" LOAD USE ".endr\n" END, count);
}

Test(limits, zeros_are_the_defaults)
{
    struct limits limits = limits_or_defaults((struct limits){0});
    cr_expect_eq(limits.instructions, 20000000);
    cr_expect_eq(limits.seconds, 60);
    cr_expect_eq(limits.diagnostics, 10000);

    struct report report;
    engine_check(&(struct check_request){.text = span_of(faults(3))}, &report);
    cr_expect(report.complete);
    cr_expect_eq(report.instructions, 7);
    cr_expect_geq(report.diagnostics.count, 1);
    report_free(&report);

    engine_check(&(struct check_request){.text = span_of(faults(10001))}, &report);
    cr_expect_not(report.complete);
    expect_in(report.diagnostics.items[0].message, "limit of 10000 diagnostics");
    report_free(&report);
}

Test(limits, each_has_its_default_whatever_the_others_are)
{
    struct report report;
    engine_check(&(struct check_request){.text = span_of(faults(3)), .limits.instructions = 4},
                 &report);
    cr_expect_not(report.complete);
    cr_expect_eq(report.stop, STOP_NONE);
    expect_in(report.diagnostics.items[0].message, "4 instructions");
    report_free(&report);

    report_stop(&report, &(struct check_request){.limits.diagnostics = 1}, STOP_DEADLINE);
    expect_in(report.diagnostics.items[0].message, "60 s");
    report_free(&report);
}

Test(limits, the_fixer_takes_zeros)
{
    struct fix_result result;
    fix_all(&(struct check_request){.text = span_of(TARGET LOAD USE END)}, FIX_ERRORS, &result);
    cr_expect_eq(result.fixes, 1);
    cr_expect(result.report.complete && !result.report.diagnostics.count);
    fix_result_free(&result);
}

/* Of a check with zeroed settings; the caller frees it. */
static char *reply_to(const char *message)
{
    struct method_settings settings = {.decoder_command = &test_decoder_command};
    struct rpc_service service = methods_service(&settings);
    char *reply;
    atomic_bool cancelled = false;
    return rpc_answer(&service, span_of(message), 1, &cancelled, &reply) ? reply : NULL;
}

static const char *message_with(const char *instructions)
{
    return quoted(test_printf("{'jsonrpc':'2.0','id':1,'method':'check','params':{"
                              "'target':'GFX9-GENERIC',%s}}",
                              instructions));
}

static void expect_reply(const char *code, const char *part)
{
    char *reply = reply_to(message_with(code));
    expect_in(reply, part);
    free(reply);
}

#define CLEAN "{\"diagnostics\":[],\"complete\":true"
#define MACHINE_CODE "'text':'.long 0xbe810000\\ns_endpgm'"

/* It has a decimal comma, and its `I` is not the capital of `i`. */
Test(host, may_use_a_turkish_locale)
{
    TOOL("localedef", "-i", "tr_TR", "-f", "ISO-8859-9", scratch_path("tr"));
    setenv("LOCPATH", scratch_folder(), true);
    cr_assert_not_null(setlocale(LC_ALL, "tr"));
    expect_reply(
        "'instructions':['V_MIN_F32 v0, 0.5, v1',{'op':'v_mov_b32','operands':['v0',0.25]},"
        "'s_endpgm']",
        CLEAN);
    expect_reply("'instructions':[{'op':'v_nonsense','operands':[0.25]}]", "v_nonsense 0.25");
    cr_expect_str_eq(test_printf("%.1f", 0.5), "0,5");
    setlocale(LC_ALL, "C");
}

/* Pashto's has two bytes. */
Test(host, may_use_any_decimal_point)
{
    TOOL("localedef", "-i", "ps_AF", "-f", "UTF-8", scratch_path("ps"));
    setenv("LOCPATH", scratch_folder(), true);
    cr_assert_not_null(setlocale(LC_ALL, "ps"));
    json_error_t error;
    json_t *number = json_parse(span_of("0.25"), NULL, &error);
    cr_expect(json_real_value(number) == 0.25);
    json_decref(number);
    char *reply = reply_to(quoted("{'jsonrpc':'2.0','id':1.5,'method':'version'}"));
    expect_in(reply, "\"id\":1.5,");
    free(reply);
    cr_expect_str_eq(test_printf("%.1f", 0.5), "0\u066b5");
    setlocale(LC_ALL, "C");
}

/* Its blocks are no good to free(), nor malloc's to it. */
static void *offset_malloc(size_t size)
{
    char *block = malloc(size + sizeof(max_align_t));
    return block ? block + sizeof(max_align_t) : NULL;
}

static void offset_free(void *block)
{
    if (block)
        free((char *)block - sizeof(max_align_t));
}

Test(host, may_give_jansson_its_own_allocator)
{
    json_set_alloc_funcs(offset_malloc, offset_free);
    expect_reply("'instructions':['s_endpgm']", CLEAN);
    expect_reply("'instructions':1", "-32602");
    expect_reply("oops", "-32700");
}

static void ignore(int number)
{
    (void)number;
}

/* As a profiler does, while the decoder is slow to start. */
Test(host, may_be_interrupted_all_the_time_and_ignore_its_children)
{
    require_program(WAVELINT_BINARY "-decode");
    struct decoder_command slow = {
        .path =
            scratch_file("slow", "#!/bin/sh\n/bin/sleep 0.3\nexec '" WAVELINT_BINARY "-decode'\n")};
    cr_assert_eq(chmod(slow.path, S_IRWXU), 0);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    struct report report;
    engine_check(&(struct check_request){.text = span_of(TARGET ".long 0xbe810000\n" END),
                                         .decoder_command = &slow},
                 &report);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    cr_expect(report.complete, "%s", report.diagnostics.items[0].message);
    report_free(&report);
}

static void *answer_in_thread(void *message)
{
    return reply_to(message);
}

Test(host, may_check_in_many_threads)
{
    require_program(WAVELINT_BINARY "-decode");
    pthread_t threads[6];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        cr_assert_eq(
            pthread_create(&threads[i], NULL, answer_in_thread, (void *)message_with(MACHINE_CODE)),
            0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *reply;
        pthread_join(threads[i], &reply);
        expect_in(reply, CLEAN);
        free(reply);
    }
}

Test(host, is_neither_ended_nor_changed_nor_written_to)
{
    static const char *const barred[] = {
        "abort",
        "exit",
        "_exit",
        "atexit",
        "raise",
        "signal",
        "sigaction",
        "sigprocmask",
        "pthread_sigmask",
        "setlocale",
        "getenv",
        "setenv",
        "environ",
        "__environ",
        "stdin",
        "stdout",
        "stderr",
        "printf",
        "puts",
        "perror",
        "chdir",
        "umask",
        "fork",
        "mallopt",
        "readlink",
        "json_set_alloc_funcs",
        "json_object_seed",
        "json_dumps",
    };
    const char *symbols = TOOL("nm", "--undefined-only", EMBEDDABLE_LIBRARIES);
    expect_in(symbols, " U posix_spawn\n");
    for (size_t i = 0; i < COUNT_OF(barred); i++)
        cr_expect_null(strstr(symbols, test_printf(" U %s\n", barred[i])), "%s", barred[i]);
}
