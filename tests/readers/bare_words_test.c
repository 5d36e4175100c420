/* Words that LLVM assembles from sources written here, through the real command and the daemon. */
#include <criterion/criterion.h>

#include "protocol/base64.h"
#include "tests/support/binaries.h"
#include "tests/support/reading.h"

#define GFX900 "'target': 'gfx900:xnack-'"
#define BAD_WORD ".long 0xffffffff\n"
#define RETURN "s_setpc_b64 s[6:7]\n"
#define ADDRESS_OF(label)                                                                          \
    "s_getpc_b64 s[4:5]\n0:\ns_add_u32 s4, s4, " label "-0b\ns_addc_u32 s5, s5, 0\n"

static struct span words_for(const char *processor, const char *source)
{
    require_program(WAVELINT_BINARY "-decode");
    TOOL(LLVM("llvm-mc"), "-triple=amdgcn", "-mcpu", processor, "-filetype=obj",
         scratch_file("k.s", source), "-o", "k.o");
    TOOL(LLVM("llvm-objcopy"), "--dump-section=.text=k.bin", "k.o");
    return read_file(scratch_path("k.bin"));
}

static const char *params_of(struct span bytes, const char *others)
{
    json_t *code = base64_of(bytes);
    const char *params =
        test_printf("{'code': '%s'%s%s}", json_string_value(code), *others ? ", " : "", others);
    json_decref(code);
    return params;
}

static struct outcome check_bytes(struct span bytes, const char *others)
{
    return CHECK(scratch_file("k.json", quoted(params_of(bytes, others))));
}

static void expect_found(const char *source, int status, const char *expected)
{
    struct outcome outcome = check_bytes(words_for("gfx900", source), GFX900);
    cr_expect_eq(outcome.status, status, "%s%s", source, outcome.out);
    EXPECT_TEXT(FIELDS(outcome, "rule", "offset"), expected);
}

Test(bare_words, are_checked_by_a_daemon)
{
    struct span words = words_for("gfx900", LOAD USE END);
    struct server server = server_start(NULL);
    struct peer peer = peer_open(server.addresses[0]);
    const char *request = "{'jsonrpc': '2.0', 'id': 1, 'method': 'check', 'params': %s}";
    const char *params = params_of(words, GFX900);
    expect_schema("check-params", quoted(params));
    json_t *reply = peer_ask(&peer, test_printf(request, params));
    expect_at(reply, "result.complete", "true");
    expect_at(reply, "result.instructions", "3");
    expect_at(reply, "result.diagnostics.0.offset", "8");
    expect_at(reply, "result.diagnostics.0.excerpt.text", "'v_mul_f32_e32 v6, v4, v4'");
    expect_at(reply, "result.diagnostics.0.related.0.offset", "0");
    words = (struct span){words.data + 8, words.length - 8};
    reply = peer_ask(&peer, test_printf(request, params_of(words, GFX900)));
    expect_at(reply, "result.diagnostics", "[]");
    expect_error(peer_ask(&peer, test_printf(request, "{'code': 'AAE'}")), -32602, "base64");
    expect_error(peer_ask(&peer, test_printf(request, "{'code': '', 'text': ''}")), -32602,
                 "exactly one");
    peer_close(&peer);
    server_stop(&server);
}

Test(bare_words, may_end_in_padding_or_constants)
{
    expect_found(LOAD USE END ".fill 3, 4, 0xbf800000\n.fill 5, 4, 0xbf9f0000\n.space 64\n", 1,
                 "wait/read-before-load 8; ");
    expect_found(ADDRESS_OF("table") END "table:\n.float 1.0, 0.5\n" BAD_WORD, 0, "");
    expect_found(END BAD_WORD, 0, "input/taken-for-data 4; ");
    expect_found(LOAD "s_branch on\n" BAD_WORD "on:\n" USE END, 1,
                 "input/taken-for-data 12; wait/read-before-load 16; ");
    /* This constant would take the first word of the load for its literal. */
    expect_found("s_branch on\n.long 0x7e0002ff\non:\n" LOAD USE END, 1,
                 "input/taken-for-data 4; wait/read-before-load 16; ");
}

Test(bare_words, go_on_after_the_first_end)
{
    expect_found(LOAD "s_cbranch_scc0 on\n" END "on:\n" USE END, 1, "wait/read-before-load 16; ");
    expect_found(END LOAD USE END, 1, "wait/read-before-load 12; ");
    expect_found("s_call_b64 s[6:7], load\n" USE END ".space 12\nload:\n" LOAD RETURN, 1,
                 "wait/read-before-load 4; ");
    expect_found(ADDRESS_OF("load") "s_swappc_b64 s[6:7], s[4:5]\n" USE END
                                    ".p2align 8\nload:\n" LOAD RETURN,
                 1, "wait/read-before-load 20; ");
}

/* Races are sought only from an entry. */
Test(bare_words, may_hold_a_further_kernel)
{
    struct span words = words_for("gfx900", END BAD_WORD ".p2align 8\nv_mov_b32 v1, 0\n"
                                                         "ds_write_b32 v1, v0\n" END);
    EXPECT_TEXT(FIELDS(check_bytes(words, GFX900 ", 'workgroup': 128"), "rule", "offset"),
                "input/taken-for-data 4; race/same-bytes 260; ");
    EXPECT_TEXT(FIELDS(check_bytes(words, GFX900 ", 'workgroup': 64"), "rule"),
                "input/taken-for-data; ");
    expect_found(ADDRESS_OF("table") END "table:\n.p2align 8\n" LOAD BAD_WORD END, 0,
                 "input/taken-for-data 256; ");
}

Test(bare_words, that_are_reached_must_be_code)
{
    expect_found(LOAD BAD_WORD END, 2, "input/unknown-instruction 8; ");
    expect_found("s_cbranch_scc0 on\n" END "on:\n" BAD_WORD, 2, "input/unknown-instruction 8; ");
    expect_found("s_cbranch_scc0 9\n" END, 2, "input/unresolved-jump 0; ");
}

Test(bare_words, take_a_target_and_a_wave_size)
{
    struct span words = words_for("gfx1030", "s_load_dword s1, s[2:3], 0\n"
                                             "v_cndmask_b32 v0, v1, v2, s0\n" END);
    cr_expect_eq(check_bytes(words, "'target': 'gfx1030'").status, 0);
    cr_expect_eq(check_bytes(words, "'target': 'gfx1030', 'wave': 64").status, 1);
    cr_expect_eq(check_bytes(words, "'fallback_targets': ['gfx1030'], 'fallback_wave': 64").status,
                 1);
    expect_refusal(check_bytes(words, ""), "no target is given");

    words = words_for("gfx900", LOAD USE LOAD USE END);
    EXPECT_TEXT(FIELDS(check_bytes(words, "'fallback_targets': ['gfx900:xnack-', 'gfx906:xnack-']"),
                       "offset", "targets.1"),
                "8 gfx906:xnack-; 20 gfx906:xnack-; ");
}

Test(bare_words, are_told_from_what_is_none)
{
    struct span words = words_for("gfx900", "s_movk_i32 s0, 0x8664\n" END);
    cr_expect_eq(check_bytes(words, GFX900).status, 0, "it only starts as COFF does");
    expect_refusal(check_bytes((struct span){words.data, 7}, GFX900), "has 7 bytes");
    expect_refusal(check_bytes(span_of(""), GFX900), "is empty");
    expect_refusal(check_bytes((struct span){"\0\0\0\0", 4}, GFX900), "all zeros");
    expect_refusal(check_bytes(span_of("s_nop 0\n"), GFX900), "send it as `text`");
    expect_refusal(check_bytes(read_file(scratch_path("k.o")), GFX900), "send it as `binary`");
}
