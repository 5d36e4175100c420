/* What one instruction may not do on gfx10 and later. */
#include "checks/hazard/restrictions.h"
#include "model/flow/blocks.h"
#include "model/kernel.h"

enum {
    FAULTY_BRANCH_WORDS = 0x3f,
    VOP3_DPP_SIZE = 12,
    SAFE_LAUNCH_SGPRS = 16,
    PREFETCH_BYTES = 256,
    GFX10_PREFETCH_BYTES = 3 * 64,
};

static const struct operand *operand_of(const struct analysis *analysis, const struct insn *insn,
                                        enum role role)
{
    return program_operand(analysis->program, insn, role);
}

static bool has_register(const struct analysis *analysis, const struct insn *insn, enum role role)
{
    const struct operand *operand = operand_of(analysis, insn, role);
    return operand && operand->count;
}

static uint32_t index_of(const struct analysis *analysis, const struct insn *insn)
{
    return (uint32_t)(insn - analysis->program->insns.items);
}

static const struct function *owner_of(const struct analysis *analysis, const struct insn *insn)
{
    return program_function_of(analysis->program, index_of(analysis, insn));
}

/* 0 where there is no descriptor. */
static uint32_t described(const struct function *function, enum kernel_field field)
{
    return function->kernel ? function->kernel->descriptor.values[field] : 0;
}

/* Operands. */

static bool is_overwritten(const struct analysis *analysis, const struct insn *insn,
                           const struct operand *operand)
{
    const struct operand *result = operand_of(analysis, insn, ROLE_DST);
    return result && operand_covers(*result, operand->first, operand->count);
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
    return is_overwritten(analysis, insn, operand) && !is_spare_high_half(analysis, insn, operand);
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
    const struct function *function = owner_of(analysis, insn);
    return described(function, KERNEL_SHARED_VGPRS) &&
           (unsigned)operand->first + operand->count >
               REG_VGPR + described(function, KERNEL_ALLOCATED_VGPRS);
}

/* VOPD. */

static bool x_overwrites(const struct analysis *analysis, const struct insn *insn,
                         const struct operand *operand)
{
    return operand > operand_of(analysis, insn, ROLE_DST2) &&
           is_overwritten(analysis, insn, operand);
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

/* Offsets. */

static bool may_offset_global(const struct analysis *analysis, const struct insn *insn)
{
    const struct intent *intent = program_intent(analysis->program, index_of(analysis, insn));
    return insn->immediate && (!intent || !intent->spaces || intent->spaces & SPACE_GLOBAL);
}

static bool has_negative_odd_offset(const struct analysis *analysis, const struct insn *insn)
{
    return insn->immediate < 0 && insn->immediate & 3 && has_register(analysis, insn, ROLE_ADDRESS);
}

static bool is_below_buffer(const struct analysis *analysis, const struct insn *insn)
{
    return insn->immediate < 0 && has_register(analysis, insn, ROLE_DESCRIPTOR);
}

static bool is_below_base(const struct analysis *analysis, const struct insn *insn)
{
    return insn->immediate < 0 && has_register(analysis, insn, ROLE_BASE) &&
           !has_register(analysis, insn, ROLE_OFFSET);
}

static bool has_negative_address(const struct analysis *analysis, const struct insn *insn)
{
    return insn->immediate < 0 && !has_register(analysis, insn, ROLE_ADDRESS) &&
           !has_register(analysis, insn, ROLE_BASE);
}

/* gfx11 asks this of the form with an SGPR, and gfx12 of the form with no register. */
static bool has_unaligned_offset(const struct analysis *analysis, const struct insn *insn)
{
    const struct operand *data =
        operand_of(analysis, insn, insn->traits & T_LOAD ? ROLE_DST : ROLE_DATA);
    return data && (data->count == 2 || data->count == 4) &&
           insn->immediate & (data->count * 4 - 1) && !has_register(analysis, insn, ROLE_ADDRESS) &&
           has_register(analysis, insn, ROLE_BASE) == target_in(analysis->target, GFX11);
}

static bool has_bad_counter_offset(const struct analysis *analysis, const struct insn *insn)
{
    (void)analysis;
    return insn->immediate & 3;
}

/* Immediates. */

static bool has_reserved_immediate(const struct analysis *analysis, const struct insn *insn)
{
    unsigned value = (unsigned)insn->immediate;
    switch (insn->op) {
    case OP_S_INST_PREFETCH:
        return !value || value > 3;
    case OP_S_TRAP:
        return !(value & (target_in(analysis->target, GFX12) ? 0xf : 0xff));
    case OP_S_DELAY_ALU:
        return (value & 15) > 11 || (value >> 4 & 7) > 5 || (value >> 7 & 15) > 11;
    default:
        return false;
    }
}

/* A bit for each code of s_sendmsg, and of s_sendmsg_rtn from 0x80 on, that a manual lists or LLVM
 * has a name for. */
static const struct {
    unsigned families;
    uint8_t mask;
    uint32_t plain, returning;
} messages[] = {
    {GFX10, 0x0f, 0xfffe, 0},
    {GFX11, 0xff, 0x026e, 0x0000007f},
    {GFX120, 0xff, 0x020e, 0x000000ff},
    {GFX_ALL, 0xff, 0x061a, 0x010001ff},
};

static bool has_reserved_message(const struct analysis *analysis, const struct insn *insn)
{
    size_t row = 0;
    while (!target_in(analysis->target, messages[row].families))
        row++;
    bool returns = insn->op == OP_S_SENDMSG_RTN;
    unsigned code = ((unsigned)insn->immediate & messages[row].mask) ^ (returns ? 0x80 : 0);
    return code >= 32 || !((returns ? messages[row].returning : messages[row].plain) >> code & 1);
}

/* The place in the code, and the launch. */

static bool has_faulty_distance(const struct analysis *analysis, const struct insn *insn)
{
    return has_destination(insn) && insn->op != OP_S_CALL && insn->destination != NO_INSN &&
           analysis_insn(analysis, insn->destination)->address ==
               insn->address + insn->size + 4 * FAULTY_BRANCH_WORDS;
}

static bool has_faulty_offset(const struct analysis *analysis, const struct insn *insn)
{
    return has_faulty_distance(analysis, insn) &&
           (analysis->program->is_encoded || insn[1].marks & MARK_PINNED);
}

static bool has_faulty_label(const struct analysis *analysis, const struct insn *insn)
{
    return has_faulty_distance(analysis, insn) && !has_faulty_offset(analysis, insn);
}

static bool goes_on_after_abort(const struct analysis *analysis, const struct insn *insn)
{
    if (!insn_aborts(insn))
        return false;
    const struct insn *end = analysis->program->insns.items + owner_of(analysis, insn)->end;
    do
        insn++;
    while (insn < end && (insn->traits & (T_PSEUDO | T_WAIT) || insn->op == OP_S_NOP));
    return insn < end && insn->op != OP_S_SENDMSG_RTN && insn->op != OP_S_SETHALT &&
           insn->op != OP_S_ENDPGM && insn->op != OP_S_CODE_END;
}

static bool lacks_padding(const struct analysis *analysis, const struct insn *insn)
{
    const struct function *function = owner_of(analysis, insn);
    if (!function->section_end || insn->op == OP_S_CODE_END)
        return false;
    for (uint32_t at = index_of(analysis, insn) + 1; at < function->end; at++) {
        const struct insn *later = analysis_insn(analysis, at);
        if (!(later->traits & T_PSEUDO) && later->op != OP_S_CODE_END && later->op != OP_S_NOP)
            return false;
    }
    return function->section_end - insn->address - insn->size <
           (target_in(analysis->target, GFX10) ? GFX10_PREFETCH_BYTES : PREFETCH_BYTES);
}

static bool in_wgp_mode(const struct analysis *analysis, const struct insn *insn)
{
    return described(owner_of(analysis, insn), KERNEL_WGP_MODE);
}

static bool starts_with_few_sgprs(const struct analysis *analysis, const struct insn *insn)
{
    const struct function *function = owner_of(analysis, insn);
    if (index_of(analysis, insn) != function->first || described(function, KERNEL_WAVE_SIZE) != 32)
        return false;
    uint32_t count = described(function, KERNEL_USER_SGPR_COUNT);
    for (unsigned field = KERNEL_ENABLE_WORKGROUP_ID_X; field <= KERNEL_ENABLE_WORKGROUP_INFO;
         field++)
        count += described(function, field);
    return count < SAFE_LAUNCH_SGPRS;
}

#define AS_SOURCE (AS(SRC0) | AS(SRC1) | AS(SRC2))
#define OWN_REGISTERS "give the result registers of its own"
#define SPLIT_PAIR "issue the two halves as separate instructions"

/* Such a list takes a fourth word. */
static bool lists_over_five(const struct analysis *analysis, const struct insn *insn)
{
    (void)analysis;
    return insn->size > 12;
}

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
     .offends = is_overwritten,
     .only_on = GFX11 | GFX120},
    {.message = " is both a source and part of the result",
     .advice = OWN_REGISTERS,
     .insn = {.ops = {OP_V_QSAD}, .operands = {READS, VGPRS, AS_SOURCE}},
     .offends = is_overwritten},
    {.message = " is both the source and the result, so the instruction cannot be replayed",
     .advice = OWN_REGISTERS,
     .insn = {.ops = {OP_DS_ALWAYS_GDS}, .operands = {READS, VGPRS, AS(ADDRESS)}},
     .offends = is_overwritten,
     .only_on = GFX11},
    {.message = " is both the source and the result of an interpolation",
     .advice = OWN_REGISTERS,
     .insn = {.ops = {OP_V_INTERP_P1}, .operands = {READS, VGPRS, AS_SOURCE}},
     .offends = is_overwritten,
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

    {.rule = {.id = "hazard/flat-offset",
              .severity = SEVERITY_WARNING,
              .families = GFX101,
              .summary = "A flat access has an offset, which is dropped for global memory",
              .explanation = "The offset counts only where the address is in LDS or scratch. An "
                             "access whose stated address space is not global is not reported.",
              .source = "LLVM, FeatureFlatSegmentOffsetBug",
              .example_target = "gfx1010",
              .example = "-flat_store_dword v[0:1], v2 offset:16\n"
                         "+global_store_dword v[0:1], v2, off offset:16"},
     .message = "the offset is ignored if this access reaches global memory",
     .advice = "add the offset to the address, or use a `global_` instruction",
     .insn = {.any = T_FLAT, .also = may_offset_global}},

    {.rule = {.id = "hazard/unsupported-offset",
              .families = GFX10_UP,
              .summary =
                  "A memory instruction has an offset that it can encode but does not support",
              .explanation =
                  "A scratch address may not be negative, nor may a buffer's immediate offset. On "
                  "gfx10.1, a scratch access through a VGPR reaches the wrong place if its offset "
                  "is negative and no multiple of 4. `ds_append` and `ds_consume` need a multiple "
                  "of 4. A strict check also reports a scalar load whose only offset is negative, "
                  "and a wide scratch access without a VGPR whose offset is no multiple of its "
                  "size.",
              .source =
                  "AMD's ISA manuals: RDNA2 7.2.1, RDNA3 and RDNA4 8.1.1 and 11.2, RDNA4 9.1, "
                  "DS_CONSUME; LLVM, FeatureNegativeUnalignedScratchOffsetBug",
              .example_target = "gfx1010",
              .example = "-scratch_load_ubyte v1, v0, off offset:-1\n+v_add_nc_u32 v0, -1, v0\n"
                         "+scratch_load_ubyte v1, v0, off"},
     .message = "a buffer's immediate offset may not be negative",
     .insn = {.any = T_SMEM | T_BUFFER, .also = is_below_buffer}},
    {.message = "a scalar load's offsets may not add up to a negative number",
     .advice = "add the offset to the address",
     .insn = {.all = T_SMEM | T_LOAD, .also = is_below_base},
     .disputed = "AMD's manual demands this; rocSPARSE ships with such loads"},
    {.message = "a scratch address may not be negative",
     .insn = {.any = T_SCRATCH, .also = has_negative_address}},
    {.message =
         "a negative offset that is no multiple of 4 makes this access reach the wrong place",
     .advice = "add the offset to the address",
     .insn = {.any = T_SCRATCH, .also = has_negative_odd_offset},
     .only_on = GFX101},
    {.message = "the offset of this scratch access is no multiple of its size",
     .insn = {.any = T_SCRATCH, .also = has_unaligned_offset},
     .only_on = GFX11 | GFX120,
     .disputed = "AMD's manual (11.2) demands this; LLVM 22 aligns such accesses to 4 bytes"},
    {.message = "the offset of an append or consume counter must be a multiple of 4",
     .insn = {.ops = {OP_DS_APPEND}, .also = has_bad_counter_offset}},

    {.rule = {.id = "hazard/reserved-immediate",
              .severity = SEVERITY_WARNING,
              .families = GFX10_UP,
              .summary = "An instruction's immediate has a reserved value",
              .explanation = "That is a message which neither the manual nor LLVM knows, trap 0, a "
                             "prefetch distance other than 1 to 3, or an `s_delay_alu` code that "
                             "has no meaning.",
              .source = "AMD's ISA manuals: \"Send Message Types\", S_TRAP, S_DELAY_ALU, "
                        "S_INST_PREFETCH and S_SET_INST_PREFETCH_DISTANCE",
              .example_target = "gfx1030",
              .example = "-s_inst_prefetch 0\n+s_inst_prefetch 1"},
     .message = "this value of the immediate is reserved",
     .insn = {.ops = {OP_S_INST_PREFETCH, OP_S_TRAP, OP_S_DELAY_ALU},
              .also = has_reserved_immediate}},
    {.message = "this processor has no such message",
     .insn = {.ops = {OP_S_SENDMSG, OP_S_SENDMSG_RTN}, .also = has_reserved_message}},

    {.rule = {.id = "hazard/inst-prefetch",
              .families = GFX101,
              .summary = "`s_inst_prefetch` is used, which can hang the wave",
              .explanation = "It is only a hint, so leave it out.",
              .source = "LLVM, FeatureInstFwdPrefetchBug",
              .example_target = "gfx1010",
              .example = "-s_inst_prefetch 2\nv_mov_b32 v0, 0"},
     .message = "`s_inst_prefetch` can hang this processor",
     .advice = "remove it",
     .insn = {.ops = {OP_S_INST_PREFETCH}}},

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

    {.rule = {.id = "hazard/branch-offset-3f",
              .families = GFX101,
              .summary = "A branch has the offset 0x3f, which the hardware mishandles",
              .explanation = "A nop after the branch makes it 0x40. LLVM's assembler adds one "
                             "where the branch names a label, so in text only a strict check "
                             "reports that form.",
              .source = "LLVM, FeatureOffset3fBug",
              .example_target = "gfx1010",
              .example = "-s_cbranch_execz 63\n+s_cbranch_execz 64\n+s_nop 0\n"
                         ".rept 63\nv_mov_b32 v0, 0\n.endr\ns_endpgm"},
     .message = "a branch over exactly 63 words misbehaves",
     .advice = "put `s_nop 0` after the branch, and make its offset 0x40",
     .insn = {.any = T_CONTROL, .also = has_faulty_offset}},
    {.message = "a branch over exactly 63 words misbehaves",
     .advice = "put `s_nop 0` after the branch",
     .insn = {.any = T_CONTROL, .also = has_faulty_label},
     .disputed = "LLVM demands this of the encoding; its assembler pads a branch to a label"},

    {.rule = {.id = "hazard/trap-ignored",
              .severity = SEVERITY_WARNING,
              .families = GFX110,
              .summary = "Code follows `s_trap 2`, which may do nothing",
              .explanation = "Where the driver runs waves in privileged mode, the trap is a nop "
                             "and the wave goes on. LLVM follows it with messages that abort the "
                             "queue, and then halts.",
              .source = "LLVM, FeaturePrivEnabledTrap2NopBug",
              .example_target = "gfx1100",
              .example = "s_trap 2\n+s_endpgm\nglobal_store_b32 v[0:1], v2, off"},
     .message = "the wave may go on past this `s_trap 2`",
     .advice = "end or halt the wave after it",
     .insn = {.ops = {OP_S_TRAP}, .also = goes_on_after_abort}},

    {.rule = {.id = "hazard/code-end-padding",
              .severity = SEVERITY_WARNING,
              .opt_in = true,
              .families = GFX10_UP,
              .summary = "Too little padding follows the last instruction of a section",
              .explanation =
                  "Instruction prefetch runs ahead of the wave, and can reach unmapped memory. The "
                  "manuals ask for 256 bytes, best filled with `s_code_end`. On gfx10, three lines "
                  "of 64 bytes are accepted, which is as far as it prefetches. The rule is opt-in, "
                  "since a linker or a driver may put more after the section.",
              .source = "AMD's ISA manuals, \"Shader Padding Requirement\"",
              .example_target = "gfx1100",
              .example = "s_endpgm\n+.fill 64, 4, 0xbf9f0000"},
     .message = "instruction prefetch can run past the end of the section from here",
     .advice = "end the section with `.fill 64, 4, 0xbf9f0000`, which is `s_code_end`",
     .insn = {.any = T_CONTROL, .also = lacks_padding}},

    {.rule = {.id = "hazard/lds-direct-wgp-mode",
              .families = GFX11 | GFX120,
              .summary = "A kernel that runs in WGP mode has an LDS direct or parameter load",
              .explanation = "These loads work only in CU mode. Code without a descriptor is not "
                             "reported.",
              .source = "AMD's ISA manuals: RDNA3 and RDNA4 2.3",
              .example_target = "gfx1100",
              .example = "k:\ns_mov_b32 m0, 0\nlds_direct_load v0\ns_endpgm\n.rodata\n"
                         ".amdhsa_kernel k\n.amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr 0\n"
                         ".amdhsa_user_sgpr_count 15\n"
                         "+.amdhsa_workgroup_processor_mode 0\n.end_amdhsa_kernel\n.text"},
     .message = "this load does not work in WGP mode, which the descriptor asks for",
     .advice = "set `.amdhsa_workgroup_processor_mode 0`",
     .insn = {.any = T_LDS_DIRECT, .also = in_wgp_mode}},

    {.rule = {.id = "hazard/few-launch-sgprs",
              .severity = SEVERITY_WARNING,
              .families = GFX110,
              .disputed = "LLVM demands this; the RDNA3 manual (3.5.3) allows any count",
              .summary = "A wave32 kernel is launched with fewer than 16 SGPRs set",
              .explanation = "On gfx1100 and gfx1102, the user SGPRs and the work-group's ids and "
                             "info must together be at least 16. Unused user SGPRs make up the "
                             "number; the ids then start at a higher register.",
              .source = "LLVM, FeatureUserSGPRInit16Bug",
              .example_target = "gfx1100",
              .example = "k:\ns_endpgm\n.rodata\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 1\n"
                         ".amdhsa_next_free_sgpr 16\n.amdhsa_wavefront_size32 1\n"
                         "+.amdhsa_user_sgpr_count 15\n.end_amdhsa_kernel\n.text"},
     .message = "the launch of this kernel sets fewer than 16 SGPRs",
     .advice = "raise `.amdhsa_user_sgpr_count`",
     .insn = {.also = starts_with_few_sgprs},
     .needs = FEATURE_NEEDS_16_SGPRS},
};

const struct restriction_table rdna_restrictions = {rows, COUNT_OF(rows)};
