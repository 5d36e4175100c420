/* Dumps in RADV's format, written here, through the real command. */
#include "readers/listing/radv/radv.h"

#include <criterion/criterion.h>

#include "tests/support/binaries.h"
#include "tests/support/reading.h"

#define HEAD(name) name "\ndisasm:\nBB0:\n"
#define COMPUTE HEAD("Compute Shader")
#define LOAD_ROW "\ts_load_dword s1, s[2:3], 0x0 ; f4000041 fa000000\n"
#define WAIT_ROW "\ts_waitcnt lgkmcnt(0)         ; bf8cc07f\n"
#define USE_CODE "\tv_mov_b32_e32 v1, s1         ; 7e020201"
#define USE_ROW USE_CODE "\n"
#define END_ROW "\ts_endpgm                     ; bf810000\n"
#define NIR(stage, keys) "shader: MESA_SHADER_" stage "\n" keys "impl main {\n\t/* preds: */\n}\n\n"
#define ACO_IR "After RA:\nACO shader stage: compute_cs\nBB0\n\tp_logical_end\n\ts_endpgm\n\n"
#define CONSTANTS "\n/* constant data */\n[000000] 3f800000 ffffffff\n\n"
#define STATISTICS "\nPixel Shader:\n*** SHADER STATS ***\nSGPRs: 128\n********************\n\n"
#define LOOP(body)                                                                                 \
    COMPUTE "BB1:\n" LOAD_ROW body USE_ROW "\ts_cbranch_scc1 BB1 ; bf85fffb\nBB2:\n" END_ROW
/* In wave64 its mask reaches into s1. */
#define SELECT(mask)                                                                               \
    COMPUTE LOAD_ROW "\tv_cndmask_b32_e64 v0, v1, v2, " mask " ; d5010000 00020501\n" END_ROW
#define RACE                                                                                       \
    COMPUTE "\tv_mov_b32_e32 v1, 0 ; 7e020280\n\tds_write_b32 v1, v0 ; d8340000 "                  \
            "00000001\n" END_ROW

static const char several[] = "--- a game starts\n" NIR("VERTEX", "") HEAD("Vertex Shader as VS")
    LOAD_ROW WAIT_ROW USE_ROW END_ROW CONSTANTS ACO_IR HEAD("Pixel Shader") LOAD_ROW
    "\ts_nop 0 ; bf800000\n\t(then repeated 3 times)\n" USE_ROW END_ROW STATISTICS
    "Vertex prolog:\n\nDISASM:\nBB0:\n" LOAD_ROW USE_ROW "\ts_setpc_b64 s[8:9] ; be802008\n";

static struct outcome check_for(const char *target, const char *text)
{
    require_program(WAVELINT_BINARY "-decode");
    return CHECK("--target", target, scratch_file("radv.log", text));
}

static struct outcome check_with(const char *option, const char *text)
{
    require_program(WAVELINT_BINARY "-decode");
    return CHECK("--target=gfx1030", option, scratch_file("radv.log", text));
}

static struct outcome check_dump(const char *text)
{
    return check_for("gfx1030", text);
}

static const char *replaced(const char *text, char old, const char *new)
{
    text_buffer changed = {0};
    for (; *text; text++)
        text_append(test_arena(), &changed, *text == old ? span_of(new) : (struct span){text, 1});
    return changed.items;
}

Test(radv, finds_each_shader_however_the_dump_is_saved)
{
    for (const char *const *text =
             STRINGS(several, replaced(several, '\n', "\r\n"), replaced(several, '\t', "    "),
                     test_printf("\xef\xbb\xbf%.*s", (int)strlen(several) - 1, several));
         *text; text++)
        EXPECT_TEXT(
            FIELDS(check_dump(*text), "rule", "function", "line", "offset", "related.0.line"),
            "wait/read-before-load Pixel Shader 30 24 27; "
            "wait/read-before-load Vertex prolog 43 8 42; ");
}

Test(radv, goes_by_the_words_and_not_the_text)
{
    struct outcome outcome =
        check_dump(COMPUTE "(invalid instruction) ; f4000041\n(invalid instruction) ; fa000000\n"
                           "(invalid instruction) ; 7e020201\n" END_ROW);
    EXPECT_TEXT(FIELDS(outcome, "line", "offset", "excerpt.text", "related.0.line"),
                "6 8 v_mov_b32_e32 v1, s1 4; ");
    expect_refusal(check_dump(COMPUTE "(invalid instruction) ; ffffffff\n" END_ROW),
                   "made for this target");
}

Test(radv, counts_repetitions)
{
    const char *dump = COMPUTE "\tglobal_load_dword v4, v[0:1], off ; dc308000 047d0000\n"
                               "\tglobal_load_dword v5, v[0:1], off ; dc308000 057d0000\n"
                               "\t(then repeated %s times)\n\ts_waitcnt vmcnt(3) ; bf8c3f73\n"
                               "\tv_mov_b32_e32 v1, v4 ; 7e020304\n" END_ROW;
    EXPECT_TEXT(FIELDS(check_dump(test_printf(dump, "1")), "line", "offset"), "8 28; ");
    EXPECT_TEXT(check_dump(test_printf(dump, "2")).out, "");
    expect_refusal(check_dump(test_printf(dump, "4000000000")), "input/limit");
    expect_refusal(check_dump(test_printf(dump, "99999999999999999999")), "input/limit");
}

Test(radv, follows_labels_where_a_line_is_missing)
{
    EXPECT_TEXT(check_dump(LOOP(WAIT_ROW)).out, "");
    EXPECT_TEXT(FIELDS(check_dump(LOOP("")), "rule", "line"),
                "input/unreadable 7; wait/read-before-load 6; ");
}

Test(radv, takes_each_wave_size_from_the_code_unless_told)
{
    const char *dump = SELECT("s0") SELECT("s[0:1]") SELECT("s0");
    EXPECT_TEXT(FIELDS(check_dump(dump), "line"), "11; ");
    EXPECT_TEXT(FIELDS(check_with("--wave=64", dump), "line"), "5; 11; 17; ");
    EXPECT_TEXT(check_dump(test_printf("%s; wavelint: wave=32\n", dump)).out, "");
}

Test(radv, takes_the_launch_from_the_nir_unless_told)
{
    const char *two_waves = NIR("COMPUTE", "workgroup-size: 128, 1, 1\n") RACE RACE;
    EXPECT_TEXT(FIELDS(check_dump(two_waves), "rule"), "race/same-bytes; ");
    EXPECT_TEXT(check_with("--workgroup=64", two_waves).out, "");
    EXPECT_TEXT(check_dump(NIR("COMPUTE", "workgroup_size: 64, 1, 1\n") RACE).out, "");
    EXPECT_TEXT(FIELDS(check_dump(NIR("COMPUTE", "workgroup_size: 64, 1, 1\nmax_subgroup_size: 32\n"
                                                 "min_subgroup_size: 32\n") RACE),
                       "rule"),
                "race/same-bytes; ");
    /* With two headers in a row, it is not known which is whose. */
    EXPECT_TEXT(check_dump(test_printf("%s%s", NIR("COMPUTE", ""), two_waves)).out, "");
}

Test(radv, may_order_lds_as_aco_does_in_cu_mode)
{
    const char *dump = NIR("COMPUTE", "workgroup_size: 128, 1, 1\n") COMPUTE
        "\tv_lshlrev_b32_e32 v1, 2, v0 ; 34020082\n"
        "\tv_xor_b32_e32 v2, 0x100, v1 ; 3a0402ff 00000100\n"
        "\tds_write_b32 v1, v0 ; d8340000 00000001\n"
        "%s\ts_barrier ; bf8a0000\n"
        "\tds_read_b32 v3, v2 ; d8d80000 03000002\n" WAIT_ROW
        "\tglobal_store_dword v1, v3, s[0:1] ; dc708000 00000301\n" END_ROW;
    const char *ordered = test_printf(dump, "\ts_waitcnt_depctr 0xffe3 ; bfa3ffe3\n");
    EXPECT_TEXT(check_dump(ordered).out, "");
    expect_in(check_dump(test_printf(dump, "")).out, "race/ds-in-flight");
    expect_in(check_with("--strict", ordered).out, "race/ds-in-flight");
    expect_in(check_with("--convention=llvm", ordered).out, "race/ds-in-flight");
}

Test(radv, is_held_to_the_convention_of_aco_unless_told)
{
    const char *part = HEAD("Pixel Shader") "\ts_setpc_b64 s[8:9] ; be802008\n";
    EXPECT_TEXT(check_dump(part).out, "");
    expect_refusal(check_with("--convention=llvm", part), "input/unresolved-jump");
}

Test(radv, takes_comments_and_never_guesses_the_target)
{
    require_program(WAVELINT_BINARY "-decode");
    const char *dump =
        COMPUTE LOAD_ROW USE_CODE " ; wavelint: allow wait/read-before-load\n" END_ROW;
    expect_refusal(CHECK(scratch_file("radv.log", dump)), "--target");
    struct outcome outcome = CHECK(scratch_file(
        "radv.log",
        test_printf("; wavelint: target=gfx1030\nrun by /opt/wavelint: yes\n%s", dump)));
    cr_expect(outcome.status == 0 && !*outcome.out, "%s", outcome.out);
}

Test(radv, notices_a_wrong_target)
{
    const char *text = "not this instruction on gfx900";
    expect_refusal(
        check_for("gfx900", COMPUTE "\ts_wqm_b64 exec, exec ; befe1d7e\n\ts_endpgm ; bfb00000\n"),
        text);
    expect_refusal(check_for("gfx900", COMPUTE
                             "\tv_cndmask_b32_e64 v2, 0, 1, s[0:1] ; d5010002 00010280\n" END_ROW),
                   text);
}

Test(radv, pays_no_heed_to_replays_unless_told)
{
    const char *dump = COMPUTE "\ts_load_dword s0, s[0:1], 0x0 ; c0020000 00000000\n\ts_load_dword "
                               "s2, s[0:1], 0x4 ; c0020080 00000004\n" END_ROW;
    cr_expect(!strstr(check_for("gfx900", dump).out, "hazard/"));
    expect_in(check_for("gfx900:xnack+", dump).out, "hazard/");
}

Test(radv, says_what_is_missing)
{
    expect_refusal(check_dump(COMPUTE LOAD_ROW), "cut short");
    expect_refusal(check_dump(COMPUTE LOAD_ROW "\ts_endpgm ; bf81"), "cut short");
    expect_refusal(check_dump(COMPUTE LOAD_ROW "\n" COMPUTE END_ROW), "cut short");
    expect_refusal(check_dump(COMPUTE END_ROW "\nPixel Shader\ndisasm:\n"), "cut short");
    expect_refusal(check_dump(COMPUTE "\ts_cbranch_scc1 BB1 ; bf850001\n" END_ROW), "missing");
    expect_refusal(check_dump(USE_ROW END_ROW "\n" COMPUTE END_ROW), "does not start with `BB0:`");
    expect_refusal(check_dump(COMPUTE LOAD_ROW "\ts_waitcnt lgkmcnt(0)\n" END_ROW), "has none");
    expect_refusal(check_dump("Pixel Shader\ndisasm:\nmain:\nBB0_0:\n" END_ROW), "RADV_DEBUG=llvm");
    expect_refusal(check_dump(NIR("COMPUTE", "")), "RADV_DEBUG=shaders");
    expect_refusal(check_dump("Pixel Shader\ndisasm:\nShader disassembly is not supported in the "
                              "current configuration.\n"),
                   "no disassembler");
}

Test(radv, is_told_from_assembly)
{
    for (const char *const *text =
             STRINGS("BB0:\n" END_ROW, "disasm:\n" END_ROW, "disasm:\nBB0:\n\ts_endpgm\n",
                     ".text\n" COMPUTE END_ROW, "/*\n" COMPUTE END_ROW "*/\n" END,
                     "<disasm>:\ns_endpgm // 00: BF810000\n");
         *text; text++)
        cr_expect(!looks_like_radv_dump(span_of(*text)), "%s", *text);
    cr_expect(looks_like_radv_dump(span_of(COMPUTE END_ROW)));
}
