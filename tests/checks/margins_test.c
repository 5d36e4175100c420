/* The least time from a finding's cause to it. */
#include <criterion/criterion.h>

#include "tests/support/checking.h"
#include "tests/support/generators/random.h"
#include "tests/support/racy_snippet.h"

#define TARGET "; wavelint: target=gfx942:xnack-\n"
#define LOAD "global_load_dword v4, v[0:1], off\n"
#define USE "v_mul_f32 v6, v4, v4\ns_endpgm\n"
#define MFMA "v_mfma_f32_32x32x8_f16 a[0:15], v[10:11], v[12:13], a[0:15]\n"

static void expect_margin(const char *text, uint32_t margin)
{
    struct report report;
    check_text(text, NULL, &report);
    cr_assert_eq(report.diagnostics.count, 1, "%s\n%s", text, describe_report(&report));
    cr_expect_eq(report.diagnostics.items->margin, margin, "%u, not %u, for\n%s",
                 report.diagnostics.items->margin, margin, text);
    report_free(&report);
}

Test(margins, count_issue_slots)
{
    expect_margin(TARGET LOAD USE, 4);
    expect_margin(TARGET LOAD ".rept 312\nv_nop\n.endr\n" USE, 313 * 4);
    expect_margin(TARGET LOAD "s_nop 9\n" USE, 11 * 4);
    expect_margin(TARGET LOAD MFMA MFMA MFMA USE, (1 + 8 + 8 + 1) * 4);
    expect_margin(
        "; wavelint: target=gfx1100\n" LOAD "v_nop\ns_delay_alu instid0(VALU_DEP_1)\n" USE, 2);
    expect_margin(TARGET
                  "v_readfirstlane_b32 s4, v0\ns_nop 1\nbuffer_store_dword v1, off, s[8:11], s4\n",
                  12);
}

Test(margins, are_to_the_nearest_cause)
{
    const char *lds = "ds_read_b32 v5, v2\n", *gap = "s_nop 9\n", *use = "v_add_f32 v6, v4, v5\n";
    expect_margin(test_printf(TARGET LOAD "%s%s%s", gap, lds, use), 4);
    expect_margin(test_printf(TARGET "%s%s" LOAD "%s", lds, gap, use), 4);
}

Test(margins, are_to_the_nearer_of_two_loads_whose_paths_meet)
{
    const char *form = TARGET "s_cbranch_scc1 other\n%ss_branch join\nother:\n%sv_nop\njoin:\n" USE;
    expect_margin(test_printf(form, LOAD, LOAD "s_nop 15\n"), 8);
    expect_margin(test_printf(form, LOAD "s_nop 15\n", LOAD), 8);
}

Test(margins, and_blame_follow_the_path_that_time_does_not_cover)
{
    const char *first = "v_mfma_f32_32x32x8_f16 v[16:31], v[0:1], v[2:3], 0\n";
    const char *const arms[][2] = {{"s_nop 5\n", MFMA MFMA}, {MFMA MFMA, "s_nop 5\n"}};
    for (unsigned i = 0; i < 2; i++) {
        struct report report;
        check_text(test_printf(TARGET "s_cbranch_scc1 other\n%s%ss_branch "
                                      "join\nother:\n%s%sv_nop\njoin:\nv_add_f32 v4, v16, v16\n",
                               first, arms[i][0], first, arms[i][1]),
                   NULL, &report);
        cr_assert_eq(report.diagnostics.count, 1, "%s", describe_report(&report));
        cr_expect_eq(report.diagnostics.items->related.items->place.line, i ? 8 : 3);
        cr_expect_eq(report.diagnostics.items->margin, 8 * 4);
        report_free(&report);
    }
}

Test(margins, go_round_loops)
{
    expect_margin(TARGET "top:\ns_nop 1\nv_mul_f32 v6, v4, v4\ns_nop 7\n" LOAD
                         "s_cbranch_scc1 top\ns_endpgm\n",
                  16);
}

Test(margins, of_a_race_are_the_lead_or_the_time_across_its_barrier)
{
    expect_margin(RACE_HEAD RACE_WRITE "s_nop 4\n" RACE_READ RACE_TAIL, 7 * 4);
    expect_margin("; wavelint: target=gfx942:xnack- workgroup=128\n"
                  "v_readfirstlane_b32 s4, v0\ns_cmp_eq_u32 s4, 0\ns_cbranch_scc0 reader\n"
                  "s_mov_b32 m0, 0\ns_nop 7\nbuffer_load_dword v0, s[8:11], 0 offen lds\ns_nop "
                  "2\ns_barrier\ns_endpgm\n"
                  "reader:\nv_mov_b32 v2, 0\ns_barrier\ns_nop 4\n" RACE_READ RACE_TAIL,
                  (4 + 6) * 4);
}

enum {
    BLOCKS = 24
};

/* Each block is a nop and a branch on a bit of its own. The oracle relaxes every edge. */
Test(margins, are_those_of_the_shortest_path)
{
    for (uint64_t seed = 1; seed <= 100; seed++) {
        struct random random = {seed};
        unsigned slots[BLOCKS], jumps[BLOCKS], least[BLOCKS + 1] = {1};
        text_buffer text = {0};
        text_append(test_arena(), &text, span_of(TARGET LOAD));
        for (unsigned block = 0; block < BLOCKS; block++) {
            slots[block] = 3 + random_below(&random, 16);
            jumps[block] = min_unsigned(random_below(&random, block + 6), BLOCKS);
            least[block + 1] = 10000;
            text_printf(test_arena(), &text,
                        "b%u:\ns_nop %u\nv_cmp_eq_u32 vcc, v%u, v9\ns_cbranch_vccz b%u\n", block,
                        slots[block] - 3, 10 + block, jumps[block]);
        }
        for (unsigned round = 0; round < BLOCKS * BLOCKS; round++) {
            unsigned block = round % BLOCKS, after = least[block] + slots[block];
            least[block + 1] = min_unsigned(least[block + 1], after);
            least[jumps[block]] = min_unsigned(least[jumps[block]], after);
        }
        expect_margin(test_printf("%sb%u:\n" USE, text.items, BLOCKS), 4 * least[BLOCKS]);
    }
}
