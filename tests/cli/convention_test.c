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
    expect_title(DUMP("code.s"), "wave32, convention=gcc (guessed)\n");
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

Test(convention, so_does_a_kernel_s_call)
{
    static const char text[] = FUNCTION("f") GCC_RETURN FUNCTION(
        "k") "%s\n" END
             ".rodata\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr 40\n"
             ".end_amdhsa_kernel\n";
    scratch_file("k.s", test_printf(text, "s_swappc_b64 s[30:31], s[4:5]"));
    cr_expect(!strstr(DUMP("k.s").out, "convention="));
    scratch_file("k.s", test_printf(text, "s_call_b64 s[30:31], f"));
    cr_expect(!strstr(DUMP("k.s").out, "convention="));
    scratch_file("k.s", test_printf(text, "s_swappc_b64 s[28:29], s[4:5]"));
    expect_title(DUMP("k.s"), "convention=gcc (guessed)");
}

Test(convention, findings_that_rest_on_a_guess_say_so)
{
    scratch_file("gcc.s", FUNCTION("f") LOAD GCC_RETURN);
    scratch_file("aco.s", LOAD "s_setpc_b64 s[4:5]\n");
    scratch_file("own.s", FUNCTION("f") LOAD "v_mov_b32 v1, v4\n" GCC_RETURN);
    expect_in(CHECK("--target=gfx1030", "gcc.s").out,
              "convention `gcc` was guessed from the code; `--convention`");
    expect_in(CHECK("--target=gfx1030", "aco.s").out, "convention `aco` was guessed");
    struct outcome stated = CHECK("--target=gfx1030", "--convention=aco", "aco.s");
    struct outcome unrelated = CHECK("--target=gfx1030", "own.s");
    expect_in(stated.out, "wait/function-call");
    expect_in(unrelated.out, "wait/read-before-load");
    cr_expect(!strstr(stated.out, "guessed") && !strstr(unrelated.out, "guessed"));
}

Test(convention, an_unresolved_jump_names_aco_where_there_are_graphics)
{
    scratch_file("k.s", "s_setpc_b64 s[4:5]\n");
    expect_in(CHECK("--target=gfx900", "k.s").out, "`convention=aco`");
    struct outcome compute = CHECK("--target=gfx942", "k.s");
    expect_in(compute.out, "input/unresolved-jump");
    cr_expect(!strstr(compute.out, "convention"));
}

Test(convention, its_name_may_be_in_any_case)
{
    scratch_file("k.s", "; wavelint: CONVENTION=GCC\n" END);
    expect_title(DUMP("k.s"), AS_GCC);
    expect_title(DUMP("--convention=Aco", "k.s"), AS_ACO);
    scratch_file("k.json", quoted("{'convention':'GCC','instructions':['s_endpgm']}"));
    expect_title(DUMP("k.json"), AS_GCC);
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

#define PART(alignment) alignment ".type part,@function\npart:\nv_mov_b32 v0, v8\n" END
#define ENTRY ".p2align 8\n.type entry,@function\nentry:\nv_mov_b32 v0, v1\n" END
#define MESA ".section .AMDGPU.config\n.text\n"
#define PAL                                                                                        \
    ".amdgpu_pal_metadata\n---\namdpal.pipelines:\n  - .shader_functions:\n      part:\n"          \
    "        .lds_size: 0\n...\n.end_amdgpu_pal_metadata\n"

Test(convention, a_later_part_is_no_entry_by_lying_on_a_boundary)
{
    static const struct {
        const char *text;
        bool in_text, in_object;
    } cases[] = {
        {MESA PART(".p2align 2\n") ENTRY, true,
         false}, /* An object keeps only the section's alignment. */
        {MESA PART(""), true, true},
        {MESA PART(".p2align 8\n.p2align 2\n") ENTRY, false, false},
        {PART(".p2align 8\n") ENTRY PAL, true, true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scratch_file("k.s", cases[i].text);
        TOOL(LLVM("llvm-mc"), "-triple=amdgcn--amdpal", "-mcpu=gfx1100", "-filetype=obj", "k.s",
             "-o", "k.o");
        for (unsigned object = 0; object < 2; object++) {
            const char *out = CHECK("--target=gfx1100", object ? "k.o" : "k.s").out;
            const char *found = strstr(out, "wait/function-entry");
            cr_expect((object ? cases[i].in_object : cases[i].in_text)
                          ? found && !strstr(out, "\"entry\"")
                          : !*out,
                      "case %zu, object %u: %s", i, object, out);
        }
    }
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
