/* Where GCC and ACO pad more than the manuals ask, gfx6 to gfx9. */
#include "checks/hazard/gcn.h"

static bool reads_late(const struct analysis *analysis, const struct insn *insn)
{
    return target_in(analysis->target, GFX942_UP) || has_wide_data(analysis, insn);
}

/* A load into wide data has a warning of its own. */
static unsigned store_source_distance(const struct hazard_pair *pair)
{
    if (pair->reg_count > 2 && !(pair->second->traits & T_VALU))
        return 0;
    return pair->second->traits & T_VALU && target_in(pair->analysis->target, GFX942_UP) ? 2 : 1;
}

/* With XNACK, `hazard/smem-soft-clause` reports an atomic, and a store after a load. */
static unsigned scalar_store_distance(const struct hazard_pair *pair)
{
    uint64_t traits = pair->first->traits | pair->second->traits;
    bool replayed = traits & T_ATOMIC || pair->first->traits & T_WRITES_SCALAR;
    return traits & T_STORE && (pair->analysis->target->xnack == SETTING_OFF || !replayed);
}

static const struct hazard rows[] = {
    {.rule = {.id = "hazard/gcc-margin",
              .severity = SEVERITY_WARNING,
              .disputed = "GCC demands this, but AMD's manuals (4.5; CDNA1, Table 29) ask for less",
              .families = GFX9,
              .summary = "Two instructions are closer than GCC leaves them",
              .explanation =
                  "GCC leaves 5 wait states between any write of VCC and `v_div_fmas`, and 4 "
                  "between a VALU write of an SGPR and its use as the data of `v_writelane`. On "
                  "gfx908 it leaves 2 before any use of what `v_accvgpr_read` wrote. It guards the "
                  "address of a wide flat, global or scratch store like its data, and from gfx942 "
                  "on it guards such stores of any width.",
              .source = GCC_REORG,
              .example_target = "gfx942",
              .example = "global_store_dword v[0:1], v2, off\n+s_nop 1\nv_mov_b32 v2, 0"},
     .message = " is overwritten soon after a store read it",
     .first = {.any = T_FLAT | T_GLOBAL | T_SCRATCH,
               .all = T_STORE,
               .operands = {READS, ALL_REGISTERS, ~AS(IMPLICIT)},
               .also = reads_late},
     .second = {.operands = {WRITES, ALL_REGISTERS}},
     .distance = 2,
     .distance_of = store_source_distance},
    {.message = " is read by `v_div_fmas` soon after it was written",
     .first = {.operands = {WRITES, VCC}},
     .second = {.ops = {OP_V_DIV_FMAS}},
     .distance = 5},
    {.message = " is written to a lane soon after a VALU instruction wrote it",
     .first = VALU_WRITES_SGPR,
     .second = {.ops = {OP_V_WRITELANE}, .operands = {READS, SCALARS, AS(SRC0)}},
     UNLESS_OVERWRITTEN,
     .distance = 4},
    {.only_on = GFX908,
     .message = " is read soon after `v_accvgpr_read` wrote it",
     .first = {.ops = {OP_V_ACCVGPR_READ}, .operands = {WRITES, VGPRS}},
     .second = {.any = T_VALU, .operands = {READS, VGPRS}},
     .distance = 2},

    {.rule = {.id = "hazard/aco-margin",
              .severity = SEVERITY_WARNING,
              .disputed = "Mesa's ACO demands this, but LLVM 22's code does with less",
              .families = GFX6_TO_9,
              .summary = "Two instructions are closer than ACO leaves them",
              .explanation =
                  "ACO puts each scalar store and atomic in a clause of its own, with or without "
                  "XNACK. On gfx6 and gfx7 it leaves 2 wait states between two writes "
                  "to a hardware register, as on later processors, where LLVM leaves 1.",
              .source = ACO_GFX6,
              .example_target = "gfx700",
              .example = "s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0\n-s_nop 0\n+s_nop "
                         "1\ns_setreg_b32 hwreg(HW_REG_MODE, 4, 4), s1"},
     .only_on = GFX6 | GFX7,
     .message = "a hardware register is set again soon after `s_setreg` wrote it",
     .first = {SETREG_OPS},
     .second = {SETREG_OPS},
     .distance = 2,
     .distance_of = if_same_hwreg},
    {.only_on = GFX8 | GFX9,
     .message = "a scalar store or atomic shares a clause",
     .first = {.any = T_SMEM},
     .second = {.any = T_SMEM},
     .distance = 1,
     .distance_of = scalar_store_distance},
};

const struct hazard_table gcn_margins = {rows, COUNT_OF(rows)};
