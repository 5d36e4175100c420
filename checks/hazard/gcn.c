/* The wait states of gfx6 to gfx9, matrix instructions aside. */
#include "checks/hazard/table.h"

#define MANUAL(function)                                                                           \
    "AMD's ISA manuals, \"Manually Inserted Wait States\"; " RECOGNIZER(function)
#define SHIPPED "LLVM 22 demands this, but AMD's shipped kernels do without it"
#define SETREG                                                                                     \
    {                                                                                              \
        .ops = { OP_S_SETREG, OP_S_SETREG_IMM32 }                                                  \
    }
#define LANE_ACCESS                                                                                \
    {                                                                                              \
        .ops = { OP_V_READLANE, OP_V_READFIRSTLANE, OP_V_WRITELANE }                               \
    }
#define SALU_WRITES_M0                                                                             \
    {                                                                                              \
        .any = T_SALU, .operands = { WRITES, M0 }                                                  \
    }

static bool reads_descriptor(const struct analysis *analysis, const struct insn *insn)
{
    FOR_EACH_OPERAND(operand, analysis->program, insn)
        if (operand->read && operand->count == 4)
            return true;
    return false;
}

static unsigned same_hwreg(const struct hazard_pair *pair)
{
    if (hwreg_id(pair->first) != hwreg_id(pair->second))
        return 0;
    return pair->second->op != OP_S_GETREG && target_in(pair->analysis->target, GFX6 | GFX7) ? 1
                                                                                             : 2;
}

static bool sets_trap_status(const struct analysis *analysis, const struct insn *insn)
{
    (void)analysis;
    return hwreg_id(insn) == HWREG_TRAPSTS;
}

static bool has_wide_data(const struct analysis *analysis, const struct insn *insn)
{
    const struct operand *data = program_operand(analysis->program, insn, ROLE_DATA);
    return data && data->count > 2;
}

/* An SGPR offset costs the store a cycle, which stands in for one wait state. */
static unsigned wide_store_distance(const struct hazard_pair *pair)
{
    const struct analysis *analysis = pair->analysis;
    const struct operand *offset = program_operand(analysis->program, pair->first, ROLE_OFFSET);
    return (target_in(analysis->target, GFX942_UP) ? 2 : 1) - (offset && offset->count);
}

static bool takes_carry(const struct analysis *analysis, const struct insn *insn)
{
    return program_operand(analysis->program, insn, ROLE_MASK_OUT);
}

static bool selects_by_mask(const struct analysis *analysis, const struct insn *insn)
{
    return insn->op != OP_V_DIV_FMAS && !takes_carry(analysis, insn);
}

/* Leaves out what has a warning of its own. */
static unsigned sgpr_source_distance(const struct hazard_pair *pair)
{
    bool warned =
        takes_carry(pair->analysis, pair->second) ||
        (pair->first->traits & T_COMPARE && selects_by_mask(pair->analysis, pair->second));
    return pair->operand.role == ROLE_MASK_IN && warned ? 0 : 2;
}

static const struct hazard rows[] = {
    {.rule = {.id = "hazard/valu-sgpr-smrd",
              .families = GFX6,
              .summary = "A scalar load reads an SGPR too soon after a VALU instruction wrote it",
              .explanation = "The load would see the old value. It needs 4 wait states.",
              .source = MANUAL("checkSMRDHazards"),
              .example_target = "gfx600",
              .example = "v_readfirstlane_b32 s4, v0\n+s_nop 3\ns_load_dword s6, s[4:5], 0x0"},
     .message = " is read by a scalar load too soon after a VALU instruction wrote it",
     .first = {.any = T_VALU, .operands = {WRITES, SCALARS}},
     .second = {.any = T_SMEM, .operands = {READS, SCALARS}},
     .distance = 4},

    {.rule = {.id = "hazard/salu-sgpr-smrd-buffer",
              .families = GFX6,
              .summary =
                  "A scalar buffer load reads an SGPR too soon after a SALU instruction wrote it",
              .explanation =
                  "The load may see the old value. The need is undocumented, and 4 wait states "
                  "is LLVM's estimate.",
              .source = RECOGNIZER("checkSMRDHazards"),
              .example_target = "gfx600",
              .example = "s_mov_b32 s7, 0xf000\n+s_nop 3\ns_buffer_load_dword s8, s[4:7], 0x0"},
     .message = " is read by a scalar buffer load too soon after a SALU instruction wrote it",
     .first = {.any = T_SALU, .operands = {WRITES, SCALARS}},
     .second = {.any = T_SMEM, .operands = {READS, SCALARS}, .also = reads_descriptor},
     .distance = 4},

    {.rule = {.id = "hazard/valu-sgpr-vmem",
              .families = GFX8 | GFX9,
              .summary =
                  "A vector memory access reads an SGPR too soon after a VALU instruction wrote it",
              .explanation = "The access would see the old value. It needs 5 wait states.",
              .source = MANUAL("checkVMEMHazards"),
              .example_target = "gfx900",
              .example = "v_readfirstlane_b32 s4, v0\n+s_nop 4\nglobal_store_dword v1, v2, s[4:5]"},
     .message = " is read by a vector memory access too soon after a VALU instruction wrote it",
     .first = {.any = T_VALU, .operands = {WRITES, SCALARS}},
     .second = {.any = T_VMEM, .operands = {READS, .low = REG_SGPR, .end = REG_EXEC}},
     .distance = 5},
    {.message = " is read by a vector memory access too soon after a VALU instruction wrote it",
     .first = {.any = T_VALU, .operands = {WRITES, SCALARS}},
     .second = {.any = T_VMEM, .operands = {READS, .low = REG_FLAT_SCRATCH, .end = REG_SCALAR_END}},
     .distance = 5},

    {.rule = {.id = "hazard/valu-exec-vmem",
              .severity = SEVERITY_WARNING,
              .disputed = SHIPPED,
              .families = GFX8 | GFX9,
              .summary = "A vector memory access closely follows a VALU write to EXEC",
              .explanation = "LLVM leaves 5 wait states, as for an SGPR that the access names, but "
                             "AMD's manuals list no such hazard for EXEC.",
              .source = RECOGNIZER("checkVMEMHazards"),
              .example_target = "gfx900",
              .example = "v_cmpx_lt_u32 vcc, v0, v1\n+s_nop 4\nglobal_store_dword v[2:3], v4, off"},
     .message = " masks a vector memory access soon after a VALU instruction wrote it",
     .first = {.any = T_VALU, .operands = {WRITES, EXEC}},
     .second = {.any = T_VMEM},
     .distance = 5},

    {.rule = {.id = "hazard/valu-vgpr-dpp",
              .families = GFX8 | GFX9,
              .summary = "DPP permutes a VGPR too soon after a VALU instruction wrote it",
              .explanation =
                  "Results are not forwarded between lanes, so DPP would see the old value. It "
                  "needs 2 wait states.",
              .source = MANUAL("checkDPPHazards"),
              .example_target = "gfx900",
              .example = "v_add_f32 v1, v2, v3\n+s_nop 1\nv_mov_b32_dpp v4, v1 row_shr:1"},
     .message = " is permuted by DPP too soon after a VALU instruction wrote it",
     .first = {.any = T_VALU, .operands = {WRITES, VGPRS}},
     .second = {.any = T_DPP, .operands = {READS, VGPRS, AS(SRC0)}},
     .distance = 2},

    {.rule = {.id = "hazard/vgpr-dpp-unpermuted",
              .severity = SEVERITY_WARNING,
              .disputed = SHIPPED,
              .families = GFX8 | GFX9,
              .summary =
                  "A DPP instruction uses a fresh VGPR without needing it forwarded between lanes",
              .explanation =
                  "LLVM leaves 2 wait states after any write to any VGPR of a DPP instruction: "
                  "its destination and second source too, and also after a load.",
              .source = RECOGNIZER("checkDPPHazards"),
              .example_target = "gfx900",
              .example = "v_add_f32 v1, v2, v3\n+s_nop 1\nv_add_f32_dpp v4, v5, v1 row_shr:1"},
     .message = " is used by a DPP instruction soon after a VALU instruction wrote it",
     .first = {.any = T_VALU, .operands = {WRITES, VGPRS}},
     .second = {.any = T_DPP, .operands = {TOUCHES, VGPRS, ~AS(SRC0)}},
     .distance = 2},
    {.message = " is used by a DPP instruction soon after a load into it",
     .first = {.none = T_VALU, .operands = {WRITES, VGPRS}},
     .second = {.any = T_DPP, .operands = {TOUCHES, VGPRS}},
     .distance = 2},

    {.rule = {.id = "hazard/valu-exec-dpp",
              .families = GFX8 | GFX9,
              .summary = "DPP follows too soon after a VALU instruction wrote EXEC",
              .explanation =
                  "DPP would take the old EXEC to decide which lanes are valid. It needs 5 "
                  "wait states.",
              .source = MANUAL("checkDPPHazards"),
              .example_target = "gfx900",
              .example = "v_cmpx_lt_u32 vcc, v0, v1\n+s_nop 4\nv_mov_b32_dpp v4, v5 row_shr:1"},
     .message = " was written by a VALU instruction too shortly before this DPP instruction",
     .first = {.any = T_VALU, .operands = {WRITES, EXEC}},
     .second = {.any = T_DPP},
     .distance = 5},

    {.rule = {.id = "hazard/valu-vcc-div-fmas",
              .families = GFX6_TO_9,
              .summary = "`v_div_fmas` follows too soon after a VALU instruction wrote VCC",
              .explanation = "It would scale by the old VCC. It needs 4 wait states.",
              .source = MANUAL("checkDivFMasHazards"),
              .example_target = "gfx900",
              .example =
                  "v_div_scale_f32 v0, vcc, v1, v2, v1\n+s_nop 3\nv_div_fmas_f32 v3, v4, v5, v6"},
     .message = " is read by `v_div_fmas` too soon after a VALU instruction wrote it",
     .first = {.any = T_VALU, .operands = {WRITES, VCC}},
     .second = {.ops = {OP_V_DIV_FMAS}},
     .distance = 4},

    {.rule = {.id = "hazard/valu-sgpr-lane-select",
              .families = GFX6_TO_9,
              .summary = "An SGPR selects a lane too soon after a VALU instruction wrote it",
              .explanation =
                  "`v_readlane` or `v_writelane` would use the old lane number. It needs 4 "
                  "wait states.",
              .source = MANUAL("checkRWLaneHazards"),
              .example_target = "gfx900",
              .example = "v_readfirstlane_b32 s4, v0\n+s_nop 3\nv_readlane_b32 s5, v1, s4"},
     .message = " selects a lane too soon after a VALU instruction wrote it",
     .first = {.any = T_VALU, .operands = {WRITES, SCALARS}},
     .second = {.ops = {OP_V_READLANE, OP_V_WRITELANE}, .operands = {READS, SCALARS, AS(SRC1)}},
     .distance = 4},

    {.rule = {.id = "hazard/setreg-getreg",
              .families = GFX6_TO_9,
              .summary = "A hardware register is read too soon after `s_setreg`",
              .explanation =
                  "`s_getreg` would see the old value. It needs 2 wait states, whichever field "
                  "was set.",
              .source = MANUAL("checkGetRegHazards"),
              .example_target = "gfx900",
              .example = "s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0\n+s_nop 1\n"
                         "s_getreg_b32 s1, hwreg(HW_REG_MODE)"},
     .message = "a hardware register is read too soon after `s_setreg` wrote it",
     .first = SETREG,
     .second = {.ops = {OP_S_GETREG}},
     .distance = 2,
     .distance_of = same_hwreg},

    {.rule = {.id = "hazard/setreg-setreg",
              .families = GFX6_TO_9,
              .summary = "A hardware register is set twice in close succession",
              .explanation =
                  "The second write may lose the first. It needs 2 wait states, or 1 on gfx6 "
                  "and gfx7.",
              .source = MANUAL("checkSetRegHazards"),
              .example_target = "gfx900",
              .example = "s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0\n+s_nop 1\n"
                         "s_setreg_b32 hwreg(HW_REG_MODE, 4, 4), s1"},
     .message = "a hardware register is set again too soon after `s_setreg` wrote it",
     .first = SETREG,
     .second = SETREG,
     .distance = 2,
     .distance_of = same_hwreg},

    {.rule = {.id = "hazard/setreg-rfe",
              .families = GFX8 | GFX9,
              .summary = "A trap handler returns directly after setting TRAPSTS",
              .explanation = "`s_rfe_b64` would act on the old trap status. It needs 1 wait state.",
              .source = MANUAL("checkRFEHazards"),
              .example_target = "gfx900",
              .example = "s_setreg_b32 hwreg(HW_REG_TRAPSTS), s0\n+s_nop 0\ns_rfe_b64 ttmp[0:1]"},
     .message = "`s_rfe_b64` follows too soon after `s_setreg` wrote TRAPSTS",
     .first = {.ops = {OP_S_SETREG, OP_S_SETREG_IMM32}, .also = sets_trap_status},
     .second = {.ops = {OP_S_RFE}},
     .distance = 1},

    {.rule = {.id = "hazard/wide-store-data-war",
              .families = GFX7 | GFX8 | GFX9,
              .summary = "The data of a store wider than 64 bits is overwritten too soon",
              .explanation =
                  "The store reads its upper registers late. A VALU write to them needs 1 wait "
                  "state, or 2 on gfx942 and gfx950; a buffer store with an SGPR offset needs "
                  "one fewer. LLVM 22 leaves none after such a store on any target.",
              .source = MANUAL("createsVALUHazard"),
              .example_target = "gfx942",
              .example = "global_store_dwordx4 v[0:1], v[4:7], off\n+s_nop 1\nv_mov_b32 v6, 0"},
     .message = " is overwritten before a wide store has read it",
     .first = {.any = T_VMEM & ~T_IMAGE,
               .all = T_STORE,
               .operands = {READS, VECTORS, AS(DATA)},
               .also = has_wide_data},
     .second = {.any = T_VALU, .operands = {WRITES, VECTORS}},
     .distance = 2,
     .distance_of = wide_store_distance},

    {.rule = {.id = "hazard/m0-movrel",
              .families = GFX9,
              .summary =
                  "M0 is used as an index or address directly after a SALU instruction wrote it",
              .explanation =
                  "`s_movrel*`, `v_interp*` and `ds_*_addtid` would see the old M0. They need "
                  "1 wait state.",
              .source = MANUAL("checkReadM0Hazards"),
              .example_target = "gfx900",
              .example = "s_mov_b32 m0, s0\n+s_nop 0\ns_movrels_b32 s1, s8"},
     .message = " is used as an index or address too soon after a SALU instruction wrote it",
     .first = SALU_WRITES_M0,
     .second = {.any = T_INTERP, .ops = {OP_S_MOVRELS, OP_S_MOVRELD, OP_DS_ADDTID}},
     .distance = 1},

    {.rule = {.id = "hazard/m0-sendmsg",
              .families = GFX8 | GFX9,
              .summary = "M0 is sent or used by GDS directly after a SALU instruction wrote it",
              .explanation =
                  "`s_sendmsg`, `s_ttracedata` and GDS accesses would see the old M0. They "
                  "need 1 wait state.",
              .source = MANUAL("checkReadM0Hazards"),
              .example_target = "gfx900",
              .example = "s_mov_b32 m0, s0\n+s_nop 0\ns_sendmsg sendmsg(MSG_INTERRUPT)"},
     .message = " is sent or used by GDS too soon after a SALU instruction wrote it",
     .first = SALU_WRITES_M0,
     .second = {.any = T_GDS, .ops = {OP_S_SENDMSG, OP_S_TTRACEDATA, OP_DS_ALWAYS_GDS}},
     .distance = 1},

    {.rule = {.id = "hazard/m0-lds-dma",
              .severity = SEVERITY_WARNING,
              .disputed = SHIPPED,
              .families = GFX9,
              .summary = "A load to LDS directly follows a SALU write to M0",
              .explanation =
                  "The load may take its LDS address from the old M0. It needs 1 wait state.",
              .source = MANUAL("checkReadM0Hazards"),
              .example_target = "gfx942",
              .example = "s_mov_b32 m0, s0\n+s_nop 0\nbuffer_load_dword v1, s[4:7], 0 offen lds"},
     .message = " addresses a load to LDS directly after a SALU instruction wrote it",
     .first = SALU_WRITES_M0,
     .second = {.any = T_TO_LDS | T_FROM_LDS},
     .distance = 1},

    {.rule = {.id = "hazard/m0-lds-direct",
              .families = GFX9,
              .summary = "`lds_direct` is read directly after a SALU instruction wrote M0",
              .explanation =
                  "The operand would be fetched from the old address. It needs 1 wait state.",
              .source = MANUAL("checkReadM0Hazards"),
              .example_target = "gfx900",
              .example = "s_mov_b32 m0, s0\n+s_nop 0\nv_mov_b32 v0, lds_direct"},
     .message = " addresses `lds_direct` too soon after a SALU instruction wrote it",
     .first = SALU_WRITES_M0,
     .second = {.any = T_READS_LDS_DIRECT},
     .distance = 1},

    {.rule = {.id = "hazard/trans-forwarding",
              .families = GFX942_UP,
              .summary = "A transcendental result is read by the next VALU instruction",
              .explanation =
                  "The result is not forwarded to other kinds of VALU instruction, which need "
                  "1 wait state.",
              .source = MANUAL("checkVALUHazards"),
              .example_target = "gfx942",
              .example = "v_rcp_f32 v1, v0\n+s_nop 0\nv_mul_f32 v2, v1, v3"},
     .message = " is read too soon after a transcendental instruction wrote it",
     .first = {.any = T_TRANS, .operands = {WRITES, VECTORS}},
     .second = {.any = T_VALU, .none = T_TRANS, .operands = {READS, VECTORS}},
     .distance = 1},

    {.rule = {.id = "hazard/dst-sel-forwarding",
              .families = GFX942_UP,
              .summary = "A partly written VGPR is used by the next VALU instruction",
              .explanation =
                  "A result that SDWA's `dst_sel`, `op_sel` or a byte select moves within its "
                  "register is forwarded before it is in place. Reading or writing the "
                  "register needs 1 wait state.",
              .source = MANUAL("getDstSelForwardingOperand"),
              .example_target = "gfx942",
              .example = "v_mov_b32_sdwa v1, v0 dst_sel:WORD_1\n+s_nop 0\nv_add_u32 v2, v1, v3"},
     .message = " is used too soon after a write to part of it",
     .first = {.any = T_PARTIAL_WRITE, .none = T_LOW_PART_WRITE, .operands = {WRITES, VECTORS}},
     .second = {.any = T_VALU, .operands = {TOUCHES, VECTORS}},
     .distance = 1},

    {.rule = {.id = "hazard/dst-sel-low-part",
              .severity = SEVERITY_WARNING,
              .disputed = SHIPPED,
              .families = GFX942_UP,
              .summary = "A VGPR is used directly after SDWA wrote its low word or byte",
              .explanation = "LLVM leaves 1 wait state after any `dst_sel`, but AMD's manual asks "
                             "for it only where the result changes its bit position.",
              .source = MANUAL("getDstSelForwardingOperand"),
              .example_target = "gfx942",
              .example = "v_mov_b32_sdwa v1, v0 dst_sel:WORD_0\n+s_nop 0\nv_add_u32 v2, v1, v3"},
     .message = " is used directly after a write to its low part",
     .first = {.any = T_LOW_PART_WRITE, .operands = {WRITES, VECTORS}},
     .second = {.any = T_VALU, .operands = {TOUCHES, VECTORS}},
     .distance = 1},

    {.rule = {.id = "hazard/valu-sgpr-valu",
              .families = GFX942_UP,
              .summary = "A VALU instruction reads an SGPR too soon after another wrote it",
              .explanation = "It would see the old value. It needs 2 wait states.",
              .source = MANUAL("checkVALUHazards"),
              .example_target = "gfx942",
              .example = "v_readfirstlane_b32 s4, v0\n+s_nop 1\nv_add_u32 v1, s4, v2"},
     .message = " is read too soon after a VALU instruction wrote it",
     .first = {.any = T_VALU, .operands = {WRITES, SCALARS}},
     .second = {.any = T_VALU, .operands = {READS, SCALARS, ~AS(IMPLICIT)}},
     .distance = 2,
     .distance_of = sgpr_source_distance,
     .superseded = true,
     .between = SALU_WRITES_SGPR,
     .unless_between = true},

    {.rule =
         {.id = "hazard/valu-salu-sgpr-valu",
          .severity = SEVERITY_WARNING,
          .disputed = SHIPPED,
          .families = GFX908 | GFX90A_UP,
          .summary = "A VALU instruction reads an SGPR soon after a VALU and then a SALU "
                     "instruction wrote it",
          .explanation = "The value is the SALU's, for which AMD's manual asks no wait state, but "
                         "LLVM still counts from the VALU's write: 2, or for EXEC 4 before a lane "
                         "access or an MFMA.",
          .source = RECOGNIZER("checkVALUHazards"),
          .example_target = "gfx942",
          .example =
              "v_readfirstlane_b32 s4, v0\ns_and_b32 s4, s4, 7\n+s_nop 0\nv_add_u32 v1, s4, v2"},
     .only_on = GFX942_UP,
     .message = " is read soon after a VALU instruction and then a SALU one wrote it",
     .first = {.any = T_VALU, .operands = {WRITES, SCALARS}},
     .second = {.any = T_VALU, .operands = {READS, SCALARS, ~AS(IMPLICIT)}},
     .between = SALU_WRITES_SGPR,
     .distance = 2,
     .distance_of = sgpr_source_distance},
    {.only_on = GFX942_UP,
     .message = " masks a lane access soon after a VALU instruction and then a SALU one wrote it",
     .first = {.any = T_VALU, .operands = {WRITES, EXEC}},
     .second = LANE_ACCESS,
     .between = SALU_WRITES_SGPR,
     .distance = 4},
    {.only_on = GFX908 | GFX90A_UP,
     .message = " masks an MFMA soon after a VALU instruction and then a SALU one wrote it",
     .first = {.any = T_VALU, .operands = {WRITES, EXEC}},
     .second = {.any = T_MFMA},
     .between = SALU_WRITES_SGPR,
     .distance = 4},

    {.rule = {.id = "hazard/valu-carry-in",
              .severity = SEVERITY_WARNING,
              .disputed = SHIPPED,
              .families = GFX942_UP,
              .summary = "A carry is used soon after a VALU instruction wrote it",
              .explanation = "LLVM leaves 2 wait states, as for any SGPR that a VALU instruction "
                             "wrote, but AMD's manual asks for none before a carry-in.",
              .source = MANUAL("checkVALUHazards"),
              .example_target = "gfx942",
              .example =
                  "v_add_co_u32 v0, vcc, v2, v4\n+s_nop 1\nv_addc_co_u32 v1, vcc, v3, v5, vcc"},
     .message = " is a carry-in soon after a VALU instruction wrote it",
     .first = {.any = T_VALU, .operands = {WRITES, SCALARS}},
     .second = {.any = T_VALU, .operands = {READS, SCALARS, AS(MASK_IN)}, .also = takes_carry},
     .distance = 2},

    {.rule = {.id = "hazard/compare-cndmask",
              .severity = SEVERITY_WARNING,
              .disputed = SHIPPED,
              .families = GFX942_UP,
              .summary = "`v_cndmask` closely follows the compare that makes its mask",
              .explanation =
                  "LLVM leaves 2 wait states, as for any SGPR that a VALU instruction wrote.",
              .source = RECOGNIZER("checkVALUHazards"),
              .example_target = "gfx942",
              .example = "v_cmp_lt_f32 vcc, v0, v1\n+s_nop 1\nv_cndmask_b32 v2, v0, v1, vcc"},
     .message = " selects soon after a compare wrote it",
     .first = {.any = T_COMPARE, .operands = {WRITES, SCALARS}},
     .second = {.any = T_VALU, .operands = {READS, SCALARS, AS(MASK_IN)}, .also = selects_by_mask},
     .distance = 2},

    {.rule = {.id = "hazard/valu-vgpr-readlane",
              .families = GFX942_UP,
              .summary = "A lane is read directly after a VALU instruction wrote the VGPR",
              .explanation =
                  "`v_readlane` and `v_readfirstlane` would see the old value. They need 1 "
                  "wait state.",
              .source = MANUAL("checkVALUHazards"),
              .example_target = "gfx942",
              .example = "v_add_u32 v1, v2, v3\n+s_nop 0\nv_readfirstlane_b32 s4, v1"},
     .message = " has a lane read too soon after a VALU instruction wrote it",
     .first = {.any = T_VALU, .operands = {WRITES, VECTORS}},
     .second = {.ops = {OP_V_READLANE, OP_V_READFIRSTLANE}, .operands = {READS, VECTORS}},
     .distance = 1},

    {.rule = {.id = "hazard/valu-exec-lane",
              .families = GFX942_UP,
              .summary =
                  "A single-lane access follows too soon after a VALU instruction wrote EXEC",
              .explanation =
                  "`v_readlane`, `v_readfirstlane` and `v_writelane` need 4 wait states.",
              .source = MANUAL("checkVALUHazards"),
              .example_target = "gfx942",
              .example = "v_cmpx_lt_u32 vcc, v0, v1\n+s_nop 3\nv_readfirstlane_b32 s4, v2"},
     .message = " was written by a VALU instruction too shortly before this lane access",
     .first = {.any = T_VALU, .operands = {WRITES, EXEC}},
     .second = LANE_ACCESS,
     .between = SALU_WRITES_SGPR,
     .unless_between = true,
     .distance = 4},

    {.rule = {.id = "hazard/vcmpx-permlane-swap",
              .families = GFX950,
              .summary = "`v_permlane*_swap` follows too soon after a compare wrote EXEC",
              .explanation = "The swap would use the old EXEC. It needs 4 wait states.",
              .source = MANUAL("checkPermlaneHazards"),
              .example_target = "gfx950",
              .example = "v_cmpx_lt_u32 vcc, v0, v1\n+s_nop 3\nv_permlane32_swap_b32 v2, v3"},
     .message = " was written by a compare too shortly before this lane swap",
     .first = {.any = T_COMPARE, .operands = {WRITES, EXEC}},
     .second = {.ops = {OP_V_PERMLANE_SWAP}},
     .distance = 4},

    {.rule = {.id = "hazard/valu-vgpr-permlane-swap",
              .families = GFX950,
              .summary =
                  "`v_permlane*_swap` reads a VGPR too soon after a VALU instruction wrote it",
              .explanation = "The swap would see the old value. It needs 2 wait states.",
              .source = MANUAL("checkPermlaneHazards"),
              .example_target = "gfx950",
              .example = "v_add_u32 v2, v0, v1\n+s_nop 1\nv_permlane32_swap_b32 v2, v3"},
     .message = " is swapped between lanes too soon after a VALU instruction wrote it",
     .first = {.any = T_VALU, .operands = {WRITES, VGPRS}},
     .second = {.ops = {OP_V_PERMLANE_SWAP}, .operands = {TOUCHES, VGPRS}},
     .distance = 2},
};

const struct hazard_table gcn_hazards = {rows, COUNT_OF(rows)};
