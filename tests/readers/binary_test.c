/* Binaries that LLVM's tools make from sources written here, through the real command. */
#include <criterion/criterion.h>
#include <nettle/md5.h>
#include <unistd.h>
#include <zlib.h>

#include "engine/engine.h"
#include "protocol/base64.h"
#include "protocol/json_io.h"
#include "readers/decoder/decoder.h"
#include "readers/machine/code_object.h"
#include "readers/machine/elf_file.h"
#include "tests/support/binaries.h"
#include "tests/support/clients/peer.h"
#include "tests/support/generators/random.h"
#include "tests/support/reading.h"

static void expect_same_as_source(const char *processor, const char *option, const char *text,
                                  const char *expected)
{
    assemble("same", processor, option, text);
    struct outcome source = CHECK("--target", processor, "same.s");
    EXPECT_TEXT(FIELDS(source, "rule", "function"), expected);
    for (const char *const *file = STRINGS("same.o", "same.co"); *file; file++)
        EXPECT_TEXT(FIELDS(CHECK(*file), "rule", "function", "message", "fix.description"),
                    FIELDS(source, "rule", "function", "message", "fix.description"));
}

Test(code_object, has_the_findings_of_its_source)
{
    /* A plain label starts nothing, and padding is not code. */
    expect_same_as_source("gfx900", PLAIN,
                          FUNCTION("a") LOAD "label_0001:\n" USE END FUNCTION("b") USE END,
                          "wait/read-before-load a; ");
    expect_same_as_source(
        "gfx900", PLAIN,
        FUNCTION("a") "top:\n" USE LOAD "s_cbranch_scc1 top\ns_cbranch_vccz .Lout\n" END
                      ".Lout:\n.size a, .-a\n" FUNCTION("b") USE END DESCRIPTOR("b", ""),
        "wait/read-before-load a; ");
    /* A branch by relocation, into another section. */
    expect_same_as_source("gfx900", PLAIN,
                          FUNCTION("a") LOAD
                          "s_branch far\n.section .text.far,\"ax\"\n.globl far\n.hidden far\n.type "
                          "far,@function\nfar:\n" USE END,
                          "wait/read-before-load far; ");
    /* A long branch, and a call. */
    expect_same_as_source("gfx900", PLAIN,
                          FUNCTION("a")
                              LOAD CALL("there") "s_setpc_b64 s[4:5]\n" END
                                                 ".globl there\n.hidden there\nthere:\n" USE END,
                          "wait/read-before-load a; ");
    expect_same_as_source(
        "gfx900", PLAIN,
        FUNCTION("f") "s_waitcnt 0\n" LOAD USE "s_setpc_b64 s[30:31]\n" FUNCTION("k")
            CALL("f") "s_swappc_b64 s[30:31], s[4:5]\n" END DESCRIPTOR("k", ""),
        "wait/read-before-load f; ");
    /* A table among the code. */
    expect_same_as_source("gfx900", PLAIN,
                          FAULTY ".type table,@object\ntable:\n.long -1, -1\n.size table, 8\n",
                          "wait/read-before-load k; ");
    expect_same_as_source(
        "gfx942", PLAIN,
        FUNCTION("k") "s_load_dwordx2 s[2:3], s[0:1], 0\ns_waitcnt lgkmcnt(0)\ns_branch "
                      ".Lbody\n.p2align 8\n.Lbody:\nv_mov_b32 v1, 0\n" LOAD USE END DESCRIPTOR(
                          "k",
                          ".amdhsa_accum_offset 16\n.amdhsa_user_sgpr_kernarg_preload_length 2\n"),
        "wait/read-before-load k; ");
}

#define USES_VCC_HI                                                                                \
    "s_mov_b32 vcc_lo, 0\ns_load_dword vcc_hi, s[0:1], 0\ns_cbranch_vccz .Lend\n.Lend:\n" END

Test(code_object, takes_the_wave_size_from_its_descriptor)
{
    expect_same_as_source("gfx1030", "-mattr=+wavefrontsize64",
                          FUNCTION("k") USES_VCC_HI DESCRIPTOR("k", ".amdhsa_wavefront_size32 0\n"),
                          "wait/read-before-load k; ");
    expect_same_as_source("gfx1030", PLAIN,
                          FUNCTION("k") USES_VCC_HI DESCRIPTOR("k", ".amdhsa_wavefront_size32 1\n"),
                          "");
}

static const struct function *first_function(const char *name, struct reading *reading)
{
    struct read_options options = options_for(NULL);
    options.decoder = decoder_new(&test_decoder_command, NULL);
    read_code_object(test_arena(), &options, read_file(scratch_path(name)), reading);
    decoder_free(options.decoder);
    cr_assert(reading->program.functions.count, "%s", name);
    return reading->program.functions.items;
}

Test(code_object, takes_modes_from_descriptors_and_metadata)
{
    struct reading reading;
    assemble("split", "gfx90a", PLAIN,
             FAULTY DESCRIPTOR("k", ".amdhsa_accum_offset 16\n.amdhsa_tg_split 1\n"));
    cr_expect(first_function("split.co", &reading)->target.tgsplit);
    for (int wgp = 0; wgp < 2; wgp++) {
        assemble("mode", "gfx1030", PLAIN,
                 test_printf(FAULTY DESCRIPTOR("k", ".amdhsa_workgroup_processor_mode %d\n"), wgp));
        cr_expect_eq(first_function("mode.o", &reading)->target.cumode, !wgp);
    }
    scratch_file(
        "pal.s",
        FAULTY ".amdgpu_pal_metadata\namdpal.pipelines:\n  - .hardware_stages:\n      .cs:\n       "
               " .entry_point_symbol: k\n        .wavefront_size: 64\n.end_amdgpu_pal_metadata\n");
    TOOL(LLVM("llvm-mc"), "-triple=amdgcn-amd-amdpal", "-mcpu=gfx1030", "-filetype=obj", "pal.s",
         "-o", "pal.o");
    cr_expect_eq(first_function("pal.o", &reading)->target.wave, 64);

    scratch_file("old.s", ".amdgpu_hsa_kernel k\nk:\n.amd_kernel_code_t\nenable_vgpr_workitem_id = "
                          "1\ngranulated_workitem_vgpr_count = 1\n"
                          ".end_amd_kernel_code_t\n" LOAD USE END);
    TOOL(LLVM("llvm-mc"), "-triple=amdgcn-mesa-mesa3d", "-mcpu=gfx900", "-filetype=obj", "old.s",
         "-o", "old.o");
    EXPECT_TEXT(FIELDS(CHECK("old.o"), "function", "offset"), "k 264; ");
}

Test(code_object, names_its_target_in_every_version)
{
    for (int version = 4; version <= 6; version++) {
        assemble("v", "gfx90a", test_printf("--amdhsa-code-object-version=%d", version), FAULTY);
        EXPECT_TEXT(FIELDS(CHECK("v.co"), "target"), "gfx90a; ");
    }
    assemble("v", "gfx90a", "-mattr=+xnack,-sramecc", FAULTY);
    EXPECT_TEXT(FIELDS(CHECK("v.co"), "target"), "gfx90a:sramecc-:xnack+; ");
    expect_refusal(CHECK("--target=gfx90a:xnack-", "v.co"), "only for gfx90a:sramecc-:xnack+");
    expect_refusal(CHECK("--target=gfx942", "v.co"), "input/target");

    /* LLVM 22 no longer writes version 3, whose flags have a bit for each feature. */
    struct span bytes = read_file(scratch_path("v.co"));
    Elf64_Ehdr *header = (Elf64_Ehdr *)bytes.data;
    header->e_ident[EI_ABIVERSION] = 1;
    header->e_flags = (header->e_flags & 0xff) | 0x200;
    EXPECT_TEXT(FIELDS(CHECK(scratch_bytes("v3.co", bytes)), "target"), "gfx90a:sramecc+:xnack-; ");
    header->e_ident[EI_ABIVERSION] = 5;
    expect_refusal(CHECK(scratch_bytes("v7.co", bytes)), "version 7");
}

Test(code_object, of_version_2_may_name_its_processor_in_a_note)
{
    assemble("v", "gfx900", PLAIN,
             FAULTY ".section .note,\"a\",@note\n.p2align 2\n.long 4, 16, 3\n.asciz "
                    "\"AMD\"\n.short 0, 0\n.long 9, 0, 1\n");
    struct span bytes = read_file(scratch_path("v.o"));
    Elf64_Ehdr *header = (Elf64_Ehdr *)bytes.data;
    header->e_ident[EI_ABIVERSION] = 0;
    header->e_flags = 0;
    EXPECT_TEXT(FIELDS(CHECK(scratch_bytes("v2.co", bytes)), "target"), "gfx900:xnack+; ");
}

Test(code_object, places_findings_as_objdump_does)
{
    assemble("k", "gfx900", PLAIN,
             FUNCTION("k") LOAD "s_cbranch_scc1 .Lskip\ns_waitcnt vmcnt(0)\n.Lskip:\n" USE END);
    const char *listed =
        strstr(strstr(TOOL(LLVM("llvm-objdump"), "-d", "k.co"), "v_mul_f32"), "// ");
    long address = strtol(listed + 3, NULL, 16);
    struct outcome outcome = CHECK("k.co");
    EXPECT_TEXT(FIELDS(outcome, "file", "offset", "excerpt.text", "related.0.offset"),
                test_printf("k.co %ld v_mul_f32_e32 v6, v4, v4 %ld; ", address, address - 16));
    expect_in(outcome.out, test_printf("the branch at 0x%lx is taken", address - 8));
    const char *shown = RUN_WAVELINT("check", "k.co").out;
    expect_in(shown, test_printf("--> k.co at 0x%lx\n", address));
    expect_in(shown, test_printf("0x%lx | global_load_dword", address - 16));
    expect_in(shown, "= in: `k` for gfx900\n");
}

Test(code_object, gives_source_lines_from_dwarf)
{
    assemble("k", "gfx900", PLAIN,
             ".file 1 \"/src/k.hip\"\n" FUNCTION(
                 "a") ".loc 1 3 1\n" END
                      ".section .text.b,\"ax\"\n.type b,@function\nb:\n.loc 1 7 2\n" LOAD
                      ".loc 1 9 5\n" USE END);
    TOOL(LLVM("llvm-objcopy"), "--compress-debug-sections=zlib", "k.o", "packed.o");
    for (const char *const *file = STRINGS("k.o", "k.co", "packed.o"); *file; file++)
        EXPECT_TEXT(FIELDS(CHECK(*file), "binary", "file", "line", "column", "related.0.line"),
                    test_printf("%s /src/k.hip 9 5 7; ", *file));
}

Test(code_object, finds_a_relative_source_from_where_it_was_compiled)
{
    scratch_file("src/k.s", FAULTY);
    static const char *const cases[][2] = {{"/build", "/build/src/k.s; "}, {".", "src/k.s; "}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        TOOL(LLVM("llvm-mc"), "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-filetype=obj", "-g",
             "-fdebug-compilation-dir", cases[i][0], "src/k.s", "-o", "k.o");
        EXPECT_TEXT(FIELDS(CHECK("k.o"), "file"), cases[i][1]);
    }
    assemble("k", "gfx900", "--dwarf-version=5",
             ".file 0 \"/build\" \"k.hip\"\n.file 1 \"../lib\" \"k.h\"\n" FUNCTION("k") LOAD
             ".loc 1 9 5\n" USE END);
    EXPECT_TEXT(FIELDS(CHECK("k.co"), "file", "line"), "/build/../lib/k.h 9; ");
}

Test(code_object, distrusts_the_rest_of_a_function_after_a_bad_word)
{
    assemble("k", "gfx900", PLAIN,
             FUNCTION("a") "s_cbranch_scc1 .Lon\n.long 0xffffffff\n.Lon:\n" LOAD USE END FAULTY);
    struct outcome outcome = CHECK("k.o");
    EXPECT_TEXT(FIELDS(outcome, "rule", "function", "offset"),
                "input/unknown-instruction a 4; wait/read-before-load k 264; ");
    cr_expect_eq(outcome.status, 2);
}

Test(code_object, may_hold_v_cmpx_as_old_compilers_encoded_it)
{
    assemble("k", "gfx1030", PLAIN, FUNCTION("k") LOAD ".long 0xd4940000, 0x00020304\n" END);
    EXPECT_TEXT(FIELDS(CHECK("k.o"), "rule", "excerpt.text"),
                "wait/read-before-load v_cmpx_gt_i32_e64 v4, v1; ");
}

/* Makes plain.hipfb and zstd2.hipfb and zstd3.hipfb, with a fault for each of two targets. */
static void make_bundles(void)
{
    assemble("a", "gfx900", PLAIN, FAULTY DESCRIPTOR("k", ""));
    assemble("b", "gfx1030", PLAIN, FAULTY DESCRIPTOR("k", ""));
    const char *targets = "--targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--gfx900,"
                          "hipv4-amdgcn-amd-amdhsa--gfx1030";
#define BUNDLER                                                                                    \
    LLVM("clang-offload-bundler"), "--type=o", "--bundle-align=4096", targets,                     \
        "--input=/dev/null", "--input=a.co", "--input=b.co"
    TOOL(BUNDLER, "--output=plain.hipfb");
    TOOL("env", "COMPRESSED_BUNDLE_FORMAT_VERSION=2", BUNDLER, "--compress",
         "--output=zstd2.hipfb");
    TOOL("env", "COMPRESSED_BUNDLE_FORMAT_VERSION=3", BUNDLER, "--compress",
         "--output=zstd3.hipfb");
}

/* Version 1 with zlib, which LLVM 22 reads but does not write. */
static const char *pack_as_version_1(const char *name, struct span bytes)
{
    uLong length = compressBound(bytes.length);
    uint8_t *packed = ARENA_NEW(test_arena(), uint8_t, 20 + length);
    cr_assert_eq(compress(packed + 20, &length, (const Bytef *)bytes.data, bytes.length), Z_OK);
    const uint32_t header[] = {0x424f4343, 1, (uint32_t)bytes.length};
    memcpy(packed, header, sizeof header);
    struct md5_ctx hash;
    md5_init(&hash);
    md5_update(&hash, bytes.length, (const uint8_t *)bytes.data);
    md5_digest(&hash, 8, packed + 12);
    return scratch_bytes(name, (struct span){(char *)packed, 20 + length});
}

/* Makes host.o and libhost.so, with one bundle of each form. */
static void make_host_files(void)
{
    make_bundles();
    pack_as_version_1("zlib1.hipfb", read_file(scratch_path("plain.hipfb")));
    scratch_file("host.s",
                 ".section .hip_fatbin,\"a\"\n.irp form,zlib1,plain,zstd2,zstd3\n.p2align "
                 "12\n.incbin \"\\form\\().hipfb\"\n.endr\n");
    TOOL(LLVM("llvm-mc"), "-triple=x86_64-linux-gnu", "-filetype=obj", "host.s", "-o", "host.o");
    TOOL(LLVM("ld.lld"), "-shared", "host.o", "-o", "libhost.so");
}

Test(containers, of_every_kind_are_cut)
{
    make_host_files();
    TOOL(LLVM("llvm-ar"), "rc", "libhost.a", "host.o");
    for (const char *const *file = STRINGS("host.o", "libhost.so", "libhost.a"); *file; file++)
        EXPECT_TEXT(
            FIELDS(CHECK(*file), "bundle", "target"),
            "0 gfx900; 0 gfx1030; 1 gfx900; 1 gfx1030; 2 gfx900; 2 gfx1030; 3 gfx900; 3 gfx1030; ");
    scratch_file("data.s", ".irp form,zlib1,zstd2\n.incbin \"\\form\\().hipfb\"\n.byte 1\n.endr\n");
    TOOL(LLVM("llvm-mc"), "-triple=x86_64-linux-gnu", "-filetype=obj", "data.s", "-o", "data.o");
    EXPECT_TEXT(FIELDS(CHECK("data.o"), "bundle"), "0; 0; 1; 1; ");
    TOOL(LLVM("llvm-offload-binary"), "--image=file=a.co,triple=amdgcn-amd-amdhsa,arch=gfx900",
         "--image=file=b.co,triple=amdgcn-amd-amdhsa,arch=gfx1030", "-o", "new.bin");
    EXPECT_TEXT(FIELDS(CHECK("new.bin"), "target"), "gfx900; gfx1030; ");

    struct outcome chosen = CHECK("--target=gfx1030", "plain.hipfb");
    EXPECT_TEXT(FIELDS(chosen, "target"), "gfx1030; ");
    expect_in(chosen.err, "passed over 1 code object for other targets");
    expect_refusal(CHECK("--target=gfx942", "libhost.so"), "only for gfx900, gfx1030");
    cr_expect_eq(CHECK("--max-instructions=3", "libhost.so").status, 1);
    expect_refusal(CHECK("--max-instructions=2", "libhost.so"), "input/limit");
}

Test(containers, from_clang_are_clean)
{
    scratch_file("k.hip", "struct dim3 { unsigned x, y, z; };\n"
                          "extern \"C\" int hipLaunchKernel(const void *, dim3, dim3, void **, "
                          "unsigned long, void *);\n"
                          "__attribute__((device, noinline)) int next(int *p) { return p[1]; }\n"
                          "__attribute__((global)) void k(int *p) { p[0] = next(p); }\n");
#define HIP                                                                                        \
    LLVM("clang"), "-nogpulib", "-nogpuinc", "-O2", "--offload-arch=gfx942",                       \
        "--offload-arch=gfx1100", "-c", "k.hip"
    TOOL(HIP, "--offload-compress", "-o", "k.o");
    struct outcome outcome = RUN_WAVELINT("check", "k.o");
    cr_expect_eq(outcome.status, 0, "%s", outcome.out);
    expect_in(outcome.err, "of 2 code objects in 1 file");
    TOOL(HIP, "-fgpu-rdc", "-o", "bitcode.o");
    expect_refusal(CHECK("bitcode.o"), "is not machine code");
}

Test(containers, without_gpu_code_are_passed_over_only_in_folders)
{
    assemble("k", "gfx900", PLAIN, FAULTY);
    scratch_file("empty.s", "");
    TOOL(LLVM("llvm-mc"), "-triple=x86_64-linux-gnu", "-filetype=obj", "empty.s", "-o",
         scratch_path("lib/libc.so.6"));
    expect_refusal(CHECK("lib/libc.so.6"), "holds no AMDGPU code");
    cr_expect_eq(CHECK("lib").status, 2);
    cr_assert_not(symlink("libc.so.6", scratch_path("lib/libc.so")));
    TOOL("cp", "k.co", "lib/program");
    struct outcome outcome = CHECK("lib");
    cr_expect_eq(outcome.status, 1);
    expect_in(outcome.err, "of 1 code object in 1 file; passed over 1 file without AMDGPU code\n");
    scratch_file("lib/empty.hsaco", "");
    expect_refusal(CHECK("lib"), "not a code object");
}

Test(containers, give_the_same_whoever_checks)
{
    make_host_files();
    struct server server = server_start(NULL);
    for (const char *const *format = STRINGS("--all", "--format=jsonl"); *format; format++) {
        struct outcome alone = RUN_WAVELINT("check", *format, "-j1", "libhost.so", "a.o");
        expect_in(alone.err, "9 errors");
        EXPECT_TEXT(RUN_WAVELINT("check", *format, "-j4", "libhost.so", "a.o").out, alone.out);
        EXPECT_TEXT(
            RUN_WAVELINT("check", *format, "--server", server.addresses[0], "libhost.so", "a.o")
                .out,
            alone.out);
    }
    json_t *binary = base64_of(read_file(scratch_path("libhost.so")));
    struct peer peer = peer_open(server.addresses[0]);
    json_t *reply = peer_ask(
        &peer,
        test_printf(
            "{'jsonrpc':'2.0','id':1,'method':'check','params':{'target':'gfx1030','binary':'%s'}}",
            json_string_value(binary)));
    json_decref(binary);
    expect_at(reply, "result.instructions", "12");
    expect_at(reply, "result.diagnostics.3.bundle", "3");
    expect_schema("response", peer.heard.items);
    peer_close(&peer);
    server_stop(&server);
}

Test(containers, sent_whole_share_the_limit_of_errors)
{
    make_host_files();
    struct report report;
    engine_check(&(struct check_request){.binary = read_file(scratch_path("host.o")),
                                         .decoder_command = &test_decoder_command,
                                         .limits.diagnostics = 3},
                 &report);
    cr_assert_eq(report.diagnostics.count, 4);
    cr_expect_str_eq(report.diagnostics.items[3].rule->id, "input/limit");
    cr_expect_not(report.complete);
    report_free(&report);
}

Test(damage, a_bomb_is_refused_before_it_is_unpacked)
{
    make_bundles();
    struct span bytes = read_file(scratch_path("zstd3.hipfb"));
    ((char *)bytes.data)[20] = 1; /* The unpacked size grows by 4 GiB. */
    expect_refusal(CHECK(scratch_bytes("huge.hipfb", bytes)), "would unpack to more");
    size_t size = 16 << 20;
    const char *zeros =
        pack_as_version_1("zeros.hipfb", (struct span){ARENA_NEW(test_arena(), char, size), size});
    expect_refusal(CHECK(zeros), "would unpack to more");
}

static bool is_checked_whole(struct decoder *decoder, struct span bytes)
{
    /* In memory of just that size, so that the sanitizer sees a read past it. */
    char *copy = memcpy(malloc(bytes.length), bytes.data, bytes.length);
    struct report report;
    engine_check(&(struct check_request){.binary = {copy, bytes.length},
                                         .decoder = decoder,
                                         .limits = {100000, 60, 100}},
                 &report);
    bool complete = report.complete;
    cr_expect_eq(report.stop, STOP_NONE);
    cr_expect(complete || report.diagnostics.count);
    report_free(&report);
    free(copy);
    return complete;
}

Test(damage, is_survived_and_truncation_is_reported)
{
    make_host_files();
    assemble("g", "gfx900", "-g",
             FUNCTION("f") "s_setpc_b64 s[30:31]\n" FUNCTION("k") CALL("f")
                 LOAD USE END DESCRIPTOR("k", ""));
    TOOL(LLVM("llvm-offload-binary"), "--image=file=a.co,triple=amdgcn-amd-amdhsa,arch=gfx900",
         "-o", "new.bin");
    TOOL(LLVM("llvm-ar"), "rc", "g.a", "g.o");
    struct decoder *decoder = decoder_new(&test_decoder_command, NULL);
    struct random random = {5};
    for (const char *const *file = STRINGS("g.o", "g.co", "g.a", "plain.hipfb", "zstd3.hipfb",
                                           "zlib1.hipfb", "new.bin", "host.o");
         *file; file++) {
        struct span whole = read_file(scratch_path(*file));
        cr_expect(is_checked_whole(decoder, whole), "%s", *file);
        for (int round = 0; round < 200; round++) {
            size_t kept = 1 + random_below(&random, (uint32_t)whole.length - 1);
            cr_expect_not(is_checked_whole(decoder, (struct span){whole.data, kept}),
                          "%s cut to %zu", *file, kept);
            char *damaged = arena_string(test_arena(), whole);
            for (uint32_t left = 1 + random_below(&random, 8); left; left--)
                damaged[random_below(&random, round % 4 ? (uint32_t)whole.length : 160)] =
                    (char)random_next(&random);
            is_checked_whole(decoder, (struct span){damaged, whole.length});
        }
    }
    decoder_free(decoder);
}

Test(limit, drops_warnings_before_errors)
{
    scratch_file("flood.s", "; wavelint: target=gfx942:xnack-\n.rept 20\nv_cmp_eq_u32 vcc, v0, "
                            "v1\nv_cndmask_b32 v2, v0, v1, vcc\ns_nop 4\n.endr\n" LOAD USE END);
    struct outcome outcome = CHECK("--strict", "--max-diagnostics=3", "flood.s");
    EXPECT_TEXT(FIELDS(outcome, "severity"), "warning; warning; error; note; ");
    expect_in(outcome.out, "18 more warnings are left out");
    cr_expect_eq(outcome.status, 1);
}
