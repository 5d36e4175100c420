/* `source` and `author`, from each kind of input, through the real binary. */
#include <criterion/criterion.h>
#include <sys/stat.h>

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
        TOOL(LLVM("llvm-objcopy"), "--compress-debug-sections=zlib", "k.o", "packed.o");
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
    EXPECT_TEXT(chain_after(".file 1 \"/proj\" \"a b.py\"\n"
                            ".file 2 \"/env/site-packages/triton/language\" \"standard.py\"\n"
                            ".loc 2 17 3 is_stmt 0 ; standard.py:17:3 @[ standard.py:19 @[ a "
                            "b.py:6:8 ] ]"),
                "*/env/site-packages/triton/language/standard.py:17:3 < "
                "*/env/site-packages/triton/language/standard.py:19:0 < /proj/a b.py:6:8");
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

/* The unit's attributes and children, in text that follows the code of `k`. */
static const char *with_dwarf(const char *abbreviations, const char *entries, const char *more)
{
    return test_printf(HEAD ".file 1 \"k.hip\"\n" FUNCTION(
                           "k") ".loc 1 3\n" LOAD USE END
                                ".section .debug_abbrev\n.byte %s,0\n.section .debug_info\n"
                                ".long .Lend-.Lstart\n.Lstart:\n%s\n.Lend:\n%s\n",
                       abbreviations, entries, more);
}

#define UNIT ".short 4\n.long 0\n.byte 8,1\n"

/* Opening the pipe would never end. */
Test(source, opens_no_file_that_dwarf_names, .timeout = 60)
{
    cr_assert_not(mkfifo(scratch_path("pipe"), 0600));
    const char *path = test_printf(".asciz \"%s\"\n", scratch_path("pipe"));
    const char *links = "";
    for (const char *const *name =
             STRINGS(".zgnu_debugaltlink", ".gnu_debugaltlink", ".gnu_debugaltlink.dwo",
                     ".gnu.debuglto_.gnu_debugaltlink", ".gnu_debuglink", ".debug_sup");
         *name; name++)
        links = test_printf("%s.section %s\n%s.quad 1,2\n", links, *name, path);
    const char *const texts[] = {
        /* A function whose name is in the other file. */
        with_dwarf("1,0x11,1,0,0, 2,0x2e,0,0x11,1,0x12,6,3,0xa1,0x3e,0,0",
                   UNIT ".byte 2\n.quad k\n.long 16,0\n.byte 0", links),
        /* A skeleton. */
        with_dwarf("1,0x4a,0,0x76,8,0,0",
                   test_printf(".short 5\n.byte 4,8\n.long 0\n.quad 1\n.byte 1\n%s", path), ""),
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assemble("k", "gfx900", PLAIN, texts[i]);
        for (const char *const *file = STRINGS("k.s", "k.o", "k.co"); *file; file++)
            EXPECT_TEXT(chain_of(*file, "source"), "k.hip:3:0");
    }
}

Test(source, has_no_callers_from_more_ranges_than_bytes)
{
    for (unsigned sharers = 2; sharers <= 200; sharers *= 100) {
        text_buffer entries = {0}, ranges = {0};
        for (unsigned i = 0; i < sharers; i++) {
            text_printf(test_arena(), &entries, ".byte 2,0,0,0,0,'f',0\n");
            text_printf(test_arena(), &ranges, ".quad 0,16\n");
        }
        const char *text =
            with_dwarf("1,0x11,1,0x11,1,0,0, 2,0x2e,0,0x55,0x17,3,8,0,0",
                       test_printf(UNIT ".quad 0\n%s.byte 0", entries.items),
                       test_printf(".section .debug_ranges\n%s.quad 0,0", ranges.items));
        EXPECT_TEXT(chain_of(scratch_file("k.s", text), "source"),
                    sharers == 2 ? "k.hip:3:0 f" : "k.hip:3:0");
    }
}

Test(source, has_no_endless_names)
{
    EXPECT_TEXT(chain_after(test_printf(".file 1 \"%01025d\"\n.loc 1 7 ; @[ k.hip:3", 0)),
                "k.hip:3:0");
    const char *text = with_dwarf(
        "1,0x11,1,0,0, 2,0x2e,0,0x11,1,0x12,6,3,8,0,0",
        test_printf(UNIT ".byte 2\n.quad k\n.long 16\n.asciz \"f<%0600d>\"\n.byte 0", 0), "");
    EXPECT_TEXT(chain_of(scratch_file("k.s", text), "source"), "k.hip:3:0 f<...>");
}

Test(source, keeps_the_innermost_and_the_leading_place_once_a_report_is_large)
{
    text_buffer comment = {0};
    for (int i = 0; i < 100; i++)
        text_printf(test_arena(), &comment, " @[ /l/%0200d.h:1", i);
    scratch_file("k.s",
                 test_printf(HEAD ".file 1 \"/l/a.h\"\n.loc 1 9 ;%s @[ /u/k.h:2 @[ /u/k.hip:3\n"
                                  ".rept 400\n" LOAD USE ".endr\n" END,
                             comment.items));
    struct outcome outcome = CHECK("k.s");
    cr_expect_lt(strlen(outcome.out), 5 << 20);
    const char *chains = FIELDS(outcome, "source.0.line", "source.1.line", "source.102.line");
    cr_expect(!strncmp(chains, "9 1 3; ", 7), "%.20s", chains);
    EXPECT_TEXT(chains + strlen(chains) - 7, "9 2 -; ");
    const char *causes = FIELDS(outcome, "cause");
    cr_expect(!strncmp(causes, causes + strlen(causes) - 18, 18));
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
