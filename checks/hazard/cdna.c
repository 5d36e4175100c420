/* The wait states that gfx942 and gfx950 add, matrix instructions aside. */
#include "checks/hazard/gcn.h"

#define MANUAL(function) CDNA3_MANUALS("4.5; ") RECOGNIZER(function)
#define LANE_ACCESS                                                                                \
    {                                                                                              \
        .ops = { OP_V_READLANE, OP_V_READFIRSTLANE, OP_V_WRITELANE }                               \
    }

/* The two mixed-precision writes of a half have rules of their own. */
static bool selects_sources(const struct analysis *analysis, const struct insn *insn)
{
    (void)analysis;
    return insn->traits & T_SDWA || (insn_has_modifiers(insn) && insn->modifiers.op_sel &&
                                     insn->op != OP_V_MIXLO && insn->op != OP_V_MIXHI);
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
              .explanation = "A result that SDWA's `dst_sel`, `op_sel`, a byte select or "
                             "`v_fma_mixhi_f16` moves within its "
                             "register is forwarded before it is in place. Reading or writing the "
                             "register needs 1 wait state.",
              .source = MANUAL(
                  "getDstSelForwardingOperand, which later LLVM extends to `v_fma_mixhi_f16`"),
              .example_target = "gfx942",
              .example = "v_mov_b32_sdwa v1, v0 dst_sel:WORD_1\n+s_nop 0\nv_add_u32 v2, v1, v3"},
     .message = " is used too soon after a write to part of it",
     .first = {.any = T_PARTIAL_WRITE,
               .ops = {OP_V_MIXHI},
               .none = T_LOW_PART_WRITE,
               .operands = {WRITES, VECTORS}},
     .second = {.any = T_VALU, .operands = {TOUCHES, VECTORS}},
     .distance = 1},

    {.rule = {.id = "hazard/dst-sel-low-part",
              .severity = SEVERITY_WARNING,
              .disputed = "LLVM demands this, but the CDNA3 manual (4.5) does not, and AMD's "
                          "shipped kernels do without it",
              .families = GFX942_UP,
              .summary = "A VGPR is used directly after a write to its low word or byte",
              .explanation = "LLVM leaves 1 wait state after any `dst_sel`, and later versions "
                             "after `v_fma_mixlo_f16` too, but AMD's manual asks "
                             "for it only where the result changes its bit position.",
              .source = MANUAL("getDstSelForwardingOperand"),
              .example_target = "gfx942",
              .example = "v_mov_b32_sdwa v1, v0 dst_sel:WORD_0\n+s_nop 0\nv_add_u32 v2, v1, v3"},
     .message = " is used directly after a write to its low part",
     .first = {.any = T_LOW_PART_WRITE, .ops = {OP_V_MIXLO}, .operands = {WRITES, VECTORS}},
     .second = {.any = T_VALU, .operands = {TOUCHES, VECTORS}},
     .distance = 1},

    {.rule = {.id = "hazard/source-select-result",
              .severity = SEVERITY_WARNING,
              .disputed = "the CDNA3 manual (6.2.1) and GCC demand this, but the manual's table "
                          "(4.5) does not, and AMD's shipped kernels do without it",
              .families = GFX942_UP,
              .summary = "The result of an instruction with SDWA or `op_sel` is read by the next "
                         "VALU instruction",
              .explanation =
                  "One passage of the manuals asks for 1 wait state after any use of SDWA or "
                  "`op_sel`, even where it selects only sources and the result is written whole.",
              .source = CDNA3_MANUALS("6.2.1; ") GCC_REORG,
              .example_target = "gfx942",
              .example = "v_mov_b32_sdwa v1, v0 src0_sel:WORD_1\n+s_nop 0\nv_add_u32 v2, v1, v3"},
     .message = " is read directly after an instruction with SDWA or `op_sel` wrote it",
     .first = {.any = T_VALU,
               .none = T_PARTIAL_WRITE,
               .operands = {WRITES, VECTORS},
               .also = selects_sources},
     .second = {.any = T_VALU, .operands = {READS, VECTORS}},
     .distance = 1},

    {.rule =
         {.id = "hazard/cvt-part-waw",
          .severity = SEVERITY_WARNING,
          .disputed =
              "the CDNA3 manual (7.2) demands this, but AMD's shipped kernels do without it",
          .families = GFX942_UP,
          .summary = "Two conversions in a row write parts of one VGPR, the lowest part first",
          .explanation = "The manuals ask for 1 wait state between any two conversions that fill "
                         "one register. LLVM leaves it only after a write to a higher part, which "
                         "is `hazard/dst-sel-forwarding`.",
          .source = "AMD's CDNA3 manual, 7.2, and CDNA4 manual, 7.3",
          .example_target = "gfx942",
          .example =
              "v_cvt_pk_fp8_f32 v0, v1, v2\n+s_nop 0\nv_cvt_pk_fp8_f32 v0, v3, v4 op_sel:[0,0,1]"},
     .message = " is written by a conversion directly after another wrote its low part",
     .first = {.ops = {OP_V_CVT_TO_FP8, OP_V_CVT_TO_PART},
               .none = T_PARTIAL_WRITE,
               .operands = {WRITES, VECTORS}},
     .second = {.ops = {OP_V_CVT_TO_FP8, OP_V_CVT_TO_PART}, .operands = {WRITES, VECTORS}},
     .distance = 1},

    {.rule = {.id = "hazard/valu-sgpr-valu",
              .families = GFX942_UP,
              .summary = "A VALU instruction reads an SGPR too soon after another wrote it",
              .explanation = "It would see the old value. It needs 2 wait states.",
              .source = MANUAL("checkVALUHazards"),
              .example_target = "gfx942",
              .example = "v_readfirstlane_b32 s4, v0\n+s_nop 1\nv_add_u32 v1, s4, v2"},
     .message = " is read too soon after a VALU instruction wrote it",
     .first = VALU_WRITES_SGPR,
     .second = {.any = T_VALU, .operands = {READS, SCALARS, ~AS(IMPLICIT)}},
     .distance = 2,
     .distance_of = sgpr_source_distance,
     .superseded = true,
     UNLESS_OVERWRITTEN},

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
     .first = VALU_WRITES_SGPR,
     .second = {.any = T_VALU, .operands = {READS, SCALARS, ~AS(IMPLICIT)}},
     OVERWRITTEN,
     .distance = 2,
     .distance_of = sgpr_source_distance},
    {.only_on = GFX942_UP,
     .message = " masks a lane access soon after a VALU instruction and then a SALU one wrote it",
     .first = {.any = T_VALU, .operands = {WRITES, EXEC}},
     .second = LANE_ACCESS,
     OVERWRITTEN,
     .distance = 4},
    {.only_on = GFX908 | GFX90A_UP,
     .message = " masks an MFMA soon after a VALU instruction and then a SALU one wrote it",
     .first = {.any = T_VALU, .operands = {WRITES, EXEC}},
     .second = {.any = T_MFMA},
     OVERWRITTEN,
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
     .first = VALU_WRITES_SGPR,
     .second = {.any = T_VALU, .operands = {READS, SCALARS, AS(MASK_IN)}, .also = takes_carry},
     .distance = 2},

    {.rule = {.id = "hazard/compare-cndmask",
              .severity = SEVERITY_WARNING,
              .disputed = SHIPPED,
              .families = GFX942_UP,
              .summary = "`v_cndmask` closely follows the compare that makes its mask",
              .explanation =
                  "LLVM leaves 2 wait states, as for any SGPR that a VALU instruction wrote.",
              .source = MANUAL("checkVALUHazards"),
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
     UNLESS_OVERWRITTEN,
     .distance = 4},

    {.rule = {.id = "hazard/vcmpx-permlane-swap",
              .families = GFX950,
              .summary = "`v_permlane*_swap` follows too soon after a compare wrote EXEC",
              .explanation = "The swap would use the old EXEC. It needs 4 wait states.",
              .source = "AMD's CDNA4 manual, 4.5; " RECOGNIZER("checkPermlaneHazards"),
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
              .source = "AMD's CDNA4 manual, 4.5; " RECOGNIZER("checkPermlaneHazards"),
              .example_target = "gfx950",
              .example = "v_add_u32 v2, v0, v1\n+s_nop 1\nv_permlane32_swap_b32 v2, v3"},
     .message = " is swapped between lanes too soon after a VALU instruction wrote it",
     .first = {.any = T_VALU, .operands = {WRITES, VGPRS}},
     .second = {.ops = {OP_V_PERMLANE_SWAP}, .operands = {TOUCHES, VGPRS}},
     .distance = 2},
};

const struct hazard_table cdna_hazards = {rows, COUNT_OF(rows)};
