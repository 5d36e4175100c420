/* The rules on what divergence does to values. */
#include "checks/divergence/divergence.h"

#include "checks/checks.h"

const struct rule scalar_after_loop_rule = {
    .id = "flow/scalar-after-divergent-loop",
    .severity = SEVERITY_WARNING,
    .families = GFX_ALL,
    .summary = "Lanes use a scalar that a loop went on changing after they had left it",
    .explanation =
        "A wave has one copy of a scalar register, and runs a loop until its last lane leaves. A "
        "lane that left earlier then sees the value of the last trip, not that of its own. Copy "
        "the scalar to a VGPR inside the loop, and use the copy afterwards. This is a warning "
        "because the code may mean the wave's last value, or the data may let all lanes leave "
        "together.",
    .source = "LLVM 22, ConvergenceAndUniformity.rst, \"Temporal Divergence\"",
    .example_target = "gfx900:xnack-",
    .example = "s_mov_b64 s[0:1], exec\n"
               "s_mov_b32 s2, 0\n"
               "trip:\n"
               "s_add_i32 s2, s2, 1\n"
               "+v_mov_b32 v1, s2\n"
               "v_cmpx_lt_u32 vcc, s2, v0\n"
               "s_cbranch_execnz trip\n"
               "s_mov_b64 exec, s[0:1]\n"
               "-v_mov_b32 v1, s2\n"
               "s_endpgm\n",
};

const struct rule mask_after_loop_rule = {
    .id = "flow/mask-after-divergent-loop",
    .severity = SEVERITY_WARNING,
    .families = GFX_ALL,
    .summary = "Lanes use a mask that a loop went on overwriting after they had left it",
    .explanation =
        "A compare writes 0 for every inactive lane. So after a loop that lanes leave one by one, "
        "its mask holds only lanes of the last trip. Merge each trip's result into the mask, as "
        "`(old & ~exec) | new`, or keep it in a VGPR. This is a warning because the data may let "
        "all lanes leave together.",
    .source = "AMD's ISA manuals, \"VCC and VCCZ\"; LLVM 22, SILowerI1Copies.cpp",
    .example_target = "gfx900:xnack-",
    .example = "s_mov_b64 s[0:1], exec\n"
               "trip:\n"
               "-v_cmp_eq_u32 s[2:3], 5, v0\n"
               "+v_cmp_eq_u32 vcc, 5, v0\n"
               "+s_andn2_b64 s[2:3], s[2:3], exec\n"
               "+s_or_b64 s[2:3], s[2:3], vcc\n"
               "v_lshrrev_b32 v0, 1, v0\n"
               "v_cmpx_lt_u32 vcc, 3, v0\n"
               "s_cbranch_execnz trip\n"
               "s_mov_b64 exec, s[0:1]\n"
               "v_cndmask_b32 v1, 0, 1, s[2:3]\n"
               "s_endpgm\n",
};

const struct rule empty_exec_rule = {
    .id = "flow/empty-exec",
    .severity = SEVERITY_ERROR,
    .families = GFX_ALL,
    .summary = "A vector instruction runs only while EXEC is empty",
    .explanation =
        "With no lane active, a vector instruction does nothing: a spill stores no value and a "
        "reload restores none. EXEC is empty where a waterfall or another divergent loop ends, "
        "until it is restored. Move the instruction below the restore. For anything but a spill "
        "or reload this is a warning, since nothing may need the work.",
    .source = "AMD's ISA manuals, \"EXECute Mask\"",
    .example_target = "gfx942:xnack-",
    .example = "s_mov_b64 s[0:1], exec\n"
               "trip:\n"
               "v_lshrrev_b32 v0, 1, v0\n"
               "v_cmp_eq_u32 vcc, 0, v0\n"
               "s_andn2_b64 exec, exec, vcc\n"
               "s_cbranch_execnz trip\n"
               "-scratch_store_dword off, v1, off\n"
               "s_mov_b64 exec, s[0:1]\n"
               "+scratch_store_dword off, v1, off\n"
               "s_endpgm\n",
};

const struct rule spill_before_join_rule = {
    .id = "flow/spill-before-join",
    .severity = SEVERITY_WARNING,
    .families = GFX_ALL,
    .summary = "A spill, reload or copy stands where a branch ends, above the restore of EXEC",
    .explanation =
        "Between the label that `s_cbranch_execz` skips to and the restore of EXEC, only the "
        "branch's own lanes are active, or none. A value that is moved there and used after the "
        "restore is lost for all other lanes. Move the instruction below the restore. This is a "
        "warning because the other lanes may not need the value.",
    .source = "AMD's ISA manuals, \"EXECute Mask\"; LLVM 22, SIInstrInfo::isBasicBlockPrologue",
    .example_target = "gfx942:xnack-",
    .example = "v_cmp_gt_u32 vcc, 7, v0\n"
               "s_and_saveexec_b64 s[0:1], vcc\n"
               "s_cbranch_execz join\n"
               "v_mov_b32 v2, 0\n"
               "join:\n"
               "-scratch_store_dword off, v1, off\n"
               "s_or_b64 exec, exec, s[0:1]\n"
               "+scratch_store_dword off, v1, off\n"
               "scratch_load_dword v3, off, off\n"
               "s_endpgm\n",
};

const struct rule *divergence_rule_at(size_t index)
{
    static const struct rule *const rules[] = {&scalar_after_loop_rule, &mask_after_loop_rule,
                                               &empty_exec_rule, &spill_before_join_rule};
    return index < COUNT_OF(rules) ? rules[index] : NULL;
}

void check_divergence(const struct analysis *analysis)
{
    if (!(analysis->traits & T_WRITES_EXEC) && !analysis_has_op(analysis, OP_S_CBRANCH_EXECZ) &&
        !analysis_has_op(analysis, OP_S_CBRANCH_EXECNZ))
        return;
    /* Not the flow's, which would stay in memory while the other families report. */
    const struct masks masks = masks_of(analysis->scratch, analysis->program, analysis->function,
                                        &analysis->flow->lane_graph);
    if (!masks.slot_count)
        return;
    check_empty_exec(analysis, &masks);
    check_early_spills(analysis, &masks);
    check_stale_uses(analysis, find_stale_regs(analysis, &masks));
}
