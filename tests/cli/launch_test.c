/* Where the launch comes from, as the titles of `wavelint dump` show it. */
#include <criterion/criterion.h>

#include "protocol/rpc.h"
#include "tests/support/binaries.h"

#define TARGET "; wavelint: target=gfx900\n"
#define KERNEL(name) ".p2align 8\n.type " name ",@function\n" name ":\n"
#define MIR(name, comment) "---\nname: " name "\nbody: |\n  bb.0:\n" comment "    S_ENDPGM 0\n...\n"

#define DUMP(...) RUN_WAVELINT("dump", "values", __VA_ARGS__)

/* `expected` has a line for each function: its name, then its launch. */
static void expect_launches(struct outcome dump, const char *expected)
{
    static const char target[] = ", gfx900, wave64";
    text_buffer all = {0};
    for (const char *line = dump.out, *end; (end = strchr(line, '\n')); line = end + 1) {
        const char *at = strstr(line, target);
        if (at && at < end)
            text_printf(test_arena(), &all, "%.*s%.*s\n", (int)(at - line), line,
                        (int)(end - at - strlen(target)), at + strlen(target));
    }
    cr_assert(!dump.status && all.count, "%s%s", dump.out, dump.err);
    cr_expect_str_eq(all.items, expected, "got:\n%s", all.items);
}

Test(launch, a_comment_holds_from_its_kernel_on)
{
    scratch_file("k.s", "; wavelint: target=gfx900 lds=16\n" KERNEL("a") END
                 "; wavelint: workgroup=16, 8\n" KERNEL("b")
                     END KERNEL("c") "s_endpgm // wavelint workgroup=128 lds=0\n" KERNEL("d") END);
    expect_launches(DUMP("k.s"), "a, lds=16\nb, workgroup=16,8,1, lds=16\n"
                                 "c, workgroup=128,1,1, lds=0\nd, workgroup=128,1,1, lds=0\n");
}

Test(launch, comments_count_in_the_order_of_the_text)
{
    scratch_file("k.s", TARGET KERNEL("a") END ".section .text.b,\"ax\"\n" KERNEL("b") END
                 ".rodata\n; wavelint: workgroup=2,3,4\n.text\n" KERNEL("c") END);
    expect_launches(DUMP("k.s"), "a\nc, workgroup=2,3,4\nb\n");
}

Test(launch, a_comment_in_a_descriptor_is_for_its_kernel)
{
    scratch_file("k.s",
                 TARGET FUNCTION("a") END DESCRIPTOR("a", "; wavelint: lds=8\n") FUNCTION("b") END);
    expect_launches(DUMP("k.s"), "a, lds=8\nb\n");
}

Test(launch, a_comment_below_the_only_kernel_counts)
{
    scratch_file("k.s", KERNEL("a") END "; wavelint: target=gfx900 workgroup=128\n");
    expect_launches(DUMP("k.s"), "a, workgroup=128,1,1\n");
}

Test(launch, listings_and_mir_have_comments_too)
{
    require_program(WAVELINT_BINARY "-decode");
    scratch_file("k.txt", "0000000000000000 <a>:\n"
                          "\ts_nop 0 // 000000000000: BF800000\n"
                          "\ts_endpgm // 000000000004: BF810000\n\n"
                          "; wavelint: workgroup=128\n"
                          "0000000000000100 <b>:\n"
                          "\ts_endpgm // 000000000100: BF810000\n");
    expect_launches(DUMP("--target=gfx900", "k.txt"), "a\nb, workgroup=128,1,1\n");
    scratch_file("k.mir", MIR("a", "") "# wavelint: workgroup=128\n" MIR("b", "")
                              MIR("c", "    ; wavelint: lds=4\n"));
    expect_launches(DUMP("--target=gfx900", "k.mir"),
                    "a\nb, workgroup=128,1,1\nc, workgroup=128,1,1, lds=4\n");
}

Test(launch, an_option_beats_a_comment_and_that_a_setting)
{
    scratch_file(".wavelint.json", quoted("{'workgroup':[8,8],'lds':1,"
                                          "'overrides':[{'paths':'other.s','workgroup':512}]}"));
    scratch_file("k.s", TARGET "; wavelint: lds=2\n" KERNEL("a") END);
    scratch_file("other.s", TARGET KERNEL("a") END);
    expect_launches(DUMP("other.s"), "a, workgroup=512,1,1, lds=1\n");
    expect_launches(DUMP("k.s"), "a, workgroup=8,8,1, lds=2\n");
    expect_launches(DUMP("--lds=0", "--workgroup=1024", "k.s"), "a, workgroup=1024,1,1, lds=0\n");
}

Test(launch, an_option_replaces_a_parameter_even_a_wrong_one)
{
    scratch_file("k.json", quoted("{'target':'gfx900','function':'a','workgroup':0,'lds':327680,"
                                  "'instructions':['s_endpgm']}"));
    expect_refusal(CHECK("k.json"), "`workgroup` takes whole numbers of at least 1");
    expect_launches(DUMP("--workgroup=4,4,4", "k.json"), "a, workgroup=4,4,4, lds=327680\n");
}

Test(launch, prose_is_not_taken_for_it)
{
    scratch_file("k.s", TARGET "; as for wavelint: workgroup barriers order LDS\n" KERNEL("a") END);
    expect_launches(DUMP("k.s"), "a\n");
}

Test(launch, every_source_refuses_the_same)
{
    static const struct {
        const char *key, *text, *json, *refusal;
    } cases[] = {
        {"workgroup", "64,0", "[64,0]", "at least 1"},
        {"workgroup", "32,33", "[32,33]", "1024 work-items in all"},
        {"workgroup", "99999999999999999999", "4294967297", "1024 work-items in all"},
        {"workgroup", "1,1,1,1", "[1,1,1,1]", "one to three"},
        {"workgroup", "16x16", "'16x16'", "such as"},
        {"lds", "327681", "327681", "from 0 to 327680"},
        {"lds", "-1", "-1", "from 0 to 327680"},
        {"lds", "4k", "4.5", "from 0 to 327680"},
    };
    struct server server = server_start(NULL);
    struct peer peer = peer_open(server.addresses[0]);
    scratch_file("k.s", TARGET END);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *pair = test_printf("%s=%s", cases[i].key, cases[i].text);
        const char *member = test_printf("'%s':%s", cases[i].key, cases[i].json);
        struct outcome option = CHECK(test_printf("--%s", pair), "k.s");
        cr_expect_eq(option.status, 2);
        expect_in(option.err, cases[i].refusal);
        scratch_file("bad.s", test_printf(TARGET "; wavelint: %s\n" END, pair));
        expect_refusal(CHECK("bad.s"), cases[i].refusal);
        scratch_file("bad.json", quoted(test_printf("{%s}", member)));
        expect_refusal(CHECK("--config=bad.json", "k.s"), cases[i].refusal);
        expect_error(peer_ask(&peer, test_printf("{'jsonrpc':'2.0','id':1,'method':'check',"
                                                 "'params':{'text':'',%s}}",
                                                 member)),
                     RPC_INVALID_PARAMS, cases[i].refusal);
    }
    peer_close(&peer);
    server_stop(&server);
}
