/* The build's guards, on a project that has the real table of layers and a few lines in each. */
#include <criterion/criterion.h>

#include "tests/support/process.h"

static const struct layer {
    const char *name;
    unsigned rank; /* It stands on all of a lower rank, but for `library`. */
} layers[] = {
    {"base", 0},    {"model", 1},   {"readers", 2}, {"checks", 2}, {"engine", 3}, {"protocol", 4},
    {"library", 5}, {"project", 5}, {"compile", 5}, {"daemon", 5}, {"lsp", 6},    {"cli", 7},
};

static void put(const char *path, const char *text)
{
    scratch_file(test_printf("the source/%s", path), text);
}

static void configure(const char *generator, const char *program)
{
    require_program(program);
    put("CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(sample C)\n"
                          "include(\"" SOURCE_ROOT "/cmake/layers.cmake\")\n"
                          "add_layers(sample)\nadd_link_checks(sample)\n");
    for (size_t i = 0; i < COUNT_OF(layers); i++) {
        const char *name = layers[i].name;
        put(test_printf("%s/api.h", name), test_printf("int in_%s(void);\n", name));
        put(test_printf("%s/api.c", name), test_printf("int in_%s(void) { return 0; }\n", name));
    }
    struct outcome outcome = run_command((struct command){
        .argv = STRINGS("cmake", "-S", "the source", "-B", "the build", "-G", generator)});
    cr_assert_eq(outcome.status, 0, "%s%s", outcome.out, outcome.err);
}

/* `complaint` is NULL if the target must build. */
static void expect_build(const char *target, const char *complaint)
{
    struct outcome outcome = run_command(
        (struct command){.argv = STRINGS("cmake", "--build", "the build", "--target", target)});
    const char *said = test_printf("%s%s", outcome.out, outcome.err);
    cr_expect_eq(outcome.status != 0, complaint != NULL, "%s:\n%s", target, said);
    cr_expect(!complaint || strstr(said, complaint), "no `%s` in:\n%s", complaint, said);
}

Test(layers, each_includes_those_below_it_and_no_other)
{
    configure("Unix Makefiles", "make");
    for (const struct layer *layer = layers; layer != layers + COUNT_OF(layers); layer++) {
        text_buffer text = {0};
        for (const struct layer *other = layers; other != layers + COUNT_OF(layers); other++)
            if (other == layer ||
                (other->rank < layer->rank && strcmp(other->name, "library") != 0))
                text_printf(test_arena(), &text, "#include \"%s/api.h\"\n", other->name);
        put(test_printf("%s/deep/er/user.c", layer->name), text.items);
    }
    expect_build("layer_links", NULL);

    /* With these refused, so is all that stands on them. */
    static const char *const refused[][2] = {
        {"cli", "library"},      {"library", "project"}, {"lsp", "cli"},
        {"compile", "daemon"},   {"daemon", "project"},  {"project", "daemon"},
        {"protocol", "project"}, {"protocol", "daemon"}, {"engine", "protocol"},
        {"checks", "readers"},   {"readers", "checks"},  {"model", "checks"},
        {"model", "readers"},    {"base", "model"},
    };
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        const char *path = test_printf("%s/deep/er/user.c", refused[i][0]);
        const char *include = test_printf("#include \"%s/api.h\"", refused[i][1]);
        put(path, include);
        expect_build(test_printf("sample_%s", refused[i][0]),
                     test_printf("%s: error: %s", path, include));
        put(path, "");
    }
}

Test(layers, no_spelling_of_an_include_gets_past)
{
    static const char *const names[] = {"\"../cli/api.h\"", "\"base/../cli/api.h\"", "<cli/api.h>",
                                        "HEADER"};
    configure("Ninja", "ninja");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        put("base/unused.h", test_printf(" #  include %s /* [a; b */\n", names[i]));
        expect_build("sample_base", test_printf("unused.h: error: #include %s", names[i]));
    }
    put("base/unused.h", "#include <stdio.h> /* [a; b */\n#include \"cli/api.h\"\n");
    expect_build("sample_base", "unused.h: error: #include \"cli/api.h\"");
    put("base/unused.h", "#include <stdio.h> /* a; b */\n");
    expect_build("sample_base", NULL);
}

Test(layers, a_prototype_written_by_hand_does_not_link)
{
    configure("Ninja", "ninja");
    put("checks/user.c", "int in_model(void);\nint use(void) { return in_model(); }\n");
    expect_build("layer_links", NULL);
    put("checks/user.c", "int in_readers(void);\nint use(void) { return in_readers(); }\n");
    expect_build("layer_links", "in_readers");
    put("checks/user.c", "#include <uv.h>\nunsigned use(void) { return uv_version(); }\n");
    expect_build("layer_links", "uv_version");
}
