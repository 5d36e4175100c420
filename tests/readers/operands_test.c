/* Operands that must suit one another, names that pass for registers, and constants in words. */
#include "tests/support/binaries.h"
#include "tests/support/checking.h"
#include "tests/support/reading.h"

#define EACH(row, rows) for (size_t row = 0; (row) < COUNT_OF(rows); (row)++)

static const char *findings_in(const char *target, const char *code)
{
    struct report report;
    check_text(test_printf("; wavelint: target=%s\n%s\ns_endpgm\n", target, code), NULL, &report);
    const char *list = "";
    FOR_EACH(const struct diagnostic, diagnostic, &report.diagnostics)
        list = test_printf("%s%s%s", list, *list ? " " : "", diagnostic->rule->id);
    report_free(&report);
    return list;
}

static struct outcome assembled(const char *processor, const char *code)
{
    return run_command(
        (struct command){.argv = STRINGS(LLVM("llvm-mc"), "-triple=amdgcn", "-show-encoding",
                                         test_printf("-mcpu=%s", processor)),
                         .input = span_of(code)});
}

/* Each wrong instruction, with what is blamed and why, beside a near one that is right. */
static const struct {
    const char *processor, *right, *wrong, *blamed, *message;
} constrained[] = {
    {"gfx942", "global_load_dwordx2 v[2:3], v[6:7], off", "global_load_dwordx2 v[3:4], v[6:7], off",
     "v[3:4]", "even"},
    {"gfx90a", "global_load_dword v1, v[6:7], off", "global_load_dword v1, v[7:8], off", "v[7:8]",
     "even"},
    {"gfx90a", "ds_write_b64 v1, a[2:3]", "ds_write_b64 v1, a[1:2]", "a[1:2]", "even"},
    {"gfx1250", "v_mov_b64 v[0:1], v[2:3]", "v_mov_b64 v[0:1], [v3, v4]", "[v3, v4]", "even"},
    {"gfx950", "ds_read_b96_tr_b6 v[1:3], v0", "ds_read_b96 v[1:3], v0", "v[1:3]", "even"},
    {"gfx90a", "ds_gws_init v2 gds\ns_waitcnt 0", "ds_gws_init v3 gds", "v3", "even"},
    {"gfx90a", "v_mfma_f32_16x16x1f32 a[0:15], v0, v1, a[16:31]",
     "v_mfma_f32_16x16x1f32 a[0:15], v0, v1, a[14:29]", "a[14:29]", "same registers"},

    {"gfx900", "v_fma_f32 v0, s1, s1, v2", "v_fma_f32 v0, s1, s2, v2", "s2", "only one"},
    {"gfx900", "v_cndmask_b32 v0, 1, v1, vcc", "v_cndmask_b32 v0, s1, v1, vcc", "s1", "only one"},
    {"gfx900", "v_madak_f32 v0, v1, v2, 100", "v_madak_f32 v0, s1, v2, 100", "100", "only one"},
    {"gfx900", "v_writelane_b32 v0, s1, m0", "v_writelane_b32 v0, s1, s2", "s2", "only one"},
    {"gfx1030", "v_fma_f32 v0, s1, s2, s1", "v_fma_f32 v0, s1, s2, 100", "100", "only two"},
    {"gfx1030", "v_lshlrev_b64 v[0:1], v2, s[4:5]", "v_lshlrev_b64 v[0:1], s2, s[4:5]", "s[4:5]",
     "only one"},
    {"gfx803", "v_mov_b32 v0, v1 dst_sel:WORD_1", "v_mov_b32 v0, s1 dst_sel:WORD_1", "s1", "VGPR"},
    {"gfx900", "buffer_load_dword v0, off, s[0:3], src_scc",
     "buffer_load_dword v0, off, src_scc, s0", "src_scc", "4 SGPRs"},

    {"gfx1100", "v_dual_add_f32 v1, v10, v20 :: v_dual_add_f32 v2, v11, v21",
     "v_dual_add_f32 v1, v10, v20 :: v_dual_add_f32 v2, v14, v21", "v14", "first sources"},
    {"gfx1201", "v_dual_add_f32 v1, s10, v20 :: v_dual_add_f32 v2, s10, v22",
     "v_dual_add_f32 v1, s10, v20 :: v_dual_add_f32 v2, s10, v24", "v24", "second sources"},
    {"gfx1100", "v_dual_fmac_f32 v1, v4, v8 :: v_dual_fmamk_f32 v2, v5, 100, v10",
     "v_dual_fmac_f32 v1, v4, v8 :: v_dual_fmamk_f32 v2, v5, 100, v11", "v11", "third sources"},
    {"gfx1201", "v_dual_mov_b32 v1, v4 :: v_dual_mov_b32 v2, v8",
     "v_dual_mov_b32 v1, v4 :: v_dual_add_f32 v2, v8, v9", "v8", "first sources"},
    {"gfx1100", "v_dual_add_f32 v1, s1, v4 :: v_dual_cndmask_b32 v2, s1, v5",
     "v_dual_add_f32 v1, s1, v4 :: v_dual_cndmask_b32 v2, s2, v5", "s2", "only two"},
    {"gfx1250", "v_dual_add_f32 v1, v4, v8 :: v_dual_add_f32 v2, v4, v8",
     "v_dual_add_f32 v1, v4, v8 :: v_dual_add_f32 v2, v4, v12", "v12", "second sources"},
    {"gfx1250", "v_dual_mov_b32 v1, v4 :: v_dual_mov_b32 v3, v5",
     "v_dual_mov_b32 v3, v4 :: v_dual_mov_b32 v3, v5", "v3", "different registers"},
};

Test(operands, must_suit_one_another)
{
    EACH(i, constrained)
    {
        const char *processor = constrained[i].processor, *wrong = constrained[i].wrong;
        EXPECT_TEXT(findings_in(test_printf("%s:xnack-", processor), constrained[i].right), "");
        struct report report;
        check_text(test_printf("; wavelint: target=%s\n%s\n", processor, wrong), NULL, &report);
        cr_assert_eq(report.diagnostics.count, 1, "%s", wrong);
        const struct diagnostic *found = report.diagnostics.items;
        EXPECT_TEXT(found->rule->id, "input/bad-operand");
        EXPECT_TEXT(marked_text(found->place), constrained[i].blamed);
        cr_expect(strstr(found->message, constrained[i].message), "%s: %s", wrong, found->message);
        report_free(&report);
    }
}

Test(operands, the_assembler_has_the_same_constraints)
{
    require_program(LLVM("llvm-mc"));
    EACH(i, constrained)
    {
        struct outcome right = assembled(constrained[i].processor, constrained[i].right);
        cr_expect_eq(right.status, 0, "%s", right.err);
        cr_expect_eq(assembled(constrained[i].processor, constrained[i].wrong).status, 1, "%s",
                     constrained[i].wrong);
    }
}

Test(operands, a_pair_may_read_one_register_twice_from_gfx12_on)
{
    const char *pair = "v_dual_add_f32 v1, s10, v20 :: v_dual_add_f32 v2, s10, v20";
    EXPECT_TEXT(findings_in("gfx1201", pair), "");
    cr_expect(strstr(findings_in("gfx1100", pair), "input/bad-operand"));
}

Test(operands, tuples_may_be_odd_where_the_processor_allows_it)
{
    for (const char *const *name = STRINGS("gfx900", "gfx908", "gfx1030", "gfx1201"); *name; name++)
        EXPECT_TEXT(findings_in(*name, "v_add_f64 v[1:2], v[3:4], v[5:6]"), "");
}

Test(operands, words_are_held_to_the_constraints_too)
{
    require_program(WAVELINT_BINARY "-decode");
    const char *load = ".long 0xdc548000, 0x0%d7f0006"; /* Of a pair, to the register %d. */
    EXPECT_TEXT(findings_in("gfx942", test_printf(load, 2)), "");
    cr_expect(strstr(findings_in("gfx942", test_printf(load, 3)), "input/"));
}

Test(operands, zeros_that_pad_an_object_break_no_constraint)
{
    assemble("k", "gfx900", PLAIN, FUNCTION("k") LOAD "s_branch on\n.zero 16\non:\n" USE END);
    EXPECT_TEXT(FIELDS(CHECK("k.o"), "rule"), "wait/read-before-load; ");
}

Test(operands, a_name_in_capitals_is_a_symbol_where_the_assembler_takes_it_so)
{
    const char *load = "global_load_dword v2, v[0:1], off\n";
    const char *const *symbols =
        STRINGS("s_add_u32 s4, s4, V2@rel32@lo+4", "s_mov_b32 s4, V2",
                "v_mov_b32 v3, V2\n.globl V2", "s_add_u32 s4, s4, off@rel32@lo+4",
                "v_mov_b32 v3, V2+4", "v_mov_b32 v3, V2 - 4", "v_mov_b32 v3, -V2\nV2 = 1",
                "s_mov_b32 s4, A0@abs32@lo", "s_mov_b32 s4, S999", "s_mov_b32 s4, TBA",
                "s_mov_b32 s4, OFF", "s_mov_b32 s4, GLC", "s_branch V2\nV2:", "s_branch M0\nM0:");
    for (; *symbols; symbols++)
        cr_expect_str_empty(findings_in("gfx900:xnack-", test_printf("%s%s", load, *symbols)), "%s",
                            *symbols);
    const char *const *registers =
        STRINGS("V_MOV_B32 V3, V2", "v_mov_b32 v3, V2", "V_MOV_B32 v3, V2", "v_mov_b32 V3, V2",
                "v_mov_b32 V3, 0\nv_mov_b32 v4, V2", "v_mov_b32 v3, V[2]");
    for (; *registers; registers++)
        EXPECT_TEXT(findings_in("gfx900:xnack-", test_printf("%s%s", load, *registers)),
                    "wait/read-before-load");
}

Test(operands, a_stream_has_no_symbols_to_take_for_registers)
{
    scratch_file("k.json",
                 "{\"target\": \"gfx900\", \"instructions\": "
                 "[\"global_load_dword v2, v[0:1], off\", \"v_mov_b32 v3, V2\", \"s_endpgm\"]}");
    cr_expect_eq(RUN_WAVELINT("check", "k.json").status, 1);
}

Test(operands, the_scratch_base_is_as_wide_as_its_operand)
{
    const char *format = "s_mov_b32 s103, 0\n%s, src_flat_scratch_base_lo";
    for (const char *const *wide =
             STRINGS("s_mov_b64 s[0:1]", "v_mov_b64 v[0:1]", "s_add_nc_u64 s[0:1], s[2:3]");
         *wide; wide++)
        EXPECT_TEXT(findings_in("gfx1250", test_printf(format, *wide)),
                    "hazard/scratch-base-forwarding");
    EXPECT_TEXT(findings_in("gfx1250", test_printf(format, "s_mov_b32 s0")), "");
}

Test(operands, a_conversion_from_an_upper_register_takes_the_long_encoding)
{
    EXPECT_TEXT(findings_in("gfx1250", "v_cvt_pk_f16_fp8 v0, v200\nv_cvt_pk_f16_bf8 v1, v200.h"),
                "");
}

Test(operands, constants_are_read_as_the_disassembler_prints_them)
{
    require_program(WAVELINT_BINARY "-decode");
    static const char *const words[][2] = {
        {"gfx1030",
         "0xcc200001, 0x0411ff02, 0x40490fdb"}, /* v_fma_mix_f32, with a literal of 32 bits */
        {"gfx1030", "0xcc210001, 0x040e04ff, 0x3f000001"}, /* v_fma_mixlo_f16 */
        {"gfx900", "0xd2040001, 0x040de502"},              /* v_mad_u16 with 1.0 */
        {"gfx1201", "0xd52b0008, 0x0001a0e9, 0x00000004"}, /* v_fmac_f32 with -16 and dpp8 */
    };
    EACH(i, words)
    {
        EXPECT_TEXT(findings_in(words[i][0], test_printf(".long %s", words[i][1])), "");
    }
    EXPECT_TEXT(findings_in("gfx1030", "v_fma_mix_f32 v1, v2, -lit(0x40490fdb), v4"), "");
    EXPECT_TEXT(findings_in("gfx900", "v_fma_f32 v0, v1, v2, 0xd0"), "input/bad-operand");
}
