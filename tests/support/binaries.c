#include "tests/support/binaries.h"

#include <criterion/criterion.h>

#include "protocol/json_io.h"

const char *run_tool(const char *const *argv)
{
    struct outcome outcome = run_command((struct command){.argv = argv});
    cr_assert_eq(outcome.status, 0, "%s: %s", argv[0], outcome.err);
    return outcome.out;
}

void assemble(const char *name, const char *processor, const char *option, const char *text)
{
    require_program(WAVELINT_BINARY "-decode");
    const char *source = scratch_file(test_printf("%s.s", name), text),
               *object = test_printf("%s.o", name);
    TOOL(LLVM("llvm-mc"), "-triple=amdgcn-amd-amdhsa", "-mcpu", processor, option, "-filetype=obj",
         source, "-o", object);
    TOOL(LLVM("ld.lld"), "-shared", object, "-o", test_printf("%s.co", name));
}

const char *diagnostic_fields(struct outcome outcome, const char *const *paths)
{
    text_buffer all = {0};
    for (const char *line = outcome.out, *end; (end = strchr(line, '\n')); line = end + 1) {
        json_t *diagnostic = json_loadb(line, (size_t)(end - line), 0, NULL);
        cr_assert_not_null(diagnostic, "%s", line);
        for (const char *const *path = paths; *path; path++) {
            const json_t *value = json_at(diagnostic, *path);
            const char *text = json_is_integer(value)
                                   ? test_printf("%lld", json_integer_value(value))
                                   : json_string_value(value);
            text_printf(test_arena(), &all, "%s%s", text ? text : "-", path[1] ? " " : "; ");
        }
        json_decref(diagnostic);
    }
    return all.count ? all.items : "";
}

void expect_in(const char *text, const char *part)
{
    cr_expect(strstr(text, part), "`%s` is not in:\n%s", part, text);
}

void expect_refusal(struct outcome outcome, const char *part)
{
    cr_expect_eq(outcome.status, 2, "%s%s", outcome.out, outcome.err);
    expect_in(outcome.out, part);
}
