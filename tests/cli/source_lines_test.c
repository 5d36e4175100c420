/* What people are shown of the source language, through the real binary. */
#include <criterion/criterion.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/json_io.h"
#include "tests/support/binaries.h"
#include "tests/support/inlined.h"
#include "tests/support/reading.h"

#define HEAD "; wavelint: target=gfx900:xnack-\n"

static const char *shown(const char *file)
{
    return run_command((struct command){.argv = STRINGS(WAVELINT_BINARY, "check", file),
                                        .environment = STRINGS("LC_ALL=C.UTF-8")})
        .out;
}

static void write_sources(void)
{
    scratch_file("src/k.hip", "void scale() {\r\n\tfloat v = fetch();\r\n\tx[0]=square(v);");
    scratch_file("src/café.h", "\xef\xbb\xbf"
                               "float fetch() { return load<float>(); }\n");
}

static const char *shown_from(const char *source)
{
    return shown(
        scratch_file("k.s", test_printf(HEAD LOAD ".file 1 \"%s\"\n.loc 1 1 1\n" USE END, source)));
}

Test(source_lines, lead_a_finding)
{
    compile_inlined(".", 5);
    write_sources();
    const char *text = shown("k.co");
    expect_in(text, "--> src/k.hip:3:7\n"
                    "       |\n"
                    "     3 |     x[0]=square(v);\n"
                    "       |          ^^^^^^ may still hold its old value\n"
                    "       |\n"
                    "      ::: src/café.h:1:24\n"
                    "       |\n"
                    "     1 | float fetch() { return load<float>(); }\n"
                    "       |                        ---- load issued here\n"
                    "       |\n"
                    "      ::: k.co at 0x");
    expect_in(text, "= in: `scale(_Float16*)` for gfx1030\n");
    expect_in(text, ": lib/include/tile.h:6:14 in `square`\n"
                    "           inlined at src/k.hip:3:7 in `scale`\n");
    expect_in(text, ": tile.h:2:12 in `load<float>`\n"
                    "           inlined at src/café.h:1:24 in `fetch`\n"
                    "           inlined at k.hip:2:12 in `scale`\n");
    expect_in(shown("k.s"), "|     x[0]=square(v);\n");
    expect_in(shown("k.s"), " come from the compiler\n");

    const char *lines = CHECK("k.s", "k.co").out;
    cr_expect(!strstr(lines, "square(v)") && strstr(lines, "\"function\":\"_Z5scalePDF16_\""));
    expect_schema("report",
                  test_printf("{\"complete\":true,\"instructions\":1,\"diagnostics\":[%.*s]}",
                              (int)strcspn(lines, "\n"), lines));
}

Test(source_lines, are_the_clients_work)
{
    compile_inlined(scratch_folder(), 4);
    write_sources();
    struct server server = server_start(NULL);
    const char *remote = RUN_WAVELINT("check", "--server", server.addresses[0], "k.o").out;
    expect_in(remote, "square(v)");
    EXPECT_TEXT(remote, RUN_WAVELINT("check", "k.o").out);
    server_stop(&server);
}

Test(source_lines, are_named_when_their_file_is_missing)
{
    compile_inlined("/no/such", 5);
    expect_in(shown("k.co"), "--> /no/such/src/k.hip:3:7, k.co at 0x");
    expect_in(shown("k.s"), "--> /no/such/src/k.hip:3:7\n  ::: k.s:");
    expect_in(shown("k.s"), "load issued here (/no/such/src/café.h:1:24)\n");
}

Test(source_lines, are_found_from_the_inputs_folder)
{
    scratch_file("project/src/k.hip", "the_line();\n");
    scratch_file("src/k.hip", "another();\n");
    scratch_file("project/build/k.s", HEAD LOAD ".file 1 \"src/k.hip\"\n.loc 1 1\n" USE END);
    expect_in(shown("project/build/k.s"), "1 | the_line();\n  | ^^^^^^^^^^^ may");
}

Test(source_lines, come_only_from_modest_text_files)
{
    cr_assert_not(mkfifo(scratch_path("pipe.h"), 0600));
    cr_assert_not(truncate(scratch_file("huge.h", "first\n"), 1L << 30));
    scratch_bytes("binary.h", (struct span){"first\n\0", 7});
    scratch_file("folder.h/file.h", "");
    for (const char *const *file =
             STRINGS("pipe.h", "huge.h", "binary.h", "folder.h", "folder.h/file.h");
         *file; file++)
        expect_in(shown_from(*file), test_printf("--> %s:1:1\n ::: ", *file));
    expect_in(shown_from(scratch_file("long.h", test_printf("a%9999s", "b"))), " …\n");
    expect_in(shown_from(scratch_file("escape.h", "a\033[2J")), "| a\\x1b[2J\n");
}

Test(source_lines, come_only_from_files_named_as_source)
{
    scratch_file("real.CUH", "the_line\n");
    cr_assert_not(symlink(scratch_file("token.txt", "the_line\n"), scratch_path("disguise.h")));
    cr_assert_not(symlink("real.CUH", scratch_path("link")));
    scratch_file("keys.h/id", "the_line\n");
    for (const char *const *file = STRINGS("token.txt", "disguise.h", "keys.h/id"); *file; file++) {
        cr_expect_null(strstr(shown_from(*file), "the_line"), "%s", *file);
        cr_expect_null(strstr(RUN_WAVELINT("check", "--format=html", "k.s").out, "the_line"));
    }
    expect_in(shown_from("link"), "| the_line\n");
}

Test(source_lines, show_inline_asm_in_an_object)
{
    scratch_file("k.hip", "  asm volatile(\"global_load_dword\");\n  asmuch(v);\n");
    assemble("k", "gfx900", PLAIN,
             ".file 1 \"k.hip\"\n" FUNCTION("k") ".loc 1 1 3\n" LOAD ".loc 1 2 3\n" USE END);
    expect_in(shown("k.o"), "= origin: 0x0 comes from an inline asm statement\n");
}

Test(source_lines, abridge_a_long_chain)
{
    scratch_file("k.s", HEAD LOAD ".file 1 \"/l/a.h\"\n.loc 1 1 ; @[ /l/a.h:2 @[ /l/a.h:3 @[ "
                                  "/l/a.h:4 @[ /u/k.h:5 @[ /u/k.h:6 @[ /u/k.hip:7\n" USE END);
    expect_in(shown("k.s"), "  = line 5: /l/a.h:1\n"
                            "      inlined at a.h:2\n"
                            "      through 2 more calls, inlined at /u/k.h:5\n"
                            "      through 1 more call, inlined at /u/k.hip:7\n");
}

Test(source_lines, are_stacks_in_sarif)
{
    compile_inlined(".", 5);
    json_t *log = *json_owner(test_arena()) =
        json_loads(RUN_WAVELINT("check", "--format=sarif", "k.s").out, 0, NULL);
    json_t *result = json_at(log, "runs.0.results.0");
    expect_at(result, "locations.0.physicalLocation.artifactLocation.uri", "'k.s'");
    expect_at(
        result, "locations.0.logicalLocations.0",
        "{'name':'_Z5scalePDF16_','fullyQualifiedName':'scale(_Float16*)','kind':'function'}");
    expect_at(result, "stacks.0.frames.0.properties.library", "true");
    expect_at(result, "stacks.0.frames.1.location.physicalLocation.region",
              "{'startLine':3,'startColumn':7}");
    expect_at(result, "stacks.1.message.text", "'load issued here'");
    expect_at(result, "stacks.1.frames.1.location.physicalLocation.artifactLocation.uri",
              "'src/caf%C3%A9.h'");
    expect_at(result, "relatedLocations.1.physicalLocation.artifactLocation.uri", "'src/k.hip'");
    expect_at(result, "properties.author", "'compiler'");
    cr_expect(json_at(result, "properties.cause") && json_at(result, "properties.margin"));
}
