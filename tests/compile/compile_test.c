/* Source through the real binary and a real compiler. */
#include <criterion/criterion.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/binaries.h"
#include "tests/support/hip.h"
#include "tests/support/reading.h"

#define COMPILER "--compiler", LLVM("clang")
#define TARGET "--target=gfx942:xnack-"
#define CHECK_HIP(...) CHECK(COMPILER, __VA_ARGS__, "--", WITHOUT_ROCM)
#define WAIT_RULE "wait/read-before-load"

static void require_clang(void)
{
    require_program(LLVM("clang"));
}

TestSuite(source, .init = require_clang);

static const char *places(struct outcome outcome)
{
    return FIELDS(outcome, "rule", "file", "line");
}

static void expect_clean(struct outcome outcome)
{
    cr_expect(!outcome.status && !*outcome.out, "%d: %s%s", outcome.status, outcome.out,
              outcome.err);
}

static const char *script(const char *name, const char *body)
{
    const char *path = scratch_file(name, test_printf("#!/bin/sh\n%s\n", body));
    cr_assert_not(chmod(path, S_IRWXU));
    return path;
}

/* It leaves the file `ran` behind. */
static const char *telltale(const char *name)
{
    return script(name, "echo >\"$TELLTALE\"; exit 1");
}

#define RUN_WATCHED(variable, ...)                                                                 \
    run_command((struct command){                                                                  \
        .argv = STRINGS(WAVELINT_BINARY, __VA_ARGS__),                                             \
        .environment = STRINGS(test_printf("TELLTALE=%s", scratch_path("ran")), variable)})

static bool has_run(void)
{
    return !unlink(scratch_path("ran"));
}

Test(source, inline_asm_is_reported_on_the_users_lines)
{
    scratch_file("src/k.hip", HIP_FAULTY);
    struct outcome found = CHECK_HIP(TARGET, "src/k.hip");
    cr_expect_eq(found.status, 1);
    EXPECT_TEXT(
        FIELDS(found, "rule", "file", "line", "related.0.line", "related.0.author", "target"),
        WAIT_RULE " src/k.hip 5 4 inline-asm gfx942:xnack-; ");
    expect_in(found.out, "\"edits\":[]");
    expect_schema("report",
                  test_printf("{\"complete\":true,\"instructions\":1,\"diagnostics\":[%.*s]}\n",
                              (int)strlen(found.out) - 1, found.out));
    const char *shown =
        RUN_WAVELINT("check", COMPILER, TARGET, "src/k.hip", "--", WITHOUT_ROCM).out;
    expect_in(shown, "--> src/k.hip:5:12\n");
    expect_in(shown, "|     *p = v * v;\n");

    struct server server = server_start(NULL);
    EXPECT_TEXT(CHECK_HIP(TARGET, "--server", server.addresses[0], "src/k.hip").out, found.out);
    server_stop(&server);
    scratch_file("src/k.hip", HIP_MENDED);
    expect_clean(CHECK_HIP(TARGET, "src/k.hip"));
}

Test(source, a_missing_barrier_is_reported_on_both_lines)
{
    scratch_file("k.hip", HIP_HEAD "// wavelint: target=gfx1100 workgroup=128\n"
                                   "__global__ void reverse(float *p) {\n"
                                   "    __attribute__((shared)) float tile[128];\n"
                                   "    unsigned i = __builtin_amdgcn_workitem_id_x();\n"
                                   "    tile[i] = p[i];\n"
                                   "#ifdef MENDED\n"
                                   "    __builtin_amdgcn_fence(__ATOMIC_RELEASE, \"workgroup\");\n"
                                   "    __builtin_amdgcn_s_barrier();\n"
                                   "    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, \"workgroup\");\n"
                                   "#endif\n"
                                   "    p[i] = tile[127 - i];\n"
                                   "}\n");
    EXPECT_TEXT(FIELDS(CHECK_HIP("k.hip"), "rule", "severity", "line", "related.0.line",
                       "witness.timelines.0.0.file"),
                "race/missing-barrier error 12 6 k.hip; ");
    expect_clean(CHECK_HIP("--compiler-arg=-DMENDED", "k.hip"));
}

Test(source, is_read_as_users_save_it)
{
    text_buffer text = {0};
    text_append(test_arena(), &text, span_of("\xef\xbb\xbf"));
    for (const char *at = HIP_FAULTY "// caf\xe9\n// wavelint: target=gfx90a:xnack-"; *at; at++)
        text_append(test_arena(), &text, *at == '\n' ? span_of("\r\n") : (struct span){at, 1});
    scratch_file("d é/$(touch ran) 'K'.HIP", text.items);
    EXPECT_TEXT(places(CHECK_HIP("d é/$(touch ran) 'K'.HIP")),
                WAIT_RULE " d é/$(touch ran) 'K'.HIP 5; ");
    cr_expect_not(has_run());
}

Test(source, comments_allow_findings_in_it_and_in_its_headers)
{
    scratch_file("k.hip",
                 HIP_HEAD "#define WAIT\n" HIP_KERNEL(" // wavelint: allow " WAIT_RULE " -- why"));
    expect_clean(CHECK_HIP(TARGET, "k.hip"));
    scratch_file("inc/k.h", HIP_KERNEL("\n// wavelint: allow " WAIT_RULE "\np[1] = 0;"));
    scratch_file("k.hip", HIP_HEAD "#define WAIT\n#include <k.h>\n");
    EXPECT_TEXT(FIELDS(CHECK_HIP(TARGET, "-Iinc", "k.hip"), "rule", "line"), WAIT_RULE " 3; ");
    scratch_file("inc/k.h", HIP_KERNEL(" /* wavelint: allow " WAIT_RULE " */ return;"));
    expect_clean(CHECK_HIP(TARGET, "-Iinc", "k.hip"));
    scratch_file("k.hip", HIP_HEAD "#define WAIT\n" HIP_KERNEL(
                              " (void)\"\\\"http://\"; // wavelint: allow " WAIT_RULE));
    expect_clean(CHECK_HIP(TARGET, "k.hip"));
    scratch_file("k.hip", HIP_HEAD "#define WAIT\n/* wavelint: allow " WAIT_RULE " */\n"
                                   "__global__ void k(float *p) { float v; asm(\"global_load_dword "
                                   "%0, %1, off\" : \"=v\"(v) : \"v\"(p)); *p = v * v; }");
    expect_clean(CHECK_HIP(TARGET, "k.hip"));
    scratch_file("k.hip", HIP_FAULTY "// wavelint: allow wait/typo\n");
    EXPECT_TEXT(places(CHECK_HIP(TARGET, "k.hip")), "input/bad-annotation k.hip 7; ");
    scratch_file("k.hip", HIP_FAULTY "// wavelint: fence ordering=release scope=agent\n");
    EXPECT_TEXT(places(CHECK_HIP(TARGET, "k.hip")), "input/bad-annotation k.hip 7; ");
}

Test(source, opencl_and_ir_are_reported_on_their_lines)
{
    scratch_file("k.cl",
                 "kernel void scale(global float *p) { float v;\n"
                 "    __asm__ volatile(\"global_load_dword %0, %1, off\" : \"=v\"(v) : \"v\"(p));\n"
                 "    *p = v * v;\n}\n");
    expect_in(places(CHECK(COMPILER, TARGET, "k.cl", "--", "-nogpulib")), WAIT_RULE " k.cl 3; ");
    scratch_file("k.ll",
                 "define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %x) #0 { ; {\r\n"
                 "  %v = call float asm sideeffect \"global_load_dword $0, $1, off ; (\",\r\n"
                 "      \"=v,v\"(ptr addrspace(1) %p)\r\n"
                 "  switch i32 %x, label %a [\r\n    i32 1, label %b\r\n  ]\r\n"
                 "a: ; a label\r\n"
                 "  %w = fmul float %v, %v\r\n"
                 "  store float %w, ptr addrspace(1) %p\r\n  br label %b\r\n"
                 "b:\r\n  ret void\r\n}\r\n"
                 "attributes #0 = { \"target-cpu\"=\"gfx1030\" }");
    for (const char *const *compiler = STRINGS(LLVM("clang"), LLVM("llc")); *compiler; compiler++)
        EXPECT_TEXT(
            FIELDS(CHECK("--compiler", *compiler, "k.ll"), "line", "related.0.line", "target"),
            "8 2 gfx1030; ");
    expect_refusal(CHECK(COMPILER, TARGET, "k.ll"), "the IR was made for gfx1030");
}

/* The wrapper loses the write-back, as a faulty compiler might. */
Test(source, fences_are_checked_against_the_compilers_mir)
{
    scratch_file("k.hip", HIP_HEAD "__global__ void publish(int *data, int *flag) {\n"
                                   "    *data = 1;\n"
                                   "    __builtin_amdgcn_fence(__ATOMIC_RELEASE, \"agent\");\n"
                                   "    __hip_atomic_store(flag, 1, __ATOMIC_RELAXED, 4);\n}\n");
    expect_clean(CHECK_HIP(TARGET, "k.hip"));
    const char *lossy =
        script("lossy", test_printf("%s \"$@\" | grep -v buffer_wbl2", LLVM("clang")));
    struct outcome lost = CHECK_HIP("--compiler", lossy, TARGET, "k.hip");
    cr_expect_eq(lost.status, 1);
    expect_in(FIELDS(lost, "rule"), "memory/");

    for (const char *const *answer =
             STRINGS("exit 1", "printf -- '---\\nname: other\\nbody: |\\n  bb.0:\\n    S_FROB "
                               "ATOMIC_FENCE\\n...\\n'; exit");
         *answer; answer++) {
        const char *old =
            script("old", test_printf("case $* in *stop-before*) %s;; esac; exec %s \"$@\"",
                                      *answer, LLVM("clang")));
        struct outcome without = CHECK_HIP("--compiler", old, TARGET, "k.hip");
        EXPECT_TEXT(FIELDS(without, "rule", "severity"), "input/unmatched-intent note; ");
        cr_expect_eq(without.status, 0);
    }
}

Test(source, failures_name_the_cause_and_the_next_step)
{
    scratch_file("k.hip", HIP_FAULTY);
    expect_refusal(CHECK_HIP("k.hip"),
                   "no target is given to compile for; name one with `--target");
    expect_refusal(CHECK(COMPILER, "k.hip", "--", "--offload-arch=native"), "`--target` names");
    expect_refusal(CHECK(TARGET, "--compiler=./absent", "k.hip"), "`--compiler` names another");
    expect_refusal(CHECK(TARGET, "--compiler=true", "k.hip"), "wrote no AMDGPU assembly");
    expect_refusal(CHECK_HIP(TARGET, "absent.hip"), "cannot read");
    expect_refusal(CHECK(scratch_file("k.py", "import triton\n")), "wavelint.triton.enable()");
    scratch_file("bad.hip", "\n#error \x1b[2Jno\n");
    struct outcome bad = CHECK_HIP(TARGET, "bad.hip");
    EXPECT_TEXT(places(bad), "input/unreadable bad.hip 2; ");
    expect_in(bad.err, "bad.hip:2:2: error: ");
    scratch_file("typo.hip", HIP_HEAD "__global__ void k() {\nasm volatile(\"v_frob v0\");\n}\n");
    EXPECT_TEXT(places(CHECK_HIP(TARGET, "typo.hip")), "input/unknown-instruction typo.hip 3; ");
}

Test(source, the_compiler_is_found_by_the_environment_then_on_path)
{
    scratch_file("k.hip", HIP_FAULTY);
    const char *path = test_printf("PATH=bin:%s", scratch_path("bin"));
    if (access("/opt/rocm", F_OK))
        expect_refusal(RUN_WATCHED(path, "check", TARGET, "k.hip"), "name it with `--compiler`");
    for (const char *const *name = STRINGS("clang", "clang-19", "clang-20", "amdclang", "hipcc");
         *name; name++) {
        const char *program = telltale(test_printf("bin/%s", *name));
        expect_refusal(RUN_WATCHED(path, "check", TARGET, "k.hip"),
                       test_printf("`%s` failed", program));
    }
    const char *rocm = telltale("rocm/llvm/bin/clang");
    expect_refusal(
        RUN_WATCHED(test_printf("ROCM_PATH=%s", scratch_path("rocm")), "check", TARGET, "k.hip"),
        rocm);
}

Test(source, is_compiled_only_when_it_is_named_and_asked_for)
{
    const char *compiler = test_printf("HIPCXX=%s", telltale("cc"));
    scratch_file("src/k.hip", HIP_FAULTY);
    scratch_file("src/k.s", END);
    scratch_file(
        "src/compile_commands.json",
        quoted("[{'directory':'.','file':'k.hip','command':'../cc --offload-arch=gfx942'}]"));
    cr_expect_eq(RUN_WATCHED(compiler, "check", TARGET, "--compiler=./cc", "src").status, 0);
    expect_in(
        RUN_WATCHED(compiler, "check", TARGET, "--hook", "src/k.hip", "src/compile_commands.json")
            .err,
        "`src/k.hip` was not checked");
    cr_expect_eq(RUN_WATCHED(compiler, "check", TARGET, "--skip-foreign", "src/k.hip").status, 0);
    expect_refusal(RUN_WATCHED(compiler, "fix", TARGET, "src/k.hip"), "only assembly is fixed");
    EXPECT_TEXT(read_file(scratch_path("src/k.hip")).data, HIP_FAULTY);
    cr_expect_not(has_run());
    RUN_WATCHED(compiler, "check", "--hook", "-p", "src", "src/k.hip");
    cr_expect(has_run());
    RUN_WATCHED(compiler, "check", TARGET, "src/k.hip");
    cr_expect(has_run());
}

Test(source, two_dashes_still_mark_paths)
{
    scratch_file("a.s", END);
    scratch_file("-b.s", LOAD USE END);
    EXPECT_TEXT(places(CHECK(TARGET, "a.s", "--", "-b.s")), WAIT_RULE " -b.s 2; ");
    scratch_file("-k.hip", HIP_FAULTY);
    EXPECT_TEXT(places(CHECK(COMPILER, TARGET, "--", "-k.hip", "--", WITHOUT_ROCM)),
                WAIT_RULE " -k.hip 5; ");
}

static void write_build(void)
{
    scratch_file("src/a.cpp", HIP_HEAD HIP_KERNEL(""));
    scratch_file("src/b.hip", HIP_MENDED);
    scratch_file("src/c.s", LOAD USE END);
    scratch_file(
        "build/compile_commands.json",
        quoted(test_printf(
            "\xef\xbb\xbf[{'directory':'%s','file':'../src/a.cpp','command':'ccache %s -x hip "
            "-nogpulib "
            "-nogpuinc -O2 -DWAIT=\\'\\\\\\' \\\\\\'\\' --offload-arch=gfx900:xnack-,gfx1030 "
            "-fgpu-rdc -flto "
            "--save-temps -MD -MF a.d -o a.o -c ../src/a.cpp'},\r\n"
            "{'directory':'.','file':'../src/"
            "b.hip','arguments':['%s','-nogpulib','-nogpuinc','-O1',"
            "'--offload-arch=gfx90a:xnack-','-c','../src/b.hip']},"
            "{'directory':'.','file':'../src/c.s','command':'as -target amdgcn-amd-amdhsa "
            "-mcpu=gfx906:xnack-'},"
            "{'directory':'.','file':'generated.cpp','command':'./absent -c generated.cpp'}]",
            scratch_path("build"), LLVM("clang"), LLVM("clang"))));
}

Test(source, a_database_gives_each_files_command_and_targets)
{
    write_build();
    struct outcome all = CHECK("-j3", "build/compile_commands.json");
    EXPECT_TEXT(FIELDS(all, "file", "line", "target"),
                "src/a.cpp 4 gfx900:xnack-; src/a.cpp 4 gfx1030; src/c.s 2 -; ");
    expect_in(all.err, "passed over 1 file");
    EXPECT_TEXT(TOOL("ls", "build"), "compile_commands.json\n");
    EXPECT_TEXT(FIELDS(CHECK("-p", "build", "--target=gfx900", "build/a.o"), "file", "target"),
                "src/a.cpp gfx900:xnack-; ");
    expect_refusal(CHECK("-p", "build", scratch_file("src/new.hip", "")),
                   "has no command for this file");
    expect_in(CHECK("-p", "src", "src/b.hip").err, "CMAKE_EXPORT_COMPILE_COMMANDS");
    scratch_file(".wavelint.json", quoted("{'exclude':['src/a.cpp','src/c.s']}"));
    expect_clean(CHECK("build/compile_commands.json"));
}

Test(source, a_function_that_only_other_files_call_is_checked)
{
    scratch_file("k.hip",
                 "#define __global__ __attribute__((device))\n#define WAIT\n" HIP_KERNEL(""));
    EXPECT_TEXT(places(CHECK_HIP(TARGET, "--compiler-arg=-fgpu-rdc", "k.hip")),
                WAIT_RULE " k.hip 5; ");
}

Test(source, is_the_file_that_the_system_would_open_whatever_its_suffix)
{
    scratch_file("real/k.h", HIP_FAULTY);
    scratch_file("k.h", HIP_MENDED);
    cr_assert_not(mkdir(scratch_path("real/inner"), S_IRWXU) ||
                  symlink("real/inner", scratch_path("link")));
    EXPECT_TEXT(places(CHECK(COMPILER, TARGET, "link/../k.h", "--", WITHOUT_ROCM, "-x", "hip")),
                WAIT_RULE " link/../k.h 5; ");
}

Test(source, bitcode_keeps_its_triple)
{
    TOOL(LLVM("llvm-as"),
         scratch_file("pal.ll",
                      "target triple = \"amdgcn-amd-amdpal\"\ntarget datalayout = \"A5\"\n"
                      "define amdgpu_ps void @main() {\nret void\n}\n"));
    expect_clean(CHECK(COMPILER, TARGET, "pal.bc"));
    TOOL(LLVM("clang"), "--target=x86_64-linux-gnu", "-emit-llvm", "-c",
         scratch_file("host.c", "int f(void) { return 1; }"));
    expect_refusal(CHECK(COMPILER, TARGET, "host.bc"), "not for AMDGPU");
}

Test(source, a_builds_response_files_and_assembler_options_count)
{
    scratch_file("k.cpp", HIP_FAULTY);
    scratch_file("flags", "-x hip\r\n--offload-arch=gfx942:xnack- -O2 -nogpulib -nogpuinc");
    scratch_file("w.s", ".include \"w.inc\"\n");
    scratch_file("inc/w.inc", ".if FAULTY\n" LOAD USE ".endif\nv_cmp_eq_u32 vcc, v0, v1\n" END);
    scratch_file(
        "compile_commands.json",
        quoted(test_printf("[{'directory':'.','file':'k.cpp','command':'%s @flags -c k.cpp'},"
                           "{'directory':'.','file':'w.s','command':'cc --target=amdgcn-amd-amdhsa "
                           "-mcpu=gfx1030 -mwavefrontsize64 -I inc -Wa,-defsym,FAULTY=1 w.s'}]",
                           LLVM("clang"))));
    EXPECT_TEXT(FIELDS(CHECK("compile_commands.json"), "rule", "line"),
                WAIT_RULE " 5; " WAIT_RULE " 3; ");
}

Test(source, that_another_command_of_the_build_writes_is_checked)
{
    scratch_file("k.hip", HIP_FAULTY);
    scratch_file(
        "compile_commands.json",
        quoted(test_printf("[{'directory':'.','file':'k.in','command':'cpp k.in -o k.hip'},"
                           "{'directory':'.','file':'k.hip','command':'%s -O2 -nogpulib -nogpuinc "
                           "--offload-arch=gfx942:xnack- -c k.hip'}]",
                           LLVM("clang"))));
    EXPECT_TEXT(places(CHECK("compile_commands.json")), WAIT_RULE " k.hip 5; ");
    EXPECT_TEXT(places(CHECK("-p", ".", "k.hip")), WAIT_RULE " k.hip 5; ");
}

Test(source, a_baseline_outlasts_an_edit_above)
{
    scratch_file("k.hip", HIP_FAULTY);
    cr_expect_eq(RUN_WAVELINT("check", COMPILER, TARGET, "--write-baseline=b.json", "k.hip", "--",
                              WITHOUT_ROCM)
                     .status,
                 0);
    scratch_file("k.hip", "\n\n" HIP_FAULTY);
    expect_clean(CHECK_HIP(TARGET, "--baseline=b.json", "k.hip"));
}

Test(source, a_tree_of_temporaries_is_checked_without_the_hosts_files)
{
    require_program(LLVM("ld.lld"));
    scratch_file("k.hip", "struct dim3 { unsigned x, y, z; };\n"
                          "extern \"C\" int hipLaunchKernel(const void *, dim3, dim3, void **, "
                          "unsigned long, void *);\n" HIP_MENDED);
    scratch_file("plain.c", "int f(void) { return 1; }\n");
    for (const char *const *driver = STRINGS("--offload-new-driver", "--no-offload-new-driver");
         *driver; driver++)
        TOOL(LLVM("clang"), *driver, "--save-temps", "--offload-arch=gfx942:xnack-", "-O2", "-c",
             WITHOUT_ROCM, "k.hip");
    TOOL(LLVM("clang"), "--save-temps", "-c", "plain.c");
    expect_clean(CHECK("."));
    expect_clean(CHECK(TARGET, "."));
    expect_refusal(CHECK("plain.s"), "no target");
}
