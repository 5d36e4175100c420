/* Which operands one instruction may not have on gfx10 and later. */
#include "checks/hazard/restrictions.h"

enum {
    VOP3_DPP_SIZE = 12,
};

static const struct operand *operand_of(const struct analysis *analysis, const struct insn *insn,
                                        enum role role)
{
    return program_operand(analysis->program, insn, role);
}

/* Where only the low half of the sum is wanted, LLVM leaves the addend's high half undefined, and
 * may put that low half there. */
static bool is_spare_high_half(const struct analysis *analysis, const struct insn *insn,
                               const struct operand *operand)
{
    return operand->role == ROLE_SRC2 &&
           operand->first + 1 == operand_of(analysis, insn, ROLE_DST)->first;
}

static bool is_needed_and_overwritten(const struct analysis *analysis, const struct insn *insn,
                                      const struct operand *operand)
{
    return overlaps_result(analysis, insn, operand) && !is_spare_high_half(analysis, insn, operand);
}

static bool in_wave64(const struct analysis *analysis, const struct insn *insn)
{
    (void)insn;
    return analysis->target->wave == 64;
}

static bool first_pass_overwrites(const struct analysis *analysis, const struct insn *insn,
                                  const struct operand *operand)
{
    FOR_EACH_OPERAND(result, analysis->program, insn)
        if (result->written && (result->role == ROLE_MASK_OUT || result->first == REG_EXEC) &&
            operand_covers(*operand, result->first, 1))
            return true;
    return false;
}

static bool is_high_mask(const struct analysis *analysis, const struct insn *insn,
                         const struct operand *operand)
{
    (void)analysis, (void)insn;
    return operand->first == REG_VCC + 1 || operand->first == REG_EXEC + 1;
}

static bool names_m0_or_exec(const struct analysis *analysis, const struct insn *insn,
                             const struct operand *operand)
{
    (void)analysis, (void)insn;
    return operand->position != POSITION_NONE &&
           operand_covers(*operand, REG_M0, REG_EXEC + 2 - REG_M0);
}

static bool is_odd_pair(const struct analysis *analysis, const struct insn *insn,
                        const struct operand *operand)
{
    (void)analysis;
    return (insn->marks & (MARK_INDEXED | MARK_UNBOUNDED_SOURCES | MARK_UNBOUNDED_RESULT)) ==
               MARK_INDEXED &&
           operand->count == 2 && operand->first & 1;
}

static bool has_inline_source(const struct analysis *analysis, const struct insn *insn)
{
    const struct operand *source = operand_of(analysis, insn, ROLE_SRC0);
    return source && source->first >= REG_END &&
           (source->first < REG_LITERAL || source->first == REG_OPAQUE);
}

static bool crosses_halves(const struct analysis *analysis, const struct insn *insn,
                           const struct operand *operand)
{
    const struct operand *result = operand_of(analysis, insn, ROLE_DST);
    return insn->size == VOP3_DPP_SIZE && result && !(result->halves & operand->halves);
}

static bool is_shared_vgpr(const struct analysis *analysis, const struct insn *insn,
                           const struct operand *operand)
{
    return descriptor_field(analysis, insn, KERNEL_SHARED_VGPRS) &&
           (unsigned)operand->first + operand->count >
               REG_VGPR + descriptor_field(analysis, insn, KERNEL_ALLOCATED_VGPRS);
}

static bool x_overwrites(const struct analysis *analysis, const struct insn *insn,
                         const struct operand *operand)
{
    return operand > operand_of(analysis, insn, ROLE_DST2) &&
           overlaps_result(analysis, insn, operand);
}

/* Whether it is a source of Y, and X has a VGPR in that place whose number agrees in these bits. */
static bool faces(const struct analysis *analysis, const struct insn *insn,
                  const struct operand *source, unsigned bits)
{
    const struct operand *x = operand_of(analysis, insn, source->role);
    return operand_is_source(*source) && x < operand_of(analysis, insn, ROLE_DST2) && x != source &&
           reg_is_vector(x->first) && !((x->first ^ source->first) & bits);
}

static bool shares_parity(const struct analysis *analysis, const struct insn *insn,
                          const struct operand *operand)
{
    return faces(analysis, insn, operand, 1);
}

static bool has_wide_x(const struct analysis *analysis, const struct insn *insn)
{
    return operand_of(analysis, insn, ROLE_DST)->count > 1;
}

static bool shares_source(const struct analysis *analysis, const struct insn *insn)
{
    FOR_EACH_OPERAND(operand, analysis->program, insn)
        if (faces(analysis, insn, operand, ~0U))
            return true;
    return false;
}

static bool shares_no_source(const struct analysis *analysis, const struct insn *insn)
{
    return !shares_source(analysis, insn);
}

/* Such a list takes a fourth word. */
static bool lists_over_five(const struct analysis *analysis, const struct insn *insn)
{
    (void)analysis;
    return insn->size > 12;
}

#define AS_SOURCE (AS(SRC0) | AS(SRC1) | AS(SRC2))
#define OWN_REGISTERS "give the result registers of its own"
#define SPLIT_PAIR "issue the two halves as separate instructions"

static const struct restriction rows[] = {
    {.rule =
         {.id = "hazard/vopd-x-overwrites-y",
          .families = GFX12,
          .summary = "The first half of a VOPD pair overwrites a source of the second",
          .explanation =
              "The second half may read the new value or the old. The other way round is safe. "
              "On gfx12.0 it is an error where both halves read one VGPR in the same place, and "
              "otherwise a warning, since LLVM allows it. "
              "On gfx1250 this holds for pairs that take two cycles: those with a 64-bit first "
              "half and, in a strict check, those whose halves read one VGPR in the same "
              "place. On gfx11 both halves read old values.",
          .source = "AMD's ISA manuals: RDNA4 and CDNA5 7.8; LLVM pull request 191264",
          .example_target = "gfx1200",
          .example = "-v_dual_mov_b32 v2, v4 :: v_dual_mov_b32 v3, v2\n"
                     "+v_dual_mov_b32 v3, v2 :: v_dual_mov_b32 v2, v4"},
     .message = " is read by the second half of a pair whose first half overwrites it",
     .advice = "swap the two halves, or issue them as separate instructions",
     .insn = {.any = T_VOPD, .operands = {READS, VGPRS}, .also = shares_source},
     .offends = x_overwrites,
     .only_on = GFX120},
    {.message = " is read by the second half of a pair whose first half overwrites it",
     .advice = "swap the two halves, or issue them as separate instructions",
     .insn = {.any = T_VOPD, .operands = {READS, VGPRS}, .also = shares_no_source},
     .offends = x_overwrites,
     .only_on = GFX120,
     .doubt = "the RDNA4 manual (7.8) and Mesa's ACO forbid this, but LLVM after 22 means to allow "
              "it in a pair that takes one cycle"},
    {.message = " is read by the second half of a pair whose 64-bit first half overwrites it",
     .advice = SPLIT_PAIR,
     .insn = {.any = T_VOPD, .operands = {READS, VGPRS}, .also = has_wide_x},
     .offends = x_overwrites,
     .only_on = GFX125},
    {.message = " is read by the second half of a pair whose first half overwrites it",
     .advice = SPLIT_PAIR,
     .insn = {.any = T_VOPD, .operands = {READS, VGPRS}, .also = shares_source},
     .offends = x_overwrites,
     .only_on = GFX125,
     .disputed = "LLVM after 22 demands this where both halves read one VGPR; the CDNA5 manual "
                 "(7.8) demands it only of a 64-bit first half"},

    {.rule = {.id = "hazard/vopd-interlock",
              .severity = SEVERITY_WARNING,
              .opt_in = true,
              .families = GFX11,
              .summary = "Both halves of a VOPD pair read VGPRs of one parity in the same place",
              .explanation =
                  "If both first sources, or both second ones, are even or both are odd, the pair "
                  "may not wait for an earlier instruction that is still computing one of them. "
                  "LLVM 22 forms such pairs everywhere, so the rule is opt-in.",
              .source = "LLVM after 22, FeatureVOPDInterlockHazard",
              .example_target = "gfx1100",
              .example = "-v_dual_mov_b32 v0, v4 :: v_dual_mov_b32 v1, v6\n"
                         "+v_mov_b32 v0, v4\n+v_mov_b32 v1, v6"},
     .message = " has the parity of the other half's source, so one of them may be read too early",
     .advice = SPLIT_PAIR,
     .insn = {.any = T_VOPD, .operands = {READS, VGPRS, AS(SRC0) | AS(SRC1)}},
     .offends = shares_parity},

    {.rule = {.id = "hazard/wave32-only",
              .families = GFX11 | GFX120,
              .summary = "A wave64 runs an instruction that only a wave32 has",
              .explanation = "VOPD pairs and `s_alloc_vgpr` do not work in a wave64. gfx11 skips "
                             "the pair.",
              .source = "AMD's ISA manuals: RDNA3 7.6, RDNA4 3.3.3 and 7.8",
              .example_target = "gfx1100 wave=64",
              .example = "-v_dual_mov_b32 v0, v4 :: v_dual_mov_b32 v1, v5\n"
                         "+v_mov_b32 v0, v4\n+v_mov_b32 v1, v5"},
     .message = "this instruction does not work in a wave64",
     .insn = {.any = T_VOPD, .ops = {OP_S_ALLOC_VGPR}, .also = in_wave64}},

    {.rule = {.id = "hazard/wave64-sgpr-overwrite",
              .severity = SEVERITY_WARNING,
              .families = GFX10 | GFX11 | GFX120,
              .summary = "A wave64's VALU instruction overwrites a scalar that it reads",
              .explanation = "The instruction may run as two passes of 32 lanes. The first writes "
                             "the low half of the mask, and the second then reads that register. "
                             "Mesa avoids this and LLVM 22 does not, so it is a warning.",
              .source = "AMD's ISA manuals: RDNA1 and RDNA2 6.2.4, RDNA3 and RDNA4 7.2.3.2; Mesa, "
                        "aco_live_var_analysis.cpp",
              .example_target = "gfx1030 wave=64",
              .example = "-v_add_co_u32 v0, s[4:5], s4, v1\n+v_add_co_u32 v0, s[6:7], s4, v1"},
     .message = " is overwritten by the first pass before the second reads it",
     .advice = OWN_REGISTERS,
     .insn = {.any = T_VALU,
              .all = T_WRITES_SCALAR,
              .operands = {READS, SCALARS, AS_SOURCE},
              .also = in_wave64},
     .offends = first_pass_overwrites},

    {.rule = {.id = "hazard/mad64-overlap",
              .families = GFX110,
              .summary = "The result of a 64-bit multiply-add overlaps a source",
              .explanation = "`v_mad_u64_u32` and `v_mad_i64_i32` can forward part of their result "
                             "into their own sources.",
              .source = "LLVM, FeatureMADIntraFwdBug",
              .example_target = "gfx1100",
              .example = "-v_mad_i64_i32 v[2:3], null, v1, v2, 0\n"
                         "+v_mad_i64_i32 v[4:5], null, v1, v2, 0"},
     .message = " is both a source and part of the result",
     .advice = OWN_REGISTERS,
     .insn = {.ops = {OP_V_MAD_64}, .operands = {READS, VGPRS, AS_SOURCE}},
     .offends = is_needed_and_overwritten},
    {.message = " has its high half overwritten by the low half of the result",
     .advice = OWN_REGISTERS,
     .insn = {.ops = {OP_V_MAD_64}, .operands = {READS, VGPRS, AS(SRC2)}},
     .offends = is_spare_high_half,
     .disputed = "LLVM demands this, except where the high half of the result goes unused"},

    {.rule = {.id = "hazard/result-overlaps-source",
              .severity = SEVERITY_WARNING,
              .families = GFX10_UP,
              .summary =
                  "An instruction that works in steps overwrites a source that it still needs",
              .explanation =
                  "The result must be apart from A, B and the index of a WMMA, from the sources of "
                  "`v_qsad` and `v_mqsad` and, on gfx11, from the source of `ds_ordered_count`, "
                  "which may be replayed. A strict check adds the source of `v_interp_p1_f32`.",
              .source = "AMD's ISA manuals: RDNA1 13.4.1, RDNA3 13.4.1, RDNA3.5 7.9.1; the "
                        "early-clobber results in LLVM's instruction tables",
              .example_target = "gfx1200",
              .example = "-v_wmma_f32_16x16x16_f16 v[0:7], v[0:3], v[8:11], 0\n"
                         "+v_wmma_f32_16x16x16_f16 v[12:19], v[0:3], v[8:11], 0"},
     .message = " is both a matrix input and part of the result",
     .advice = OWN_REGISTERS,
     .insn = {.any = T_WMMA, .operands = {READS, VGPRS, AS_MATRIX_INPUT}},
     .offends = overlaps_result,
     .only_on = GFX11 | GFX120},
    {.message = " is both a source and part of the result",
     .advice = OWN_REGISTERS,
     .insn = {.ops = {OP_V_QSAD}, .operands = {READS, VGPRS, AS_SOURCE}},
     .offends = overlaps_result},
    {.message = " is both the source and the result, so the instruction cannot be replayed",
     .advice = OWN_REGISTERS,
     .insn = {.ops = {OP_DS_ALWAYS_GDS}, .operands = {READS, VGPRS, AS(ADDRESS)}},
     .offends = overlaps_result,
     .only_on = GFX11},
    {.message = " is both the source and the result of an interpolation",
     .advice = OWN_REGISTERS,
     .insn = {.ops = {OP_V_INTERP_P1}, .operands = {READS, VGPRS, AS_SOURCE}},
     .offends = overlaps_result,
     .only_on = GFX10,
     .disputed = "the RDNA1 and RDNA2 manuals demand this; LLVM does so only with 16 LDS banks"},

    {.rule = {.id = "hazard/unsupported-operand",
              .severity = SEVERITY_WARNING,
              .families = GFX10_UP,
              .summary = "An instruction has an operand that it can encode but does not support",
              .explanation =
                  "On gfx11 and gfx12.0, a compare, `v_readlane` or `s_*_wrexec` may not name EXEC "
                  "as its result, and the first two may not name M0. From gfx11 on, a wave32's "
                  "lane mask may not be `exec_hi` or `vcc_hi`. On gfx12, VOP3 with DPP must keep "
                  "to one half of its registers, and a 16-bit `v_s_*` takes no inline constant; on "
                  "gfx12.0, `v_s_*` may not write VCC. A 64-bit `s_movrel` needs an even index. On "
                  "gfx10, exports and GDS cannot reach shared VGPRs. What LLVM 22 allows all the "
                  "same is left to a strict check.",
              .source =
                  "AMD's ISA manuals: RDNA2 3.6.5 and 5.7, RDNA4 3.4.7, 6.7, 7.1, 7.9 and 7.10, "
                  "and their like in RDNA3 and CDNA5; LLVM, "
                  "FeatureNoF16PseudoScalarTransInlineConstants",
              .example_target = "gfx1200",
              .example = "-v_s_rcp_f16 s0, 2.0\n+s_mov_b32 s0, 0x4000\n+v_s_rcp_f16 s0, s0"},
     .message = "a 16-bit `v_s_*` instruction does not support inline constants",
     .advice = "put the constant in an SGPR",
     .insn = {.ops = {OP_V_S_TRANS_F16}, .also = has_inline_source},
     .only_on = GFX12},
    {.message = " may not be the result of a `v_s_*` instruction",
     .insn = {.any = T_TRANS, .operands = {WRITES, VCC}},
     .only_on = GFX120},
    {.message = " may not be the named result of this instruction",
     .insn = {.ops = {OP_S_WREXEC}, .operands = {WRITES, EXEC}},
     .offends = names_m0_or_exec,
     .only_on = GFX11 | GFX120},
    {.message = " may not be the named result of this instruction",
     .insn = {.any = T_COMPARE, .ops = {OP_V_READLANE}, .operands = {WRITES, SCALARS}},
     .offends = names_m0_or_exec,
     .only_on = GFX11 | GFX120,
     .disputed = "AMD's manual (7.1) demands this; LLVM 22 takes such instructions to work"},
    {.message = " may not be the lane mask of a wave32",
     .insn = {.any = T_VALU, .operands = {TOUCHES, SCALARS, AS(MASK_IN) | AS(MASK_OUT)}},
     .offends = is_high_mask,
     .only_on = GFX11 | GFX12,
     .disputed = "AMD's manual demands this; LLVM 22 keeps lane masks in `vcc_hi`"},
    {.message = " is reached through an odd index in `m0`, which a 64-bit move does not support",
     .insn = {.ops = {OP_S_MOVRELS, OP_S_MOVRELD}, .operands = {TOUCHES, SCALARS}},
     .offends = is_odd_pair},
    {.message = " is in another half than the result, which VOP3 with DPP does not support",
     .insn = {.any = T_DPP, .operands = {READS, VGPRS, AS_SOURCE}},
     .offends = crosses_halves,
     .only_on = GFX12},
    {.message = " is a shared VGPR, which exports and GDS cannot reach",
     .insn = {.any = T_EXPORT | T_GDS, .operands = {TOUCHES, VGPRS}},
     .offends = is_shared_vgpr,
     .only_on = GFX10},

    {.rule = {.id = "hazard/csub-without-return",
              .severity = SEVERITY_WARNING,
              .families = GFX103 | GFX11,
              .summary = "A clamped atomic subtraction does not return its old value",
              .explanation = "`buffer_atomic_csub` and `global_atomic_csub` need `glc`. The "
                             "manuals do not say what happens without it.",
              .source = "AMD's ISA manuals: RDNA2 9.1, RDNA3 9.1 and 11",
              .example_target = "gfx1100",
              .example = "-global_atomic_csub_u32 v[0:1], v2, off\n"
                         "+global_atomic_csub_u32 v3, v[0:1], v2, off glc"},
     .message = "this atomic is supported only with `glc`",
     .advice = "add `glc` and a result",
     .insn = {.ops = {OP_ATOMIC_CSUB}, .none = T_WRITES_VECTOR}},

    {.rule = {.id = "hazard/nsa-size",
              .severity = SEVERITY_WARNING,
              .families = GFX101,
              .disputed = "LLVM 22 and Mesa's ACO keep to five, but the RDNA1 manual allows 13",
              .summary = "An image instruction lists more than five separate address registers",
              .explanation = "Both compilers avoid that on gfx10.1 for the sake of stability, and "
                             "copy the addresses to consecutive registers.",
              .source = "Mesa ACO, README-ISA.md, NSAMaxSize5",
              .example_target = "gfx1010",
              .example =
                  "-image_sample_d v0, [v2, v4, v6, v8, v10, v12], s[0:7], s[8:11] dmask:1 dim:2D\n"
                  "+image_sample_d v0, v[2:7], s[0:7], s[8:11] dmask:1 dim:2D"},
     .message = "an address list of this length is unstable on this processor",
     .advice = "copy the addresses to consecutive registers",
     .insn = {.any = T_NSA, .none = T_BVH, .also = lists_over_five}},
};

const struct restriction_table rdna_operand_restrictions = {rows, COUNT_OF(rows)};
