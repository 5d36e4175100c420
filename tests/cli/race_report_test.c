/* What the commands and the daemon make of races. */
#include <criterion/criterion.h>

#include "tests/support/binaries.h"
#include "tests/support/racy_snippet.h"

#define RACE "race/missing-barrier"
#define RACY RACE_HEAD RACE_BODY
#define ORDERED RACE_HEAD RACE_WRITE "s_barrier\n" RACE_READ RACE_TAIL
/* Its address comes from memory. */
#define UNPLACED                                                                                   \
    RACE_HEAD "global_load_dword v1, v[4:5], off\ns_waitcnt vmcnt(0)\nds_write_b32 v1, v0\n" END

static void release(void *value)
{
    json_decref(value);
}

/* The first value of the text. */
static json_t *parsed(const char *text)
{
    json_t *value = json_loads(text, JSON_DISABLE_EOF_CHECK, NULL);
    cr_assert_not_null(value, "%s", text);
    return *arena_defer(test_arena(), release) = value;
}

static json_t *access_of(json_t *witness, size_t side)
{
    json_t *timeline = json_array_get(json_at(witness, "timelines"), side);
    for (size_t i = 0; i < json_array_size(timeline); i++)
        if (!strcmp(json_string_value(json_at(json_array_get(timeline, i), "event")), "access"))
            return json_array_get(timeline, i);
    return NULL;
}

Test(races, the_witness_replays)
{
    scratch_file("k.s", RACY);
    struct outcome outcome = CHECK("k.s");
    cr_expect(outcome.status == 1 && !*outcome.err, "%s", outcome.err);
    cr_assert_str_eq(FIELDS(outcome, "rule", "line"), RACE " 6; ");
    json_t *witness = json_at(parsed(outcome.out), "witness");
    expect_at(witness, "kinds", "['write','read']");
    expect_at(witness, "trips", "[0,0]");
    expect_at(witness, "workgroup", "[128,1,1]");
    expect_at(witness, "workgroup_assumed", "false");
    expect_at(access_of(witness, 0), "line", "4");
    expect_at(access_of(witness, 1), "line", "6");
    json_int_t word = json_integer_value(json_at(witness, "byte")) / 4;
    expect_at(witness, "waves", test_printf("[%lld,%lld]", word / 64, 1 - word / 64));
    expect_at(witness, "lanes", test_printf("[%lld,%lld]", word % 64, word % 64));

    const char *drawn = RUN_WAVELINT("check", "k.s").out;
    expect_in(drawn, "4  *  write issued");
    expect_in(drawn, test_printf("= witness: byte 0x%llx, lane ",
                                 json_integer_value(json_at(witness, "byte"))));
    json_t *log = parsed(RUN_WAVELINT("check", "--format=sarif", "k.s").out);
    cr_expect(json_equal(json_at(log, "runs.0.results.0.properties.witness"), witness));
}

Test(races, a_daemon_takes_the_launch_and_caches_by_it)
{
    struct server server = server_start(NULL);
    struct peer peer = peer_open(server.addresses[0]);
    static const char request[] =
        "{'jsonrpc':'2.0','id':1,'method':'check','params':{'target':'gfx900:xnack-',%s,"
        "'instructions':['v_lshlrev_b32 v1, 2, v0','v_xor_b32 v2, 256, v1','ds_write_b32 v1, v0',"
        "'s_waitcnt lgkmcnt(0)','ds_read_b32 v3, v2','s_waitcnt lgkmcnt(0)',"
        "'global_store_dword v[4:5], v3, off','s_endpgm']}}";
    expect_at(peer_ask(&peer, test_printf(request, "'workgroup':64")), "result.diagnostics", "[]");
    const char *racy = test_printf(request, "'workgroup':[128],'lds':512,'fallback_workgroup':64");
    json_t *result = json_at(peer_ask(&peer, racy), "result");
    expect_at(result, "lds_accesses", "{'placed':2,'unplaced':0}");
    expect_at(access_of(json_at(result, "diagnostics.0.witness"), 1), "index", "4");
    expect_schema("request", quoted(racy));
    expect_schema("response", peer.heard.items);
    peer_close(&peer);
    server_stop(&server);
}

Test(races, a_binary_has_offsets)
{
    assemble("k", "gfx900", PLAIN,
             FUNCTION("k") RACE_BODY DESCRIPTOR("k", ".amdhsa_group_segment_fixed_size 512\n"));
    json_t *race = parsed(CHECK("--workgroup=128", "k.co").out);
    expect_at(race, "rule", "'" RACE "'");
    cr_expect(json_equal(json_at(access_of(json_at(race, "witness"), 1), "offset"),
                         json_at(race, "offset")));
    cr_expect_eq(CHECK("--workgroup=64", "k.co").status, 0);
}

Test(races, coverage_is_summed_here_and_through_a_daemon)
{
    struct server server = server_start(NULL);
    scratch_file(".wavelint.json", quoted("{'workgroup':128,'lds':512}"));
    scratch_file("a.s", RACE_TARGET RACE_BODY);
    scratch_file("b.s", UNPLACED);
    static const char *const options[] = {"--color=never", "--workgroup=256", "--format=sarif"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        struct outcome here = RUN_WAVELINT("check", options[i], "a.s", "b.s");
        struct outcome there =
            RUN_WAVELINT("check", options[i], "--server", server.addresses[0], "a.s", "b.s");
        cr_expect(here.status == 1 && there.status == 1);
        cr_expect_str_eq(there.out, here.out);
        cr_expect_str_eq(there.err, here.err);
    }
    cr_expect_str_eq(RUN_WAVELINT("check", "a.s", "b.s").err,
                     "1 error, 0 warnings in 12 instructions of 2 files; LDS accesses: 2 placed, 1 "
                     "not placed\n");
    expect_at(parsed(RUN_WAVELINT("check", "--format=sarif", "a.s", "b.s").out),
              "runs.0.properties.lds_accesses", "{'placed':2,'unplaced':1}");
    server_stop(&server);
}

Test(races, several_targets_count_once)
{
    scratch_file(".wavelint.json", quoted("{'target':['gfx900:xnack-','gfx906:xnack-']}"));
    scratch_file("k.s", RACE_BODY);
    struct outcome outcome = RUN_WAVELINT("check", "--workgroup=128", "k.s");
    expect_in(outcome.err, "1 error, ");
    expect_in(outcome.err, "2 placed, 0 not placed");
}

Test(races, can_be_lowered_or_allowed)
{
    scratch_file("k.s", RACY);
    scratch_file("off.json", quoted("{'rules':{'race/*':'off'}}"));
    struct outcome off = RUN_WAVELINT("check", "--config=off.json", "k.s");
    cr_expect(!off.status && !*off.out && !strstr(off.err, "LDS"), "%s%s", off.out, off.err);
    const char *lowered = quoted("{'workgroup':[8,8],'lds':0,'rules':{'race/*':'warning'}}");
    expect_schema("settings", lowered);
    scratch_file("lowered.json", lowered);
    cr_expect_str_eq(FIELDS(CHECK("--config=lowered.json", "k.s"), "severity"), "warning; ");
    scratch_file("k.s", RACE_HEAD RACE_WRITE "; wavelint: allow " RACE "\n" RACE_READ RACE_TAIL);
    cr_expect_str_empty(CHECK("k.s").out);
}

Test(races, off_leaves_the_other_findings_of_runs_and_their_witnesses)
{
    scratch_file("off.json", quoted("{'rules':{'race/*':'off'}}"));
    scratch_file("k.s", "; wavelint: target=gfx942:xnack- workgroup=128 lds=512\n"
                        "v_lshlrev_b32 v1, 3, v0\nds_write_b32 v1, v0\n" END);
    const char *example = SOURCE_ROOT "/examples/barrier.s";
    struct outcome outcome = RUN_WAVELINT("check", "--config=off.json", "k.s", example);
    expect_in(outcome.out, "error[state/lds-out-of-range]");
    expect_in(outcome.out, "lane 0 of wave 1 goes to byte 0x200");
    expect_in(outcome.out, "error[flow/mismatched-barrier]");
    expect_in(outcome.out, "2 by wave 0 and 1 by wave 2, s4=128, work-group of 256");
}

Test(races, come_back_if_the_mismatch_behind_them_is_allowed)
{
    static const char kernel[] = RACE_HEAD "v_cmp_gt_u32 vcc, 7, v0\n"
                                           "s_and_saveexec_b64 s[2:3], vcc\n"
                                           "s_cbranch_execz join\n"
                                           "s_barrier %s\n"
                                           "join: s_or_b64 exec, exec, s[2:3]\n" RACE_WRITE
                                           "s_waitcnt lgkmcnt(0)\ns_barrier\n" RACE_READ RACE_TAIL;
    scratch_file("k.s", test_printf(kernel, ""));
    cr_expect_str_eq(FIELDS(CHECK("k.s"), "rule"), "flow/mismatched-barrier; ");
    scratch_file("k.s", test_printf(kernel, "; wavelint: allow flow/mismatched-barrier"));
    cr_expect_str_eq(FIELDS(CHECK("k.s"), "rule"), RACE "; ");
}

Test(races, a_baseline_ignores_the_witness_and_lists_no_note)
{
    scratch_file("a.s", RACY);
    scratch_file("b.s", UNPLACED);
    expect_in(CHECK("--write-baseline=known.json", "a.s", "b.s").err, "1 finding written");
    struct outcome outcome = CHECK("--baseline=known.json", "--workgroup=256", "a.s", "b.s");
    cr_expect_eq(outcome.status, 0);
    cr_expect_str_eq(FIELDS(outcome, "rule", "file", "sites"), "race/not-covered b.s -; ");
    expect_in(outcome.err, "1 finding known to the baseline;");
}

Test(races, fix_inserts_one_barrier_and_leaves_notes)
{
    const char *racy = scratch_file("a.s", RACY), *unplaced = scratch_file("b.s", UNPLACED);
    struct outcome outcome = RUN_WAVELINT("fix", "--format=jsonl", "a.s", "b.s");
    cr_expect_eq(outcome.status, 0);
    cr_expect_str_eq(FIELDS(outcome, "rule"), "race/not-covered; ");
    cr_expect_str_eq(read_file(racy).data, ORDERED);
    cr_expect_str_eq(read_file(unplaced).data, UNPLACED);
}

Test(races, fix_inserts_a_wait_and_a_split_barrier)
{
    const char *path =
        scratch_file("k.s", "v_lshlrev_b32 v1, 2, v0\nv_xor_b32 v2, 256, v1\n"
                            "ds_store_b32 v1, v0\nds_load_b32 v3, v2\ns_wait_dscnt 0\n"
                            "global_store_b32 v[4:5], v3, off\n" END);
    struct outcome outcome = RUN_WAVELINT("fix", "--target=gfx1201", "--workgroup=128", "k.s");
    cr_expect(!outcome.status && !*outcome.out, "%s", outcome.out);
    expect_in(read_file(path).data, "\ns_barrier_signal -1\ns_barrier_wait -1\nds_load_b32");
}

Test(races, fix_waits_before_the_barrier)
{
    static const char form[] = RACE_HEAD "v_lshlrev_b32 v1, 2, v0\nv_xor_b32 v2, 256, v1\n"
                                         "ds_write_b32 v1, v0\n%ss_barrier\n" RACE_READ RACE_TAIL;
    const char *path = scratch_file("k.s", test_printf(form, ""));
    cr_expect_str_eq(FIELDS(CHECK("k.s"), "rule"), "race/ds-in-flight; ");
    cr_expect_str_empty(RUN_WAVELINT("fix", "k.s").out);
    cr_expect_str_eq(read_file(path).data, test_printf(form, "s_waitcnt lgkmcnt(0)\n"));
}
