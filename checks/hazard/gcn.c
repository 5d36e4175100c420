/* The wait states of gfx6 to gfx9, apart from those of cdna.c and matrix.c. */
#include "checks/hazard/gcn.h"

#include "model/kernel.h"

#define ACO_DOES_WITHOUT                                                                           \
    "LLVM 22 demands this, but the value is the SALU's, and Mesa's ACO does without it"
#define MANUAL(function) GCN_MANUALS("4.5; ") RECOGNIZER(function)
#define LANE_SELECT                                                                                \
    {                                                                                              \
        .ops = {OP_V_READLANE, OP_V_WRITELANE}, .operands = { READS, SCALARS, AS(SRC1) }           \
    }
#define SGPR_IN_SMEM                                                                               \
    {                                                                                              \
        .any = T_SMEM, .operands = { READS, SCALARS }                                              \
    }
#define SGPR_IN_VMEM                                                                               \
    {                                                                                              \
        .any = T_VMEM, .operands = { READS, SCALARS }                                              \
    }
#define WIDE_STORE                                                                                 \
    {.any = T_VMEM & ~T_IMAGE,                                                                     \
     .all = T_STORE,                                                                               \
     .operands = {READS, VECTORS, AS(DATA)},                                                       \
     .also = has_wide_data}
#define SENDS_M0                                                                                   \
    {                                                                                              \
        .any = T_GDS, .ops = { OP_S_SENDMSG, OP_S_TTRACEDATA, OP_DS_ALWAYS_GDS }                   \
    }
#define SALU_WRITES_M0                                                                             \
    {                                                                                              \
        .any = T_SALU, .operands = { WRITES, M0 }                                                  \
    }

enum {
    VSKIP_BIT = 1 << 28
};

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

static bool sets_vskip(const struct analysis *analysis, const struct insn *insn)
{
    return names_mode(analysis, insn) && hwreg_mask(insn) & VSKIP_BIT;
}

/* EXEC has a rule of its own. */
static unsigned vmem_source_distance(const struct hazard_pair *pair)
{
    return pair->operand.first == REG_EXEC && pair->operand.role == ROLE_IMPLICIT ? 0 : 5;
}

/* VCC lies in the last two SGPRs that the wave is given. Without a descriptor, or if those have no
 * number, this is REG_VCC. */
static unsigned vcc_by_number(const struct analysis *analysis)
{
    if (!function_has_descriptor(analysis->function))
        return REG_VCC;
    uint32_t count = analysis->function->kernel->descriptor.values[KERNEL_ALLOCATED_SGPRS];
    unsigned block = sgpr_block(analysis->target);
    return count && block && count < REG_VCC ? min_unsigned(round_up(count, block) - 2, REG_VCC)
                                             : REG_VCC;
}

/* Whether the operand holds, from `to` on, a half that the first instruction wrote from `from` on.
 */
static bool renames(const struct hazard_pair *pair, struct operand operand, unsigned from,
                    unsigned to)
{
    for (unsigned half = 0; half < 2; half++)
        if (from + half - pair->reg < pair->reg_count && operand_covers(operand, to + half, 1))
            return true;
    return false;
}

static unsigned vcc_alias_distance(const struct hazard_pair *pair)
{
    unsigned number = vcc_by_number(pair->analysis);
    if (number == REG_VCC)
        return 0;
    FOR_EACH_OPERAND(operand, pair->analysis->program, pair->second)
        if (operand_is_source(*operand) &&
            (renames(pair, *operand, REG_VCC, number) || renames(pair, *operand, number, REG_VCC)))
            return 1;
    return 0;
}

static bool writes_vcc_by_number(const struct analysis *analysis, const struct insn *insn)
{
    unsigned number = vcc_by_number(analysis);
    FOR_EACH_OPERAND(operand, analysis->program, insn)
        if (operand->written && number != REG_VCC && operand_covers(*operand, number, 2))
            return true;
    return false;
}

static unsigned unless_sgpr_offset(const struct hazard_pair *pair)
{
    const struct operand *offset =
        program_operand(pair->analysis->program, pair->first, ROLE_OFFSET);
    return !offset || !offset->count;
}

/* An SGPR offset costs the store a cycle, which stands in for one wait state. */
static unsigned wide_store_distance(const struct hazard_pair *pair)
{
    return target_in(pair->analysis->target, GFX942_UP) + unless_sgpr_offset(pair);
}

static void weigh_wide_store(struct hazard_pair *pair)
{
    if (!unless_sgpr_offset(pair))
        pair->note =
            "AMD's manuals exempt a store with an SGPR offset, but LLVM has since measured "
            "the need on gfx950, and pads for gfx942 too";
}

static const struct hazard rows[] = {
    {.rule = {.id = "hazard/valu-sgpr-smrd",
              .families = GFX6,
              .summary = "A scalar load reads an SGPR too soon after a VALU instruction wrote it",
              .explanation = "The load would see the old value. It needs 4 wait states.",
              .source = RECOGNIZER("checkSMRDHazards; ") ACO_GFX6,
              .example_target = "gfx600",
              .example = "v_readfirstlane_b32 s4, v0\n+s_nop 3\ns_load_dword s6, s[4:5], 0x0"},
     .message = " is read by a scalar load too soon after a VALU instruction wrote it",
     .first = VALU_WRITES_SGPR,
     .second = SGPR_IN_SMEM,
     UNLESS_OVERWRITTEN,
     .distance = 4},
    {.disputed = ACO_DOES_WITHOUT,
     .message =
         " is read by a scalar load soon after a VALU instruction and then a SALU one wrote it",
     .first = VALU_WRITES_SGPR,
     .second = SGPR_IN_SMEM,
     OVERWRITTEN,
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
              .source = MANUAL("checkVMEMHazards; ") ACO_GFX6,
              .example_target = "gfx900",
              .example = "v_readfirstlane_b32 s4, v0\n+s_nop 4\nglobal_store_dword v1, v2, s[4:5]"},
     .message = " is read by a vector memory access too soon after a VALU instruction wrote it",
     .first = VALU_WRITES_SGPR,
     .second = SGPR_IN_VMEM,
     UNLESS_OVERWRITTEN,
     .distance = 5,
     .distance_of = vmem_source_distance},
    {.disputed = ACO_DOES_WITHOUT,
     .message = " is read by a vector memory access soon after a VALU instruction and then a SALU "
                "one wrote it",
     .first = VALU_WRITES_SGPR,
     .second = SGPR_IN_VMEM,
     OVERWRITTEN,
     .distance = 5,
     .distance_of = vmem_source_distance},

    {.rule = {.id = "hazard/gfx6-valu-sgpr-vmem",
              .severity = SEVERITY_WARNING,
              .families = GFX6 | GFX7,
              .summary = "On gfx6 or gfx7, a vector memory access reads an SGPR soon after a VALU "
                         "instruction wrote it",
              .explanation = "ACO leaves the 5 wait states of `hazard/valu-sgpr-vmem` here too. "
                             "The need is in doubt, since LLVM leaves them only from gfx8 on.",
              .source = ACO_GFX6,
              .example_target = "gfx700",
              .example =
                  "v_readfirstlane_b32 s4, v0\n+s_nop 4\nbuffer_store_dword v1, off, s[0:3], s4"},
     .message = " is read by a vector memory access soon after a VALU instruction wrote it",
     .first = VALU_WRITES_SGPR,
     .second = SGPR_IN_VMEM,
     UNLESS_OVERWRITTEN,
     .distance = 5,
     .distance_of = vmem_source_distance},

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
              .source = MANUAL("checkDPPHazards"),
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

    {.rule = {.id = "hazard/valu-zero-flag-data",
              .families = GFX6_TO_9,
              .summary =
                  "VCCZ or EXECZ is read as data too soon after a VALU instruction wrote its mask",
              .explanation = "`src_vccz` or `src_execz` would tell of the old mask. A VALU "
                             "instruction that reads it needs 5 wait states.",
              .source = GCN_MANUALS("4.5; ") GCC_REORG,
              .example_target = "gfx900",
              .example = "v_cmp_lt_u32 vcc, v0, v1\n+s_nop 4\nv_mov_b32 v2, src_vccz"},
     .message = "`src_vccz` is read too soon after a VALU instruction wrote VCC",
     .first = {.any = T_VALU, .operands = {WRITES, VCC}},
     .second = {.any = T_VALU, .operands = {READS, VCC, AS(IMPLICIT)}},
     .distance = 5},
    {.message = "`src_execz` is read too soon after a VALU instruction wrote EXEC",
     .first = {.any = T_VALU, .operands = {WRITES, EXEC}},
     .second = {.any = T_VALU, .operands = {READS, EXEC, AS(IMPLICIT)}},
     .distance = 5},

    {.rule = {.id = "hazard/vcc-two-names",
              .families = GFX6_TO_9,
              .summary = "VCC is written under one name and read at once under its other",
              .explanation = "VCC is also the last two SGPRs that the descriptor allocates, and "
                             "hardware does not see that they are the same. After a VALU write, a "
                             "VALU read under the other name needs 1 wait state, unless it is a "
                             "carry-in. So does a branch on VCCZ after a SALU write by number.",
              .source = GCN_MANUALS("3.9 and 4.5"),
              .example_target = "gfx900:xnack-",
              .example = "k:\nv_cmp_eq_u32 vcc, 0, v0\n-v_mov_b32 v1, s14 ; wavelint: allow "
                         "state/register-not-allocated\n+v_mov_b32 v1, "
                         "vcc_lo\ns_endpgm\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr "
                         "2\n.amdhsa_next_free_sgpr 8\n.end_amdhsa_kernel"},
     .message = " is read under its other name directly after a VALU instruction wrote it",
     .first = VALU_WRITES_SGPR,
     .second = {.any = T_VALU, .all = T_READS_SCALAR},
     .distance = 1,
     .distance_of = vcc_alias_distance},
    {.message =
         "a branch tests VCCZ directly after a SALU instruction wrote VCC by its SGPR number",
     .first = {.any = T_SALU, .all = T_WRITES_SCALAR, .also = writes_vcc_by_number},
     .second = {.ops = {OP_S_CBRANCH_VCCZ, OP_S_CBRANCH_VCCNZ}},
     .distance = 1},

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
     .first = VALU_WRITES_SGPR,
     .second = LANE_SELECT,
     UNLESS_OVERWRITTEN,
     .distance = 4},
    {.disputed = ACO_DOES_WITHOUT,
     .message = " selects a lane soon after a VALU instruction and then a SALU one wrote it",
     .first = VALU_WRITES_SGPR,
     .second = LANE_SELECT,
     OVERWRITTEN,
     .distance = 4},

    {.rule =
         {.id = "hazard/interp-readlane",
          .families = GFX6,
          .summary = "A lane is read directly after an interpolation wrote the VGPR",
          .explanation = "The GPU may hang. `v_readlane` and `v_readfirstlane` need 1 wait state, "
                         "which LLVM 22 does not leave.",
          .source =
              "Mesa's ACO, README-ISA.md, \"GCN / GFX6 hazards\", which says that AMD confirmed it",
          .example_target = "gfx600",
          .example = "v_interp_mov_f32 v1, p0, attr0.x\n+s_nop 0\nv_readfirstlane_b32 s0, v1"},
     .message = " has a lane read directly after an interpolation wrote it",
     .first = {.any = T_INTERP, .operands = {WRITES, VGPRS}},
     .second = {.ops = {OP_V_READLANE, OP_V_READFIRSTLANE}, .operands = {READS, VGPRS}},
     .distance = 1},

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
     .first = {SETREG_OPS},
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
     .first = {SETREG_OPS},
     .second = {SETREG_OPS},
     .distance = 2,
     .distance_of = same_hwreg},

    {.rule = {.id = "hazard/setvskip-getreg",
              .families = GFX6_TO_9,
              .summary = "MODE is read too soon after `s_setvskip`",
              .explanation = "`s_getreg` would see the old VSKIP bit. It needs 2 wait states.",
              .source = GCN_MANUALS("4.5"),
              .example_target = "gfx900",
              .example = "s_setvskip s0, 0\n+s_nop 1\ns_getreg_b32 s1, hwreg(HW_REG_MODE)"},
     .message = "MODE is read too soon after `s_setvskip` wrote it",
     .first = {.ops = {OP_S_SETVSKIP}},
     .second = {.ops = {OP_S_GETREG}, .also = names_mode},
     .distance = 2},

    {.rule =
         {.id = "hazard/setreg-vskip-vector",
          .families = GFX6_TO_9,
          .summary = "A vector instruction follows too soon after `s_setreg` wrote VSKIP",
          .explanation =
              "The old value of MODE's bit 28 would decide whether it is skipped. It needs 2 wait "
              "states, which LLVM 22 does not leave. Set only the fields of MODE that are meant.",
          .source = GCN_MANUALS("4.5; ") ACO_GFX6,
          .example_target = "gfx900",
          .example = "s_setreg_b32 hwreg(HW_REG_MODE, 28, 1), s0\n+s_nop 1\nv_mov_b32 v0, 0"},
     .message =
         "a vector instruction follows too soon after `s_setreg` wrote the VSKIP bit of MODE",
     .first = {SETREG_OPS, .also = sets_vskip},
     .second = {.any = T_VALU | T_VMEM | T_DS | T_EXPORT},
     .distance = 2},

    {.rule = {.id = "hazard/setreg-rfe",
              .families = GFX8 | GFX9,
              .summary = "A trap handler returns directly after setting TRAPSTS",
              .explanation = "`s_rfe_b64` would act on the old trap status. It needs 1 wait state.",
              .source = MANUAL("checkRFEHazards"),
              .example_target = "gfx900",
              .example = "s_setreg_b32 hwreg(HW_REG_TRAPSTS), s0\n+s_nop 0\ns_rfe_b64 ttmp[0:1]"},
     .message = "`s_rfe_b64` follows too soon after `s_setreg` wrote TRAPSTS",
     .first = {SETREG_OPS, .also = sets_trap_status},
     .second = {.ops = {OP_S_RFE}},
     .distance = 1},

    {.rule = {.id = "hazard/wide-store-data-war",
              .families = GFX7 | GFX8 | GFX9,
              .summary = "The data of a store wider than 64 bits is overwritten too soon",
              .explanation =
                  "The store reads its upper registers late. A VALU write to them needs 1 wait "
                  "state, or 2 on gfx942 and gfx950; a buffer store with an SGPR offset needs "
                  "one fewer. The manuals and LLVM 22 exempt such a store on any target, but LLVM "
                  "has since measured the need on gfx950.",
              .source =
                  MANUAL("createsVALUHazard; later LLVM, checkSOFFSETWindowVALUHazardsHelper"),
              .example_target = "gfx942",
              .example = "global_store_dwordx4 v[0:1], v[4:7], off\n+s_nop 1\nv_mov_b32 v6, 0"},
     .message = " is overwritten before a wide store has read it",
     .first = WIDE_STORE,
     .second = {.any = T_VALU, .operands = {WRITES, VECTORS}},
     .distance = 2,
     .distance_of = wide_store_distance,
     .weigh = weigh_wide_store},

    {.rule = {.id = "hazard/wide-store-load-war",
              .severity = SEVERITY_WARNING,
              .disputed = "AMD's manuals (4.5) and GCC demand this, but code that LLVM compiled "
                          "ships without it",
              .families = GFX7 | GFX8 | GFX9,
              .summary = "A load into the data of a store wider than 64 bits directly follows it",
              .explanation = "AMD's manuals ask for 1 wait state before any write to those "
                             "registers, unless a buffer store has an SGPR offset. LLVM pads only "
                             "before a VALU instruction, and a load's result comes much later.",
              .source = GCN_MANUALS("4.5; ") GCC_REORG,
              .example_target = "gfx900:xnack-",
              .example = "global_store_dwordx4 v[0:1], v[4:7], off\n+s_nop 0\nds_read_b32 v6, v2"},
     .message = " is loaded directly after a wide store of it",
     .first = WIDE_STORE,
     .second = {.any = T_VMEM | T_DS, .operands = {WRITES, VECTORS}},
     .distance = 1,
     .distance_of = unless_sgpr_offset},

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
     .second = {.any = T_INTERP,
                .ops = {OP_S_MOVRELS, OP_S_MOVRELD, OP_DS_ADDTID, OP_V_INTERP_F16}},
     .distance = 1},

    {.rule = {.id = "hazard/m0-sendmsg",
              .families = GFX8 | GFX9,
              .summary = "M0 is sent or used by GDS directly after a SALU instruction wrote it",
              .explanation =
                  "`s_sendmsg`, `s_ttracedata` and GDS accesses would see the old M0. They "
                  "need 1 wait state.",
              .source = MANUAL("checkReadM0Hazards; ") ACO_GFX6,
              .example_target = "gfx900",
              .example = "s_mov_b32 m0, s0\n+s_nop 0\ns_sendmsg sendmsg(MSG_INTERRUPT)"},
     .message = " is sent or used by GDS too soon after a SALU instruction wrote it",
     .first = SALU_WRITES_M0,
     .second = SENDS_M0,
     .distance = 1},

    {.rule = {.id = "hazard/gfx6-m0-sendmsg",
              .severity = SEVERITY_WARNING,
              .families = GFX6 | GFX7,
              .summary = "On gfx6 or gfx7, M0 is sent or used by GDS directly after a SALU "
                         "instruction wrote it",
              .explanation = "ACO leaves the wait state of `hazard/m0-sendmsg` here too. The need "
                             "is in doubt, since LLVM leaves it only from gfx8 on.",
              .source = ACO_GFX6,
              .example_target = "gfx700",
              .example = "s_mov_b32 m0, s0\n+s_nop 0\ns_sendmsg sendmsg(MSG_INTERRUPT)"},
     .message = " is sent or used by GDS directly after a SALU instruction wrote it",
     .first = SALU_WRITES_M0,
     .second = SENDS_M0,
     .distance = 1},

    {.rule = {.id = "hazard/m0-lds-dma",
              .severity = SEVERITY_WARNING,
              .disputed = "LLVM 22 demands this, and AMD's manuals (4.5) do for global and scratch "
                          "loads, but AMD's shipped kernels do without it",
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
};

const struct hazard_table gcn_hazards = {rows, COUNT_OF(rows)};
