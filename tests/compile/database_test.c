#include <criterion/criterion.h>

#include "compile/database.h"
#include "tests/support/binaries.h"
#include "tests/support/reading.h"

static const char *parse(const char *text, struct database *database)
{
    return database_parse(test_arena(), "/p/build/" DATABASE_NAME, span_of(text), false, database);
}

static struct compile_command command_of(const char *file, const char *line)
{
    json_t *entries = json_pack("[{s:s,s:s,s:s}]", "directory", ".", "file", file, "command", line);
    char text[1024] = "";
    json_dumpb(entries, text, sizeof text - 1, 0);
    json_decref(entries);
    struct database database;
    cr_assert_null(parse(text, &database));
    return database.commands.items[0];
}

static const char *joined(name_list words)
{
    const char *text = "";
    for (uint32_t i = 0; i < words.count; i++)
        text = test_printf("%s<%s>", text, words.items[i]);
    return text;
}

Test(database, splits_a_command_and_expands_nothing)
{
    EXPECT_TEXT(
        joined(
            command_of("k.hip",
                       " cc\t-DA=\"a b\" '-DB=\\\"' -DC=\\\"c\\\" \"\\n\\\\\" '' $HOME `x` * k.hip")
                .arguments),
        "<-DA=a b><-DB=\\\"><-DC=\"c\"><\\n\\><><$HOME><`x`><*>");
}

Test(database, drops_what_would_write_files_but_not_another_options_value)
{
    struct compile_command command = command_of(
        "../k.hip",
        "sccache /x/clang++ -MD -MTk -MF k.d -Xclang -MT -Xarch_host -flto -Xarch_device -flto "
        "-mllvm -o -Wp,-MD,k.d -ok.o --offload-arch=gfx90a:xnack+,gfx942 -c -- /p/k.hip");
    EXPECT_TEXT(joined(command.arguments), "<-Xclang><-MT><-Xarch_host><-flto><-mllvm><-o>");
    EXPECT_TEXT(joined(command.targets), "<gfx90a:xnack+><gfx942>");
    EXPECT_TEXT(test_printf("%s %s", command.compiler, command.output), "/x/clang++ /p/build/k.o");
}

Test(database, tells_commands_for_the_gpu_from_the_hosts)
{
    static const struct {
        const char *file, *line;
        bool is_for_gpu, can_be_compiled;
    } cases[] = {
        {"k.cpp", "clang++ -c", false, false},
        {"k.cpp", "mpicxx --offload-arch=gfx942", true, true},
        {"k.cpp", "clang++ -fopenmp --offload-arch=gfx942", true, false},
        {"k.cpp", "clang++ -xhip", true, true},
        {"k.cpp", "/opt/bin/hipcc", true, true},
        {"k.cpp", "hipcc -x c++", false, false},
        {"k.c", "hipcc", false, false},
        {"k.cu", "nvcc -x cu", false, false},
        {"k.cu", "clang++ --offload-arch=sm_80", false, false},
        {"k.cl", "clang --target=spirv64", false, true},
        {"k.cl", "clang -target amdgcn-amd-amdhsa", true, true},
        {"k.c", "clang -fopenmp --offload-arch=gfx942", true, false},
        {"k.c", "clang -fopenmp -Xopenmp-target=amdgcn-amd-amdhsa -march=gfx90a", true, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct compile_command command = command_of(cases[i].file, cases[i].line);
        cr_expect_eq(command_is_for_gpu(&command), cases[i].is_for_gpu, "%s", cases[i].line);
        cr_expect_eq(command.type != NULL, cases[i].can_be_compiled, "%s", cases[i].line);
    }
}

Test(database, that_is_malformed_is_refused_with_the_cause)
{
    static const char *const cases[][2] = {
        {"[\n{", "line 2"},
        {"{}", "no list"},
        {"[1]", "entry 1 is no command: it needs a `directory`"},
        {"[{'directory':'.','file':'k'}]", "`arguments` or a `command`"},
        {"[{'directory':'.','file':'k','arguments':['cc',1]}]", "must be strings"},
        {"[{'directory':'.','file':'k','arguments':['c\\u0000c']}]", "must be strings"},
        {"[{'directory':'.','file':'k','command':'cc \\''}]", "not closed"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *fault = parse(quoted(cases[i][0]), &(struct database){0});
        expect_in(fault ? fault : "", cases[i][1]);
    }
}
