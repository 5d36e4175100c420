/* A first instruction waits in a ring until something can meet it. No place in the ring, and no
 * end of a block, may change what is found. */
#include <criterion/criterion.h>

#include "checks/hazard/hazard.h"
#include "tests/support/checking.h"

/* On gfx900 these two need 5 wait states. The filler is a first of the same row. */
#define FIRST "v_readfirstlane_b32 s4, v0\n"
#define SECOND "buffer_store_dword v1, off, s[8:11], s4\n"
#define FILLER "v_readfirstlane_b32 s20, v0\n"

enum {
    DISTANCE = 5
};

static void expect_gap(unsigned lead, const char *between, unsigned wait_states)
{
    const char *text = test_printf("; wavelint: target=gfx900:xnack-\n.rept %u\n" FILLER
                                   ".endr\n" FIRST "%s" SECOND "s_endpgm\n",
                                   lead, between);
    struct report report;
    check_text(text, NULL, &report);
    cr_assert_eq(report.diagnostics.count, wait_states < DISTANCE, "%s\n%s", text,
                 describe_report(&report));
    FOR_EACH(const struct diagnostic, diagnostic, &report.diagnostics)
        cr_assert_str_eq(diagnostic->fix,
                         test_printf("insert s_nop %u", DISTANCE - wait_states - 1), "%s\n%s", text,
                         diagnostic->fix);
    report_free(&report);
}

static const char *fillers(unsigned count)
{
    return test_printf(".rept %u\n" FILLER ".endr\n", count);
}

Test(spacing, is_exact_at_every_place_in_the_ring)
{
    for (unsigned lead = 0; lead <= 2 * MAX_DEFERRED_DISTANCE; lead++) {
        for (unsigned gap = 0; gap <= DISTANCE; gap++) {
            expect_gap(lead, fillers(gap), gap);
            expect_gap(lead, test_printf("s_nop %u\n" FILLER, gap), gap + 2);
            expect_gap(lead, test_printf("%ss_branch next\nnext:\n", fillers(gap)), gap + 1);
        }
    }
}

Test(spacing, forgets_a_first_once_the_ring_has_gone_round)
{
    for (unsigned gap = MAX_DEFERRED_DISTANCE - 2; gap <= 2 * MAX_DEFERRED_DISTANCE + 2; gap++) {
        expect_gap(0, fillers(gap), gap);
        expect_gap(0, test_printf("%s" FIRST FILLER, fillers(gap)), 1);
    }
}

Test(spacing, ages_a_first_that_an_unrelated_second_brought_out)
{
    for (unsigned lead = 0; lead <= MAX_DEFERRED_DISTANCE; lead++)
        for (unsigned gap = 0; gap <= DISTANCE; gap++)
            expect_gap(lead,
                       test_printf("buffer_store_dword v1, off, s[8:11], 0\n%s", fillers(gap)),
                       gap + 1);
}
