/* Runs the commands of docs/catching-llc.md, and compares what they print with the page. */
#include <criterion/criterion.h>
#include <unistd.h>

#include "tests/support/process.h"

static const char *between(const char *start, const char *end)
{
    return test_printf("%.*s", (int)(end - start), start);
}

Test(walkthrough, prints_what_the_page_shows)
{
    require_program(LLVM("llc"));
    cr_assert_eq(symlink(WAVELINT_BINARY, scratch_path("build/wavelint")), 0);
    cr_assert_eq(symlink(SOURCE_ROOT "/examples", scratch_path("examples")), 0);
    const char *page = read_file(SOURCE_ROOT "/docs/catching-llc.md").data;
    unsigned commands = 0;
    for (const char *at = page; (at = strstr(at, "\n$ ")); commands++) {
        const char *shown = strchr(at + 1, '\n');
        const char *command = between(at + strlen("\n$ "), shown);
        const char *next = strstr(shown, "\n$ ");
        const char *fence = strstr(shown, "\n```");
        at = next && next < fence ? next : fence;
        struct outcome outcome = run_command(
            (struct command){.argv = STRINGS("sh", "-c", test_printf("exec 2>&1; %s", command))});
        cr_expect_str_eq(outcome.out, between(shown + 1, at + 1), "`%s` prints\n%s", command,
                         outcome.out);
    }
    cr_expect_gt(commands, 0);
}
