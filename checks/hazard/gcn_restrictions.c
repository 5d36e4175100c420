/* What one instruction may not do on gfx6 to gfx9. */
#include "checks/hazard/gcn.h"
#include "checks/hazard/hazard.h"
#include "checks/hazard/restrictions.h"
#include "model/flow/blocks.h"
#include "model/semantics/operation.h"

#define SMEM_ADDRESSING "AMD's Vega manual, 7.2.1, and CDNA manuals, 8.2.1"
#define FEATURES(name) "LLVM 22, AMDGPU.td, " name
#define INTERPOLATES_IN_PLACE                                                                      \
    {                                                                                              \
        .ops = {OP_V_INTERP_P1}, .operands = { READS, VGPRS }                                      \
    }

enum {
    INSTRUCTION_BUFFER_WORDS = 16,
    LONGEST_ADDED_SHIFT = 4,
    LARGEST_CBSZ = 4,
    VOP1_SIZE = 4,
    EXEC_SEARCH = 256, /* Instructions. It keeps the time linear. */
};

/* The CDNA3 and CDNA4 manuals exempt a load of one dword. */
static bool may_load_in_part(const struct analysis *analysis, const struct insn *insn)
{
    const struct operand *result = program_operand(analysis->program, insn, ROLE_DST);
    return analysis->target->xnack != SETTING_OFF && result &&
           (result->count > 1 || !target_in(analysis->target, GFX942_UP));
}

static bool has_negative_offset(const struct analysis *analysis, const struct insn *insn)
{
    (void)analysis;
    return insn->immediate < 0;
}

static bool reaches_below_base(const struct analysis *analysis, const struct insn *insn)
{
    return insn->immediate < 0 && !register_in(analysis->program, insn, ROLE_OFFSET);
}

/* With an immediate as well, the SGPR has a field of its own. */
static bool is_lone_sgpr_offset(const struct analysis *analysis, const struct insn *insn,
                                const struct operand *offset)
{
    (void)analysis;
    return offset->first != REG_M0 && !insn->immediate;
}

static bool keeps_stale_words(const struct analysis *analysis, const struct insn *insn)
{
    const struct insn *end = analysis->program->insns.items + analysis->program->insns.count;
    for (unsigned nops = 0; nops < INSTRUCTION_BUFFER_WORDS && ++insn < end; nops++)
        if (insn->op != OP_S_NOP)
            return !(insn->traits & T_CONTROL) && insn->op != OP_UNREAD;
    return false;
}

static bool is_plain_fp8_conversion(const struct analysis *analysis, const struct insn *insn)
{
    const struct operand *source = program_operand(analysis->program, insn, ROLE_SRC0);
    return (insn->size == VOP1_SIZE || source->first == REG_LITERAL) &&
           program_operand(analysis->program, insn, ROLE_DST)->count == 1;
}

static bool has_scalar_source(const struct analysis *analysis, const struct insn *insn)
{
    FOR_EACH_OPERAND(operand, analysis->program, insn)
        if (operand_is_source(*operand) && !reg_is_vector(operand->first))
            return true;
    return false;
}

static bool shifts_too_far(const struct analysis *analysis, const struct insn *insn)
{
    int32_t count;
    return operand_constant(insn, *program_operand(analysis->program, insn, ROLE_SRC1), &count) &&
           (uint32_t)count > LONGEST_ADDED_SHIFT;
}

/* Sparse, f64 and f8f6f4 MFMAs give the fields other meanings. */
static bool broadcasts_missing_block(const struct analysis *analysis, const struct insn *insn)
{
    if (!insn->immediate || insn->op == OP_V_MFMA_F8F6F4)
        return false;
    unsigned group = 1U << (insn->immediate & MFMA_CBSZ);
    unsigned side = insn->op == OP_V_MFMA_4X4 ? 4 : insn->op == OP_V_MFMA_16X16 ? 16 : 32;
    unsigned results =
        program_operand(analysis->program, insn, ROLE_DST)->count * analysis->target->wave;
    unsigned most =
        target_in(analysis->target, GFX942_UP) ? results / (side * side) : 1U << LARGEST_CBSZ;
    return group > most || (target_in(analysis->target, GFX942_UP) &&
                            (unsigned)insn->immediate >> MFMA_ABID_SHIFT >= group);
}

/* The assembler sees to pairs, and six registers have no such alignment. */
static bool is_misaligned(const struct analysis *analysis, const struct insn *insn,
                          const struct operand *operand)
{
    (void)analysis;
    (void)insn;
    return !(operand->count & (operand->count - 1U)) && operand->first % operand->count;
}

/* The last write to EXEC, if only straight code lies between; otherwise NULL. */
static const struct insn *exec_writer(const struct analysis *analysis, const struct insn *insn)
{
    const struct insn *first = analysis->program->insns.items;
    for (unsigned left = EXEC_SEARCH; left && insn > first && !(insn->marks & MARK_LABEL); left--) {
        insn--;
        if (insn->traits & T_WRITES_EXEC)
            return insn;
        if (insn->op == OP_UNREAD ||
            (insn->traits & T_CONTROL && control_of(insn) != CONTROL_CONDITIONAL))
            break;
    }
    return NULL;
}

/* The last term of an expression is its outermost. */
static bool is_conjunction(const struct program *program, const struct insn *insn)
{
    struct operation operations[MAX_OPERATIONS];
    if (!(insn->traits & T_SALU) || !operations_of(program, insn, operations) ||
        !operations->row->result)
        return false;
    const uint8_t *term = operations->row->result;
    while (term[1])
        term++;
    return *term == TERM_AND;
}

static bool may_lack_lanes(const struct analysis *analysis, const struct insn *insn)
{
    const struct insn *writer = exec_writer(analysis, insn);
    return writer && (writer->traits & T_COMPARE || is_conjunction(analysis->program, writer));
}

static const struct restriction rows[] = {
    {.rule =
         {.id = "hazard/smem-own-source",
          .severity = SEVERITY_WARNING,
          .disputed =
              "AMD's manuals demand this, but code that LLVM compiled for XNACK ships without it",
          .families = GFX8 | GFX9 | GFX101,
          .summary = "A scalar load overwrites its own address, although XNACK may replay it",
          .explanation = "A load that faults after part of its result has arrived is replayed with "
                         "that result as its address. From gfx942 on, the manuals exempt a load of "
                         "one dword. LLVM keeps the registers apart only if the load is not "
                         "aligned to its size. The rule is absent with `xnack-`.",
          .source = "AMD's Vega and RDNA1 manuals, 7.2.1, and CDNA manuals, 8.2.1",
          .example_target = "gfx942:xnack+",
          .example = "-s_load_dwordx2 s[0:1], s[0:1], 0x0\n+s_load_dwordx2 s[2:3], s[0:1], 0x0"},
     .message = " addresses a scalar load that overwrites it, and that XNACK may replay",
     .advice = "load into other registers",
     .insn = {.any = T_SMEM, .operands = {READS, SCALARS}, .also = may_load_in_part},
     .offends = overlaps_result},

    {.rule = {.id = "hazard/smem-below-base",
              .severity = SEVERITY_WARNING,
              .disputed =
                  "AMD's manuals forbid this, but code that clang 15 compiled ships with it",
              .families = GFX9,
              .summary =
                  "A scalar memory access has a negative offset and no register to make up for it",
              .explanation = "The immediate offset may be negative only if its sum with the offset "
                             "register is not. Otherwise the access is undefined.",
              .source = SMEM_ADDRESSING,
              .example_target = "gfx900:xnack-",
              .example = "-s_load_dword s4, s[0:1], -4\n+s_add_u32 s0, s0, -4\n+s_addc_u32 s1, s1, "
                         "-1\n+s_load_dword s4, s[0:1], 0x0"},
     .message = "a scalar memory access has a negative offset",
     .advice = "add the offset to the base",
     .insn = {.any = T_SMEM, .also = reaches_below_base}},

    {.rule = {.id = "hazard/smem-store-sgpr-offset",
              .severity = SEVERITY_WARNING,
              .disputed = "AMD's manuals and Mesa's ACO demand this, but AMD's shipped kernels for "
                          "gfx942 and gfx950 do without it",
              .families = GFX8 | GFX9,
              .summary = "A scalar store or atomic takes its offset from an SGPR",
              .explanation =
                  "By the manuals, only an immediate or M0 can be the offset of a scalar write, "
                  "although the assembler takes any SGPR.",
              .source = "AMD's Vega manual, 7.1, and CDNA manuals, 8.1; Mesa's ACO, README-ISA.md, "
                        "\"SMEM stores\"",
              .example_target = "gfx900:xnack-",
              .example = "-s_store_dword s4, s[0:1], s2\n+s_mov_b32 m0, s2\n+s_store_dword s4, "
                         "s[0:1], m0\ns_waitcnt lgkmcnt(0)\ns_dcache_wb"},
     .message = " is the offset of a scalar write, which only `m0` can be",
     .advice = "put the offset in `m0`",
     .insn = {.any = T_SMEM, .all = T_STORE, .operands = {READS, SCALARS, AS(OFFSET)}},
     .offends = is_lone_sgpr_offset},

    {.rule = {.id = "hazard/scratch-sgpr-negative-offset",
              .families = GFX9,
              .summary = "A scratch access adds a negative offset to an SGPR",
              .explanation = "It takes a page fault.",
              .source = FEATURES("FeatureNegativeScratchOffsetBug"),
              .example_target = "gfx900:xnack-",
              .example = "-scratch_store_dword off, v0, s2 offset:-4\n+s_add_i32 s3, s2, "
                         "-4\n+scratch_store_dword off, v0, s3"},
     .message = " is the address of a scratch access whose offset is negative",
     .advice = "add the offset to the SGPR",
     .insn = {.any = T_SCRATCH,
              .operands = {READS, SCALARS, AS(BASE)},
              .also = has_negative_offset}},

    {.rule =
         {.id = "hazard/icache-inv-buffer",
          .severity = SEVERITY_WARNING,
          .families = GFX6_TO_9,
          .summary = "Instructions that were fetched before `s_icache_inv` may still run",
          .explanation =
              "The invalidate leaves the wave's instruction buffer as it is. A jump or a branch "
              "purges that, as do 16 separate `s_nop`; a longer `s_nop` does not count for more.",
          .source = GCN_MANUALS("12.5, S_ICACHE_INV"),
          .example_target = "gfx900",
          .example = "s_icache_inv\n+s_branch fresh\n+fresh:\nv_mov_b32 v0, 0"},
     .message = "neither a jump nor 16 `s_nop` follow `s_icache_inv`",
     .advice = "branch to the next instruction",
     .insn = {.ops = {OP_S_ICACHE_INV}, .also = keeps_stale_words}},

    {.rule = {.id = "hazard/interp-own-source",
              .families = GFX6 | GFX7 | GFX8 | GFX900,
              .summary = "`v_interp_p1_f32` overwrites its own source",
              .explanation =
                  "With 16 LDS banks, as on gfx702, gfx703, gfx705 and gfx810, it runs as two "
                  "instructions, and the second would read the result of the first. The manual "
                  "forbids it on any processor, so a strict check reports it on the others too.",
              .source = "AMD's Vega manual, 10.3.2 and 13.4.1; " FEATURES("FeatureLDSBankCount16"),
              .example_target = "gfx810",
              .example = "-v_interp_p1_f32 v0, v0, attr0.x\n+v_interp_p1_f32 v2, v0, attr0.x"},
     .message = " is both the source and the result of an interpolation that runs in two steps",
     .advice = "interpolate into another register",
     .needs = FEATURE_16_LDS_BANKS,
     .insn = INTERPOLATES_IN_PLACE,
     .offends = overlaps_result},
    {.message = " is both the source and the result of an interpolation",
     .advice = "interpolate into another register",
     .lacks = FEATURE_16_LDS_BANKS,
     .disputed = "the Vega manual (10.3.2) demands this, but gives a reason that holds only with "
                 "16 LDS banks",
     .insn = INTERPOLATES_IN_PLACE,
     .offends = overlaps_result},

    {.rule = {.id = "hazard/cvt-fp8-vop1",
              .severity = SEVERITY_WARNING,
              .families = GFX942,
              .summary = "An 8-bit float is converted to f32 in the plain VOP1 encoding",
              .explanation = "LLVM calls that encoding of `v_cvt_f32_fp8` and `v_cvt_f32_bf8` "
                             "unreliable on gfx942, and the manual describes only the SDWA form.",
              .source = "AMD's CDNA3 manual, 7.2; " FEATURES("FeatureCvtFP8VOP1Bug"),
              .example_target = "gfx942",
              .example = "-v_cvt_f32_fp8_e32 v0, v1\n+v_cvt_f32_fp8_sdwa v0, v1 src0_sel:BYTE_0"},
     .message = "the VOP1 encoding of this conversion is unreliable",
     .advice = "use the SDWA encoding, with `src0_sel:BYTE_0`",
     .insn = {.ops = {OP_V_CVT_FROM_FP8}, .none = T_SDWA | T_DPP, .also = is_plain_fp8_conversion}},

    {.rule = {.id = "hazard/cvt-fp8-scalar-source",
              .severity = SEVERITY_WARNING,
              .disputed = "the CDNA4 manual (7.3) demands this, but LLVM 22 compiles and assembles "
                          "such operands",
              .families = GFX950,
              .summary = "A conversion to an 8-bit float has a source that is no VGPR",
              .explanation = "The manual allows `v_cvt_pk_*` and `v_cvt_sr_*` no SGPR, literal or "
                             "inline constant.",
              .source = "AMD's CDNA4 manual, 7.3",
              .example_target = "gfx950",
              .example =
                  "-v_cvt_pk_fp8_f32 v0, v1, s2\n+v_mov_b32 v2, s2\n+v_cvt_pk_fp8_f32 v0, v1, v2"},
     .message = "a conversion to an 8-bit float has a source that is no VGPR",
     .advice = "move the source to a VGPR",
     .insn = {.ops = {OP_V_CVT_TO_FP8}, .also = has_scalar_source}},

    {.rule = {.id = "hazard/lshl-add-count",
              .families = GFX942_UP,
              .summary = "`v_lshl_add_u64` shifts by more than 4",
              .explanation =
                  "Hardware supports counts from 0 to 4. Only a constant count is checked.",
              .source = CDNA3_MANUALS("12.11, V_LSHL_ADD_U64"),
              .example_target = "gfx942",
              .example = "-v_lshl_add_u64 v[0:1], v[2:3], 5, v[4:5]\n+v_lshlrev_b64 v[0:1], 5, "
                         "v[2:3]\n+v_lshl_add_u64 v[0:1], v[0:1], 0, v[4:5]"},
     .message = "`v_lshl_add_u64` shifts by more than 4",
     .advice = "shift with `v_lshlrev_b64` first",
     .insn = {.ops = {OP_V_LSHL_ADD_U64}, .also = shifts_too_far}},

    {.rule = {.id = "hazard/mfma-broadcast",
              .families = GFX908 | GFX90A_UP,
              .summary = "An MFMA's `cbsz` or `abid` names blocks that it does not have",
              .explanation =
                  "`cbsz` makes groups of 2^`cbsz` blocks, and is at most 4. From gfx942 on the "
                  "manuals add that a group may not be larger than the MFMA's number of blocks, "
                  "and that `abid` must lie within it. The result is otherwise undefined.",
              .source = "AMD's manuals, CDNA1 and CDNA2 13.3.6, CDNA3 7.1.5.1 and CDNA4 7.1.6.1",
              .example_target = "gfx942",
              .example =
                  "-v_mfma_f32_16x16x4_4b_f16 v[16:31], v[0:1], v[2:3], 0 cbsz:1 "
                  "abid:2\n+v_mfma_f32_16x16x4_4b_f16 v[16:31], v[0:1], v[2:3], 0 cbsz:2 abid:2"},
     .message = "`cbsz` or `abid` names blocks that this MFMA does not have",
     .insn = {.any = T_MFMA, .none = T_SPARSE | T_DGEMM, .also = broadcasts_missing_block}},

    {.rule = {.id = "hazard/mfma-operand-alignment",
              .severity = SEVERITY_WARNING,
              .disputed = "the CDNA3 and CDNA4 manuals (7.1) demand this, but AMD's shipped "
                          "kernels do without it",
              .families = GFX942_UP,
              .summary = "An MFMA's operand does not start at a multiple of its size",
              .explanation = "The manuals ask that four registers start at a multiple of 4, and so "
                             "on. LLVM and its assembler ask only for an even number.",
              .source = CDNA3_MANUALS("7.1"),
              .example_target = "gfx942",
              .example = "-v_mfma_f32_16x16x16_f16 v[6:9], v[0:1], v[2:3], "
                         "0\n+v_mfma_f32_16x16x16_f16 v[8:11], v[0:1], v[2:3], 0"},
     .message = " does not start at a multiple of its size",
     .advice = "use aligned registers",
     .insn = {.any = T_MFMA, .none = T_SPARSE, .operands = {TOUCHES, VECTORS}},
     .offends = is_misaligned},

    {.adds_to = &lds_transpose_exec_rule,
     .message = "a transposing load runs after a condition has narrowed EXEC",
     .advice = "set EXEC to all ones first",
     .disputed = "the CDNA4 manual (11.4) demands every lane, but compiled code narrows EXEC on "
                 "conditions that all lanes share",
     .insn = {.ops = {OP_DS_READ_TR}, .also = may_lack_lanes}},
};

const struct restriction_table gcn_restrictions = {rows, COUNT_OF(rows)};
