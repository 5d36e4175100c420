/* What the findings of gfx10 to gfx12 say beyond their rule: what armed an SGPR, and where the
 * compilers differ. */
#include <criterion/criterion.h>

#include "tests/support/checking.h"

/* The related places and notes of the only finding. Lines count from the start of `code`. */
static const char *details_of(const char *target, const char *code, const char *const *enable)
{
    struct report report;
    check_text(test_printf("; wavelint: target=%s\n%s\n", target, code), enable, &report);
    cr_assert_eq(report.diagnostics.count, 1, "%s\n%s", code, describe_report(&report));
    const char *text = "";
    FOR_EACH(const struct related_place, related, &report.diagnostics.items->related)
        text = test_printf("%s%u: %s; ", text, related->place.line - 1, related->message);
    for (uint32_t i = 0; i < report.diagnostics.items->notes.count; i++)
        text = test_printf("%s%s; ", text, report.diagnostics.items->notes.items[i]);
    report_free(&report);
    return text;
}

static void expect_detail(const char *target, const char *code, const char *const *enable,
                          const char *detail)
{
    const char *details = details_of(target, code, enable);
    cr_expect(strstr(details, detail), "%s\n%s", code, details);
}

Test(rdna_findings, name_what_armed_an_sgpr)
{
    static const char *const cases[][3] = {
        {"gfx1100 wave=64",
         "v_cndmask_b32 v0, v1, v2, vcc\ns_branch on\non:\ns_mov_b64 vcc, 0\nv_mov_b32 v0, vcc_hi",
         "4: overwritten here; 1: armed by this use as a mask"},
        /* The read of the other half comes too late to be the cause. */
        {"gfx1201", "v_mov_b32 v0, s4\ns_mov_b32 s5, 0\nv_mov_b32 v0, s4\nv_mov_b32 v0, s5",
         "2: overwritten here; 1: armed by this read"},
        /* Only the second arm has the write. */
        {"gfx1201",
         "s_cbranch_scc1 other\nv_mov_b32 v0, s4\ns_branch join\nother:\nv_mov_b32 v0, s5\n"
         "s_mov_b32 s5, 0\njoin:\nv_mov_b32 v0, s5",
         "6: overwritten here; 5: armed by this read"},
        {"gfx1201", "v_add_co_u32 v0, s4, s4, v1\nv_mov_b32 v0, s4", "1: armed and overwritten"},
        {"gfx1201", "s_swappc_b64 s[30:31], s[0:1]\ns_mov_b32 s4, 0\nv_mov_b32 v0, s4",
         "1: the callee may have armed it"},
        {"gfx1201",
         ".type f,@function\nf:\ns_wait_idle\ns_mov_b32 s4, 0\nv_mov_b32 v0, s4\n"
         "s_setpc_b64 s[30:31]",
         "of the caller may have armed it"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_detail(cases[i][0], cases[i][1], NULL, cases[i][2]);
}

Test(rdna_findings, say_who_demands_a_wait_only_where_that_is_disputed)
{
    const char *const strict[] = {STRICTLY, NULL};
    const char *code = "v_mov_b32 v0, s4\ns_mov_b32 s4, 0\n.rept %u\ns_mov_b32 s9, 0\n.endr\n"
                       "v_mov_b32 v0, s4";
    expect_detail("gfx1201", test_printf(code, 11), strict, "LLVM 22 demand this");
    cr_expect_not(strstr(details_of("gfx1201", test_printf(code, 10), strict), "LLVM"));
}

Test(rdna_findings, say_when_aco_counts_no_reader_of_exec)
{
    const char *code = "%s\n%s\nv_cmpx_lt_u32 v0, v1\nend:";
    const char *copy = "s_mov_b32 s0, exec_lo", *branch = "s_cbranch_execz end";
    expect_detail("gfx1010", test_printf(code, "", branch), NULL, "ACO does not count");
    expect_detail("gfx1010", test_printf(code, copy, "v_readfirstlane_b32 s1, v0"), NULL,
                  "ACO takes the lane read");
    cr_expect_not(strstr(details_of("gfx1010", test_printf(code, copy, branch), NULL), "ACO"));
}
