/* Each known fault is named in a compiler's code, and not in its near miss or in code by hand. */
#include <criterion/criterion.h>

#include "tests/support/binaries.h"
#include "tests/support/checking.h"

#define FIVE(line) line line line line line
#define SMEM "s_load_dword s8, s[0:1], 0\n"
#define LONG_MFMA "v_mfma_f32_32x32x4_2b_f16 v[0:31], v[40:41], v[42:43], v[0:31]\n"
#define WMMA "v_wmma_f32_16x16x32_f16 v[0:7], v[8:15], v[16:23], v[0:7]\n"
#define FILLER "s_mov_b32 s9, 0\n"
#define READ "v_mov_b32 v50, v0\n"
#define WRITE_BACK "buffer_wbl2 sc1\nglobal_store_dword v0, v1, s[6:7] sc1\n"
#define EXPERT "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2\n"
#define LDS_THEN_BRANCH "ds_write_b32 v0, v1\ns_cbranch_scc1 .L\n.L:\n"
#define STORE "global_store_dword v[2:3], v1, off\n"
#define WIDE_STORE(offset) "buffer_store_dwordx4 v[0:3], off, s[0:3], " offset "\nv_mov_b32 v0, 0\n"
#define F32_MFMA "v_mfma_f32_16x16x4_f32 v[0:3], v40, v41, 0\n"
#define XDL_MFMA(c) "v_mfma_f32_16x16x16_f16 v[8:11], v[40:41], v[42:43], " c "\n"
#define DGEMM "v_mfma_f64_16x16x4_f64 v[0:7], v[40:41], v[42:43], 0\n"
#define CDNA2_MFMA "v_mfma_f32_16x16x16f16 v[8:11], v[40:41], v[42:43], v[0:3]\n"
#define OVERWRITE "v_mov_b32 v0, 0\n"
#define CLAUSE(second) "s_clause 1\nglobal_load_dword v4, v[2:3], off\n" second "\n"
#define NSA "image_sample_d v0, [v2, v4, v6, v8, v10, v12], s[0:7], s[8:11] dmask:1 dim:2D\n"
#define CARRY_LOOP(mask)                                                                           \
    "s_mov_b64 s[0:1], exec\n.L:\n" mask "\nv_lshrrev_b32 v0, 1, v0\n"                             \
    "v_cmpx_lt_u32 vcc, 3, v0\ns_cbranch_execnz .L\ns_mov_b64 exec, s[0:1]\n"                      \
    "v_addc_co_u32 v2, vcc, 0, v2, s[2:3]\n"
#define DOT "v_dot2_f32_f16 v0, v1, v2, v3\n"

static const struct {
    const char *target, *rule, *fault, *code;
    const char *near_miss; /* NULL where the finding is its own sign. */
} cases[] = {
    {"gfx942", "memory/unawaited-write-back", "buffer_wbl2",
     LOAD "s_waitcnt vmcnt(0)\n.L:\n" WRITE_BACK,
     LOAD "s_cbranch_scc1 .L\ns_waitcnt vmcnt(0)\n.L:\n" WRITE_BACK},
    {"gfx942", "memory/unawaited-write-back", "buffer_wbl2",
     STORE "buffer_wbl2 sc1\ns_waitcnt vmcnt(0)\n" WRITE_BACK,
     "buffer_wbl2 sc1\ns_waitcnt vmcnt(0)\n" WRITE_BACK},
    {"gfx942", "memory/unawaited-write-back", "buffer_wbl2",
     ".rept 2000\n" FILLER ".endr\n" WRITE_BACK, ".rept 3000\n" FILLER ".endr\n" WRITE_BACK},
    {"gfx942", "hazard/wide-store-data-war", "SGPR offset", WIDE_STORE("s4"), WIDE_STORE("0")},
    {"gfx942", "hazard/dot-result-read", "dot product",
     DOT "v_mfma_f32_4x4x1_16b_f32 a[0:3], v0, v1, a[0:3]\n", DOT READ},
    {"gfx950", "hazard/mfma-result-read", "19 instructions",
     LONG_MFMA FIVE(FILLER FILLER FILLER) FILLER FILLER FILLER FILLER READ,
     LONG_MFMA "s_nop 15\ns_nop 2\n" READ},
    {"gfx9-4-generic", "hazard/mfma-result-read", "gfx9-4-generic",
     LONG_MFMA "s_nop 15\ns_nop 2\n" READ, LONG_MFMA "s_nop 15\n" READ},
    {"gfx900:xnack+", "hazard/smem-soft-clause", "only 5",
     "s_load_dword s7, s[2:3], 0\n" FIVE(SMEM) "s_load_dword s2, s[0:1], 0\n",
     "s_load_dword s7, s[2:3], 0\ns_load_dword s2, s[0:1], 0\n"},
    {"gfx900", "hazard/", "both branches",
     "v_readfirstlane_b32 s0, v0\ns_nop 2\ns_cbranch_scc1 .L\ns_branch .M\n.L:\n"
     "global_load_dword v1, v0, s[0:1]\n.M:\n",
     "v_readfirstlane_b32 s0, v0\ns_nop 1\ns_cbranch_scc1 .L\ns_branch .M\n.L:\n"
     "global_load_dword v1, v0, s[0:1]\n.M:\n"},
    {"gfx1010:xnack-", "hazard/lds-branch-vmem-war", "s_clause",
     LDS_THEN_BRANCH "s_clause 1\n" STORE STORE, LDS_THEN_BRANCH STORE},
    {"gfx1010:xnack-", "hazard/vmem-sgpr-war", "load to LDS",
     "global_store_dword v0, v1, s[8:9]\nbuffer_load_dword off, s[0:3], 0 lds\n" FILLER,
     "global_store_dword v0, v1, s[8:9]\n" FILLER},
    {"gfx1250", "hazard/wmma-coexec-valu", "transcendental", WMMA "v_exp_f32 v50, v0\n", WMMA READ},
    {"gfx1250", "hazard/trans-coexec", "VOPD",
     "v_exp_f32 v1, v0\nv_dual_mov_b32 v0, 0 :: v_dual_mov_b32 v3, 0\n",
     "v_exp_f32 v1, v0\nv_mov_b32 v0, 0\n"},
    {"gfx1200", "hazard/expert-valu-memory", "yet to read",
     EXPERT "v_mov_b32 v1, v4\nglobal_load_b32 v4, v[2:3], off\n",
     EXPERT "v_mov_b32 v2, 0\nv_mov_b32 v1, v4\nglobal_load_b32 v4, v[2:3], off\n"},
    {"gfx1200", "hazard/expert-memory-source", "vm_vsrc",
     EXPERT "global_store_b32 v[2:3], v1, off\ns_wait_dscnt 0\nv_mov_b32 v1, 0\n",
     EXPERT "global_store_b32 v[2:3], v1, off\nv_mov_b32 v1, 0\n"},
    {"gfx900:xnack-", "wait/write-before-load", "flat load",
     "flat_load_dword v4, v[2:3]\ns_waitcnt lgkmcnt(0)\n"
     "image_sample v4, v0, s[0:7], s[8:11] dmask:1\n",
     "flat_load_dword v4, v[2:3]\nimage_sample v4, v0, s[0:7], s[8:11] dmask:1\n"},
    {"gfx942", "hazard/dot-result-waw", "dot product", DOT F32_MFMA, DOT OVERWRITE},
    {"gfx942", "hazard/mfma-srcc-overlap", "f32 MFMA", F32_MFMA XDL_MFMA("v[2:5]"),
     XDL_MFMA("0") XDL_MFMA("v[10:13]")},
    {"gfx950", "hazard/mfma-result-waw", "11 wait states", DGEMM "s_nop 10\n" OVERWRITE,
     DGEMM "s_nop 9\n" OVERWRITE},
    {"gfx90a", "hazard/mfma-srcc-long-war", "CDNA2", CDNA2_MFMA "s_nop 6\n" OVERWRITE, NULL},
    {"gfx942", "hazard/dst-sel-forwarding", "mixhi", "v_fma_mixhi_f16 v0, v1, v2, v3\n" READ,
     "v_mov_b32_sdwa v0, v1 dst_sel:WORD_1\n" READ},
    {"gfx1030", "hazard/clause-mixed", "atomics",
     CLAUSE("global_atomic_swap v5, v[2:3], v1, off glc"),
     CLAUSE("global_store_dword v[2:3], v1, off")},
    {"gfx1251", "hazard/wmma-coexec-valu", "gfx1251", WMMA FIVE("v_nop\n") READ,
     WMMA "v_nop\n" READ},
    {"gfx1250", "hazard/getreg-wait-idle", "scratch base",
     READ "s_getreg_b32 s0, hwreg(HW_REG_WAVE_SCRATCH_BASE_LO)\n",
     READ "s_getreg_b32 s0, hwreg(HW_REG_WAVE_STATUS)\n"},
    {"gfx900", "flow/mask-after-divergent-loop", "carry",
     CARRY_LOOP("v_add_co_u32 v1, s[2:3], v0, v0"), CARRY_LOOP("v_cmp_eq_u32 s[2:3], 5, v0")},
    {"gfx942", "hazard/mfma-srcc-unforwarded", "any two", F32_MFMA XDL_MFMA("v[0:3]"), NULL},
    {"gfx700", "hazard/gfx6-m0-sendmsg", "from gfx8", "s_mov_b32 m0, 0\ns_ttracedata\n", NULL},
    {"gfx600", "hazard/interp-readlane", "not know",
     "v_interp_mov_f32 v0, p0, attr0.x\nv_readfirstlane_b32 s0, v0\n", NULL},
    {"gfx900", "hazard/setreg-vskip-vector", "not know",
     "s_setreg_b32 hwreg(HW_REG_MODE), s0\n" READ, NULL},
    {"gfx1030", "hazard/nsa-exec", "not know", "s_mov_b32 exec_lo, s20\n" NSA, NULL},
    {"gfx1010", "hazard/nsa-writelane", "not know", "v_writelane_b32 v1, s20, 0\n" NSA, NULL},
    {"gfx1030 wave=64", "hazard/wave64-sgpr-overwrite", "wave64", "v_cmp_eq_u32 s[0:1], s0, v0\n",
     NULL},
    {"gfx1200", "hazard/vopd-x-overwrites-y", "first half",
     "v_dual_mov_b32 v1, 0 :: v_dual_and_b32 v0, 1, v1\n", NULL},
    {"gfx1250", "hazard/vopd-last-vgpr", "not know",
     "v_dual_mul_f64 v[0:1], v[4:5], v[8:9] :: v_dual_add_f32 v2, v31, v6\n", NULL},
    {"gfx1250", "hazard/wmma-srcc-war", "WMMA's C",
     "v_wmma_f32_16x16x32_f16 v[24:31], v[8:15], v[16:23], v[0:7]\n" OVERWRITE, NULL},
    {"gfx1250", "hazard/double-coexec-wmma", "not know", "v_fma_f64 v[8:9], 0, v[40:41], 0\n" WMMA,
     NULL},
    {"gfx1250", "hazard/perm-pk16", "not know", "v_perm_pk16_b4_u4 v[0:1], v4, v5, v[6:7]\n", NULL},
    {"gfx1250", "memory/unawaited-invalidate", "global_inv",
     "global_inv scope:SCOPE_DEV\nglobal_load_b32 v4, v[2:3], off\n", NULL},
    {"gfx1250", "memory/early-write-back", "global_wb",
     "global_store_b32 v[2:3], v1, off\nglobal_wb scope:SCOPE_DEV\n", NULL},
};

/* Of the first finding of that rule, which there must be. */
static const char *fault_in(size_t index, const char *author, const char *code)
{
    struct report report;
    const char *text =
        test_printf("; wavelint: target=%s\n%s\n%s" END, cases[index].target, author, code);
    check_text(text, STRINGS(STRICTLY), &report);
    const char *fault = NULL;
    FOR_EACH(const struct diagnostic, diagnostic, &report.diagnostics)
        if (!fault && strstr(diagnostic->rule->id, cases[index].rule))
            fault = test_printf("%s", diagnostic->llvm_fault ? diagnostic->llvm_fault : "");
    cr_expect_not_null(fault, "%s%s", text, describe_report(&report));
    report_free(&report);
    return fault ? fault : "";
}

Test(llvm_faults, are_claimed_only_on_their_signs)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_in(fault_in(i, "; %bb.0:", cases[i].code), cases[i].fault);
        if (cases[i].near_miss)
            cr_expect_str_empty(fault_in(i, "; %bb.0:", cases[i].near_miss), "%s", cases[i].fault);
        cr_expect_str_empty(fault_in(i, "", cases[i].code), "%s", cases[i].fault);
        cr_expect_str_empty(fault_in(i, ";;#ASMSTART", cases[i].code), "%s", cases[i].fault);
    }
}

Test(llvm_faults, are_told_to_people)
{
    scratch_file("k.s", "; wavelint: target=gfx942\n; %bb.0:\n" WRITE_BACK END);
    expect_in(RUN_WAVELINT("check", "k.s").out, "= known fault: LLVM 22 drops the wait");
    const char *log = RUN_WAVELINT("check", "--format=sarif", "k.s").out;
    expect_in(log, "\\nKnown fault: LLVM 22 drops the wait");
    expect_in(log, "\"llvm_fault\":\"LLVM 22 drops the wait");
}
