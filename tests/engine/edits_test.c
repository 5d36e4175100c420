/* An edit is offered only where applying it leaves the program's branches as they were. */
#include <criterion/criterion.h>

#include "tests/support/checking.h"

#define LOAD "global_load_dword v0, v[2:3], off\n"
#define USE "v_mov_b32 v1, v0\n"

Test(edits, never_move_the_destination_of_a_branch_by_offset)
{
    static const struct {
        const char *code;
        bool offered;
    } cases[] = {
        {LOAD "s_cbranch_scc1 1\n" USE, false},
        {LOAD USE "s_cbranch_scc1 -2\n", false},
        {LOAD "s_nop 0\n" USE "s_cbranch_scc1 -3\n", false},
        {LOAD "s_cbranch_scc1 2\ns_waitcnt lgkmcnt(0)\n" USE, true},
        {LOAD USE "s_cbranch_scc1 1\ns_nop 0\n", true},
        {LOAD "s_nop 0\ns_cbranch_scc1 -2\n" USE, true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text =
            test_printf("; wavelint: target=gfx900:xnack-\n%ss_endpgm\n", cases[i].code);
        struct report report;
        check_text(text, NULL, &report);
        cr_assert_eq(report.diagnostics.count, 1, "%s", text);
        cr_expect_eq(report.diagnostics.items[0].edits.count, cases[i].offered, "%s", text);
        if (cases[i].offered)
            cr_expect_null(why_not_fixed(text, NULL, &report), "%s", text);
        report_free(&report);
    }
}
