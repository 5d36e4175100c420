/* Source is compiled when it is saved, if the user has turned that on. */
#include <criterion/criterion.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/clients/editor.h"
#include "tests/support/hip.h"

#define FAULT " wait/read-before-load"
#define PULLING                                                                                    \
    "{'textDocument':{'diagnostic':{}},'workspace':{'diagnostics':{'refreshSupport':true}}}"

static void write_build(const char *compiler)
{
    scratch_file(
        "build/compile_commands.json",
        quoted(test_printf("[{'directory':'.','file':'../src/k.hip','command':'%s -O2 -nogpulib "
                           "-nogpuinc --offload-arch=gfx900:xnack-,gfx1030 -c ../src/k.hip'}]",
                           compiler)));
}

static struct editor open_project(const char *option, const char *capabilities,
                                  const char *compiler)
{
    write_build(compiler);
    scratch_file("src/k.hip", HIP_FAULTY);
    struct editor editor = editor_start_with(option, capabilities);
    editor_open(&editor, "src/k.hip", HIP_FAULTY);
    return editor;
}

static void save(struct editor *editor, const char *file)
{
    editor_notify(editor, "textDocument/didSave",
                  test_printf("{'textDocument':{'uri':'%s'}}", editor_uri(file)));
}

Test(saving, shows_findings_that_follow_their_lines_until_the_next_save)
{
    require_program(LLVM("clang"));
    struct editor editor = open_project("--compile-on-save", FULL_CAPABILITIES, LLVM("clang"));
    editor_expect(&editor, "src/k.hip", "");
    save(&editor, "src/k.hip");
    json_t *list = editor_expect(&editor, "src/k.hip", "4" FAULT);
    expect_at(list, "0.range.start.character", "11");
    expect_at(list, "0.relatedInformation.0.location.range.start.line", "3");
    cr_expect(strstr(json_string_value(json_at(list, "0.message")), "gfx900:xnack-, gfx1030"));
    editor_edit(&editor, "src/k.hip", range_json(1, 0, 1, 0), "oops\n");
    editor_expect(&editor, "src/k.hip", "5" FAULT);
    scratch_file("src/k.hip", HIP_HEAD "oops\n");
    save(&editor, "src/k.hip");
    editor_expect(&editor, "src/k.hip", "1 input/unreadable");
    scratch_file("src/k.hip", HIP_MENDED);
    save(&editor, "src/k.hip");
    editor_expect(&editor, "src/k.hip", "");

    editor_open(&editor, "src/other.hip", HIP_FAULTY);
    save(&editor, "src/other.hip");
    editor_expect(&editor, "src/other.hip", "0 input/unreadable");
    editor_stop(&editor);
}

static const char *script(const char *body)
{
    const char *path = scratch_file("cc", test_printf("#!/bin/sh\n%s\n", body));
    cr_assert_not(chmod(path, S_IRWXU));
    return path;
}

Test(saving, compiles_once_for_a_client_that_pulls)
{
    require_program(LLVM("clang"));
    struct editor editor = open_project("--compile-on-save", PULLING, LLVM("clang"));
    save(&editor, "src/k.hip");
    editor_await(&editor, "method", "'workspace/diagnostic/refresh'");
    for (int pull = 0; pull < 2; pull++) {
        expect_at(editor_ask(&editor, "diagnostic", "src/k.hip", ""),
                  "result.items.0.range.start.line", "4");
        write_build("./absent");
    }
    editor_stop(&editor);
}

/* `shutdown` is answered after the work in hand. */
Test(saving, runs_nothing_unless_it_is_turned_on)
{
    struct editor editor = open_project("--stdio", FULL_CAPABILITIES, script("echo >ran"));
    save(&editor, "src/k.hip");
    editor_expect(&editor, "src/k.hip", "");
    editor_stop(&editor);
    cr_expect(access(scratch_path("build/ran"), F_OK));
}

/* The pipe ends only when every process that holds it has. */
Test(saving, then_editing_ends_the_compiler_and_its_children, .timeout = 60)
{
    cr_assert_not(mkfifo(scratch_path("build/alive"), S_IRWXU));
    struct editor editor = open_project("--compile-on-save", FULL_CAPABILITIES,
                                        script("/bin/sleep 100 >alive & wait"));
    save(&editor, "src/k.hip");
    FILE *alive = fopen(scratch_path("build/alive"), "r");
    cr_assert(alive);
    editor_edit(&editor, "src/k.hip", range_json(0, 0, 0, 0), "\n");
    cr_expect_eq(fgetc(alive), EOF);
    cr_expect_not(fclose(alive));
    editor_stop(&editor);
}
