/* Every file that may hold GPU code is read or reported, through the real command. */
#include <criterion/criterion.h>
#include <msgpack.h>
#include <unistd.h>
#include <zstd.h>

#include "engine/engine.h"
#include "tests/support/binaries.h"
#include "tests/support/reading.h"

#define SOURCE "; wavelint: target=gfx900:xnack-\n" LOAD USE END
#define BOTH "gfx900; gfx1030; "

static void make_link(const char *name, const char *destination)
{
    cr_assert_not(symlink(destination, scratch_path(name)));
}

static void make_objects(void)
{
    assemble("a", "gfx900", PLAIN, FAULTY);
    assemble("b", "gfx1030", PLAIN, FAULTY);
}

static void make_host_object(const char *name, const char *text)
{
    TOOL(LLVM("llvm-mc"), "-triple=x86_64-linux-gnu", "-filetype=obj", scratch_file("host.s", text),
         "-o", scratch_path(name));
}

static const char *targets_in(const char *path)
{
    return FIELDS(CHECK(path), "target");
}

/* As a daemon gets it. */
static bool is_complete(struct span bytes, const char **first_message)
{
    struct report report;
    engine_check(&(struct check_request){.binary = bytes, .decoder_command = &test_decoder_command},
                 &report);
    bool complete = report.complete;
    if (first_message && report.diagnostics.count)
        *first_message = test_printf("%s", report.diagnostics.items[0].message);
    report_free(&report);
    return complete;
}

static void expect_truncation_reported(struct span whole)
{
    for (size_t kept = 1; kept < whole.length; kept += 37)
        cr_expect_not(is_complete((struct span){whole.data, kept}, NULL), "cut to %zu", kept);
}

Test(folders, are_visited_once_under_their_own_names)
{
    scratch_file("tree/24/k.s", SOURCE);
    for (int level = 0; level < 24; level++)
        for (const char *const *name = STRINGS("left", "right"); *name; name++)
            make_link(test_printf("tree/%d/%s", level, *name), test_printf("../%d", level + 1));
    EXPECT_TEXT(FIELDS(CHECK("tree"), "file"), "tree/24/k.s; ");
    EXPECT_TEXT(FIELDS(CHECK("tree/0"), "line"), "3; ");
}

Test(folders, are_not_lost_through_an_excluded_name)
{
    scratch_file("top/.wavelint.json", "{\"exclude\": [\"build\", \"vendor/**\"]}");
    scratch_file("outside/k.s", SOURCE);
    scratch_file("top/vendor/lib/k.s", SOURCE);
    make_link("top/build/first", "../../outside");
    make_link("top/second", "../outside");
    make_link("top/third", "../outside");
    make_link("top/used", "vendor/lib");
    EXPECT_TEXT(FIELDS(CHECK("top"), "file"), "top/second/k.s; top/used/k.s; ");
}

Test(folders, report_broken_links_that_may_stand_for_code)
{
    scratch_file("src/k.s", SOURCE);
    make_link("src/compile_commands.json", "build/compile_commands.json");
    cr_expect_eq(CHECK("src").status, 1);
    for (const char *const *name = STRINGS("kernels", "rocm-6.2", "libk.so.1", "k.S"); *name;
         name++) {
        const char *link = test_printf("src/%s", *name);
        for (const char *const *destination = STRINGS("gone", *name); *destination; destination++) {
            make_link(link, *destination);
            expect_refusal(CHECK("src"), test_printf("it is a link to `%s`", *destination));
            cr_assert_not(unlink(scratch_path(link)));
        }
    }
}

Test(folders, report_a_library_that_was_never_fetched)
{
    scratch_file("src/k.s", SOURCE);
    scratch_file("src/LIBK.SO.1", "version https://git-lfs.github.com/spec/v1\n");
    expect_refusal(CHECK("src"), "git lfs pull");
}

Test(archives, of_every_dialect_are_read)
{
    make_objects();
    TOOL("cp", "b.o", "a_name_of_more_than_16_bytes.o");
    for (const char *const *format = STRINGS("gnu", "bsd", "darwin", "coff", "bigarchive"); *format;
         format++) {
        const char *path = scratch_path(test_printf("%s/lib.a", *format));
        TOOL(LLVM("llvm-ar"), "rc", "--format", *format, path, "a.o", "a.s",
             "a_name_of_more_than_16_bytes.o");
        EXPECT_TEXT(FIELDS(CHECK(*format), "member", "target"),
                    "a.o gfx900; a_name_of_more_than_16_bytes.o gfx1030; ");
    }
    TOOL(LLVM("llvm-ar"), "rc", "nested.a", "bsd/lib.a");
    struct span nested = read_file(scratch_path("nested.a"));
    EXPECT_TEXT(targets_in("nested.a"), BOTH);
    expect_truncation_reported(nested);
}

Test(archives, that_are_thin_are_followed_only_by_the_command)
{
    make_objects();
    scratch_path("lib/thin.a");
    TOOL(LLVM("llvm-ar"), "rc", "--thin", "lib/thin.a", "a.o", "a.s", "b.o");
    EXPECT_TEXT(FIELDS(CHECK("-j4", "lib"), "file", "target"),
                "lib/thin.a gfx900; lib/thin.a gfx1030; ");
    EXPECT_TEXT(FIELDS(CHECK("--target=gfx1030", "lib/thin.a"), "target"), "gfx1030; ");
    struct server server = server_start(NULL);
    EXPECT_TEXT(CHECK("--server", server.addresses[0], "lib").out, CHECK("lib").out);
    server_stop(&server);

    struct span bytes = read_file(scratch_path("lib/thin.a"));
    const char *message = "";
    cr_expect_not(is_complete(bytes, &message));
    expect_in(message, "only the names of its members");
    expect_refusal(run_command((struct command){.argv = STRINGS(WAVELINT_BINARY, "check", "-"),
                                                .input = bytes}),
                   "only the names of its members");

    cr_assert_not(unlink(scratch_path("a.o")));
    struct outcome missing = CHECK("lib");
    expect_refusal(missing, "cannot read `../a.o`");
    EXPECT_TEXT(FIELDS(missing, "target"), "-; gfx1030; ");
    make_link("a.o", "lib/thin.a");
    expect_refusal(CHECK("lib"), "only the names of its members");
    cr_assert_not(unlink(scratch_path("a.o")));
    TOOL("mkfifo", "a.o");
    expect_refusal(CHECK("lib"), "not a regular file");
}

static void put_number(text_buffer *bytes, uint64_t number, size_t width)
{
    text_append(test_arena(), bytes, (struct span){(const char *)&number, width});
}

static struct span span_in(text_buffer bytes)
{
    return (struct span){bytes.items, bytes.count};
}

/* The first entry is for another maker's GPU, and the second has no image. */
static text_buffer offload_binary_2(void)
{
    static const char names[40] = "arch\0triple\0nvptx64\0amdgpu-amd-amdhsa";
    const struct span images[] = {span_of(".version"), span_of(""), read_file(scratch_path("a.co")),
                                  read_file(scratch_path("b.co"))};
    const size_t count = COUNT_OF(images), pairs = 32 + 40 * count, text = pairs + 48 * count;
    text_buffer bytes = {0};
    size_t at = text + sizeof names;
    const uint64_t header[] = {0x2ad10ff10, at + 8 + images[2].length + images[3].length, 32,
                               count};
    text_append(test_arena(), &bytes, (struct span){(const char *)header, sizeof header});
    for (size_t i = 0; i < count; at += images[i++].length) {
        const uint64_t entry[] = {1, pairs + 48 * i, 2, at, images[i].length};
        text_append(test_arena(), &bytes, (struct span){(const char *)entry, sizeof entry});
    }
    for (size_t i = 0; i < count; i++) {
        const uint64_t strings[] = {text, text + 4, 0, text + 5, text + (i ? 20 : 12), i ? 17 : 7};
        text_append(test_arena(), &bytes, (struct span){(const char *)strings, sizeof strings});
    }
    text_append(test_arena(), &bytes, (struct span){names, sizeof names});
    for (size_t i = 0; i < count; i++)
        text_append(test_arena(), &bytes, images[i]);
    return bytes;
}

Test(offload_binaries, of_version_2_give_every_entry)
{
    make_objects();
    text_buffer bytes = offload_binary_2();
    EXPECT_TEXT(targets_in(scratch_bytes("two.bin", span_in(bytes))), BOTH);
    make_host_object("host.o", ".section .llvm.offloading.x,\"e\",@llvm_offloading\n"
                               ".incbin \"two.bin\"\n.incbin \"two.bin\"\n");
    EXPECT_TEXT(targets_in("host.o"), BOTH BOTH);
    expect_truncation_reported(span_in(bytes));
    bytes.items[4] = 3;
    expect_refusal(CHECK(scratch_bytes("three.bin", span_in(bytes))), "reads 1 and 2");
    scratch_file("b.co", "not code");
    expect_refusal(CHECK(scratch_bytes("two.bin", span_in(offload_binary_2()))),
                   "`amdgpu-amd-amdhsa` is not machine code");
}

static int append_packed(void *bytes, const char *more, size_t length)
{
    text_append(test_arena(), bytes, (struct span){more, length});
    return 0;
}

static void pack_text(msgpack_packer *packer, const char *text)
{
    msgpack_pack_str_with_body(packer, text, strlen(text));
}

static void pack_extent(msgpack_packer *packer, const char *prefix, size_t offset, size_t size)
{
    pack_text(packer, test_printf("%soffset", prefix));
    msgpack_pack_uint64(packer, offset);
    pack_text(packer, test_printf("%ssize", prefix));
    msgpack_pack_uint64(packer, size);
}

static struct span make_kpack(bool compressed)
{
    text_buffer body = {0}, index = {0}, bytes = {0};
    msgpack_packer packer = {&index, append_packed};
    msgpack_pack_map(&packer, compressed ? 4 : 3);
    for (const char *const *key = STRINGS("toc", "lib/k.o#0", "gfx1030", "ordinal"); *key; key++) {
        if (strcmp(*key, "toc") != 0)
            msgpack_pack_map(&packer, 1);
        pack_text(&packer, *key);
    }
    msgpack_pack_uint64(&packer, 1);
    pack_text(&packer, "compression_scheme");
    pack_text(&packer, compressed ? "zstd-per-kernel" : "none");
    if (compressed) {
        put_number(&body, 2, 4);
    } else {
        pack_text(&packer, "blobs");
        msgpack_pack_array(&packer, 2);
    }
    for (const char *const *name = STRINGS("a.co", "b.co"); *name; name++) {
        struct span image = read_file(scratch_path(*name));
        char frame[4096];
        if (compressed) {
            image = (struct span){frame,
                                  ZSTD_compress(frame, sizeof frame, image.data, image.length, 3)};
            put_number(&body, image.length, 4);
        } else {
            msgpack_pack_map(&packer, 2);
            pack_extent(&packer, "", 16 + body.count, image.length);
        }
        text_append(test_arena(), &body, image);
    }
    if (compressed)
        pack_extent(&packer, "zstd_", 16, body.count);
    text_append(test_arena(), &bytes, span_of("KPAK"));
    put_number(&bytes, 1, 4);
    put_number(&bytes, 16 + body.count, 8);
    text_append(test_arena(), &bytes, span_in(body));
    text_append(test_arena(), &bytes, span_in(index));
    return span_in(bytes);
}

Test(kpack, files_are_read)
{
    make_objects();
    for (int compressed = 0; compressed < 2; compressed++) {
        struct span bytes = make_kpack(compressed);
        scratch_bytes("lib/.kpack/blas.kpack", bytes);
        EXPECT_TEXT(FIELDS(CHECK("lib"), "bundle", "member", "target"),
                    "0 - gfx900; 1 lib/k.o#0 gfx1030; ");
        expect_truncation_reported(bytes);
    }
}

Test(code_objects, without_instructions_say_so)
{
    assemble("data", "gfx900", PLAIN, ".data\n.long 1\n");
    assemble("full", "gfx900", PLAIN, FUNCTION("k") END);
    struct outcome alone = CHECK("data.o");
    cr_expect_eq(alone.status, 0);
    expect_in(alone.err, "no instructions in 1 code object, in `data.o`");
    TOOL(LLVM("llvm-objcopy"), "--only-keep-debug", "full.o", "debug\033.o");
    expect_in(CHECK("full.o", "debug\033.o", "data.co").err,
              "no instructions in 2 code objects, the first in `debug\\x1b.o`");
    EXPECT_TEXT(CHECK("full.o").err, "");
}

#define HOLLOW "ret\n.section .hip_fatbin,\"a\",@nobits\n.zero 4096\n"

Test(kpack, a_library_without_its_code_is_reported)
{
    scratch_file("lib/k.s", SOURCE);
    make_host_object("lib/k.o", HOLLOW);
    expect_refusal(CHECK("lib"), "check the .kpack file");
    make_host_object("lib/k.o",
                     HOLLOW ".section .rocm_kpack_ref,\"a\"\n"
                            ".ascii \"\\201\\262kpack_search_paths\\221\\247x.kpack\"\n");
    expect_refusal(CHECK("lib"), "`x.kpack`");
    make_objects();
    scratch_bytes("x.kpack", make_kpack(true));
    TOOL("cp", "lib/k.o", "other.o");
    TOOL("tar", "-cf", "both.tar", "lib/k.o", "other.o", "x.kpack");
    EXPECT_TEXT(FIELDS(CHECK("both.tar"), "member", "target"),
                "x.kpack gfx900; x.kpack!lib/k.o#0 gfx1030; other.o -; ");
    TOOL(LLVM("llvm-objcopy"), "--only-keep-debug", "lib/k.o");
    cr_expect_eq(CHECK("lib").status, 1);
}

Test(host_files, give_the_code_objects_in_their_data)
{
    make_objects();
    make_host_object("lib/k.o", ".section .rodata\n.ascii \"\\177ELF\"\n.incbin \"a.co\"\n"
                                ".data\n.incbin \"b.co\"\n.incbin \"a.co\", 0, 64\n");
    EXPECT_TEXT(targets_in("lib"), BOTH);
}

static void make_compressed_bundle(void)
{
    make_objects();
    TOOL(LLVM("clang-offload-bundler"), "--type=o", "--compress", "--input=/dev/null",
         "--input=a.co", "--targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--gfx900",
         "--output=a.hipfb");
}

#define BUNDLE_THEN_OBJECT ".byte 1\n.incbin \"a.hipfb\"\n.byte 2\n.incbin \"b.co\"\n"
#define MAGIC_ONLY                                                                                 \
    ".ascii \"CCOB\\3\\0\\1\\0 CCOB\\1\\0\\0\\0 \\177ELF amdgcn-amd- "                             \
    "__CLANG_OFFLOAD_BUNDLE__\"\n.zero 64\n"

Test(host_files, give_what_is_included_in_any_section)
{
    make_compressed_bundle();
    for (const char *const *name = STRINGS(".rodata", ".text", ".unloaded"); *name; name++) {
        make_host_object("lib/k.o",
                         test_printf(".section %s\n" MAGIC_ONLY ".rept 10\n" BUNDLE_THEN_OBJECT
                                     ".endr\n" MAGIC_ONLY,
                                     *name));
        EXPECT_TEXT(targets_in("lib"), BOTH BOTH BOTH BOTH BOTH BOTH BOTH BOTH BOTH BOTH);
    }
    make_host_object("lib/k.o", ".incbin \"b.co\"\n.incbin \"a.hipfb\", 0, 60\n");
    expect_refusal(CHECK("lib"), "truncated or corrupt");
    expect_refusal(CHECK(WAVELINT_BINARY), "holds no AMDGPU code");
}

Test(host_files, in_other_formats_are_searched_whole)
{
    make_compressed_bundle();
    scratch_file("host.s", BUNDLE_THEN_OBJECT);
    TOOL(LLVM("llvm-mc"), "-triple=arm64-apple-macos", "-filetype=obj", "host.s", "-o",
         scratch_path("lib/k.o"));
    EXPECT_TEXT(targets_in("lib"), BOTH);
    TOOL(LLVM("llvm-ar"), "rc", "--format=bigarchive", scratch_path("aix/k.a"), "a.hipfb", "b.o");
    EXPECT_TEXT(targets_in("aix"), BOTH);
    TOOL(LLVM("llvm-mc"), "-triple=arm64-apple-macos", "-filetype=obj",
         scratch_file("host.s", MAGIC_ONLY), "-o", "lib/k.o");
    expect_refusal(CHECK("lib/k.o"), "holds no AMDGPU code");
}

Test(host_files, in_other_formats_are_reported_if_they_hold_gpu_code)
{
    scratch_file("lib/k.s", SOURCE);
    scratch_file("f.c", "int f(void) { return 1; }\n");
    TOOL(LLVM("clang"), "-flto", "-c", "f.c", "-o", "lib/f.o");
    TOOL(LLVM("clang"), "--target=x86_64-windows-msvc", "-c", "f.c", "-o", "lib/f.obj");
    cr_expect_eq(CHECK("lib").status, 1);
    TOOL(LLVM("clang"), "--target=amdgcn-amd-amdhsa", "-nogpulib", "-flto", "-c", "f.c", "-o",
         "g.o");
    TOOL(LLVM("llvm-ar"), "rc", "lib/g.a", "g.o");
    expect_refusal(CHECK("lib"), "LLVM bitcode");
    TOOL(LLVM("llvm-mc"), "-triple=x86_64-windows-msvc", "-filetype=obj",
         scratch_file("w.s", ".section .hip_fat\n.zero 8\n"), "-o", "lib/f.obj");
    expect_refusal(CHECK("lib"), "PE or COFF");
}
