/* flow/divergent-barrier on stated graphs and on compiled OpenCL. Lowered code that is written by
 * hand is in fixtures/flow. */
#include <criterion/criterion.h>

#include "tests/support/checking.h"
#include "tests/support/clients/peer.h"

#define RULE "flow/divergent-barrier"

/* The indexes of the barriers that are reported. */
static void expect_barriers(const char *blocks, const char *expected)
{
    const char *path = scratch_file(
        "in.json", quoted(test_printf("{'target':'gfx900:xnack-','blocks':[%s]}", blocks)));
    struct outcome outcome = RUN_WAVELINT("check", "--enable", RULE, "--format", "jsonl", path);
    cr_assert_eq(outcome.status, 0, "%s%s", outcome.out, outcome.err);
    const char *found = "";
    for (const char *at = outcome.out; (at = strstr(at, RULE)); at++) {
        const char *index = strchr(strstr(at, "\"index\""), ':') + 1;
        found = test_printf("%s%ld ", found, strtol(index, NULL, 10));
    }
    cr_expect_str_eq(found, expected, "%s", outcome.out);
}

#define BLOCK(label, instruction, successors, divergent)                                           \
    "{'label':'" label "','instructions':['" instruction "'],'successors':[" successors            \
    "],'divergent':" divergent "}"
#define END BLOCK("end", "s_endpgm", "", "false")
#define DIAMOND(branch, divergent)                                                                 \
    BLOCK("if", branch, "'then','else'", divergent)                                                \
    "," BLOCK("then", "s_barrier", "'join'",                                                       \
              "false") "," BLOCK("else", "s_nop 0", "'join'",                                      \
                                 "false") "," BLOCK("join", "s_barrier", "'end'", "false") "," END

Test(barriers, in_stated_graphs)
{
    expect_barriers(DIAMOND("s_nop 0", "true"), "1 ");
    expect_barriers(DIAMOND("si_if s[0:1], vcc, else", "false"), "1 ");
    expect_barriers(DIAMOND("s_nop 0", "false"), "");
    expect_barriers(BLOCK("top", "s_barrier", "'top','end'", "true") "," END, "0 ");
    expect_barriers(BLOCK("top", "s_barrier", "'top','end'", "false") "," END, "");
}

/* Clang also emits each kernel as a function, whose arguments are in lanes; those are left out. */
static void expect_bad_kernels_alone(const char *processor, const char *level)
{
    const char *source = SOURCE_ROOT "/tests/checks/shaders/barriers.cl";
    struct outcome clang = run_command((struct command){
        .argv = STRINGS(LLVM("clang"), "--target=amdgcn-amd-amdhsa", "-nogpulib",
                        test_printf("-mcpu=%s", processor), level, "-S", "-o", "-", source)});
    cr_assert_eq(clang.status, 0, "%s", clang.err);
    struct report report;
    check_text(clang.out, STRINGS(RULE), &report);
    cr_expect(report.complete, "%s", describe_report(&report));
    const char *found = "";
    const char *label = "";
    uint32_t line = 1;
    for (const char *at = clang.out, *end; (end = strchr(at, '\n')); at = end + 1, line++) {
        if (*at == '_' || (*at >= 'a' && *at <= 'z'))
            label = at;
        FOR_EACH(const struct diagnostic, diagnostic, &report.diagnostics)
            if (diagnostic->place.line == line && *label != '_' &&
                !strcmp(diagnostic->rule->id, RULE))
                found = test_printf("%s%.*s ", found, (int)strcspn(label, ":"), label);
    }
    cr_expect_str_eq(found, "bad_if bad_else bad_loop bad_return ", "%s %s: %s", processor, level,
                     found);
    report_free(&report);
}

Test(barriers, in_compiled_opencl)
{
    require_program(LLVM("clang"));
    for (const char *const *processor =
             STRINGS("gfx803", "gfx942", "gfx1030", "gfx1100", "gfx1201", "gfx1250");
         *processor; processor++) {
        expect_bad_kernels_alone(*processor, "-O1");
        expect_bad_kernels_alone(*processor, "-O3");
    }
}
