/* The concrete evaluator, on what LLVM cannot fold. The examples' values were worked out from the
 * pseudocode in AMD's manuals for Vega, CDNA4 and RDNA2 to RDNA4. */
#include <criterion/criterion.h>
#include <stdlib.h>

#include "model/semantics/operation.h"
#include "tests/support/binaries.h"
#include "tests/support/generators/expressions.h"
#include "tests/support/waves.h"

#define EXEC(low, high) "s_mov_b32 exec_lo, " #low "\ns_mov_b32 exec_hi, " #high "\n"
#define SCC0 "s_cmp_eq_u32 0, 1\n"
#define SCC1 "s_cmp_eq_u32 0, 0\n"
#define DPP(controls) "v_mov_b32 v2, v1 " controls
#define SDWA(rest) "v_mov_b32 v1, 0x8192a3b4\nv_mov_b32 v2, 0x11223344\n" rest
/* The halves of v3 are -32765 and -2, and those of v4 are 2 and 5. */
#define HALVES(rest)                                                                               \
    "v_mov_b32 v3, 0x8003fffe\nv_mov_b32 v4, 0x20005\nv_mov_b32 v5, 0x11112222\n" rest
/* Lanes 0 to 2 compare -1, 0 and 1 with 0, under a high half that differs. */
#define COMPARE_HALVES(name)                                                                       \
    EXEC(7, 0)                                                                                     \
    "v_add_u32 v3, 0x4ffff, v0\nv_cmp_" name "_u16 s[0:1], v3, 0\n"                                \
    "v_cmp_" name "_i16 s[2:3], v3, 0"
/* An `if` on unknown data, whose first arm sets v3. */
#define IF_UNKNOWN "v_cmp_eq_u32 vcc, 0, v9\ns_and_saveexec_b64 s[0:1], vcc\nv_mov_b32 v3, 7\n"
#define ELSE "s_xor_b64 s[0:1], exec, s[0:1]\ns_andn2_saveexec_b64 s[0:1], s[0:1]\n"
#define END_IF "s_or_b64 exec, exec, s[0:1]\n"
/* Each combination of a bit of EXEC and one of the source. */
#define SAVE(mnemonic) EXEC(12, 0) mnemonic " s[0:1], 10"

/* On entry v0 holds the lane's number, v1 100 more and v2 200 more. `v2.5=7` is about lane 5. */
static const struct example {
    const char *processor;
    unsigned wave_size;
    const char *code, *expected;
} examples[] = {
    /* SCC. */
    {"gfx950", 64, "s_add_u32 s0, -1, 1", "s0=0 scc=1"},
    {"gfx950", 64, "s_add_i32 s0, -1, 1", "s0=0 scc=0"},
    {"gfx950", 64, "s_add_i32 s0, 0x7fffffff, 1", "s0=0x80000000 scc=1"},
    {"gfx950", 64, "s_sub_i32 s0, 0, 1", "s0=-1 scc=0"},
    {"gfx950", 64, "s_sub_i32 s0, 0x80000000, 1", "s0=0x7fffffff scc=1"},
    {"gfx950", 64, SCC1 "s_addc_u32 s0, 5, -1", "s0=5 scc=1"},
    {"gfx950", 64, SCC0 "s_addc_u32 s0, 5, 0", "s0=5 scc=0"},
    {"gfx950", 64, SCC1 "s_subb_u32 s0, 5, 5", "s0=-1 scc=1"},
    {"gfx950", 64, SCC0 "s_subb_u32 s0, 5, 5", "s0=0 scc=0"},
    {"gfx950", 64, "s_mov_b32 s0, 0x80000000\ns_addk_i32 s0, 0xffff", "s0=0x7fffffff scc=1"},
    {"gfx950", 64, SCC1 "s_movk_i32 s0, 0xfff0\ns_mulk_i32 s0, 0xff00", "s0=4096 scc=1"},
    {"gfx950", 64, "s_min_u32 s0, 1, -1", "s0=1 scc=1"},
    {"gfx950", 64, "s_min_i32 s0, 1, -1", "s0=-1 scc=0"},
    {"gfx950", 64, SCC1 "s_max_i32 s0, 1, 1", "s0=1 scc=?"},
    {"gfx950", 64, "s_absdiff_i32 s0, 0x80000000, 1", "s0=0x7fffffff scc=1"},
    {"gfx950", 64, "s_lshl_b64 s[0:1], 1, 32", "s0=0 s1=1 scc=1"},
    {"gfx950", 64, "s_lshr_b32 s0, 1, 33", "s0=0 scc=0"},
    {"gfx1201", 32, SCC0 "s_add_nc_u64 s[0:1], -1, 2", "s0=1 s1=0 scc=0"},
    {"gfx950", 64, "s_mov_b32 s0, -1\ns_cmpk_eq_u32 s0, 0xffff", "scc=0"},
    {"gfx950", 64, "s_mov_b32 s0, -1\ns_cmpk_eq_i32 s0, 0xffff", "scc=1"},
    {"gfx950", 64, "s_bitcmp0_b32 4, 34", "scc=0"},
    {"gfx950", 64, "s_bitcmp0_b64 4, 34", "scc=1"},
    {"gfx950", 64, "s_bitcmp1_b32 4, 34", "scc=1"},
    {"gfx950", 64, "s_bitcmp1_b64 4, 34", "scc=0"},

    /* What llc seldom or never selects, and counts out of range. */
    {"gfx950", 64, SCC0 "s_mov_b32 s0, 1\ns_cmov_b32 s0, 2\n" SCC1 "s_cmovk_i32 s1, 0x8000",
     "s0=1 s1=0xffff8000"},
    {"gfx950", 64, "s_bcnt0_i32_b64 s0, 7\ns_bcnt0_i32_b32 s1, -1", "s0=61 s1=0 scc=0"},
    {"gfx950", 64, "s_ff1_i32_b64 s0, 0\ns_flbit_i32_b64 s1, 1", "s0=-1 s1=63"},
    {"gfx950", 64, "s_mov_b64 s[0:1], 0xffffffff", "s0=-1 s1=0"},
    {"gfx1250", 32, "s_mov_b64 s[0:1], 0x80000000", "s0=0x80000000 s1=0"},
    {"gfx950", 64, "s_mov_b64 s[0:1], -1\ns_bitset0_b64 s[0:1], 33", "s0=-1 s1=-3"},
    {"gfx950", 64, "s_mov_b32 s0, 1\ns_bitset1_b32 s0, 33", "s0=3"},
    {"gfx950", 64, "s_bfm_b64 s[0:1], 8, 28", "s0=0xf0000000 s1=15"},
    {"gfx950", 64, "s_bfe_u64 s[0:1], -1, 0x210004", "s0=-1 s1=1 scc=1"},
    {"gfx950", 64, "s_bfe_i64 s[0:1], 48, 0x20004", "s0=-1 s1=-1 scc=1"},
    {"gfx950", 64, "s_bfe_i32 s0, -1, 4", "s0=0 scc=0"},
    {"gfx950", 64, "v_bfe_i32 v3, -1, 0, 32\nv_bfe_u32 v4, -1, 60, 40", "v3.0=0 v4.0=15"},
    {"gfx1201", 32,
     "s_mov_b32 s8, 0x10002\ns_mov_b32 s9, 0x30004\ns_pack_ll_b32_b16 s0, s8, s9\n"
     "s_pack_lh_b32_b16 s1, s8, s9\ns_pack_hl_b32_b16 s2, s8, s9\ns_pack_hh_b32_b16 s3, s8, s9",
     "s0=0x40002 s1=0x30002 s2=0x40001 s3=0x30001"},
    {"gfx1201", 32,
     "v_maxmin_u32 v3, v0, 5, 9\nv_minmax_u32 v4, v0, 9, 5\nv_maxmin_u32 v5, -1, 1, 9",
     "v3.0=5 v3.7=7 v3.20=9 v4.0=5 v4.7=7 v4.20=9 v5.0=9"},
    {"gfx1201", 32, "v_maxmin_i32 v3, -1, v0, 9\nv_minmax_i32 v4, -1, v0, -5",
     "v3.1=1 v3.20=9 v4.1=-1"},
    {"gfx950", 64, "v_lshl_add_u64 v[4:5], 1, v0, 0", "v4.4=16 v4.5=1 v4.9=2 v5.4=0"},
    {"gfx950", 64, "v_mad_u64_u32 v[4:5], s[0:1], v0, 1, -2", "v4.3=1 v5.3=0 s0=0xfffffffc s1=-1"},
    {"gfx950", 64, "v_subbrev_co_u32 v3, s[0:1], v0, 2, exec", "v3.0=1 v3.2=-1 s0=0xfffffffc"},

    /* EXEC. */
    {"gfx950", 64, SAVE("s_and_saveexec_b64"), "exec_lo=8 exec_hi=0 s0=12 s1=0 scc=1"},
    {"gfx950", 64, SAVE("s_or_saveexec_b64"), "exec_lo=14 s0=12"},
    {"gfx950", 64, SAVE("s_xor_saveexec_b64"), "exec_lo=6 s0=12"},
    {"gfx950", 64, SAVE("s_andn1_saveexec_b64"), "exec_lo=4 s0=12"},
    {"gfx950", 64, SAVE("s_andn2_saveexec_b64"), "exec_lo=2 s0=12"},
    {"gfx950", 64, SAVE("s_orn1_saveexec_b64"), "exec_lo=-3 exec_hi=-1 s0=12"},
    {"gfx950", 64, SAVE("s_orn2_saveexec_b64"), "exec_lo=-5 exec_hi=-1 s0=12"},
    {"gfx950", 64, SAVE("s_andn1_wrexec_b64"), "exec_lo=4 s0=4"},
    {"gfx950", 64, SAVE("s_andn2_wrexec_b64"), "exec_lo=2 s0=2"},
    {"gfx1201", 32, "s_mov_b32 s1, 7\ns_and_saveexec_b32 s0, 0", "exec_lo=0 s0=-1 s1=7 scc=0"},
    {"gfx950", 64, EXEC(5, 1) "v_mov_b32 v1, 7\nv_cmp_ne_u32 vcc, 2, v0",
     "v1.0=7 v1.1=101 v1.32=7 vcc_lo=1 vcc_hi=1"},
    {"gfx950", 64, "v_cmpx_gt_u32 vcc, 33, v0", "exec_lo=-1 exec_hi=1 vcc_hi=1"},
    {"gfx1201", 32, "s_mov_b32 vcc_lo, 9\nv_cmpx_gt_u32 3, v0", "exec_lo=7 vcc_lo=9"},
    {"gfx950", 64, "s_mov_b32 exec_hi, s9\nv_mov_b32 v1, 7", "v1.31=7 v1.32=?"},

    /* Between lanes. */
    {"gfx950", 64, "v_mbcnt_lo_u32_b32 v3, -1, 0\nv_mbcnt_hi_u32_b32 v4, -1, v3",
     "v3.31=31 v3.32=32 v3.40=32 v4.0=0 v4.31=31 v4.32=32 v4.63=63"},
    {"gfx950", 64, "v_mbcnt_lo_u32_b32 v3, 5, 1\nv_mbcnt_hi_u32_b32 v4, 6, 0",
     "v3.0=1 v3.2=2 v3.3=3 v4.3=0 v4.33=0 v4.34=1 v4.35=2"},
    {"gfx950", 64, EXEC(0, 12) "v_readfirstlane_b32 s0, v1\nv_readlane_b32 s1, v1, 3",
     "s0=134 s1=103"},
    {"gfx950", 64, EXEC(0, 0) "v_readfirstlane_b32 s0, v1\nv_writelane_b32 v2, 7, 40",
     "s0=100 v2.40=7 v2.8=208"},
    {"gfx1201", 32, "v_readlane_b32 s0, v1, 33\nv_writelane_b32 v2, 7, 40", "s0=101 v2.8=7"},
    {"gfx1201", 32, "v_readlane_b32 s0, v1, s9\nv_writelane_b32 v2, 7, s9", "s0=? v2.8=?"},
    {"gfx1201", 64,
     "s_mov_b32 s0, 0x87654321\ns_mov_b32 s1, 0x0fedcba9\nv_permlane16_b32 v2, v1, s0, s1\n"
     "v_permlanex16_b32 v1, v1, s0, s1",
     "v2.0=101 v2.8=109 v2.15=100 v2.31=116 v2.50=151 v1.0=117 v1.31=100 v1.32=149"},
    {"gfx1201", 32,
     EXEC(2, 0) "v_permlane16_b32 v2, v1, 0, 0\nv_permlane16_b32 v3, v1, 0, 0 op_sel:[1,0]\n"
                "v_permlane16_b32 v4, v1, 0, 0 op_sel:[0,1]",
     "v2.1=201 v3.1=100 v4.1=0"},
    {"gfx950", 64, EXEC(1, 0) "v_swap_b32 v1, v2", "v1.0=200 v2.0=100 v1.1=101 v2.1=201"},
    {"gfx950", 64, "v_permlane16_swap_b32 v1, v2",
     "v1.1=101 v1.17=201 v2.1=117 v2.17=217 v1.49=233 v2.33=149"},
    {"gfx950", 64, "v_permlane32_swap_b32 v1, v2", "v1.17=117 v1.49=217 v2.17=149 v2.49=249"},

    /* DPP. */
    {"gfx900", 64, DPP("quad_perm:[3,0,0,1]"), "v2.4=107 v2.5=104 v2.6=104 v2.63=161"},
    {"gfx900", 64, DPP("row_shl:3"), "v2.12=115 v2.13=213 v2.16=119"},
    {"gfx900", 64, DPP("row_shr:3"), "v2.18=218 v2.19=116"},
    {"gfx900", 64, DPP("row_shr:3 bound_ctrl:0"), "v2.18=0 v2.19=116"},
    {"gfx900", 64, DPP("row_ror:3"), "v2.18=131 v2.19=116"},
    {"gfx900", 64, DPP("wave_shl:1"), "v2.15=116 v2.63=263"},
    {"gfx900", 64, DPP("wave_rol:1"), "v2.15=116 v2.63=100"},
    {"gfx900", 64, DPP("wave_shr:1"), "v2.16=115 v2.0=200"},
    {"gfx900", 64, DPP("wave_ror:1"), "v2.16=115 v2.0=163"},
    {"gfx900", 64, DPP("row_mirror"), "v2.17=130"},
    {"gfx900", 64, DPP("row_half_mirror"), "v2.17=122 v2.24=131"},
    {"gfx900", 64, DPP("row_bcast:15"), "v2.15=? v2.16=115 v2.47=131 v2.63=147"},
    {"gfx900", 64, DPP("row_bcast:31 row_mask:0xc"), "v2.31=231 v2.32=131 v2.63=131"},
    {"gfx900", 64, DPP("row_mirror row_mask:2 bank_mask:4"),
     "v2.8=208 v2.23=223 v2.24=123 v2.28=228"},
    {"gfx950", 64, "v_mov_b64 v[4:5], v[0:1] row_newbcast:2", "v4.17=18 v5.17=118"},
    {"gfx1201", 32, DPP("row_share:2"), "v2.0=102 v2.31=118"},
    {"gfx1201", 32, DPP("row_xmask:5"), "v2.17=120"},
    {"gfx1201", 32, DPP("dpp8:[7,0,0,0,0,0,0,2]"), "v2.8=115 v2.9=108 v2.31=126"},
    {"gfx1201", 32, EXEC(2, 0) DPP("row_shr:1"), "v2.1=201 v2.2=202"},
    {"gfx1201", 32, EXEC(2, 0) DPP("row_shr:1 bound_ctrl:1"), "v2.1=0 v2.2=202"},
    {"gfx1201", 32, EXEC(2, 0) DPP("row_shr:1 fi:1"), "v2.1=100"},
    {"gfx1201", 32, EXEC(2, 0) DPP("dpp8:[0,0,0,0,0,0,0,0]"), "v2.1=0"},
    {"gfx1201", 32, EXEC(2, 0) DPP("dpp8:[0,0,0,0,0,0,0,0] fi:1"), "v2.1=100"},
    {"gfx1201", 32, "v_sub_nc_u32 v3, v1, v0 row_shr:1 bound_ctrl:1", "v3.5=99 v3.16=-16"},
    {"gfx1201", 32, "v_cmp_gt_u32 vcc_lo, v0, v0 row_xmask:1", "vcc_lo=0x55555555"},
    {"gfx1201", 32, "v_cmp_gt_u32 vcc_lo, v0, v0 row_shl:1", "vcc_lo=?"},
    {"gfx900", 64, "v_subrev_u32 v3, v1, v0 row_mirror", "v3.5=?"},

    /* SDWA. */
    {"gfx900", 64, SDWA("v_mov_b32 v2, sext(v1) src0_sel:BYTE_1"), "v2.0=0xffffffa3"},
    {"gfx900", 64, SDWA("v_add_u32 v2, v1, sext(v2) src0_sel:WORD_1 src1_sel:BYTE_3"),
     "v2.0=0x81a3"},
    {"gfx900", 64, SDWA("v_mov_b32 v2, v1 dst_sel:BYTE_2"), "v2.0=0x11b43344"},
    {"gfx900", 64, SDWA("v_mov_b32 v2, v1 dst_sel:BYTE_1 dst_unused:UNUSED_PAD"), "v2.0=0xb400"},
    {"gfx900", 64, SDWA("v_mov_b32 v2, v1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT"),
     "v2.0=0xffffb400"},
    {"gfx900", 64, SDWA("v_mov_b32 v2, v1 dst_sel:WORD_1 dst_unused:UNUSED_SEXT"),
     "v2.0=0xa3b40000"},
    {"gfx900", 64, SDWA("v_mov_b32 v9, v1 dst_sel:WORD_0"), "v9.0=?"},

    /* 16 bits. Most results clear the high half on gfx9; later ones keep the other half. */
    {"gfx900", 64, HALVES("v_add_u16 v5, v3, v4\nv_sub_u16 v6, v4, v3\nv_subrev_u16 v7, v4, v3"),
     "v5.0=3 v6.0=7 v7.0=0xfff9"},
    {"gfx900", 64, HALVES("v_mul_lo_u16 v5, v3, v4\nv_min_u16 v6, v3, v4\nv_max_u16 v7, v3, v4"),
     "v5.0=0xfff6 v6.0=5 v7.0=0xfffe"},
    {"gfx900", 64,
     HALVES("v_lshlrev_b16 v5, 17, v3\nv_lshrrev_b16 v6, 17, v3\nv_ashrrev_i16 v7, 17, v3"),
     "v5.0=0xfffc v6.0=0x7fff v7.0=0xffff"},
    {"gfx900", 64,
     HALVES("v_mad_u32_u16 v6, v3, v4, v5\nv_mad_i32_i16 v7, v3, v4, v5 op_sel:[0,1,0,0]"),
     "v6.0=0x11162218 v7.0=0x1111221e"},
    {"gfx900", 64, HALVES("v_mad_u16 v5, v3, v4, v4 op_sel:[1,0,1,1]"), "v5.0=0x80112222"},
    {"gfx900", 64, HALVES("v_mad_u16 v5, v4, v4, v3\nv_mad_legacy_u16 v4, v4, v4, v3"),
     "v5.0=0x11110017 v4.0=23"},
    {"gfx900", 64, HALVES("v_add_i16 v5, v3, v4"), "v5.0=0x11110003"},
    {"gfx900", 64, HALVES("v_sub_i16 v5, v4, v3 op_sel:[1,0,1]"), "v5.0=0x42222"},
    {"gfx900", 64, HALVES("v_add_u16 v5, v3, v4 dst_sel:WORD_1 src0_sel:WORD_1 src1_sel:BYTE_2"),
     "v5.0=0x80052222"},
    {"gfx900", 64,
     HALVES("v_add_u16 v5, sext(v3), v4 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_3"),
     "v5.0=0xff85"},
    {"gfx1030", 32, HALVES("v_add_nc_u16 v5, v3, v4"), "v5.0=0x11110003"},
    {"gfx1100", 32, HALVES("v_mov_b16 v5.h, v3.l\nv_not_b16 v4.l, v3.h"),
     "v5.0=0xfffe2222 v4.0=0x27ffc"},
    {"gfx1100", 32, HALVES("v_and_b16 v5.l, v3.h, v4.l\nv_or_b16 v5.h, v3.h, v4.l"),
     "v5.0=0x80070001"},
    {"gfx1100", 32, HALVES("v_xor_b16 v5.l, v3.l, v4.h\nv_mad_u16 v5.h, v4.h, v4.l, v3.h"),
     "v5.0=0x800dfffc"},
    {"gfx1100", 32, HALVES("v_add_nc_u16 v5, v3, v4 op_sel:[1,0,1]"), "v5.0=0x80082222"},
    {"gfx1100", 32, HALVES("s_mov_b32 s0, 1\nv_cndmask_b16 v5.h, v4.l, v3.h, s0"),
     "v5.0=0x80032222 v5.1=0x52222"},
    {"gfx1100", 32, HALVES("v_cmp_gt_u16 s0, v4.h, v0.l"), "s0=3"},
    {"gfx1250", 32, HALVES("v_bitop3_b16 v5, v3, v4, v5 bitop3:0x96"), "v5.0=0x1111ddd9"},
    {"gfx900", 64, COMPARE_HALVES("eq"), "s0=2 s2=2"},
    {"gfx900", 64, COMPARE_HALVES("ne"), "s0=5 s2=5"},
    {"gfx900", 64, COMPARE_HALVES("lt"), "s0=0 s2=1"},
    {"gfx900", 64, COMPARE_HALVES("le"), "s0=2 s2=3"},
    {"gfx900", 64, COMPARE_HALVES("gt"), "s0=5 s2=4"},
    {"gfx900", 64, COMPARE_HALVES("ge"), "s0=7 s2=6"},

    /* Registers that are known in part. */
    {"gfx1100", 32,
     "v_mov_b16 v9.l, v1.l\nv_and_b32 v3, 0xffff, v9\nv_and_b32 v4, 0x1ffff, v9\n"
     "v_mov_b16 v2.l, v9.h",
     "v9.1=? v3.1=101 v4.1=? v2.1=?"},
    {"gfx1100", 32, "v_mov_b16 v9.h, v0.l\nv_mov_b16 v9.l, v1.l", "v9.1=0x10065"},
    {"gfx950", 64, "v_mov_b64 v[4:5], v[2:3]\ns_mov_b32 s1, 7\nv_mov_b64 v[6:7], s[0:1]",
     "v4.1=201 v5.1=? v6.1=? v7.1=7"},

    /* The steps of a division. Conversions round to even one way, and saturate the other. */
    {"gfx950", 64, "v_cvt_f32_u32 v3, v0\nv_cvt_f32_u32 v4, -1\nv_cvt_f32_u32 v5, 0x1000001",
     "v3.3=0x40400000 v4.0=0x4f800000 v5.0=0x4b800000"},
    {"gfx950", 64,
     "v_cvt_u32_f32 v3, 0x403fffff\nv_cvt_u32_f32 v4, 0x4f800000\nv_cvt_u32_f32 v5, 0xc0400000\n"
     "v_cvt_u32_f32 v6, 0x7fc00000",
     "v3.0=2 v4.0=-1 v5.0=0 v6.0=0"},
    {"gfx950", 64, "v_cvt_f32_u32 v3, v0\nv_rcp_iflag_f32 v3, v3\nv_mul_f32 v4, 0x4f7ffffe, v3",
     "v3.0=0x7f800000 v3.4=0x3e800000 v4.4=0x4e7ffffe"},
    {"gfx1201", 32,
     "s_cvt_f32_u32 s0, 8\nv_s_rcp_f32 s1, s0\ns_mul_f32 s2, s1, 0x42200000\ns_cvt_u32_f32 s3, s2",
     "s0=0x41000000 s1=0x3e000000 s3=5"},

    /* ds_bpermute counts in bytes. On gfx10 and gfx11 it stays within 32 lanes. */
    {"gfx950", 64, "ds_bpermute_b32 v3, v2, v1 offset:8", "v3.0=152 v3.5=153 v3.48=100"},
    {"gfx1030", 64, "ds_bpermute_b32 v3, v2, v1", "v3.0=118 v3.40=160"},
    {"gfx1201", 64, "ds_bpermute_b32 v3, v2, v1", "v3.0=150 v3.56=100"},
    {"gfx950", 64, EXEC(0x11, 0) "ds_bpermute_b32 v2, v0, v1", "v2.0=100 v2.4=0 v2.1=201"},

    /* EXEC is known again after a test of unknown data, but not what was written under it. */
    {"gfx950", 64, IF_UNKNOWN, "exec_lo=? v3.0=?"},
    {"gfx950", 64, EXEC(5, 0) IF_UNKNOWN END_IF, "exec_lo=5 exec_hi=0 v3.0=?"},

    /* A pair reads before it writes, and each half has its own meaning. */
    {"gfx1201", 32, "v_dual_mov_b32 v1, v2 :: v_dual_mov_b32 v2, v1", "v1.0=200 v2.0=100"},
    {"gfx1201", 32,
     "s_mov_b32 vcc_lo, 1\nv_dual_cndmask_b32 v3, v1, v2 :: v_dual_add_f32 v4, v0, v0",
     "v3.0=200 v3.1=101 v4.0=?"},

    /* No guesses. */
    {"gfx950", 64, "v_add_f32 v1, v1, v2\nds_read_b32 v2, v0", "v1.0=? v2.0=?"},
    {"gfx950", 64, "v_cndmask_b32 v3, v1, -v2, exec\nv_mad_u32_u24 v4, v0, v0, v0 clamp",
     "v3.0=? v4.0=?"},
    {"gfx900", 64, HALVES("v_add_u16 v5, v3, v4 clamp\nv_mul_f32 v6, -v4, v4"), "v5.0=? v6.0=?"},
    {"gfx950", 64, "v_cndmask_b32 v3, v9, v2, exec\nv_cndmask_b32 v4, v2, v9, exec",
     "v3.0=200 v4.0=?"},
};

/* For a wave that guesses. A value holds for as long as only the lanes that wrote it are active. */
static const struct example guessed_examples[] = {
    {"gfx950", 64, EXEC(5, 0) IF_UNKNOWN ELSE END_IF, "exec_lo=5 exec_hi=0"},
    {"gfx950", 64, IF_UNKNOWN "v_add_u32 v4, v3, v0", "exec_lo=? v4.2=9"},
    {"gfx950", 64, IF_UNKNOWN ELSE "v_add_u32 v4, v3, v0", "v4.2=?"},
    {"gfx950", 64, IF_UNKNOWN END_IF "v_add_u32 v4, v3, v0", "v4.2=?"},
    {"gfx950", 64, IF_UNKNOWN ELSE "v_mov_b32 v3, 8\n" END_IF "v_add_u32 v4, v3, v0", "v4.2=?"},
    {"gfx950", 64,
     IF_UNKNOWN "v_cmp_eq_u32 vcc, 0, v8\ns_and_saveexec_b64 s[2:3], vcc\n"
                "s_or_b64 exec, exec, s[2:3]\n" ELSE END_IF,
     "exec_lo=-1 exec_hi=-1"},
};

static struct wave *numbered_wave(unsigned size)
{
    struct wave *wave = wave_new(size);
    for (unsigned reg = 0; reg < 3; reg++) {
        wave->vectors[reg].known = UINT64_MAX;
        for (unsigned lane = 0; lane < size; lane++)
            wave->vectors[reg].values[lane] = 100 * reg + lane;
    }
    return wave;
}

/* In hexadecimal, or `?`. */
static const char *value_named(const struct wave *wave, struct span name)
{
    for (unsigned reg = 0; reg <= REG_SCC; reg++)
        if (span_is(name, reg_name(test_arena(), reg, 1, HALF_BOTH)))
            return wave->scalars[reg].known == UINT32_MAX
                       ? test_printf("%#x", wave->scalars[reg].value)
                       : "?";
    cr_assert_eq(*name.data, 'v');
    char *dot;
    const struct lanes *lanes = &wave->vectors[strtoul(name.data + 1, &dot, 10)];
    cr_assert_eq(*dot, '.');
    unsigned long lane = strtoul(dot + 1, NULL, 10);
    return lanes->known >> lane & 1 ? test_printf("%#x", lanes->values[lane]) : "?";
}

static void try_example(const struct example *example, bool guesses, bool *rows)
{
    const struct program *program =
        waves_read(example->processor, example->wave_size, example->code);
    struct wave *wave = numbered_wave(example->wave_size);
    wave->guesses = guesses;
    cr_assert(wave_run(wave, program, program->functions.items, rows));
    for (const char *at = example->expected; *at; at += strcspn(at, " "), at += *at == ' ') {
        struct span name = {at, strcspn(at, "=")};
        const char *value = at + name.length + 1, *got = value_named(wave, name);
        const char *wanted =
            *value == '?' ? "?" : test_printf("%#x", (uint32_t)strtoll(value, NULL, 0));
        cr_expect(!strcmp(got, wanted), "%s\ngives %.*s=%s, not %s", example->code,
                  (int)name.length, at, got, wanted);
    }
}

Test(lanes, examples_hold_and_cover_the_rows_that_llc_does_not)
{
    bool *rows = ARENA_NEW(test_arena(), bool, semantics_count);
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        try_example(&examples[i], false, rows);
    for (size_t i = 0; i < COUNT_OF(guessed_examples); i++)
        try_example(&guessed_examples[i], true, rows);
    for (const char *at = expression_mnemonics; *at; at += strcspn(at, " ") + 1)
        rows[row_named((struct span){at, strcspn(at, " ")})] = true;
    for (unsigned i = 0; i < semantics_count; i++)
        cr_expect(rows[i], "nothing tests %s",
                  semantics_table[i].names ? semantics_table[i].names
                                           : semantics_table[i].wide_names);
}

static void expect_balanced(const uint8_t *terms, unsigned row)
{
    unsigned depth = 0;
    for (const uint8_t *term = terms; term && *term; term++) {
        cr_assert_geq(depth, term_arity(*term), "row %u", row);
        depth = depth - term_arity(*term) + 1;
        cr_assert_leq(depth, MAX_TERM_DEPTH, "row %u", row);
    }
    cr_expect_eq(depth, terms != NULL, "row %u", row);
}

Test(lanes, every_expression_fits_the_stack)
{
    for (unsigned i = 0; i < semantics_count; i++) {
        expect_balanced(semantics_table[i].result, i);
        expect_balanced(semantics_table[i].flag, i);
        expect_balanced(semantics_table[i].clamped, i);
    }
}

/* llc makes one lane add the wave's total, and finds what each lane would have got by a scan. */
static const char atomic_sum[] =
    "define amdgpu_cs float @f(i32 %value) {\n"
    "  %old = atomicrmw add ptr addrspace(3) null, i32 %value monotonic\n"
    "  %bits = bitcast i32 %old to float\n"
    "  ret float %bits\n}\n";

static void try_scan(const struct program *program, unsigned size, uint64_t exec,
                     struct random *random)
{
    const uint32_t in_memory = 1000;
    struct wave *wave = wave_new(size);
    uint32_t wanted[MAX_LANES], total = 0;
    for (unsigned half = 0; half < 2; half++)
        wave_set_scalar(wave, REG_EXEC + half, (uint32_t)(exec >> 32 * half));
    wave->vectors[0].known = exec;
    FOR_EACH_BIT(lane, exec) {
        wanted[lane] = in_memory + total;
        total += wave->vectors[0].values[lane] = (uint32_t)random_next(random);
    }
    struct function before = program->functions.items[0], after = before;
    for (before.end = 0; !(program->insns.items[before.end].traits & T_ATOMIC);)
        before.end++;
    after.first = before.end + 1;
    const struct insn *atomic = &program->insns.items[before.end];
    bool *rows = ARENA_NEW(test_arena(), bool, semantics_count);
    unsigned leader = (unsigned)__builtin_ctzll(exec);

    cr_assert(wave_run(wave, program, &before, rows));
    const struct lanes *data =
        &wave->vectors[program_operand(program, atomic, ROLE_DATA)->first - REG_VGPR];
    cr_assert(data->known >> leader & 1 && data->values[leader] == total, "%s",
              before.target.processor->name);
    struct lanes *old =
        &wave->vectors[program_operand(program, atomic, ROLE_DST)->first - REG_VGPR];
    *old = (struct lanes){.known = BIT(leader)};
    old->values[leader] = in_memory;
    cr_assert(wave_run(wave, program, &after, rows));
    FOR_EACH_BIT(lane, exec)
        cr_assert(wave->vectors[0].known >> lane & 1 &&
                      wave->vectors[0].values[lane] == wanted[lane],
                  "%s, lane %u", before.target.processor->name, (unsigned)lane);
}

Test(lanes, llc_scans_a_wave_by_dpp)
{
    static const struct {
        const char *processor;
        unsigned size;
    } waves[] = {{"gfx803", 64},  {"gfx950", 64},  {"gfx1030", 32}, {"gfx1030", 64},
                 {"gfx1201", 32}, {"gfx1201", 64}, {"gfx1250", 32}};
    require_program(LLVM("llc"));
    struct random random = {1};
    for (size_t i = 0; i < COUNT_OF(waves); i++) {
        const char *assembly = TOOL(
            LLVM("llc"), "-mtriple=amdgcn", test_printf("-mcpu=%s", waves[i].processor),
            test_printf("-mattr=+wavefrontsize%u", waves[i].size),
            "-amdgpu-atomic-optimizer-strategy=DPP", "-o", "-", scratch_file("in.ll", atomic_sum));
        cr_assert_not_null(strstr(assembly, "row_shr:8"));
        const struct program *program = waves_read(waves[i].processor, waves[i].size, assembly);
        uint64_t all = UINT64_MAX >> (MAX_LANES - waves[i].size);
        for (unsigned round = 0; round < 8; round++)
            try_scan(program, waves[i].size, round ? all & random_next(&random) : all, &random);
    }
}
