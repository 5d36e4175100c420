/* Findings by cause: what they share, how they are shown and in which order. */
#include <criterion/criterion.h>

#include "tests/support/binaries.h"
#include "tests/support/reading.h"

#define TARGET "; wavelint: target=gfx900:xnack-\n"
#define LDS_FAULT "ds_read_b32 v7, v2\nv_add_f32 v8, v7, v7\n"
#define MASK_PATTERN                                                                               \
    "; wavelint: target=gfx942:xnack-\nv_cmp_lt_f32 vcc, v0, v1\nv_cndmask_b32 v2, v0, v1, vcc\n"

static unsigned occurrences(const char *text, const char *part)
{
    unsigned count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* A letter for each finding, the same for those of one cause. */
static const char *causes_of(struct outcome outcome)
{
    const char *all = FIELDS(outcome, "cause");
    char *letters = test_printf("%s", all), next = 'a';
    size_t width = strcspn(all, ";") + 2, count = strlen(all) / width;
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        while (memcmp(all + first * width, all + i * width, width) != 0)
            first++;
        letters[i] = (char)(first < i ? letters[first] : next++);
    }
    letters[count] = '\0';
    return letters;
}

static const char *unrolled(const char *text, unsigned count)
{
    text_buffer all = {0};
    while (count--)
        text_append(test_arena(), &all, span_of(text));
    return all.items;
}

Test(causes, without_source_are_patterns_across_registers_files_and_targets)
{
    scratch_file("a.s", TARGET LOAD USE LDS_FAULT
                 "global_load_dword v9, v[0:1], off\ns_nop 3\nv_mul_f32 v6, v9, v1\n");
    scratch_file("b.s", "; wavelint: target=gfx1100\nglobal_load_b32 v4, v[0:1], off\n" USE);
    struct outcome outcome = CHECK("a.s", "b.s");
    EXPECT_TEXT(causes_of(outcome), "abaa");
    expect_in(FIELDS(outcome, "pattern"),
              "global_load_dword -> v_mul_f32; ds_read_b32 -> v_add_f32; ");
}

Test(causes, are_lines_of_macros_and_of_the_source)
{
    scratch_file("m.s", TARGET ".macro one op\n" LOAD
                               "\\op v6, v4, v4\n.endm\n.macro two\n" LOAD USE ".endm\n"
                               "one v_mul_f32\ntwo\none v_add_f32\ntwo\n");
    EXPECT_TEXT(causes_of(CHECK("m.s")), "abab");
    scratch_file("l.s", TARGET ".file 1 \"k.hip\"\n.loc 1 5 1\n" LOAD USE LDS_FAULT
                               ".loc 1 6 1\n" LOAD USE);
    EXPECT_TEXT(causes_of(CHECK("l.s")), "aab");
    const char *rows = RUN_WAVELINT("check", "--summary", "l.s", "m.s").out;
    cr_expect(strstr(rows, " k.hip:5, in l.s at line 5\n") &&
                  strstr(rows, " m.s:4, in m.s at line 10\n"),
              "%s", rows);
    cr_expect_eq(occurrences(RUN_WAVELINT("check", "l.s").out, "error["), 2);
}

Test(causes, do_not_depend_on_how_a_path_is_spelt)
{
    scratch_file("m.inc", ".macro m\n" LOAD USE ".endm\n");
    scratch_file("a/k.s", TARGET ".include \"../m.inc\"\nm\n");
    scratch_file("b/k.s", TARGET ".include \"../m.inc\"\nm\n");
    EXPECT_TEXT(causes_of(CHECK("a", "b")), "aa");
}

Test(causes, join_a_race_to_the_missing_wait_that_would_cure_it)
{
    const char *head = "; wavelint: target=gfx942:xnack- workgroup=128\nv_lshlrev_b32 v1, 2, "
                       "v0\nds_read_b32 v7, v1\n";
    const char *use = "v_add_f32 v8, v7, v7\n", *store = "global_store_dword v1, v8, s[0:1]\n";
    const char *refill = "s_barrier\nv_xor_b32 v2, 256, v1\nds_write_b32 v2, v0\n";
    scratch_file("before.s", test_printf("%s%s%s%s" END, head, use, refill, store));
    scratch_file("after.s", test_printf("%s%s%s%s" END, head, refill, use, store));
    EXPECT_TEXT(causes_of(CHECK("before.s")), "aa");
    EXPECT_TEXT(causes_of(CHECK("after.s")), "ab");
}

Test(causes, tell_apart_code_that_differs_in_a_nop_a_constant_or_its_source)
{
    const char *const bodies[][2] = {
        {LOAD USE, LOAD "s_nop 0\n" USE},
        {LOAD USE "s_mov_b32 s9, 0x1234\n", LOAD USE "s_mov_b32 s9, 0x4321\n"},
        {".file 1 \"a.hip\"\n.loc 1 5\n" LOAD USE, ".file 1 \"b.hip\"\n.loc 1 5\n" LOAD USE},
    };
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        scratch_file("a.s", test_printf(TARGET FUNCTION("k") "%s" END, bodies[i][0]));
        scratch_file("b.s", test_printf(TARGET FUNCTION("k") "%s" END, bodies[i][1]));
        expect_in(RUN_WAVELINT("check", "a.s", "b.s").err, "2 errors, ");
    }
}

Test(causes, are_patterns_where_the_source_is_assembly)
{
    assemble("k", "gfx900", "-g", FUNCTION("k") LOAD USE LOAD USE END);
    EXPECT_TEXT(causes_of(CHECK("k.co")), "aa");
}

Test(causes, are_not_grouped_while_the_findings_are_few)
{
    scratch_file("k.s", test_printf(TARGET "%s", unrolled(LOAD USE, 10)));
    struct outcome outcome = RUN_WAVELINT("check", "k.s");
    cr_expect_eq(occurrences(outcome.out, "error["), 10);
    cr_expect(!strstr(outcome.out, "= found") && !strstr(outcome.out, "= margin"), "%s",
              outcome.out);
    EXPECT_TEXT(outcome.err, "10 errors, 0 warnings in 20 instructions of 1 file\n");
}

Test(causes, show_their_most_urgent_example_and_the_most_urgent_comes_first)
{
    const char *late = unrolled(LOAD "s_nop 9\n" USE, 11);
    scratch_file("a.s", test_printf(TARGET "%s"
                                           "ds_read_b32 v7, v2\ns_nop 4\nv_add_f32 v8, v7, v7\n",
                                    late));
    scratch_file("b.s",
                 test_printf("; wavelint: target=gfx908:xnack-\n%s" LOAD "s_nop 0\n" USE, late));
    scratch_file("c.s", MASK_PATTERN);
    struct outcome outcome = RUN_WAVELINT("check", "--strict", "c.s", "a.s", "b.s");
    cr_expect_eq(outcome.status, 1);
    const char *first = strstr(outcome.out, "--> b.s:37:"),
               *second = strstr(outcome.out, "--> a.s:37:"),
               *third = strstr(outcome.out, "--> c.s:3:");
    cr_expect(first && first < second && second < third, "%s", outcome.out);
    cr_expect_eq(occurrences(outcome.out, "-->"), 3);
    expect_in(outcome.out, "= found: 23 errors in 2 files, for gfx900:xnack-, gfx908:xnack-\n");
    expect_in(outcome.out, "= also: a.s at line 4\n");
    expect_in(outcome.out, "= margin: at least 8 cycles");
    expect_in(outcome.err, "24 errors, 1 warning in 74 instructions of 3 files; 3 causes\n");

    const char *rows = RUN_WAVELINT("check", "--strict", "--summary", "c.s", "a.s", "b.s").out;
    cr_expect_eq(occurrences(rows, "\n"), 3, "%s", rows);
    expect_in(rows, "error    wait/read-before-load   23 in 2 files  8 cycles ");
    cr_expect_eq(occurrences(RUN_WAVELINT("check", "--all", "a.s", "b.s").out, "error["), 24);
    cr_expect_eq(occurrences(CHECK("--summary", "a.s", "b.s").out, "\n"), 24);
    cr_expect_eq(
        occurrences(RUN_WAVELINT("check", "--format=sarif", "a.s", "b.s").out, "\"ruleId\""), 24);
    cr_expect_eq(RUN_WAVELINT("check", "--summary", "--all", "a.s").status, 2);
}

Test(causes, put_what_went_unchecked_first)
{
    scratch_file("a.s", test_printf(TARGET "%s", unrolled(LOAD USE, 11)));
    scratch_file("b.s", TARGET "s_nonsense\n");
    struct outcome outcome = RUN_WAVELINT("check", "a.s", "b.s");
    cr_expect(outcome.status == 2 && !strncmp(outcome.out, "error[input/", 12), "%s", outcome.out);
    expect_in(outcome.out, "= also: line 5, line 7, line 9 and 7 more places\n");
}

Test(causes, report_text_and_its_object_once)
{
    assemble("k", "gfx900", PLAIN, FUNCTION("k") LOAD ".p2align 5\n" USE END ".p2align 8\n");
    assemble("other", "gfx900", PLAIN, FUNCTION("k") LOAD USE "v_nop\n" END);
    struct outcome outcome = RUN_WAVELINT("check", "--target=gfx900", "k.co", "k.s");
    cr_expect_eq(occurrences(outcome.out, "error["), 1);
    expect_in(outcome.out, "--> k.s:");
    expect_in(outcome.out, "= same code: k.co\n");
    expect_in(outcome.err, "1 error, ");
    expect_in(RUN_WAVELINT("check", "k.co", "other.co").err, "2 errors, ");
    cr_expect_eq(occurrences(CHECK("--target=gfx900", "k.co", "k.s").out, "\n"), 2);
}

Test(causes, name_the_flag_for_source_lines_once)
{
    assemble("k", "gfx900", PLAIN, FAULTY);
    assemble("lines", "gfx900", "-g", FAULTY);
    cr_expect_eq(occurrences(RUN_WAVELINT("check", "--all", "k.co", "k.o", "lines.co").err,
                             "-gline-tables-only"),
                 1);
    cr_expect_eq(
        occurrences(RUN_WAVELINT("check", "--target=gfx900", "k.s", "lines.co").err, "-gline"), 0);
    EXPECT_TEXT(CHECK("k.co").err, "");
}

Test(causes, list_the_code_around_a_finding_on_request)
{
    scratch_file(
        "k.json",
        quoted("{'target':'gfx900','listing':true,'text':'global_load_dword v4, v[0:1], off\\n"
               ".rept 12\\nv_nop\\n.endr\\nv_mul_f32 v6, v4, v4\\ns_endpgm'}"));
    EXPECT_TEXT(FIELDS(CHECK("k.json"), "listing.0.mark", "listing.5.gap", "listing.9.mark",
                       "listing.10.excerpt.text"),
                "1 4 0 s_endpgm; ");
}

Test(strict_rules, keep_their_allow_comments_in_use)
{
    scratch_file("k.s", TARGET "s_load_dword s4, s[0:1], 0\ns_load_dword s4, s[0:1], 0 ; wavelint: "
                               "allow wait/write-before-load -- the same word\n");
    EXPECT_TEXT(CHECK("k.s").out, "");
    EXPECT_TEXT(CHECK("--strict", "k.s").out, "");
}

Test(strict_rules, run_when_asked_for_by_flag_name_or_setting)
{
    const char *found = "hazard/compare-cndmask warning; ";
    scratch_file("k.s", MASK_PATTERN);
    EXPECT_TEXT(CHECK("k.s").out, "");
    EXPECT_TEXT(FIELDS(CHECK("--strict", "k.s"), "rule", "severity"), found);
    EXPECT_TEXT(FIELDS(CHECK("--enable=hazard/compare-cndmask", "k.s"), "rule", "severity"), found);
    const char *const settings[][2] = {
        {"'strict':true", found},
        {"'rules':{'hazard/compare-cndmask':'warning'}", found},
        {"'rules':{'hazard/*':'warning'}", ""},
        {"'strict':true,'rules':{'hazard/compare-cndmask':'off'}", ""},
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        scratch_file(".wavelint.json", quoted(test_printf("{'version':1,%s}", settings[i][0])));
        EXPECT_TEXT(FIELDS(CHECK("k.s"), "rule", "severity"), settings[i][1]);
    }
}
