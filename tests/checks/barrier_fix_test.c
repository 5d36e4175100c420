/* Where `fix` puts waits around barriers, and the loads that it leaves alone. */
#include "tests/support/clients/peer.h"
#include "tests/support/reading.h"

#define GFX942 "; wavelint: target=gfx942:xnack-\n"
#define COPY "global_load_lds_dword v[0:1], off\n"
#define WRITE "ds_write_b32 v0, v1\n"
#define READ "ds_read_b32 v3, v2\n"
#define USE "v_mov_b32 v4, v3\n"
#define LOAD "global_load_dword v1, v[6:7], off\n"
#define AWAIT "s_waitcnt lgkmcnt(0)\n"
#define BARRIER "s_barrier\n"
#define LGKM "+s_waitcnt lgkmcnt(0)\n"
#define VM "+s_waitcnt vmcnt(0)\n"

/* The lines that start with `+` are those that `fix` must add. */
static void expect_fix(const char *marked, int status)
{
    const char *before = "", *after = "";
    for (const char *end; (end = strchr(marked, '\n')); marked = end + 1) {
        bool added = *marked == '+';
        const char *line = test_printf("%.*s", (int)(end + 1 - marked) - added, marked + added);
        before = test_printf("%s%s", before, added ? "" : line);
        after = test_printf("%s%s", after, line);
    }
    const char *path = scratch_file("k.s", before);
    cr_expect_eq(RUN_WAVELINT("fix", "k.s").status, status, "%s", before);
    EXPECT_TEXT(read_file(path).data, after);
}

Test(barrier_fix, a_copy_is_awaited_before_the_last_barrier)
{
    expect_fix(GFX942 COPY VM BARRIER READ, 0);
    expect_fix(GFX942 COPY BARRIER VM BARRIER READ, 0);
    expect_fix(GFX942 COPY "top:\n" VM BARRIER READ LGKM USE BARRIER COPY "s_cbranch_scc1 top\n",
               0);
    expect_fix("; wavelint: target=gfx1250\nglobal_load_async_to_lds_b32 v1, v[6:7], off\n"
               "+s_wait_asynccnt 0x0\ns_barrier_signal -1\ns_barrier_wait -1\nds_load_b32 v3, v2\n",
               0);
}

Test(barrier_fix, a_write_is_awaited_before_the_first)
{
    expect_fix(GFX942 "global_load_dword v1, v[6:7], off\n" VM WRITE LGKM BARRIER READ LGKM USE, 0);
    expect_fix(GFX942 WRITE LGKM BARRIER BARRIER READ LGKM USE, 0);
    expect_fix(GFX942 "top:\n" LGKM BARRIER READ LGKM USE BARRIER WRITE "s_cbranch_scc1 top\n", 0);
    expect_fix(
        "; wavelint: target=gfx1200\nds_store_b32 v0, v1\n+s_wait_dscnt 0x0\n"
        "s_barrier_signal -1\ns_barrier_wait -1\nds_load_b32 v3, v2\n+s_wait_dscnt 0x0\n" USE,
        0);
}

Test(barrier_fix, also_when_the_code_waits_after_the_barrier)
{
    expect_fix(GFX942 WRITE LGKM BARRIER "s_waitcnt lgkmcnt(0)\n" READ LGKM USE, 0);
    expect_fix(GFX942 WRITE LGKM BARRIER READ "s_waitcnt lgkmcnt(1)\ns_nop 0\n" LGKM USE, 0);
    expect_fix(GFX942 LOAD VM WRITE LGKM BARRIER READ AWAIT USE, 0);
    expect_fix(GFX942 LOAD VM "v_add_f32 v5, v1, v1\nds_write_b32 v0, v5\n"
                              "ds_write_b32 v0, v9 offset:4\n" LGKM BARRIER READ AWAIT USE,
               0);
}

Test(barrier_fix, but_not_for_a_fault_that_is_unrelated)
{
    expect_fix(GFX942 WRITE BARRIER READ AWAIT USE, 0);
    expect_fix(GFX942 LOAD VM "v_mov_b32 v5, v1\nv_mov_b32 v1, 0\n" WRITE BARRIER READ AWAIT USE,
               0);
    expect_fix(GFX942 WRITE BARRIER AWAIT LOAD VM "v_mov_b32 v5, v1\n", 0);
    expect_fix(GFX942 WRITE BARRIER AWAIT BARRIER READ LGKM USE, 0);
    expect_fix(GFX942 LOAD VM WRITE AWAIT BARRIER READ LGKM USE, 0);
}

Test(barrier_fix, also_when_a_full_counter_would_retire_it)
{
    expect_fix(GFX942 WRITE LGKM BARRIER ".rept 20\n" READ ".endr\n" LGKM USE, 0);
}

Test(barrier_fix, unrolled_code_waits_before_every_barrier)
{
    expect_fix(GFX942 ".rept 20000\n" WRITE LGKM BARRIER ".endr\n" READ LGKM USE, 0);
    expect_fix(
        GFX942 ".rept 3000\nflat_store_dword v[0:1], v2\n" LGKM BARRIER ".endr\n" READ LGKM USE, 0);
    expect_fix(GFX942 ".rept 3000\ns_bitcmp1_b32 s0, s1\ns_cbranch_scc1 1f\n" WRITE LGKM BARRIER
                      "1:\n.endr\n" READ LGKM USE,
               0);
    scratch_file("k.s", GFX942 ".rept 4000\n" WRITE BARRIER ".endr\n" READ USE);
    const char *said = RUN_WAVELINT("check", "--format", "jsonl", "k.s").out;
    cr_expect(strstr(said, "before barriers") && strlen(said) < 8000, "%.8000s", said);
}

Test(barrier_fix, too_many_ways_past_barriers_are_declined)
{
    expect_fix(GFX942 READ ".rept 9000\ns_bitcmp1_b32 s0, s1\ns_cbranch_scc1 1f\n" BARRIER
                           "1:\n.endr\n" USE,
               1);
    cr_expect(strstr(RUN_WAVELINT("check", "k.s").out, "too many ways"));
}

Test(barrier_fix, findings_share_a_barrier)
{
    expect_fix(GFX942 COPY WRITE "+s_waitcnt vmcnt(0) lgkmcnt(0)\n" BARRIER READ WRITE LGKM BARRIER
                                 "ds_read_b32 v5, v2\n" USE LGKM "v_mov_b32 v6, v5\n",
               0);
}

Test(barrier_fix, a_lowered_rule_gets_the_same_waits)
{
    scratch_file(".wavelint.json", quoted("{'rules':{'wait/*':'warning'}}"));
    expect_fix(GFX942 WRITE LGKM BARRIER READ LGKM USE USE, 0);
    expect_fix(GFX942 "top:\n" WRITE READ LGKM USE BARRIER "s_cbranch_scc1 top\n", 0);
}

Test(barrier_fix, a_barrier_in_a_macro_is_edited_for_all_uses_or_none)
{
    expect_fix(GFX942 ".macro sync\n" LGKM BARRIER ".endm\n" WRITE "sync\n" READ LGKM USE WRITE
                      "sync\n" READ LGKM USE,
               0);
    expect_fix(GFX942 ".macro sync\n" BARRIER ".endm\n.macro both\nsync\nsync\n.endm\n"
                      ".macro step\n" WRITE "both\n.endm\nstep\n" READ USE "step\n",
               1);
}

Test(barrier_fix, or_the_wait_goes_before_the_call)
{
    expect_fix(GFX942 ".macro sync\n" BARRIER ".endm\nsync\n" WRITE LGKM "sync\n" READ LGKM USE, 0);
    expect_fix(GFX942 ".macro sync\ns_waitcnt vmcnt(0)\n" BARRIER ".endm\nsync\n" WRITE LGKM
                      "sync\n" READ LGKM USE,
               0);
    expect_fix(GFX942 ".macro sync\n" BARRIER ".endm\nsync\n" WRITE "top:\nsync\n" READ USE, 1);
    const char *said = RUN_WAVELINT("check", "k.s").out;
    cr_expect(strstr(said, "a wait belongs before the barrier on line"), "%s", said);
}

static void expect_clobber(const char *code)
{
    expect_fix(test_printf(GFX942 "%s", code), 1);
    cr_expect(strstr(RUN_WAVELINT("check", "k.s").out, "early clobber"), "%s", code);
}

#define POINTER "global_load_dwordx2 v[2:3], v[2:3], off\n"
#define FIELD "global_load_dwordx2 v[4:5], v[2:3], off offset:8\n"

Test(barrier_fix, two_loads_that_share_an_address_are_left)
{
    expect_clobber("ds_read_b64 v[2:3], v2\nds_read_b64 v[4:5], v2 offset:512\n");
    expect_clobber("global_load_dwordx4 v[4:7], v[4:5], off\ns_nop 0\nglobal_load_dword v8, "
                   "v[4:5], off offset:16\n");
    expect_clobber(POINTER FIELD "s_waitcnt vmcnt(0)\nv_add_f32 v6, v2, v4\n");
}

Test(barrier_fix, so_are_two_in_one_block_of_inline_assembly)
{
    expect_clobber("\t;;#ASMSTART\n" POINTER FIELD "\t;;#ASMEND\n");
    expect_fix(GFX942 ";;#ASMSTART\n" POINTER ";;#ASMEND\n;;#ASMSTART\n" VM FIELD ";;#ASMEND\n", 0);
    scratch_file("k.s", GFX942 ";;#ASMSTART\n" POINTER "s_waitcnt vmcnt(1)\n" FIELD ";;#ASMEND\n");
    cr_expect_eq(RUN_WAVELINT("fix", "k.s").status, 0);
}

Test(barrier_fix, no_other_wait_goes_between_them)
{
    expect_clobber(READ "ds_read_b32 v9, v2\nds_read_b64 v[6:7], v6\ns_load_dword s2, s[0:1], 0\n"
                        "s_add_u32 s3, s2, 1\nds_read_b64 v[10:11], v6 offset:8\n");
    expect_fix(GFX942 READ "ds_read_b64 v[6:7], v6\n+s_waitcnt lgkmcnt(1)\n" USE
                           "ds_read_b64 v[10:11], v6 offset:8\n",
               1);
}

Test(barrier_fix, pointers_indices_and_spills_get_their_waits)
{
    expect_fix(GFX942 POINTER VM FIELD "s_waitcnt vmcnt(0)\nv_add_f32 v6, v5, v4\n", 0);
    expect_fix(GFX942 POINTER VM POINTER VM FIELD, 0);
    expect_fix(
        GFX942 "s_load_dwordx4 s[0:3], s[0:1], 0\n" LGKM "s_load_dwordx4 s[4:7], s[0:1], 16\n", 0);
    expect_fix(GFX942 "scratch_load_dword v3, off, s32\n" VM FIELD, 0);
    expect_fix(GFX942 "ds_write_b32 v0, v2\nds_read_b32 v2, v0\n" LGKM FIELD, 0);
    expect_fix(GFX942 "v_mov_b32 v2, 0x20000\nds_read_u16_d16 v2, v0\n" LGKM
                      "global_load_dword v3, v2, s[0:1]\n",
               0);
}

Test(barrier_fix, a_load_on_the_next_address_is_explained_and_left)
{
    expect_fix(GFX942 "global_load_dword v10, v[0:1], off\nglobal_load_dword v6, v[10:11], off\n",
               1);
    const char *said = RUN_WAVELINT("check", "k.s").out;
    cr_expect(strstr(said, "early clobber") && strstr(said, "no edit:"), "%s", said);
}
