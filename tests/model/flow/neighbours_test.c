/* Control that crosses functions, labels and tables, in source and in what LLVM makes of it. */
#include <criterion/criterion.h>

#include "tests/support/binaries.h"
#include "tests/support/reading.h"

#define LOCAL(name) ".type " name ",@function\n" name ":\n"
#define LOAD_IN_WORDS ".long 0xdc508000, 0x047f0000\n"
#define RETURN "s_setpc_b64 s[30:31]\n"
#define CALL_S4 "s_swappc_b64 s[30:31], s[4:5]\n"
#define SIZE(name) ".size " name ", .-" name "\n"
#define READ "wait/read-before-load; "

Test(neighbours, source_object_and_library_agree)
{
    static const char *const cases[][2] = {
        {FUNCTION("k") LOAD LOCAL("next") USE END DESCRIPTOR("k", ""), READ},
        {FUNCTION("k") LOAD "s_call_b64 s[30:31], last\n" END LOCAL("last") USE END, READ},
        {LOCAL("k") LOAD "s_cbranch_vccz next\ns_nop 0\n" END LOCAL("next") USE END, READ},
        {LOCAL("f") "s_waitcnt 0\n" LOAD "s_setpc_b64 s[8:9]\n.Lcase:\n" USE RETURN
                    ".data\n.quad .Lcase\n",
         READ},
        {FUNCTION("k") LOAD "s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, last@gotpcrel32@lo+4\n"
                            "s_addc_u32 s5, s5, last@gotpcrel32@hi+12\ns_load_dwordx2 s[4:5], "
                            "s[4:5], 0\ns_waitcnt lgkmcnt(0)\n" CALL_S4 END FUNCTION("last")
                                USE END,
         READ},
        {END ".globl second\nsecond:\n" LOAD_IN_WORDS USE END, READ},
        {END ".globl second\nsecond:\n" LOAD "s_setpc_b64 s[8:9]\ncase:\n" USE END,
         "input/unresolved-jump; "},
        {FUNCTION("k") LOAD SIZE("k") FUNCTION("next") USE END DESCRIPTOR("k", "")
             DESCRIPTOR("next", ""),
         READ},
        {LOCAL("k") LOAD "s_cbranch_vccz next\n" END SIZE("k") LOCAL("next")
             USE END DESCRIPTOR("next", ""),
         READ},
        {FUNCTION("k") LOAD SIZE("k") FUNCTION("next") USE END, READ},
        {FUNCTION("k")
             CALL("f") "s_add_u32 s4, s4, s0\n" CALL_S4 END FUNCTION("f") "s_waitcnt 0\n" RETURN,
         "input/unresolved-jump; "},
        {FUNCTION("k") "s_swappc_b64 s[10:11], s[4:5]\n" END "local:\ns_setpc_b64 s[10:11]\n",
         "input/unresolved-jump; "},
        {FUNCTION("k") CALL_S4 END ".Llocal:\n" RETURN ".data\n.quad .Llocal\n",
         "input/unresolved-jump; "},
        {FUNCTION("k") LOAD CALL_S4 ".Lrange:\n" USE END ".data\n.quad .Lrange\n", ""},
        {FUNCTION(
             "f") "s_waitcnt 0\n.La:\nv_nop\n.Lb:\ns_setpc_b64 s[4:5]\n.rodata\n.long .Lb-.La\n",
         ""},
        {FUNCTION("k") USE DESCRIPTOR("k", ""), "input/unresolved-jump; "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assemble("case", "gfx900", PLAIN, cases[i][0]);
        for (const char *const *file = STRINGS("case.s", "case.o", "case.co"); *file; file++)
            cr_expect_str_eq(FIELDS(CHECK("--target", "gfx900", *file), "rule"), cases[i][1],
                             "%s of\n%s", *file, cases[i][0]);
    }
}

/* LLD does not link these relocations; a graphics driver does. */
Test(neighbours, an_absolute_address_leads_to_its_function)
{
    for (const char *const *jump = STRINGS(CALL_S4, "s_setpc_b64 s[4:5]\n"); *jump; jump++) {
        scratch_file("case.s", test_printf(FUNCTION("k") LOAD
                                           "s_mov_b32 s4, last@abs32@lo\n"
                                           "s_mov_b32 s5, last@abs32@hi\n%s" END FUNCTION("last")
                                               USE END DESCRIPTOR("k", ""),
                                           *jump));
        TOOL(LLVM("llvm-mc"), "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-filetype=obj",
             "case.s", "-o", "case.o");
        EXPECT_TEXT(FIELDS(CHECK("--target", "gfx900", "case.s", "case.o"), "rule"), READ READ);
    }
}

Test(neighbours, compiled_tail_calls_and_dead_ends_are_quiet)
{
    const char *module = SOURCE_ROOT "/tests/readers/modules/calls.ll";
    TOOL(LLVM("opt"), "-passes=debugify", module, "-o", "calls.bc");
    for (const char *const *cpu = STRINGS("-mcpu=gfx90a", "-mcpu=gfx1200"); *cpu; cpu++) {
        for (const char *const *level = STRINGS("-O0", "-O2"); *level; level++) {
            TOOL(LLVM("llc"), *cpu, *level, "calls.bc", "-o", "calls.s");
            TOOL(LLVM("llc"), *cpu, *level, "calls.bc", "-filetype=obj", "-o", "calls.o");
            TOOL(LLVM("ld.lld"), "-shared", "calls.o", "-o", "calls.co");
            struct outcome outcome = CHECK("calls.s", "calls.o", "calls.co");
            cr_expect(!outcome.status && !*outcome.out, "%s %s: %s", *cpu, *level, outcome.out);
        }
    }
}

Test(neighbours, a_shader_that_returns_values_stops_at_its_end)
{
    scratch_file("parts.ll", "define amdgpu_vs float @scale(float inreg %by, float %x) {\n"
                             "  %y = fmul float %by, %x\n  ret float %y\n}\n"
                             "define amdgpu_ps float @square(i32 inreg %n, float %x) {\n"
                             "  %m = mul i32 %n, %n\n  %by = bitcast i32 %m to float\n"
                             "  %y = fmul float %by, %x\n  ret float %y\n}\n");
    for (const char *const *triple = STRINGS("-mtriple=amdgcn--amdpal", "-mtriple=amdgcn--mesa3d");
         *triple; triple++) {
        TOOL(LLVM("llc"), *triple, "-mcpu=gfx1200", "parts.ll", "-o", "parts.s");
        TOOL(LLVM("llc"), *triple, "-mcpu=gfx1200", "parts.ll", "-filetype=obj", "-o", "parts.o");
        struct outcome outcome = CHECK("--target", "gfx1200", "parts.s", "parts.o");
        cr_expect(!outcome.status && !*outcome.out, "%s: %s", *triple, outcome.out);
    }
}

/* The middle kernel alone has a load in flight. */
static struct outcome check_kernels(uint32_t count, const char *body, uint32_t length,
                                    const char *end)
{
    text_buffer text = {0};
    for (uint32_t i = 0; i < count; i++)
        text_printf(test_arena(), &text, ".type k%u,@function\nk%u:\n%s%s", i, i,
                    i == count / 2 ? LOAD : "", body);
    text_printf(test_arena(), &text,
                LOCAL("host") END "shared:\n.rept %u\ns_nop 0\n.endr\n" USE "%s", length, end);
    return CHECK("--target", "gfx900", scratch_file("many.s", text.items));
}

/* Followed from each kernel in turn, this would run into the limit on shared code. */
Test(neighbours, many_kernels_share_one_tail)
{
    EXPECT_TEXT(FIELDS(check_kernels(30000, "s_branch shared\n", 2000, END), "rule"), READ);
}

Test(neighbours, many_kernels_share_one_subroutine)
{
    const char *call = "s_call_b64 s[4:5], shared\n" END, *back = "s_setpc_b64 s[4:5]\n";
    EXPECT_TEXT(FIELDS(check_kernels(2000, call, 500, back), "rule"), READ);
    expect_refusal(check_kernels(3000, call, 6000, back), "too many functions share");
}
