#include <criterion/criterion.h>

#include "tests/support/checking.h"

Test(divergence, a_loop_of_mir_may_end_in_two_branches)
{
    struct report report;
    check_text("# wavelint: target=gfx900:xnack-\n---\nname: f\nbody: |\n"
               "  bb.0:\n"
               "    $sgpr6_sgpr7 = S_MOV_B64 $exec\n"
               "  bb.1:\n"
               "    successors: %bb.1, %bb.2\n"
               "    $sgpr8 = S_ADD_I32 $sgpr8, 3, implicit-def $scc\n"
               "    V_CMP_GE_U32_e32 $sgpr8, $vgpr0, implicit-def $vcc, implicit $exec\n"
               "    $exec = S_ANDN2_B64_term $exec, $vcc, implicit-def $scc\n"
               "    S_CBRANCH_EXECNZ %bb.1, implicit $exec\n"
               "    S_BRANCH %bb.2\n"
               "  bb.2:\n"
               "    $exec = S_MOV_B64 $sgpr6_sgpr7\n"
               "    $vgpr1 = V_MOV_B32_e32 $sgpr8, implicit $exec\n"
               "    S_ENDPGM 0\n...\n",
               NULL, &report);
    cr_assert_eq(report.diagnostics.count, 1, "%s", describe_report(&report));
    cr_expect_str_eq(report.diagnostics.items->rule->id, "flow/scalar-after-divergent-loop");
    cr_expect_eq(report.diagnostics.items->place.line, 16);
    report_free(&report);
}
