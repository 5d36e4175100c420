/* On gfx125x, VALU instructions run beside a transcendental or a matrix instruction, and hardware
 * does not look at what they share. */
#include "checks/hazard/table.h"

#define XDL_WMMA .all = (T_WMMA | T_XDL)
#define WMMA_INPUT (AS_MATRIX_INPUT & ~AS(SCALE))
#define WMMA_WINDOW(longest)                                                                       \
    VALUS(longest), .aux_clock = CLOCK_XDL_WMMA, .distance_of = wmma_distance, .weigh = weigh_wmma
#define A_WMMA "v_wmma_f32_16x16x32_f16 v[16:23], v[0:7], v[8:15], v[16:23]\n"
#define FOUR_NOPS "+v_nop\n+v_nop\n+v_nop\n+v_nop\n"
#define WMMA_SOURCE CDNA5("7.12.1") "; " RECOGNIZER("checkWMMACoexecutionHazards")
#define GENERATOR "AMD's stinkytofu, InsertCoexecHazardPass.cpp"

enum wmma_class {
    WMMA_16_BIT,
    WMMA_SHORT, /* 16x16x64 in fp8 or bf8, and f8f6f4 on two f4 matrices. */
    WMMA_LONG,  /* 16x16x128 in fp8 or bf8, f8f6f4 with f6 at most, and sparse iu8. */
    WMMA_WIDE,  /* f8f6f4 with an f8 matrix, and 32x16x128 in f4. */
    WMMA_IU8,
    WMMA_SPARSE,
};

/* The VALU instructions that run beside a WMMA. Sources: checkWMMACoexecutionHazards in LLVM 22 for
 * gfx1250's first stepping, and in later LLVM for the others. The manual's figures could not be
 * read. */
static const struct {
    uint8_t stepping_a0, stepping_b0, slow;
} slots[] = {
    [WMMA_16_BIT] = {4, 4, 8}, [WMMA_SHORT] = {4, 1, 8}, [WMMA_LONG] = {4, 4, 16},
    [WMMA_WIDE] = {8, 4, 16},  [WMMA_IU8] = {8, 8, 16},  [WMMA_SPARSE] = {2, 2, 8},
};

unsigned wmma_class(const struct program *program, const struct insn *insn)
{
    if (insn->traits & T_SPARSE)
        return insn->op == OP_V_WMMA_IU8 ? WMMA_LONG : WMMA_SPARSE;
    if (insn->op != OP_V_WMMA_FP8 && insn->op != OP_V_WMMA_F8F6F4)
        return insn->op == OP_V_WMMA_IU8 ? WMMA_IU8 : WMMA_16_BIT;
    unsigned vgprs = max_unsigned(program_operand(program, insn, ROLE_SRC0)->count,
                                  program_operand(program, insn, ROLE_SRC1)->count);
    if (vgprs == 8)
        return WMMA_SHORT;
    return vgprs == 16 && insn->op == OP_V_WMMA_F8F6F4 ? WMMA_WIDE : WMMA_LONG;
}

static unsigned distance_on(const struct hazard_pair *pair, bool later_stepping)
{
    unsigned class = wmma_class(pair->analysis->program, pair->first);
    unsigned count = later_stepping ? slots[class].stepping_b0 : slots[class].stepping_a0;
    if (target_has(pair->analysis->target, FEATURE_SLOW_WMMA, 0))
        count = slots[class].slow;
    return count + !!(pair->second->traits & T_WMMA);
}

static unsigned wmma_distance(const struct hazard_pair *pair)
{
    return distance_on(pair, false);
}

static void weigh_wmma(struct hazard_pair *pair)
{
    if (pair->aux_age)
        pair->disputed = "LLVM counts the WMMA in between as one instruction, but AMD's generator "
                         "takes it to end the earlier one";
    pair->in_doubt = pair->age >= distance_on(pair, true);
    if (pair->in_doubt)
        pair->note = "the B0 stepping needs no more, but A0 does, and a target id does not tell "
                     "them apart";
}

/* Otherwise the rule for the result speaks. */
static bool has_separate_c(const struct analysis *analysis, const struct insn *insn)
{
    const struct operand *c = program_operand(analysis->program, insn, ROLE_SRC2);
    const struct operand *result = program_operand(analysis->program, insn, ROLE_DST);
    return c && (c->first != result->first || c->count != result->count);
}

/* As llc 24 has it, which also rules out 32-bit integer multiplications. */
static bool is_unsafe_after_table_permute(const struct analysis *analysis, const struct insn *insn)
{
    (void)analysis;
    return (insn->traits & (T_VALU | T_DOUBLE)) != T_VALU || insn->op == OP_V_PERM_PK16 ||
           insn->op == OP_V_SHIFT64 || insn->op == OP_V_MAD_64;
}

/* AMD's generator counts all that reads an f64, where LLVM marks only some. */
static bool runs_in_double_pipe(const struct analysis *analysis, const struct insn *insn)
{
    (void)analysis;
    return insn->traits & T_DOUBLE || (insn->traits & (T_READS_F64 | T_TRANS)) == T_READS_F64 ||
           (insn->traits & (T_WMMA | T_XDL)) == T_WMMA;
}

static void weigh_trans(struct hazard_pair *pair)
{
    if (pair->second->traits & T_TRANS)
        pair->disputed =
            "the CDNA5 manual and AMD's generator demand this, but LLVM's code does without it";
    else if (pair->aux_age && !(pair->second->traits & T_WMMA))
        pair->disputed =
            "the CDNA5 manual and LLVM demand this, but AMD's generator takes hardware to "
            "wait, and AMD's shipped kernels leave only a scalar instruction in between";
    pair->in_doubt = !pair->disputed && !(pair->second->traits & T_WMMA);
    if (pair->in_doubt)
        pair->note = "the CDNA5 manual and LLVM demand this, but AMD's generator takes hardware to "
                     "wait, and some shipped kernels do without it";
}

static const struct hazard rows[] = {
    {.rule = {.id = "hazard/trans-coexec",
              .families = GFX125,
              .summary = "The VALU instruction that runs beside a transcendental one depends on it",
              .explanation =
                  "The next VALU instruction must neither read its result nor overwrite its "
                  "source. A `v_nop` can take that place. It is a warning for an ordinary VALU "
                  "instruction, since AMD's own kernels do it. Only a strict check reports it if "
                  "the next "
                  "one is transcendental too, or a scalar instruction comes between them.",
              .source = CDNA5("5.7.2") "; " RECOGNIZER("fixVALUTransCoexecutionHazards"),
              .example_target = "gfx1250",
              .example = "v_rcp_f32 v1, v0\n+v_nop\nv_mul_f32 v2, v1, v3"},
     .message = " is read while the transcendental instruction that writes it is still running",
     .first = {.any = T_TRANS, .operands = {WRITES, ALL_REGISTERS}},
     .second = {.any = T_VALU, .operands = {READS, ALL_REGISTERS, ~AS(IMPLICIT)}},
     VALUS(1),
     .weigh = weigh_trans},
    {.message = " is overwritten while a transcendental instruction may still read it",
     .first = {.any = T_TRANS, .operands = {READS, ALL_REGISTERS}},
     .second = {.any = T_VALU, .operands = {WRITES, ALL_REGISTERS, AS(DST) | AS(DST2)}},
     VALUS(1),
     .weigh = weigh_trans},
    {.message =
         " is overwritten while the transcendental instruction that writes it is still running",
     .disputed = "AMD's generator demands this, but the CDNA5 manual and LLVM's code do without it",
     .first = {.any = T_TRANS, .operands = {WRITES, VECTORS}},
     .second = {.any = T_TRANS | T_XDL, .operands = {WRITES, VECTORS}},
     VALUS(1)},

    {.rule =
         {.id = "hazard/wmma-coexec-valu",
          .families = GFX125,
          .summary = "A VALU instruction that runs beside a WMMA depends on it",
          .explanation =
              "On gfx1250 it must not use the result or overwrite A, B or the index until 4 VALU "
              "instructions have passed: 8 for `iu8` and 8-bit `f8f6f4`, and half as many "
              "for sparse forms. On gfx1251 it is 8, or 16 for `iu8` and for dense forms with "
              "inputs of more than 8 VGPRs. `v_nop` counts. What only gfx1250's first stepping "
              "needs is a warning. LLVM 22 exempts transcendental "
              "instructions, which later versions do not.",
          .source = WMMA_SOURCE,
          .example_target = "gfx1250",
          .example = A_WMMA FOUR_NOPS "v_add_f32 v24, v16, v17"},
     .message = " is used while the WMMA that writes it is still running",
     .first = {XDL_WMMA, .operands = {WRITES, VECTORS}},
     .second = {.any = T_VALU, .none = T_WMMA, .operands = {TOUCHES, VECTORS}},
     WMMA_WINDOW(16)},
    {.message = " is overwritten while a WMMA may still read it",
     .first = {XDL_WMMA, .operands = {READS, VECTORS, WMMA_INPUT}},
     .second = {.any = T_VALU, .none = T_WMMA, .operands = {WRITES, VECTORS}},
     WMMA_WINDOW(16)},

    {.rule = {.id = "hazard/wmma-srcc-war",
              .families = GFX125,
              .summary = "A VALU instruction overwrites the C matrix of a running WMMA",
              .explanation =
                  "The WMMA would add the new value. It needs as many VALU instructions in between "
                  "as `hazard/wmma-coexec-valu` asks. LLVM 22 leaves none, and wrong results "
                  "have been reported.",
              .source = LATER_RECOGNIZER("hasWMMAToVALURegOverlap") "; LLVM issue 222932",
              .example_target = "gfx1250",
              .example = "v_wmma_f32_16x16x32_f16 v[16:23], v[0:7], v[8:15], v[32:39]\n" FOUR_NOPS
                         "v_mov_b32 v32, 0"},
     .message = " is overwritten while a WMMA may still read it as C",
     .first = {XDL_WMMA, .operands = {READS, VECTORS, AS(SRC2)}, .also = has_separate_c},
     .second = {.any = T_VALU, .none = T_WMMA, .operands = {WRITES, VECTORS}},
     WMMA_WINDOW(16)},

    {.rule = {.id = "hazard/wmma-coexec-wmma",
              .families = GFX125,
              .summary = "A WMMA reads a running WMMA's result as A, B or index",
              .explanation =
                  "It needs one VALU instruction more in between than `hazard/wmma-coexec-valu` "
                  "asks: 5 for most on gfx1250. `v_nop` counts.",
              .source = WMMA_SOURCE,
              .example_target = "gfx1250",
              .example =
                  A_WMMA FOUR_NOPS "+v_nop\n"
                                   "v_wmma_f32_16x16x32_f16 v[24:31], v[16:23], v[8:15], v[24:31]"},
     .message = " is a matrix input while the WMMA that writes it is still running",
     .first = {XDL_WMMA, .operands = {WRITES, VECTORS}},
     .second = {XDL_WMMA, .operands = {READS, VECTORS, WMMA_INPUT}},
     WMMA_WINDOW(17)},

    {.rule = {.id = "hazard/double-coexec-wmma",
              .severity = SEVERITY_WARNING,
              .families = GFX125,
              .summary = "A WMMA depends on the f64 instruction or f32 WMMA directly before it",
              .explanation = "The two run in different pipes. One other VALU instruction must come "
                             "between them. LLVM leaves none.",
              .source = GENERATOR,
              .example_target = "gfx1250",
              .example = "v_fma_f64 v[0:1], v[32:33], v[34:35], 0\n+v_nop\n" A_WMMA "s_endpgm"},
     .message = " is used by a WMMA while the instruction that writes it is still running",
     .first = {.any = T_DOUBLE | T_READS_F64 | T_WMMA,
               .operands = {WRITES, VECTORS},
               .also = runs_in_double_pipe},
     .second = {XDL_WMMA, .operands = {TOUCHES, VECTORS}},
     VALUS(1)},
    {.message = " is overwritten by a WMMA while an earlier instruction may still read it",
     .first = {.any = T_DOUBLE | T_READS_F64 | T_WMMA,
               .operands = {READS, VECTORS},
               .also = runs_in_double_pipe},
     .second = {XDL_WMMA, .operands = {WRITES, VECTORS}},
     VALUS(1)},

    {.rule = {.id = "hazard/perm-pk16",
              .severity = SEVERITY_WARNING,
              .families = GFX125,
              .summary = "`v_perm_pk16` is not directly followed by a one-cycle VALU instruction",
              .explanation =
                  "Only a VALU instruction that issues in one cycle, such as `v_nop`, clears "
                  "its hazard, and that one must not depend on it. The manual does not "
                  "mention this, and LLVM 22 leaves nothing.",
              .source = LATER_RECOGNIZER("fixVPermPk16Hazard") "; " GENERATOR,
              .example_target = "gfx1250",
              .example = "v_perm_pk16_b4_u4 v[0:1], v4, v5, v[6:7]\n+v_nop\ns_endpgm"},
     .message =
         "this directly follows `v_perm_pk16`, which needs a one-cycle VALU instruction here",
     .first = {.ops = {OP_V_PERM_PK16}},
     .second = {.also = is_unsafe_after_table_permute},
     VALUS(1)},
    {.message = " is used while the `v_perm_pk16` that writes it is still running",
     .first = {.ops = {OP_V_PERM_PK16}, .operands = {WRITES, VECTORS}},
     .second = {.any = T_VALU, .operands = {TOUCHES, VECTORS}},
     VALUS(1)},
    {.message = " is overwritten while `v_perm_pk16` may still read it",
     .first = {.ops = {OP_V_PERM_PK16}, .operands = {READS, VECTORS}},
     .second = {.any = T_VALU, .operands = {WRITES, VECTORS}},
     VALUS(1)},
};

const struct hazard_table coexecution_hazards = {rows, COUNT_OF(rows)};
