/* `wavelint compare`. */
#include <criterion/criterion.h>

#include "tests/support/binaries.h"
#include "tests/support/reading.h"

#define TARGET "; wavelint: target=gfx900:xnack-\n"
#define RENAMED "global_load_dword v9, v[2:3], off\nv_nop\nv_mul_f32 v7, v9, v1\n"
#define COMPARE(...) RUN_WAVELINT("compare", __VA_ARGS__)

static void expect_changes(const char *old, const char *new, int status, const char *changes)
{
    scratch_file("old/k.s", old);
    scratch_file("new/moved/k.s", new);
    struct outcome outcome = COMPARE("--format=jsonl", "old", "new");
    cr_expect_eq(outcome.status, status, "%s\n%s%s", new, outcome.out, outcome.err);
    EXPECT_TEXT(FIELDS(outcome, "change", "function", "line"), changes);
    cr_expect_eq(COMPARE("old", "new").status, status);
}

Test(compare, matches_by_function_rule_and_pattern)
{
    const char *old = TARGET FUNCTION("f") LOAD USE END FUNCTION("g") END;
    expect_changes(old, TARGET FUNCTION("g") END FUNCTION("f") RENAMED END, 0, "");
    expect_changes(old, TARGET FUNCTION("f") END FUNCTION("g") END, 0, "lost f 9; ");
    expect_changes(old, TARGET FUNCTION("f") END FUNCTION("g") LOAD USE END, 1,
                   "gained g 16; lost f 9; ");
    expect_changes(old, TARGET FUNCTION("f") LOAD "v_add_f32 v6, v4, v4\n" END, 1,
                   "gained f 9; lost f 9; ");
    expect_changes(old, "; wavelint: target=gfx900\n" FUNCTION("f") LOAD USE END, 0, "");
    expect_changes(old, "; wavelint: target=gfx908\n" FUNCTION("f") LOAD USE END, 1,
                   "gained f 9; lost f 9; ");
}

Test(compare, counts_findings_and_blames_the_one_that_is_least_like_the_old)
{
    expect_changes(TARGET FUNCTION("f") LOAD USE END, TARGET FUNCTION("f") RENAMED LOAD USE END, 1,
                   "gained f 10; ");
}

Test(compare, takes_the_findings_of_one_missing_wait_as_one)
{
    const char *loads = TARGET FUNCTION("f") LOAD "global_load_dword v5, v[0:1], off\n",
               *other = "v_mul_f32 v7, v5, v5\n";
    const char *once = test_printf("%s%s" USE END, loads, other),
               *twice = test_printf("%s" USE "%s" END, loads, other);
    expect_changes(once, twice, 0, "");
    expect_changes(twice, once, 0, "");
    expect_changes(twice, TARGET FUNCTION("f") END, 0, "lost f 10; lost f 11; ");
    expect_changes(TARGET FUNCTION("f") END, twice, 1, "gained f 10; gained f 11; ");
    expect_changes(TARGET LOAD "v_mad_f32 v6, v4, v4, v7\n", TARGET LOAD "v_mac_f32 v6, v4, v4\n",
                   0, "");
}

Test(compare, matches_each_target_apart)
{
    scratch_file(".wavelint.json", quoted("{'version':1,'target':['gfx900','gfx908']}"));
    const char *on_gfx900 =
        LOAD ".if .amdgcn.gfx_generation_stepping\ns_waitcnt vmcnt(0)\n.endif\n" USE;
    expect_changes(LOAD USE, on_gfx900, 0, "lost - 2; ");
    expect_changes(on_gfx900, LOAD USE, 1, "gained - 2; ");
}

Test(compare, counts_text_and_its_object_once)
{
    assemble("k", "gfx900", PLAIN, FAULTY);
    scratch_bytes("both/k.co", read_file(scratch_path("k.co")));
    scratch_file("both/k.s", TARGET FAULTY);
    EXPECT_TEXT(COMPARE("k.co", "both").out, "");
    EXPECT_TEXT(COMPARE("both", "k.co").out, "");
}

Test(compare, passes_a_gained_warning)
{
    const char *clause =
        "; wavelint: target=gfx900\ns_load_dword s4, s[0:1], 0\ns_load_dword s0, s[2:3], 0\n";
    expect_changes("; wavelint: target=gfx900\n" END, clause, 0, "gained - 3; ");
    expect_in(COMPARE("old", "new").err, "gained 0 errors, 1 warning; lost 0 errors, 0 warnings");
}

Test(compare, shows_people_both_sides_in_every_form)
{
    scratch_file("old.s", TARGET FUNCTION("f") LOAD USE END FUNCTION("h") LOAD USE END);
    scratch_file("new.s", TARGET FUNCTION("g") LOAD USE END FUNCTION("h") RENAMED END);
    struct outcome outcome = COMPARE("old.s", "new.s");
    expect_in(outcome.out, "= change: gained\n");
    expect_in(outcome.out, "\nlost    error  wait/read-before-load  1 in 1 file");
    expect_in(outcome.err, "gained 1 error, 0 warnings; lost 1 error, 0 warnings; kept 1 finding,");
    expect_in(COMPARE("--summary", "old.s", "new.s").out, "gained  error  wait/read-before-load");
    expect_in(COMPARE("--all", "old.s", "new.s").out, "= change: lost\n");
    expect_in(COMPARE("--format=html", "old.s", "new.s").out, "lost wait/read-before-load");
    const char *log = COMPARE("--format=sarif", "old.s", "new.s").out;
    expect_in(log, "\"baselineState\":\"new\"");
    expect_in(log, "\"baselineState\":\"unchanged\"");
    struct server server = server_start(NULL);
    EXPECT_TEXT(COMPARE("--server", server.addresses[0], "old.s", "new.s").out, outcome.out);
    server_stop(&server);
}

Test(compare, never_passes_what_it_could_not_check)
{
    scratch_file("good.s", TARGET END);
    scratch_file("bad.s", TARGET "s_nonsense\n");
    scratch_file("x86.s", "\t.text\nmain:\n\tpushq %rbp\n\tmovq %rsp, %rbp\n\tretq\n");
    expect_refusal(COMPARE("bad.s", "good.s"), "bad.s:2");
    expect_refusal(COMPARE("bad.s", "bad.s"), "bad.s:2");
    expect_refusal(COMPARE("good.s", "missing.s"), "missing.s");
    struct outcome outcome = COMPARE("--skip-foreign", "good.s", "x86.s");
    cr_expect_eq(outcome.status, 2);
    expect_in(outcome.err, "`x86.s` holds no AMDGPU code");
    cr_expect_null(strstr(COMPARE("--summary", "bad.s", "good.s").out, "gained"));
    scratch_file("faulty.s", TARGET LOAD USE);
    expect_in(COMPARE("faulty.s", "bad.s").err, "may still have what seems lost");
    expect_in(COMPARE("good.s").err, "two paths");
    expect_in(COMPARE("--baseline=b.json", "good.s", "good.s").err, "`wavelint check` only");
}

/* The inline load is not awaited in one place, and is in the other unless `wait` is empty. */
static void compile(const char *output, const char *wait, const char *allocator)
{
    scratch_file(
        "k.cl",
        "kernel void k(global float *p, global float *q) {\n"
        "  float a, b, x = q[1], y = q[2] * x;\n"
        "  __asm volatile(\"global_load_dword %0, %1, off\" : \"=v\"(a) : \"v\"(p));\n"
        "  __asm volatile(\"v_add_f32 %0, %1, %0\" : \"+v\"(x) : \"v\"(a));\n"
        "  __asm volatile(\"global_load_dword %0, %1, off\\n\" WAIT : \"=v\"(b) : \"v\"(p + 1));\n"
        "  __asm volatile(\"v_add_f32 %0, %1, %0\" : \"+v\"(y) : \"v\"(b));\n"
        "  q[0] = x + y;\n}\n");
    TOOL(LLVM("clang"), "--target=amdgcn-amd-amdhsa", "-mcpu=gfx900:xnack-", "-nogpulib", "-O2",
         "-S", test_printf("-DWAIT=\"%s\"", wait), "-mllvm", allocator, "k.cl", "-o", output);
}

Test(compare, sees_through_register_allocation)
{
    compile("greedy.s", "s_waitcnt vmcnt(0)", "-vgpr-regalloc=greedy");
    compile("basic.s", "s_waitcnt vmcnt(0)", "-vgpr-regalloc=basic");
    compile("deleted.s", "", "-vgpr-regalloc=basic");
    cr_assert_str_neq(FIELDS(CHECK("greedy.s"), "excerpt.text"),
                      FIELDS(CHECK("basic.s"), "excerpt.text"));
    struct outcome outcome = COMPARE("greedy.s", "basic.s");
    cr_expect(!outcome.status && !*outcome.out, "%s", outcome.out);
    expect_in(outcome.err, "kept 1 finding");
    cr_expect_eq(COMPARE("greedy.s", "deleted.s").status, 1);
}
