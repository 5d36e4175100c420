/* Where the calling convention comes from, as the titles of `wavelint dump` show it. */
#include <criterion/criterion.h>

#include "tests/support/binaries.h"

#define DUMP(...) RUN_WAVELINT("dump", "values", "--target=gfx1030", __VA_ARGS__)
#define IDENT(text) ".ident \"" text "\"\n"
#define GCC IDENT("GCC: (GNU) 16.2.0")
#define GCC_RETURN "s_setpc_b64 s[18:19]\n"

#define AS_LLVM "wave32\n"
#define AS_GCC "wave64, convention=gcc\n"
#define AS_ACO "wave32, convention=aco\n"

static void expect_title(struct outcome dump, const char *end)
{
    cr_assert(!dump.status, "%s%s", dump.out, dump.err);
    expect_in(dump.out, end);
}

Test(convention, each_source_outranks_the_next)
{
    scratch_file("code.s", FUNCTION("f") GCC_RETURN);
    scratch_file("ident.s", FUNCTION("f") END GCC);
    scratch_file("comment.s", "; wavelint: convention=llvm\n" FUNCTION("f") END GCC);
    expect_title(DUMP("code.s"), "wave32, convention=gcc\n");
    scratch_file(".wavelint.json", quoted("{'convention':'aco'}"));
    expect_title(DUMP("code.s"), AS_ACO);
    expect_title(DUMP("ident.s"), AS_GCC);
    expect_title(DUMP("comment.s"), AS_LLVM);
    expect_title(DUMP("--convention=gcc", "comment.s"), AS_GCC);
    expect_title(DUMP("--wave=32", "ident.s"), "wave32, convention=gcc\n");
}

Test(convention, an_object_names_its_compiler)
{
    assemble("gcc", "gfx1030", PLAIN, FUNCTION("f") END GCC);
    expect_title(DUMP("gcc.o"), AS_GCC);
    expect_title(DUMP("gcc.co"), AS_GCC);
    expect_title(DUMP("--convention=llvm", "gcc.co"), AS_LLVM);
    assemble("clang", "gfx1030", PLAIN, FUNCTION("f") GCC_RETURN IDENT("AMD clang version 22"));
    expect_title(DUMP("clang.o"), AS_LLVM);
}

Test(convention, any_sign_of_llvm_outweighs_the_rest)
{
    for (const char *const *sign = STRINGS("s_setpc_b64 s[30:31]\n", "s_waitcnt 0\n" END); *sign;
         sign++) {
        scratch_file("k.s", test_printf(FUNCTION("f") GCC_RETURN FUNCTION("g") "%s", *sign));
        expect_title(DUMP("k.s"), AS_LLVM);
    }
}

Test(convention, streams_listings_and_mir_can_state_it)
{
    require_program(WAVELINT_BINARY "-decode");
    scratch_file("k.json", quoted("{'convention':'gcc','instructions':['s_endpgm']}"));
    expect_title(DUMP("k.json"), AS_GCC);
    expect_title(DUMP("--convention=aco", "k.json"), AS_ACO);
    scratch_file("k.txt", "; wavelint: convention=gcc\n0000000000000000 <a>:\n"
                          "\ts_endpgm // 000000000000: BF810000\n");
    expect_title(DUMP("k.txt"), AS_GCC);
    scratch_file("k.mir",
                 "# wavelint: convention=aco\n---\nname: a\nbody: |\n  bb.0:\n    S_ENDPGM 0\n");
    expect_title(DUMP("k.mir"), AS_ACO);
}

Test(convention, a_wrong_one_is_refused)
{
    scratch_file("k.s", "; wavelint: target=gfx900 convention=icc\n" END);
    expect_in(CHECK("--convention=icc", "k.s").err, "--convention takes llvm, gcc or aco");
    expect_in(CHECK("k.s").out, "`convention` is llvm, gcc or aco, not `icc`");
    scratch_file("k.s",
                 "; wavelint: target=gfx900 convention=gcc\n; wavelint: convention=aco\n" END);
    expect_in(CHECK("k.s").out, "`convention=gcc` came first");
    scratch_file("k.json", quoted("{'target':'gfx900','convention':'','instructions':[]}"));
    expect_in(RUN_WAVELINT("check", "k.json").out, "`convention` is llvm, gcc or aco");
    scratch_file(".wavelint.json", quoted("{'convention':1}"));
    expect_in(RUN_WAVELINT("check", "k.s").out, "`convention` is llvm, gcc or aco");
}

#define CHAIN(next)                                                                                \
    "  %v = load i32, ptr addrspace(1) %p\n"                                                       \
    "  call void (ptr, i32, i32, i32, i32, ...) @llvm.amdgcn.cs.chain(ptr " next                   \
    ", i32 -1, i32 inreg %s, i32 %v, i32 0)\n  unreachable\n"

Test(convention, llc_s_chains_are_checked_whole)
{
    scratch_file(
        "chain.ll",
        "define amdgpu_cs void @entry(ptr inreg %next, i32 inreg %s, ptr addrspace(1) %p) "
        "{\n" CHAIN(
            "%next") "}\n"
                     "define amdgpu_cs_chain void @middle(i32 inreg %s, ptr addrspace(1) %p) {\n"
                     "  %last = icmp eq i32 %s, 0\n  br i1 %last, label %end, label %on\n"
                     "end:\n  store i32 0, ptr addrspace(1) %p\n  ret void\n"
                     "on:\n" CHAIN(
                         "@other") "}\n"
                                   "declare amdgpu_cs_chain void @other(i32 inreg, i32)\n");
    for (const char *const *processor = STRINGS("gfx1030", "gfx1100", "gfx1200"); *processor;
         processor++) {
        const char *cpu = test_printf("-mcpu=%s", *processor);
        TOOL(LLVM("llc"), "-mtriple=amdgcn--amdpal", cpu, "chain.ll", "-o", "chain.s");
        TOOL(LLVM("llc"), "-mtriple=amdgcn--amdpal", cpu, "chain.ll", "-filetype=obj", "-o",
             "chain.o");
        struct outcome outcome = CHECK("chain.s", "chain.o");
        cr_expect(!outcome.status && !*outcome.out, "%s: %s", *processor, outcome.out);
    }
}
