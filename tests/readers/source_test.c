/* `source` and `author`, from each kind of input, through the real binary. */
#include <criterion/criterion.h>

#include "protocol/json_io.h"
#include "tests/support/binaries.h"
#include "tests/support/inlined.h"
#include "tests/support/reading.h"

#define HEAD "; wavelint: target=gfx900:xnack-\n"

/* `file:line:column function`, with a star for a library's, and ` < ` before each caller. */
static const char *chain_of(const char *file, const char *path)
{
    struct outcome outcome = CHECK("--workgroup=32", file);
    cr_expect_eq(outcome.status, 1, "%s%s", outcome.out, outcome.err);
    json_t *first = *json_owner(test_arena()) =
        json_loads(outcome.out, JSON_DISABLE_EOF_CHECK, NULL);
    text_buffer text = {0};
    json_t *frame;
    for (size_t i = 0; (frame = json_array_get(json_at(first, path), i)); i++) {
        const char *function = json_member_text(frame, "function");
        text_printf(test_arena(), &text, "%s%s%s:%lld:%lld%s%s", i ? " < " : "",
                    json_at(frame, "library") ? "*" : "", json_member_text(frame, "file"),
                    json_integer_value(json_at(frame, "line")),
                    json_integer_value(json_at(frame, "column")), *function ? " " : "", function);
    }
    return text.count ? text.items : "";
}

static const char *chain_after(const char *directives)
{
    return chain_of(scratch_file("k.s", test_printf(HEAD LOAD "%s\n" USE END, directives)),
                    "source");
}

Test(source, is_the_same_in_every_form_of_one_compilation)
{
    for (int version = 4; version <= 5; version++) {
        compile_inlined("/build", version);
        TOOL("llvm-objcopy-22", "--compress-debug-sections=zlib", "k.o", "packed.o");
        /* As LLVM wrote it before it put the chain in a comment. */
        scratch_file("old.s", TOOL("sed", "/\\.loc/s/;.*//; s/$/\\r/", "k.s"));
        for (const char *const *file = STRINGS("k.s", "old.s", "k.o", "k.co", "packed.o", "k.mir");
             *file; file++)
            EXPECT_TEXT(chain_of(*file, "related.0.source"),
                        "*/build/lib/include/tile.h:2:12 load<float> < /build/src/café.h:1:24 "
                        "fetch < /build/src/k.hip:2:12 scale");
    }
    EXPECT_TEXT(chain_of("k.co", "source"),
                "*/build/lib/include/tile.h:6:14 square < /build/src/k.hip:3:7 scale");
    EXPECT_TEXT(FIELDS(CHECK("--workgroup=32", "k.s", "k.co", "k.mir"), "file", "author"),
                "k.s compiler; /build/lib/include/tile.h -; k.mir compiler; ");
}

Test(source, comes_from_the_comment_where_the_text_has_no_dwarf)
{
    EXPECT_TEXT(chain_after(".file 1 \"/work\" \"a b.py\"\n"
                            ".file 2 \"/env/site-packages/triton/language\" \"standard.py\"\n"
                            ".loc 2 17 3 is_stmt 0 ; standard.py:17:3 @[ standard.py:19 @[ a "
                            "b.py:6:8 ] ]"),
                "*/env/site-packages/triton/language/standard.py:17:3 < "
                "*/env/site-packages/triton/language/standard.py:19:0 < /work/a b.py:6:8");
}

Test(source, makes_sense_of_what_is_written_by_hand)
{
    static const char *const cases[][2] = {
        {".file 1 \"k.hip\"\n.loc 1 7", "k.hip:7:0"},
        {".file 1 \"k.hip\"\n.loc 1 5 1\n.LOC 0x1 7 2 prologue_end // why", "k.hip:7:2"},
        {".file 1 \"caf\\303\\251\\x2f\\\"k\\\".hip\"\n.loc 1 7", "café/\"k\".hip:7:0"},
        {".file 0 \"/a/b\" \"k.hip\"\n.file 1 \"../c/.\" \"k.h\"\n.loc 1 7", "/a/c/k.h:7:0"},
        {".file 1 \"../../a/../k.hip\"\n.loc 1 7", "../../k.hip:7:0"},
        {".file 1 \"k.hip\"\n.macro at n\n.loc 1 \\n\n.endm\nat 9", "k.hip:9:0"},
        {".file 1 \"k.hip\"\n.loc 1 7\n.if 0\n.loc 1 8\n.endif", "k.hip:7:0"},
        {".file 1 \"k.hip\"\n.loc 1 7\n.section .text.b\n.loc 1 8\n.previous", "k.hip:7:0"},
        {".file 1 \"k.hip\"\n.loc 1 7\ns_nop 0\n.loc 1 0 4", ""},
        {".file 1 \"k.h\"\n.loc 1 0 ; k.h:0 @[ k.hip:3:1 ]", "k.hip:3:1"},
        {".file \"k.hip\"\n.loc 1 7", ""},
        {".file 1 \"k.hip\"\n.loc 1 99999999999\n", ""},
        {".file 1 \"k.hip\"\n.loc 1 7 ; @[ @[ : ] @[ ", "k.hip:7:0"},
        {".file 1 \"k.hip\"\n.loc 1 7\n.section .debug_info\n.long 99, x\n.text", "k.hip:7:0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        EXPECT_TEXT(chain_after(cases[i][0]), cases[i][1]);
}

Test(source, ends_with_its_function)
{
    scratch_file("k.s", HEAD ".file 1 \"k.hip\"\n.loc 1 3\n" FUNCTION("a") LOAD USE END FAULTY);
    EXPECT_TEXT(FIELDS(CHECK("k.s"), "function", "source.0.line"), "a 3; k -; ");
}

Test(source, keeps_both_ends_of_an_endless_chain)
{
    text_buffer comment = {0};
    for (int i = 1000; i; i--)
        text_printf(test_arena(), &comment, " @[ k.h:%d", i);
    const char *chain = chain_after(test_printf(".file 1 \"k.h\"\n.loc 1 5000 ;%s", comment.items));
    cr_expect(!strncmp(chain, "k.h:5000:0 < k.h:127:0 < ", 25), "%s", chain);
    EXPECT_TEXT(strrchr(chain, '<'), "< k.h:1:0");
}

Test(source, tells_libraries_from_the_users_files)
{
    /* A file, its caller, and whether it is a library's. */
    static const char *const cases[][3] = {
        {"/p/src/a.h", "/p/src/k.hip", "no"},
        {"/p/src/detail/a.h", "/p/src/k.hip", "no"},
        {"/p/include/k/a.h", "/p/include/k/k.h", "no"},
        {"/p/other/a.cpp", "/p/src/k.hip", "no"},
        {"a.h", "k.hip", "no"},
        {"/p/a.h", "/opt/rocm/include/rocprim/device.hpp", "no"},
        {"/e/site-packages/aiter/utils/a.py", "/e/site-packages/aiter/ops/k.py", "no"},
        {"/e/site-packages/aiter2/a.py", "/e/site-packages/aiter/ops/k.py", "yes"},
        {"/p/venv/site-packages/other/a.py", "/p/k.py", "yes"},
        {"/p/triton/language/standard.py", "/p/k.py", "yes"},
        {"/p/HipKittens/include/ops/a.cuh", "/p/k.hip", "yes"},
        {"/p/third_party/x/a.h", "/p/k.hip", "yes"},
        {"include/a.h", "k.hip", "yes"},
        {"/elsewhere/a.h", "k.hip", "yes"},
        {"/p/tiles/a.h", "/p/src/k.hip", "yes"},
        {"/opt/rocm-7.0/include/a.h", "/opt/rocm-7.0/include/b.h", "yes"},
        {"/usr/lib/llvm-22/lib/clang/22/include/a.h", "/k.hip", "yes"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scratch_file("k.s", test_printf(HEAD LOAD ".file 1 \"%s\"\n.loc 1 2 ; @[ %s:1 ]\n" USE END,
                                        cases[i][0], cases[i][1]));
        bool in_library = strstr(CHECK("k.s").out, "\"line\":2,\"library\":true");
        cr_expect_str_eq(in_library ? "yes" : "no", cases[i][2], "%s", cases[i][0]);
    }
}

Test(author, is_given_only_where_the_text_shows_it)
{
    static const char *const cases[][2] = {
        {LOAD USE END, "- -; "},
        {"; %bb.0:\n" LOAD USE END, "compiler compiler; "},
        {"; %bb.0:\n\t;;#ASMSTART\n" LOAD "\t;;#ASMEND\n" USE END, "inline-asm compiler; "},
        {LOAD ";;#ASMSTART\r\n" USE ";;#ASMEND\r\n" END, "compiler inline-asm; "},
        {FUNCTION("a") "; %bb.0:\n" END "; -- End function\n" FAULTY, "- -; "},
        {FAULTY FUNCTION("a") ";;#ASMSTART\n" END ";;#ASMEND\n", "- -; "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        EXPECT_TEXT(FIELDS(CHECK(scratch_file("k.s", test_printf(HEAD "%s", cases[i][0]))),
                           "related.0.author", "author"),
                    cases[i][1]);
}
