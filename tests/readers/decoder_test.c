/* The decoder and its helper process, and machine code given as data, through the real binary. */
#include <criterion/criterion.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "readers/decoder/decoder.h"
#include "tests/support/clients/peer.h"
#include "tests/support/generators/random.h"

/* For gfx900: s_load_dword s0, s[4:5], 0; s_mov_b32 s1, s0; s_waitcnt lgkmcnt(0); s_endpgm. */
#define LOAD ".long 0xc0020002, 0\n"
#define USE ".long 0xbe810000\n"
#define WAIT ".long 0xbf8cc07f\n"
#define END ".long 0xbf810000\n"

static void require_decoder(void)
{
    require_program(WAVELINT_BINARY "-decode");
}

TestSuite(decoder, .init = require_decoder);

static struct outcome check_with(const char *program, const char *target, const char *text)
{
    return run_command((struct command){
        .argv = STRINGS(program, "check", "--target", target, scratch_file("in.s", text))});
}

Test(decoder, words_that_execution_reaches)
{
    static const char *const cases[][2] = {
        {LOAD USE END, "s_mov_b32 s1, s0"},
        {LOAD WAIT USE END, NULL},
        {".short 2, 0xc002\n.byte 0, 0\n.short 0\n" USE END, "wait/"},
        {".quad later\n.fill 1, 4, 0xbe810000\n" END "later = 0xc0020002", "wait/"},
        {".macro w x\n.int \\x\n.endm\nw 0xc0020002\nw 0\ns_mov_b32 s1, s0\n", "wait/"},
        {LOAD ".long 0xbf820001, -1\n" USE END, "wait/"},
        {"a: " LOAD "s_branch b\n.long -1\nb: " WAIT USE "s_branch a\n", NULL},
        {LOAD ".long 0xbe810000 ; wavelint: allow wait/read-before-load\n" END, NULL},
        {END LOAD USE ".long -1\n", NULL},
        {WAIT "; wavelint: fence ordering=acquire scope=wavefront\n" END, NULL},
        {"s_getpc_b64 s[8:9]\n" END LOAD USE ".long -1\n", NULL},
        {END LOAD USE END, "wait/"},
        {"s_getpc_b64 s[8:9]\ns_add_u32 s8, s8, 12\ns_addc_u32 s9, s9, 0\n"
         "s_setpc_b64 s[8:9]\n" LOAD USE END,
         "wait/"},
        {".long -1\n" LOAD USE END, "0xffffffff"},
        {".long 0x0a0888ff\n", "0x0a0888ff starts no instruction"}, /* Its literal is cut off. */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct outcome outcome = check_with(WAVELINT_BINARY, "gfx900", cases[i][0]);
        cr_expect(cases[i][1] ? outcome.status && strstr(outcome.out, cases[i][1])
                              : !outcome.status,
                  "%s\n%s", cases[i][0], outcome.out);
    }
}

Test(decoder, unused_fields_may_hold_any_value)
{
    static const struct {
        const char *target;
        uint32_t words[4];
        size_t count;
        const char *text;
    } cases[] = {
        {"gfx1250", {0xd0310000, 0, 0x7c7c0400}, 3, "tensor_load_to_lds s[0:3], s[4:11]"},
        {"gfx1250",
         {0xd3f14077, 0x0193feff, 0x100c0400},
         3,
         "tensor_store_from_lds s[0:3], s[4:11], s[12:15], s[16:19] th:TH_STORE_NT"},
        {"gfx1250", {0xcc350000, 0x00020b04}, 2, "v_wmma_ld_scale_paired_b32 v4, v5"},
        {"gfx1250",
         {0xcc350000, 0x00020b04, 0xcc330040, 0x05026120},
         4,
         "v_wmma_scale_f32_16x16x128_f8f6f4 v[64:71], v[32:47], v[48:63], v[64:71], v4, v5"},
        {"gfx1250",
         {0xcc3a0000, 0x02020902, 0xcc880000, 0x1c020108},
         4,
         "v_wmma_scale16_f32_32x16x128_f4 v[0:15], v[8:23], v[0:7], v[0:15], v[2:3], v[4:5]"},
        {"gfx1250",
         {0xcc880004, 0x1c120500},
         2,
         "v_wmma_f32_32x16x128_f4 v[4:19], v[0:15], v[2:9], v[4:19]"},
        {"gfx1200", {0xd0310000, 0, 0x7c7c0400}, 3, NULL},
    };
    struct decoder *decoder = decoder_new(&test_decoder_command, NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct target target;
        cr_assert_null(target_parse(test_arena(), span_of(cases[i].target), &target));
        struct span code = {(const char *)cases[i].words, 4 * cases[i].count};
        struct decoding decoding = decoder_run(decoder, test_arena(), &target, code);
        cr_assert_eq(decoding.insns.count, cases[i].text != NULL, "%zu: %s", i, decoding.message);
        if (cases[i].text)
            cr_expect(span_is(decoded_text(decoding.insns.items[0]), cases[i].text), "%zu", i);
    }
    decoder_free(decoder);
}

Test(decoder, random_bytes_give_instructions_or_a_reason)
{
    static const char *const names[] = {"gfx803", "gfx942", "gfx1030", "gfx1100", "gfx1250"};
    struct decoder *decoder = decoder_new(&test_decoder_command, NULL);
    struct random random = {5};
    for (size_t i = 0; i < 2000; i++) {
        struct target target;
        cr_assert_null(target_parse(test_arena(), span_of(RANDOM_PICK(&random, names)), &target));
        const uint64_t code[] = {random_next(&random), random_next(&random), random_next(&random)};
        struct span bytes = {(const char *)code, sizeof code};
        struct decoding first = decoder_run(decoder, test_arena(), &target, bytes);
        cr_assert_eq(first.length == sizeof code, !first.message);
        cr_assert_eq(first.problem, PROBLEM_UNKNOWN_INSTRUCTION, "%s", first.message);
        cr_assert_eq(decoder_run(decoder, test_arena(), &target, bytes).length, first.length);
        decoder_release(decoder);
    }
    decoder_free(decoder);
}

Test(decoder, a_missing_helper_is_named)
{
    const char *copy = scratch_path("alone/wavelint");
    cr_assert_eq(run_command((struct command){.argv = STRINGS("cp", WAVELINT_BINARY, copy)}).status,
                 0);
    struct outcome outcome = check_with(copy, "gfx900", END);
    cr_expect(outcome.status && strstr(outcome.out, "-dev and build"), "%s", outcome.out);
    cr_expect_eq(check_with(copy, "gfx900", "s_endpgm\n.long 1\n").status, 0);
}

static const char *word_request(unsigned word)
{
    return test_printf("{'jsonrpc':'2.0','id':1,'method':'check','params':"
                       "{'target':'gfx900','text':'.long %u'}}",
                       word);
}

Test(decoder, the_daemon_outlives_a_helper_killed_in_a_request)
{
    require_program("pgrep");
    struct server server = server_start(STRINGS("--jobs", "1"));
    struct peer peer = peer_open(server.addresses[0]);
    expect_at(peer_ask(&peer, word_request(0xbf800000)), "result.complete", "true");
    const char *children =
        run_command(
            (struct command){.argv = STRINGS("pgrep", "-P", test_printf("%d", server.process.pid))})
            .out;
    pid_t helper = (pid_t)strtol(children, NULL, 10);
    cr_assert_gt(helper, 1);
    cr_assert_eq(kill(helper, SIGSTOP), 0);
    peer_send(&peer, test_printf("%s\n", quoted(word_request(0xbf800001))));
    usleep(100 * 1000);
    cr_assert_eq(kill(helper, SIGKILL), 0);
    expect_at(peer_receive(&peer), "result.complete", "true");
    cr_expect_eq(kill(helper, 0), -1, "the helper was not reaped");
    peer_close(&peer);
    server_stop(&server);
}
