/* Listings that llvm-objdump makes of sources written here, through the real command. */
#include <criterion/criterion.h>

#include "tests/support/binaries.h"
#include "tests/support/reading.h"

#define CHECK_LISTING(text)                                                                        \
    RUN_WAVELINT("check", "--format=jsonl", "--target=gfx900", scratch_file("k.lst", text))
#define HEAD                                                                                       \
    "\nk.o:\tfile format elf64-amdgpu\n\nDisassembly of section .text:\n\n0000000000000100 <k>:\n"
#define LOAD_ROW "\tglobal_load_dword v4, v[0:1], off // 000000000100: DC508000 047F0000\n"
#define USE_ROW "\tv_mul_f32_e32 v6, v4, v4 // 000000000108: 0A0C0904"
#define END_ROW "\n\ts_endpgm // 00000000010C: BF810000\n"

static void expect_same_as_object(const char *text, const char *expected)
{
    assemble("k", "gfx900", PLAIN, text);
    for (const char *const *file = STRINGS("k.o", "k.co"); *file; file++) {
        struct outcome object = CHECK(*file);
        EXPECT_TEXT(FIELDS(object, "rule", "function"), expected);
        for (const char *const *style = STRINGS("-r", "-Dr", "-trl"); *style; style++)
            for (const char *const *more =
                     STRINGS("-z", "--symbolize-operands", "--no-leading-addr");
                 *more; more++)
                EXPECT_TEXT(
                    FIELDS(CHECK_LISTING(TOOL(LLVM("llvm-objdump"), "-d", *style, *more, *file)),
                           "rule", "function", "offset", "message"),
                    FIELDS(object, "rule", "function", "offset", "message"));
    }
}

Test(listing, tells_functions_from_labels)
{
    expect_same_as_object(
        FUNCTION("a") "s_nop 1\ntop:\n" USE LOAD "s_cbranch_execz top\ns_branch far\n" END
                      ".p2align 8\nfar:\n" USE END FUNCTION("b") LOAD END FUNCTION("c") USE LOAD
        "inside:\n" USE END DESCRIPTOR("a", ""),
        "wait/read-before-load a; wait/read-before-load a; "
        "wait/read-before-load c; ");
}

Test(listing, runs_on_after_a_trap)
{
    expect_same_as_object(FUNCTION("a") LOAD "s_trap 3\nresumed:\n" USE END,
                          "wait/read-before-load a; ");
}

Test(listing, reads_code_in_sections_named_much_like_data)
{
    expect_same_as_object(".section .gnu.linkonce.t.a,\"ax\"\n" FUNCTION("a") LOAD USE END
                          ".section .dynamic_kernels,\"ax\"\n" FUNCTION("b") LOAD USE END,
                          "wait/read-before-load a; wait/read-before-load b; ");
}

Test(listing, keeps_a_register_that_is_added_to_a_literal_zero)
{
    expect_same_as_object(
        FUNCTION("a") "s_load_dword s1, s[2:3], 0\ns_add_u32 s0, lit(0), s1\n" END,
        "wait/read-before-load a; ");
}

Test(listing, follows_calls_linked_or_not)
{
    expect_same_as_object(FUNCTION("f") "s_waitcnt 0\n" LOAD USE "s_setpc_b64 s[30:31]\n" FUNCTION(
                              "k") LOAD CALL("f") "s_swappc_b64 s[30:31], s[4:5]\n" USE END,
                          "wait/read-before-load f; ");
}

Test(listing, needs_relocations_for_an_unlinked_branch)
{
    assemble("k", "gfx900", PLAIN,
             FUNCTION("a") LOAD "s_branch b\n.section .text.b,\"ax\"\nb:\n" USE END);
    expect_refusal(CHECK_LISTING(TOOL(LLVM("llvm-objdump"), "-d", "k.o")),
                   "list the object with `-dr`");
    EXPECT_TEXT(FIELDS(CHECK_LISTING(TOOL(LLVM("llvm-objdump"), "-dr", "k.o")), "rule"),
                FIELDS(CHECK("k.o"), "rule"));
}

Test(listing, points_at_its_own_lines_however_it_is_saved)
{
    require_program(LLVM("llvm-objdump"));
    const char *place = "wait/read-before-load 8 20 264 7 -; ";
    for (const char *const *text = STRINGS(HEAD LOAD_ROW USE_ROW END_ROW,
                                           "\xef\xbb\xbf" HEAD LOAD_ROW USE_ROW "\r" END_ROW);
         *text; text++)
        EXPECT_TEXT(FIELDS(CHECK_LISTING(*text), "rule", "line", "column", "offset",
                           "related.0.line", "fix.edits.0.text"),
                    place);
}

Test(listing, takes_comments)
{
    require_program(LLVM("llvm-objdump"));
    struct outcome outcome =
        CHECK(scratch_file("k.lst", "; wavelint: target=gfx900\n" HEAD LOAD_ROW USE_ROW
                                    " ; wavelint: allow wait/read-before-load" END_ROW));
    cr_expect(outcome.status == 0 && !*outcome.out, "%s", outcome.out);
    expect_refusal(CHECK(scratch_file("k.lst", HEAD END_ROW)), "input/target");
}

Test(listing, says_what_it_cannot_trust)
{
    require_program(LLVM("llvm-objdump"));
    expect_refusal(CHECK_LISTING(HEAD LOAD_ROW "\ts_waitcnt vmcnt(0)\n" USE_ROW END_ROW),
                   "this line has none");
    expect_refusal(CHECK_LISTING(HEAD LOAD_ROW "\ts_endpgm // 00000000010C: BF810000\n"),
                   "ends at 0x108");
    expect_refusal(CHECK_LISTING(HEAD LOAD_ROW "\ts_endpgm // FFFFFFFFFFFFFFFC: BF810000\n"),
                   "out of order");
    expect_refusal(CHECK_LISTING(HEAD "\t.long 0xffffffff // 000000000100: FFFFFFFF\n"),
                   "input/unknown-instruction");
    expect_refusal(CHECK_LISTING(HEAD), "holds no code");
}
