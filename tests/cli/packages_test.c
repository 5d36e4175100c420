/* Wheels and other archives, through the real binary and the engine. */
#include <criterion/criterion.h>
#include <unistd.h>

#include "protocol/base64.h"
#include "tests/support/binaries.h"
#include "tests/support/reading.h"

#define TEXT "; wavelint: target=gfx942:xnack-\n" LOAD USE END

static void make_tree(void)
{
    for (const char *const *program = STRINGS("zip", "bzip2", "xz", "zstd"); *program; program++)
        require_program(*program);
    assemble("k", "gfx900", "-g", FAULTY);
    scratch_file("pkg/notes.txt", "s_endpgm\n");
    scratch_file("pkg/host.s", "movl $1, %eax\nret\n");
    TOOL("cp", "k.co", scratch_path("pkg/café/k.co"));
}

static const char *members_of(const char *path)
{
    return FIELDS(CHECK(path), "binary", "member", "line");
}

Test(packages, of_each_kind_name_the_archive_and_the_member)
{
    make_tree();
    TOOL("zip", "-qr", "k.whl", "pkg");
    EXPECT_TEXT(members_of("k.whl"), "k.whl pkg/café/k.co 8; ");
    expect_in(RUN_WAVELINT("check", "k.whl").out, "= member: pkg/café/k.co\n");
    for (const char *const *name = STRINGS("k.tar", "k.tgz", "k.tar.bz2", "k.tar.xz", "k.tar.zst");
         *name; name++) {
        TOOL("tar", "-caf", scratch_path(test_printf("dist/%s", *name)), "./pkg");
        EXPECT_TEXT(members_of("dist"), test_printf("dist/%s pkg/café/k.co 8; ", *name));
        cr_assert_not(unlink(scratch_path(test_printf("dist/%s", *name))));
    }
    TOOL("gzip", "k.co");
    EXPECT_TEXT(members_of("k.co.gz"), "k.co.gz - 8; ");
    scratch_file("pkg/DEBIAN/control",
                 "Package: k\nVersion: 1\nArchitecture: all\nMaintainer: k\nDescription: k\n");
    require_program("dpkg-deb");
    TOOL("dpkg-deb", "--nocheck", "-Zxz", "--build", "pkg", "k.deb");
    EXPECT_TEXT(members_of("k.deb"), "k.deb data.tar.xz!café/k.co 8; ");
}

Test(packages, nest_and_hold_text_and_agree_with_the_daemon)
{
    make_tree();
    TOOL("cp", "k.o", "a_name_of_more_than_16_bytes.o");
    TOOL(LLVM("llvm-ar"), "rc", "libk.a", "a_name_of_more_than_16_bytes.o");
    scratch_file("k.S", TEXT);
    TOOL("zip", "-q", "k.whl", "libk.a", "k.S", "k.co");
    TOOL("tar", "-czf", "all.tgz", "k.whl");
    struct outcome local = CHECK("-j4", "all.tgz");
    EXPECT_TEXT(FIELDS(local, "member"),
                "k.whl!libk.a!a_name_of_more_than_16_bytes.o; k.whl!k.S; k.whl!k.co; ");
    expect_in(FIELDS(local, "file", "line"), "; all.tgz(k.whl!k.S) 3; ");

    struct span before = read_file(scratch_path("all.tgz"));
    cr_expect_eq(RUN_WAVELINT("fix", "all.tgz").status, 1);
    cr_expect(span_equals(read_file(scratch_path("all.tgz")), before));

    struct server server = server_start(NULL);
    EXPECT_TEXT(CHECK("--server", server.addresses[0], "all.tgz").out, local.out);
    struct peer peer = peer_open(server.addresses[0]);
    json_t *encoded = base64_of(before);
    json_t *reply = peer_ask(
        &peer,
        test_printf("{'jsonrpc':'2.0','id':1,'method':'check','params':{'name':'a','binary':'%s'}}",
                    json_string_value(encoded)));
    json_decref(encoded);
    expect_at(reply, "result.diagnostics.1.file", "'a(k.whl!k.S)'");
    expect_at(reply, "result.diagnostics.1.excerpt.text", "'v_mul_f32 v6, v4, v4'");
    expect_at(reply, "result.diagnostics.2.member", "'k.whl!k.co'");
    peer_close(&peer);
    server_stop(&server);
}

Test(packages, include_nothing_from_the_working_folder_and_give_no_text_to_a_search)
{
    make_tree();
    scratch_file("pkg/k.s", "; wavelint: target=gfx942:xnack-\n.include \"body.inc\"\n");
    scratch_file("body.inc", END);
    scratch_file("inc/body.inc", LOAD USE END);
    TOOL("tar", "-cf", scratch_path("dist/k.tar"), "pkg/k.s", "k.co");
    expect_refusal(CHECK("dist/k.tar"), "cannot include");
    EXPECT_TEXT(FIELDS(CHECK("-Iinc", "dist/k.tar"), "rule"),
                "wait/read-before-load; wait/read-before-load; ");
    EXPECT_TEXT(FIELDS(CHECK("dist"), "member"), "k.co; ");
}

Test(packages, that_are_damaged_say_so)
{
    make_tree();
    TOOL("zip", "-q0", "k.zip", "k.co", "k.o");
    TOOL("tar", "-cJf", "k.tar.xz", "k.co");
    for (const char *const *name = STRINGS("k.zip", "k.tar.xz"); *name; name++) {
        struct span whole = read_file(scratch_path(*name));
        scratch_bytes("cut", (struct span){whole.data, whole.length / 2});
        expect_refusal(CHECK("cut"), "fetch it again");
    }
    struct span zip = read_file(scratch_path("k.zip"));
    ((char *)zip.data)[200] ^= 1;
    EXPECT_TEXT(FIELDS(CHECK(scratch_bytes("flipped.zip", zip)), "rule", "member"),
                "input/unreadable k.co; wait/read-before-load k.o; ");
    TOOL("zip", "-qP", "secret", "locked.zip", "k.co");
    expect_refusal(CHECK("locked.zip"), "assphrase");
    scratch_file("empty.hsaco", "");
    TOOL("zip", "-q", "odd.zip", "empty.hsaco");
    expect_refusal(CHECK("odd.zip"), "not a code object");
    TOOL("zip", "-q", "none.zip", "pkg/notes.txt", "pkg/host.s");
    expect_refusal(CHECK("none.zip"), "holds no AMDGPU code");
}

Test(packages, past_a_limit_are_refused)
{
    make_tree();
    TOOL("cp", "k.co", "huge.so");
    TOOL("truncate", "-s", "5G", "huge.so");
    TOOL("tar", "-Scf", "huge.tar", "huge.so");
    expect_refusal(CHECK("huge.tar"), "larger than 4 GiB");
    TOOL("truncate", "-s", "40M", "zeros");
    TOOL("tar", "-caf", "bomb.tar.zst", "zeros", "k.co");
    EXPECT_TEXT(FIELDS(CHECK("bomb.tar.zst"), "rule", "member"), "input/limit zeros; ");
    TOOL("cp", "k.co", "0");
    for (int depth = 1; depth <= 5; depth++)
        TOOL("tar", "-czf", test_printf("%d", depth), test_printf("%d", depth - 1));
    EXPECT_TEXT(FIELDS(CHECK("4"), "member"), "3!2!1!0; ");
    expect_refusal(CHECK("5"), "nested more than 4 deep");
}
