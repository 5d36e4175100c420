/* An accepted finding hides no other, however it is accepted and whichever check makes it. */
#include <criterion/criterion.h>

#include "protocol/json_io.h"
#include "tests/support/clients/peer.h"

#define LOAD "global_load_dword v4, v[0:1], off\n"
#define READ_RULE "wait/read-before-load"
#define ACQUIRE "global_load_dword v7, v[2:3], off sc1 ; wavelint: ordering=acquire scope=agent\n"
#define RELEASE "global_store_dword v[2:3], v1, off sc1 ; wavelint: ordering=release scope=agent\n"
#define STORE "global_store_dword v[8:9], v0, off\n"
#define SEQ_CST " ; wavelint: ordering=seq_cst scope=workgroup\n"

/* The first instruction of `rest` breaks `rule`, and the fix for that would remove `hidden` too. */
static const struct hiding {
    const char *target, *start, *rest, *rule;
    const char *hidden; /* As `found` gives it, with lines counted from the start of `rest`. */
} hidings[] = {
    {"gfx900:xnack-", "global_load_dwordx4 v[4:7], v[0:1], off\n",
     "v_mov_b32 v9, v7\nv_mul_f32 v6, v4, v4\n", READ_RULE, "2 " READ_RULE ";"},
    {"gfx900:xnack-", LOAD, "v_mov_b32 v9, v4\nv_mov_b32 v8, v4\n", READ_RULE, "2 " READ_RULE ";"},
    {"gfx900:xnack-", LOAD "global_load_dword v5, v[0:1], off\n", "v_mov_b32 v4, v5\n", READ_RULE,
     "1 wait/write-before-load;"},
    {"gfx900:xnack-", LOAD, "v_mov_b32 v4, 0\nv_mov_b32 v5, v4\n", "wait/write-before-load",
     "2 " READ_RULE ";"},
    {"gfx908:xnack+", LOAD, "s_barrier\ns_barrier\n", "wait/barrier-back-off",
     "2 wait/barrier-back-off;"},
    {"gfx942:xnack-", "global_load_lds_dword v[0:1], off\n",
     "ds_read_b32 v3, v2\nds_read_b32 v4, v2\n", "wait/lds-copy-never-awaited",
     "2 wait/lds-copy-never-awaited;"},
    {"gfx942:xnack-", "s_mov_b32 m0, 0\nv_mov_b32 v2, 0\nglobal_load_lds_dword v[0:1], off\n",
     "ds_read_b32 v3, v2\nds_read_b32 v4, v2\n", "wait/lds-copy-overlap",
     "2 wait/lds-copy-overlap;"},
    {"gfx900:xnack-", "v_readfirstlane_b32 vcc_lo, v0\n",
     "s_cbranch_vccz a\ns_cbranch_vccnz a\na:\n", "hazard/vccz-stale", "2 hazard/vccz-stale;"},
    {"gfx942:xnack-", "v_mov_b32 v5, 0\n",
     "v_mov_b32_dpp v4, v5 row_shr:1\nv_mov_b32_dpp v6, v5 row_shr:1\n", "hazard/valu-vgpr-dpp",
     "2 hazard/valu-vgpr-dpp;"},
    {"gfx1010:xnack-", "global_load_dword v4, v0, s[0:1]\n", "s_mov_b32 s0, 0\ns_mov_b32 s1, 0\n",
     "hazard/vmem-sgpr-war", "2 hazard/vmem-sgpr-war;"},
    {"gfx900:xnack+", "s_load_dword s4, s[0:1], 0\n",
     "s_load_dword s0, s[2:3], 0\ns_load_dword s6, s[8:9], 0\ns_load_dword s1, s[8:9], 0\n",
     "hazard/smem-soft-clause", "3 hazard/smem-soft-clause;"},
    {"gfx1100 wave=64", "v_mov_b32 v0, 0\ns_mov_b64 exec, s[0:1]\nv_mov_b32 v1, 1\n",
     "v_add_f32 v2, v0, v1\nv_add_f32 v3, v0, v1\n", "hazard/valu-partial-forwarding",
     "2 hazard/valu-partial-forwarding;"},
    {"gfx1200", "v_add_f32 v0, s4, s6\ns_mov_b32 s4, 1\ns_mov_b32 s6, 1\n",
     "v_mov_b32 v1, s4\nv_mov_b32 v2, s6\n", "hazard/salu-sgpr-reuse", "2 hazard/salu-sgpr-reuse;"},
    {"gfx1200",
     "v_add_f32 v0, s4, s6\nv_readfirstlane_b32 s6, v2\ns_cbranch_scc1 a\ns_mov_b32 s4, 1\na:\n",
     "v_add_f32 v1, s4, s6\n", "hazard/valu-sgpr-reuse", "1 hazard/salu-sgpr-reuse;"},
    {"gfx942:xnack-", ACQUIRE "s_waitcnt vmcnt(0)\n", LOAD "global_load_dword v5, v[8:9], off\n",
     "memory/missing-invalidate", "2 memory/missing-invalidate;"},
    {"gfx942:xnack-", ACQUIRE, LOAD, "memory/missing-invalidate",
     "1 memory/access-before-acquire;"},
    {"gfx942:xnack-", ACQUIRE "buffer_inv sc1\ns_waitcnt vmcnt(0)\n",
     LOAD "global_load_dword v5, v[8:9], off\n", "memory/early-invalidate",
     "2 memory/early-invalidate;"},
    {"gfx942:xnack-", ACQUIRE, STORE STORE, "memory/access-before-acquire",
     "2 memory/access-before-acquire;"},
    {"gfx942:xnack-", STORE "s_waitcnt vmcnt(0)\n", RELEASE "s_waitcnt vmcnt(0)\n" RELEASE,
     "memory/missing-write-back", "3 memory/missing-write-back;"},
    {"gfx942:xnack-", STORE, RELEASE, "memory/missing-write-back",
     "1 memory/release-before-complete;"},
    {"gfx942:xnack-", STORE "buffer_wbl2 sc1\n", RELEASE, "memory/write-back-in-flight",
     "1 memory/release-before-complete;"},
    {"gfx942:xnack- workgroup=64",
     "ds_write_b32 v0, v1\n; wavelint: fence ordering=release scope=workgroup\n",
     "s_barrier\ns_barrier\n", "memory/release-before-complete",
     "2 memory/release-before-complete;"},
    {"gfx1030", "global_store_dword v[2:3], v1, off" SEQ_CST,
     "global_load_dword v4, v[2:3], off glc" SEQ_CST "s_waitcnt vmcnt(0)\nbuffer_gl0_inv\n"
     "global_load_dword v5, v[2:3], off glc" SEQ_CST,
     "memory/seq-cst-order", "4 memory/seq-cst-order;"},
    {"gfx1030", "global_load_dword v1, v[4:5], off glc\n", "buffer_gl1_inv\nbuffer_gl0_inv\n",
     "memory/unawaited-atomic", "2 memory/unawaited-atomic;"},
    {"gfx1030", "buffer_gl1_inv\n", LOAD "global_load_dword v5, v[8:9], off\n",
     "memory/partial-invalidate", "2 memory/partial-invalidate;"},
};

static unsigned lines_in(const char *text)
{
    unsigned count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

/* `comment` is the line before `rest`. */
static void write_case(const struct hiding *hiding, const char *comment)
{
    scratch_file("k.s", test_printf("; wavelint: target=%s\n%s%s\n%ss_endpgm\n", hiding->target,
                                    hiding->start, comment, hiding->rest));
}

/* The line and rule of each diagnostic. */
static const char *found(const struct hiding *hiding, struct outcome outcome)
{
    const char *list = "";
    for (const char *line = outcome.out, *end; (end = strchr(line, '\n')); line = end + 1) {
        json_t *diagnostic = json_loadb(line, (size_t)(end - line), 0, NULL);
        list = test_printf("%s%lld %s;", list,
                           json_integer_value(json_object_get(diagnostic, "line")) -
                               lines_in(hiding->start) - 2,
                           json_member_text(diagnostic, "rule"));
        json_decref(diagnostic);
    }
    return list;
}

#define CHECK(...) RUN_WAVELINT("check", "--format=jsonl", __VA_ARGS__)

#define FOR_EACH_HIDING(hiding)                                                                    \
    for (const struct hiding *(hiding) = hidings; (hiding) != hidings + COUNT_OF(hidings);         \
         (hiding)++)

#define EXPECT_FOUND(hiding, outcome, expected)                                                    \
    cr_expect_str_eq(found(hiding, outcome), expected, "%s%s: got %s", (hiding)->start,            \
                     (hiding)->rest, found(hiding, outcome))

Test(accept, one_cause_is_one_finding_until_then)
{
    FOR_EACH_HIDING(hiding)
    {
        write_case(hiding, "");
        EXPECT_FOUND(hiding, CHECK("k.s"), test_printf("1 %s;", hiding->rule));
    }
}

Test(accept, by_a_comment)
{
    FOR_EACH_HIDING(hiding)
    {
        write_case(hiding, test_printf("; wavelint: allow %s", hiding->rule));
        EXPECT_FOUND(hiding, CHECK("k.s"), hiding->hidden);
    }
}

Test(accept, by_a_comment_for_another_rule_changes_nothing)
{
    FOR_EACH_HIDING(hiding)
    {
        write_case(hiding, "; wavelint: allow wait/gs-done");
        EXPECT_FOUND(hiding, CHECK("k.s"), test_printf("0 input/unused-allow;1 %s;", hiding->rule));
    }
}

Test(accept, by_a_baseline)
{
    FOR_EACH_HIDING(hiding)
    {
        write_case(hiding, "");
        cr_expect_eq(CHECK("--write-baseline=all.json", "k.s").status, 0);
        EXPECT_FOUND(hiding, CHECK("--baseline=all.json", "k.s"), "");

        json_t *baseline = json_load_file(scratch_path("all.json"), 0, NULL);
        json_t *first = json_pack("{s:i,s:[]}", "wavelint_baseline", 2, "findings"), *entry;
        size_t index;
        json_array_foreach(json_object_get(baseline, "findings"), index, entry)
        {
            json_array_clear(json_object_get(first, "findings"));
            json_array_append(json_object_get(first, "findings"), entry);
            cr_assert(!json_dump_file(first, scratch_path("one.json"), 0));
            const char *list = found(hiding, CHECK("--baseline=one.json", "k.s"));
            if (!strstr(list, test_printf("1 %s;", hiding->rule)))
                break;
        }
        /* `one.json` now holds the first finding alone. */
        EXPECT_FOUND(hiding, CHECK("--baseline=one.json", "k.s"), hiding->hidden);
        json_decref(first);
        json_decref(baseline);
    }
}

static struct outcome check_assuming(const char *assume)
{
    scratch_file("k.json", quoted(test_printf("{'target':'gfx900:xnack-','assume':%s,'text':'"
                                              "s_load_dword s4, s[0:1], 0\\n.rept 3\\n"
                                              "s_mov_b32 s5, s4\\n.endr'}",
                                              assume)));
    return CHECK("k.json");
}

Test(accept, by_the_parameter_assume)
{
    cr_expect_eq(lines_in(check_assuming("{}").out), 3);
    cr_expect_eq(lines_in(check_assuming("{'*':true}").out), 1);
    cr_expect_eq(lines_in(check_assuming("{'wait/gs-done':true,'*':[99]}").out), 3);
    const char *two = check_assuming("{'" READ_RULE "':[2]}").out;
    cr_expect(lines_in(two) == 2 && strstr(two, "\"sites\":[2]"), "%s", two);
    for (const char *const *bad = STRINGS("[]", "{'x':[]}", "{'*':1}", "{'*':[-1]}", "{'*':['1']}");
         *bad; bad++) {
        struct outcome outcome = check_assuming(*bad);
        cr_expect(outcome.status == 2 && strstr(outcome.out, "`assume`"), "%s", outcome.out);
    }
}

static void set_severity(const char *rule, const char *severity)
{
    scratch_file(".wavelint.json", test_printf("{\"rules\": {\"%s\": \"%s\"}}", rule, severity));
}

Test(accept, by_a_lowered_severity)
{
    FOR_EACH_HIDING(hiding)
    {
        write_case(hiding, "");
        set_severity(hiding->rule, "note");
        const char *list = found(hiding, CHECK("k.s"));
        cr_expect(strstr(list, hiding->hidden) && strstr(list, test_printf("1 %s;", hiding->rule)),
                  "%s%s: got %s", hiding->start, hiding->rest, list);
        set_severity(hiding->rule, "off");
        if (!strstr(hiding->hidden, hiding->rule))
            EXPECT_FOUND(hiding, CHECK("k.s"), hiding->hidden);
    }
}

Test(accept, the_fix_of_another_fault_of_the_instruction_is_assumed)
{
    struct hiding both = {.target = "gfx900:xnack-",
                          .start = LOAD "global_load_dword v5, v[0:1], off\n",
                          .rest = "v_mov_b32 v4, v5\nv_mov_b32 v6, v4\nv_mov_b32 v7, v5\n"};
    write_case(&both, "; wavelint: allow " READ_RULE);
    EXPECT_FOUND(&both, CHECK("k.s"), "1 wait/write-before-load;3 " READ_RULE ";");
}

Test(accept, what_is_no_error_does_not_stop_the_check)
{
    struct hiding many = {
        .target = "gfx900:xnack-", .start = LOAD, .rest = ".rept 9\nv_mov_b32 v5, v4\n.endr\n"};
    write_case(&many, "; wavelint: allow " READ_RULE);
    cr_expect_eq(CHECK("--max-diagnostics=4", "k.s").status, 0);
    write_case(&many, "");
    set_severity(READ_RULE, "warning");
    cr_expect_eq(CHECK("--max-diagnostics=4", "k.s").status, 0);
}

Test(accept, fix_changes_only_what_was_hidden)
{
    const struct hiding *hiding = &hidings[0];
    write_case(hiding, "; wavelint: allow " READ_RULE);
    cr_expect_eq(RUN_WAVELINT("fix", "k.s").status, 0);
    const char *text = read_file(scratch_path("k.s")).data;
    cr_expect(strstr(text, "off\n; wavelint: allow " READ_RULE
                           "\nv_mov_b32 v9, v7\ns_waitcnt vmcnt(0)\nv_mul_f32"),
              "%s", text);
}

Test(accept, fix_gives_a_lowered_rule_one_wait_for_each_cause)
{
    set_severity(READ_RULE, "warning");
    struct hiding uses = {.target = "gfx900:xnack-",
                          .start = LOAD,
                          .rest = "v_mov_b32 v5, v4\nv_mov_b32 v6, v4\nv_mov_b32 v7, v4\n"};
    write_case(&uses, "");
    cr_expect_eq(RUN_WAVELINT("fix", "k.s").status, 0);
    const char *wait = strstr(read_file(scratch_path("k.s")).data, "s_waitcnt");
    cr_expect(wait && !strstr(wait + 1, "s_waitcnt"));
}

Test(accept, fix_changes_what_lies_behind_a_lowered_finding_that_it_declines)
{
    set_severity(READ_RULE, "warning");
    struct hiding behind = {.target = "gfx900:xnack-",
                            .start = LOAD,
                            .rest = "global_load_dword v6, v[4:5], off\nv_mov_b32 v4, 0\n"};
    write_case(&behind, "");
    struct outcome outcome = RUN_WAVELINT("fix", "--format=jsonl", "k.s");
    EXPECT_FOUND(&behind, outcome, "1 " READ_RULE ";");
    cr_expect(!strstr(outcome.out, "sites"), "%s", outcome.out);
    cr_expect(strstr(read_file(scratch_path("k.s")).data, "vmcnt(1)\nv_mov_b32 v4, 0"));
}
