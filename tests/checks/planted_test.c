/* Compiles each OpenCL file in tests/checks/planted, or those whose path holds $FIXTURES, twice.
 * With FAULT defined it must get the finding that its first comments name, and otherwise none:
 *
 *   // expect: RULE
 *   // for: PROCESSOR [CLANG-OPTION]...     may be repeated */
#include <criterion/criterion.h>
#include <glob.h>
#include <stdlib.h>

#include "tests/support/checking.h"
#include "tests/support/process.h"

/* The rest of the next line that starts so, or NULL. */
static char *next_comment(const char **text, const char *start)
{
    const char *at = strstr(*text, start);
    if (!at)
        return NULL;
    *text = at + strlen(start);
    return arena_string(test_arena(), (struct span){*text, strcspn(*text, "\n")});
}

static void compile_and_check(const char *path, const char *options, bool faulty,
                              struct report *report)
{
    VECTOR(const char *) argv = {0};
    const char *const *usual =
        STRINGS(LLVM("clang"), "--target=amdgcn-amd-amdhsa", "-nogpulib", "-O2", "-S", "-o", "-",
                path, faulty ? "-DFAULT" : "-UFAULT");
    for (; *usual; usual++)
        *VECTOR_PUSH(test_arena(), &argv) = *usual;
    for (char *rest = (char *)test_printf("-mcpu=%s", options); rest;)
        *VECTOR_PUSH(test_arena(), &argv) = strsep(&rest, " ");
    *VECTOR_PUSH(test_arena(), &argv) = NULL;
    struct outcome clang = run_command((struct command){.argv = argv.items});
    cr_assert_eq(clang.status, 0, "%s for %s: %s", path, options, clang.err);
    check_text(clang.out, NULL, report);
    cr_expect(report->complete && report->instructions, "%s for %s: not checked\n%s", path, options,
              describe_report(report));
}

static void test_twins(const char *path, const char *options, const char *rule)
{
    struct report report;
    compile_and_check(path, options, true, &report);
    bool found = false;
    FOR_EACH(const struct diagnostic, diagnostic, &report.diagnostics)
        found |= !strcmp(diagnostic->rule->id, rule);
    cr_expect(found, "%s for %s: no %s\n%s", path, options, rule, describe_report(&report));
    report_free(&report);

    compile_and_check(path, options, false, &report);
    cr_expect_eq(report.diagnostics.count, 0, "%s for %s, mended:\n%s", path, options,
                 describe_report(&report));
    report_free(&report);
}

Test(planted, faults_are_found_and_their_twins_are_clean)
{
    glob_t files;
    const char *wanted = getenv("FIXTURES");
    cr_assert_eq(
        glob(test_printf(SOURCE_ROOT "/tests/checks/planted/*%s*.cl", wanted ? wanted : ""), 0,
             NULL, &files),
        0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *path = files.gl_pathv[i], *text = read_file(path).data;
        const char *rule = next_comment(&text, "// expect: ");
        const char *options = next_comment(&text, "// for: ");
        cr_assert(rule && options, "%s does not say what to expect", path);
        for (; options; options = next_comment(&text, "// for: "))
            test_twins(path, options, rule);
    }
    globfree(&files);
}
