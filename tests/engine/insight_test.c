/* What the engine says is in flight, and that its offers to weaken a wait are safe. */
#include <criterion/criterion.h>

#include "engine/engine.h"
#include "tests/support/binaries.h"
#include "tests/support/generators/random.h"
#include "tests/support/reading.h"
#include "tests/support/scratch.h"

static void check(const char *text, struct line_range lines, const char *const *enable,
                  struct report *report)
{
    struct check_request request = {
        .text = span_of(text),
        .enable = enable,
        .insight_lines = lines,
    };
    engine_check(&request, report);
}

static const char *described(const flight_list *flights)
{
    text_buffer text = {0};
    text_append(test_arena(), &text, span_of(""));
    FOR_EACH(const struct flight, flight, flights)
        text_printf(test_arena(), &text, "%u:%s:%s(%u) ",
                    flight->from_caller ? 0 : flight->place.line,
                    flight->registers ? flight->registers : "", flight->counter, flight->count);
    return text.items;
}

Test(insights, tell_what_a_wait_retires_from_what_stays)
{
    struct report report;
    check("; wavelint: target=gfx942:xnack-\n"
          "global_load_dwordx2 v[4:5], v[0:1], off\n"
          "global_store_dword v[0:1], v2, off\n"
          "s_cbranch_scc1 join\n"
          "ds_read_b32 v6, v0\n"
          "join: s_waitcnt vmcnt(1)\n"
          "v_mov_b32 v7, v6\n"
          "s_endpgm\n",
          (struct line_range){6, 8}, NULL, &report);
    cr_assert_eq(report.insights.count, 3);
    const struct insight *insights = report.insights.items;
    cr_expect(insights[0].is_wait && !insights[1].is_wait);
    cr_expect_str_eq(described(&insights[0].retired), "2:v[4:5]:vmcnt(1) ");
    cr_expect_str_eq(described(&insights[0].pending), "5:v6:lgkmcnt(0) 3::vmcnt(0) ");
    /* The missing wait on line 7 is not imagined. */
    cr_expect_str_eq(described(&insights[2].pending), described(&insights[0].pending));
    report_free(&report);
}

Test(insights, stand_on_the_line_that_invokes_a_macro)
{
    struct report report;
    check("; wavelint: target=gfx1200\n"
          ".macro drain\ns_wait_loadcnt 0\n.endm\n"
          "global_load_b32 v4, v[0:1], off\n"
          "drain\n",
          (struct line_range){6, 6}, NULL, &report);
    cr_assert_eq(report.insights.count, 1);
    cr_expect_eq(report.insights.items[0].place.line, 6);
    cr_expect_str_eq(described(&report.insights.items[0].retired), "5:v4:loadcnt(0) ");
    report_free(&report);
}

enum {
    LINES = 24
};

static const char *random_line(struct random *seed)
{
    unsigned a = 4 + random_below(seed, 6);
    unsigned b = 4 + random_below(seed, 6);
    switch (random_below(seed, 12)) {
    case 0:
    case 1:
        return test_printf("global_load_dword v%u, v[0:1], off", a);
    case 2:
        return test_printf("ds_read_b32 v%u, v2", a);
    case 3:
        return test_printf("v_rcp_f32 v%u, v%u", a, b);
    case 4:
        return test_printf("v_mov_b32_dpp v%u, v%u row_shr:1", a, b);
    case 5:
        return test_printf("s_cbranch_vccz l%u", random_below(seed, LINES));
    case 6:
    case 7:
        return test_printf("s_nop %u", random_below(seed, 4));
    default:
        return test_printf("s_waitcnt vmcnt(%u) lgkmcnt(0)", random_below(seed, 4) / 3);
    }
}

static const char *program_of(const char *const *lines, uint32_t changed, const char *instead)
{
    text_buffer text = {0};
    text_printf(test_arena(), &text, "; wavelint: target=gfx942:xnack-\n");
    for (uint32_t i = 0; i < LINES; i++)
        text_printf(test_arena(), &text, "l%u: %s\n", i, i + 2 == changed ? instead : lines[i]);
    text_printf(test_arena(), &text, "s_endpgm\n");
    return text.items;
}

Test(slack, taking_any_one_offer_keeps_a_clean_program_clean)
{
    static const char *const notes[] = {"wait/stronger-than-needed", "hazard/longer-than-needed",
                                        NULL};
    struct random seed = {1};
    unsigned offers = 0;
    for (unsigned round = 0; round < 1500; round++) {
        const char *lines[LINES];
        for (unsigned i = 0; i < LINES; i++)
            lines[i] = random_line(&seed);
        struct report report;
        check(program_of(lines, 0, NULL), (struct line_range){0}, notes, &report);
        bool clean = true;
        FOR_EACH(const struct diagnostic, diagnostic, &report.diagnostics)
            clean &= diagnostic->severity == SEVERITY_NOTE;
        for (uint32_t i = 0; clean && i < report.diagnostics.count; i++, offers++) {
            const struct diagnostic *note = &report.diagnostics.items[i];
            cr_assert_eq(note->edits.count, 1);
            const char *weakened = program_of(lines, note->place.line, note->edits.items[0].text);
            struct report again;
            check(weakened, (struct line_range){0}, NULL, &again);
            cr_assert_eq(again.diagnostics.count, 0, "line %u of:\n%s", note->place.line, weakened);
            report_free(&again);
        }
        report_free(&report);
    }
    cr_expect_gt(offers, 500);
}

static const char *removal_in(const char *text)
{
    const char *file =
        scratch_file("k.s", test_printf("v_mov_b32 v0, 0\n%sv_mov_b32 v1, 0\ns_endpgm\n", text));
    return FIELDS(CHECK("--target=gfx900", "--enable=hazard/longer-than-needed", file),
                  "fix.edits.0.line", "fix.edits.0.column", "fix.edits.0.end_line");
}

Test(slack, removes_a_whole_line_unless_a_branch_counts_it)
{
    EXPECT_TEXT(removal_in("  s_nop 0\n"), "2 1 3; ");
    EXPECT_TEXT(removal_in("  s_nop 0 ; why\n"), "2 3 2; ");
    EXPECT_TEXT(removal_in("s_cbranch_scc1 1\ns_nop 0\n"), "");
    EXPECT_TEXT(removal_in("top:\ns_nop 0\ns_cbranch_scc1 -2\n"), "");
}

static const char *offers_in(const char *text)
{
    scratch_file(".wavelint.json", quoted("{'target': ['gfx900:xnack-', 'gfx942:xnack-']}"));
    return FIELDS(CHECK("--enable=wait/stronger-than-needed", "--enable=hazard/longer-than-needed",
                        scratch_file("k.s", test_printf("%s\ns_endpgm\n", text))),
                  "line");
}

Test(slack, offers_only_what_every_target_can_spare)
{
    EXPECT_TEXT(offers_in("v_rcp_f32 v1, v2\ns_nop 0\nv_add_f32 v3, v1, v1"), "");
    EXPECT_TEXT(offers_in("v_mov_b32 v1, v2\ns_nop 0\nv_add_f32 v3, v1, v1"), "2; ");
}

Test(slack, keeps_a_read_before_a_write)
{
    EXPECT_TEXT(offers_in("s_load_dword s4, s[0:1], 0\ns_waitcnt lgkmcnt(0)\n"
                          "global_store_dword v0, v1, s[0:1]"),
                "");
    EXPECT_TEXT(offers_in("ds_read_b32 v4, v0\ns_waitcnt lgkmcnt(0)\n"
                          "buffer_load_dword v1, s[0:3], 0 offen lds"),
                "");
    EXPECT_TEXT(
        offers_in("global_load_dword v4, v[0:1], off\ns_waitcnt vmcnt(0)\nds_write_b32 v2, v3"),
        "");
    EXPECT_TEXT(
        offers_in("global_load_dword v4, v[0:1], off\ns_waitcnt vmcnt(0)\nds_read_b32 v2, v3"),
        "2; ");
}

Test(slack, keeps_a_store_before_leaving_a_barrier)
{
    const char *file =
        scratch_file("k.s", "ds_store_b32 v0, v1\ns_wait_dscnt 0\ns_barrier_leave\ns_endpgm\n");
    EXPECT_TEXT(
        FIELDS(CHECK("--target=gfx1200", "--enable=wait/stronger-than-needed", file), "rule"), "");
}
