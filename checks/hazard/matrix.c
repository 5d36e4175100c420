/* The hazards of MFMA, accumulator moves and dot products, gfx908 to gfx950. */
#include "checks/hazard/gcn.h"
#include "checks/hazard/mfma.h"

#define MANUALS "AMD's manuals, CDNA1 Table 29, CDNA2 Table 26, CDNA3 Table 37 and CDNA4 Table 38"
#define MANUAL(function) MANUALS "; " RECOGNIZER(function)
#define CDNA1_MANUAL "AMD's CDNA1 manual, Table 29; " RECOGNIZER("checkMAIHazards908")
#define CDNA (GFX908 | GFX90A_UP)
#define T_MEMORY (T_VMEM | T_DS)
#define MFMA_RESULT                                                                                \
    {                                                                                              \
        .any = T_MFMA, .operands = { WRITES, VECTORS }                                             \
    }
#define BY_PASSES(function)                                                                        \
    .distance = LONGEST_MFMA_DISTANCE, .distance_of = (function), .superseded = true
#define AN_MFMA "v_mfma_f32_16x16x16_f16 v[8:11], v[0:1], v[2:3], 0\n"

static unsigned accumulator_write_distance(const struct hazard_pair *pair)
{
    return AS_ACCUMULATOR >> pair->operand.role & 1 ? 1 : 3;
}

static unsigned dot_read_distance(const struct hazard_pair *pair)
{
    bool accumulates =
        pair->first->mnemonic == pair->second->mnemonic && AS_ACCUMULATOR >> pair->operand.role & 1;
    return accumulates ? 0 : 3;
}

static unsigned dot_overwrite_distance(const struct hazard_pair *pair)
{
    return pair->first->mnemonic == pair->second->mnemonic ? 0 : 3;
}

static const struct hazard rows[] = {
    {.rule = {.id = "hazard/valu-exec-mfma",
              .families = CDNA,
              .summary = "An MFMA follows too soon after a VALU instruction wrote EXEC",
              .explanation = "It needs 4 wait states; on gfx908, so does `v_accvgpr_write`.",
              .source = MANUAL("checkMAIHazards908 and checkMAIHazards90A"),
              .example_target = "gfx942",
              .example = "v_cmpx_lt_u32 vcc, v4, v5\n+s_nop 3\n" AN_MFMA},
     .message = " was written by a VALU instruction too shortly before this MFMA",
     .first = {.any = T_VALU, .operands = {WRITES, EXEC}},
     .second = {.any = T_MFMA},
     UNLESS_OVERWRITTEN,
     .distance = 4},
    {.only_on = GFX908,
     .message = " was written by a VALU instruction too shortly before this accumulator write",
     .first = {.any = T_VALU, .operands = {WRITES, EXEC}},
     .second = {.ops = {OP_V_ACCVGPR_WRITE}},
     .distance = 4},

    {.rule = {.id = "hazard/valu-vgpr-mfma",
              .families = CDNA,
              .summary = "An MFMA reads a register too soon after a VALU instruction wrote it",
              .explanation =
                  "Results are not forwarded to the matrix core. It needs 2 wait states; on "
                  "gfx908, so does `v_accvgpr_write`.",
              .source = MANUAL("checkMAIHazards908 and checkMAIHazards90A"),
              .example_target = "gfx942",
              .example = "v_mov_b32 v0, 0\n+s_nop 1\n" AN_MFMA},
     .message = " is read by an MFMA too soon after a VALU instruction wrote it",
     .first = {.any = T_VALU, .none = T_MFMA, .operands = {WRITES, VGPRS}},
     .second = {.any = T_MFMA, .operands = {READS, VGPRS}},
     .distance = 2},
    {.only_on = GFX90A_UP,
     .message = " is read by an MFMA too soon after a VALU instruction wrote it",
     .first = {.any = T_VALU, .none = T_MFMA, .operands = {WRITES, AGPRS}},
     .second = {.any = T_MFMA, .operands = {READS, AGPRS}},
     .distance = 2},
    {.only_on = GFX908,
     .message = " is moved to an accumulator too soon after a VALU instruction wrote it",
     .first = {.any = T_VALU, .operands = {WRITES, VGPRS}},
     .second = {.ops = {OP_V_ACCVGPR_WRITE}, .operands = {READS, VGPRS}},
     .distance = 2},

    {.rule = {.id = "hazard/mfma-srcab",
              .families = CDNA,
              .summary = "An MFMA result is read too soon as another's A, B or index",
              .explanation =
                  "Only accumulators are forwarded between MFMAs. The wait states grow with "
                  "the first one's passes, from 4 to 20.",
              .source = MANUAL("checkMAIHazards908 and checkMAIHazards90A"),
              .example_target = "gfx942",
              .example = AN_MFMA "+s_nop 6\nv_mfma_f32_16x16x16_f16 v[12:15], v[8:9], v[2:3], 0"},
     .message = " is a matrix input before the MFMA that writes it has finished",
     .first = MFMA_RESULT,
     .second = {.any = T_MFMA, .operands = {READS, VECTORS, AS_MATRIX_INPUT}},
     BY_PASSES(mfma_input_distance)},

    {.rule = {.id = "hazard/mfma-srcc-overlap",
              .families = CDNA,
              .summary = "An MFMA's accumulator partly overlaps a recent MFMA result",
              .explanation =
                  "An accumulator is forwarded only if it is exactly the earlier result. "
                  "Otherwise the wait states grow with the first MFMA's passes, up to 18. On "
                  "gfx942, LLVM 22 leaves none between an f32 MFMA and an XDL one.",
              .source = MANUAL("checkMAIHazards908 and checkMAIHazards90A"),
              .example_target = "gfx942",
              .example =
                  AN_MFMA "+s_nop 4\nv_mfma_f32_16x16x16_f16 v[16:19], v[0:1], v[2:3], v[10:13]"},
     .message = " is part of an accumulator before the MFMA that writes it has finished",
     .first = MFMA_RESULT,
     .second = {.any = T_MFMA, .operands = {READS, VECTORS, AS_ACCUMULATOR}},
     BY_PASSES(mfma_overlapped_accumulator_distance)},

    {.rule = {.id = "hazard/mfma-srcc-same",
              .families = GFX90A_UP,
              .summary = "A short MFMA's result is accumulated too soon",
              .explanation =
                  "Most MFMAs can be chained back to back, but the 4x4 f64 one needs 4 wait "
                  "states, and from gfx942 on any of 2 passes needs 2.",
              .source = MANUAL("checkMAIHazards90A"),
              .example_target = "gfx942",
              .example = "v_mfma_f32_4x4x4_16b_f16 v[8:11], v[0:1], v[2:3], 0\n+s_nop 1\n"
                         "v_mfma_f32_4x4x4_16b_f16 v[8:11], v[0:1], v[2:3], v[8:11]"},
     .message = " is accumulated before the short MFMA that writes it can forward it",
     .first = MFMA_RESULT,
     .second = {.any = T_MFMA, .operands = {READS, VECTORS, AS_ACCUMULATOR}},
     .distance = 4,
     .distance_of = mfma_same_accumulator_distance,
     .superseded = true},

    {.rule = {.id = "hazard/mfma-srcc-unforwarded",
              .families = GFX908 | GFX942_UP,
              .summary = "An MFMA accumulates the recent result of one of another class or length",
              .explanation =
                  "An accumulator is forwarded only between MFMAs of as many passes, and not from "
                  "an XDL one to one with f32 or f64 inputs. Other pairs need the wait states of a "
                  "partial overlap, which LLVM 22 does not leave.",
              .source = "AMD's manuals, CDNA1 Table 29, CDNA3 Table 37 and CDNA4 Table 38; later "
                        "LLVM, GCNHazardRecognizer.cpp, getMFMAReadWaitStates",
              .example_target = "gfx942",
              .example = AN_MFMA "+s_nop 4\nv_mfma_f32_16x16x4_f32 v[8:11], v0, v1, v[8:11]"},
     .message = " is accumulated before a different kind of MFMA has finished writing it",
     .first = MFMA_RESULT,
     .second = {.any = T_MFMA, .operands = {READS, VECTORS, AS_ACCUMULATOR}},
     BY_PASSES(mfma_mixed_accumulator_distance)},

    {.rule = {.id = "hazard/mfma-srcc-mixed",
              .severity = SEVERITY_WARNING,
              .disputed = "LLVM demands this after version 22, but the CDNA3 and CDNA4 manuals "
                          "(Tables 37 and 38) ask for no wait state",
              .families = GFX942_UP,
              .summary =
                  "An MFMA accumulates the recent result of another opcode of its class and length",
              .explanation =
                  "Later LLVM takes an accumulator to be forwarded only along a chain of one "
                  "opcode, and leaves the wait states of a partial overlap at each change.",
              .source = "LLVM after version 22, GCNHazardRecognizer.cpp, getMFMAReadWaitStates",
              .example_target = "gfx950",
              .example = "v_mfma_f32_16x16x32_f16 v[8:11], v[0:3], v[4:7], 0\n+s_nop 5\n"
                         "v_mfma_f32_16x16x16_f16 v[8:11], v[0:1], v[2:3], v[8:11]"},
     .message = " is accumulated before a different MFMA has finished writing it",
     .first = MFMA_RESULT,
     .second = {.any = T_MFMA, .operands = {READS, VECTORS, AS_ACCUMULATOR}},
     BY_PASSES(mfma_other_opcode_distance),
     .by_opcode = true},

    {.rule = {.id = "hazard/mfma-result-read",
              .families = CDNA,
              .summary = "A VALU instruction reads an MFMA result too soon",
              .explanation =
                  "It would see the old value. The wait states grow with the MFMA's passes, "
                  "from 4 to 20.",
              .source = MANUAL("checkMAIHazards908 and checkMAIVALUHazards"),
              .example_target = "gfx942",
              .example = AN_MFMA "+s_nop 6\nv_add_f32 v4, v8, v9"},
     .message = " is read before the MFMA that writes it has finished",
     .first = MFMA_RESULT,
     .second = {.any = T_VALU, .none = T_MFMA, .operands = {READS, VECTORS}},
     BY_PASSES(mfma_read_distance)},

    {.rule = {.id = "hazard/mfma-result-waw",
              .families = CDNA,
              .summary = "An MFMA result is overwritten too soon",
              .explanation =
                  "The MFMA would finish later and replace the newer value. The wait states "
                  "grow with its passes, up to 20. On gfx950, LLVM 22 leaves 11 of the 19 that the "
                  "16x16x4 f64 MFMA needs.",
              .source = MANUAL("checkMAIHazards908 and checkMAIVALUHazards"),
              .example_target = "gfx942",
              .example = AN_MFMA "+s_nop 6\nv_mov_b32 v8, 0"},
     .message = " is overwritten before the MFMA that writes it has finished",
     .first = MFMA_RESULT,
     .second = {.any = T_VALU | T_MEMORY, .none = T_MFMA, .operands = {WRITES, VECTORS}},
     BY_PASSES(mfma_overwrite_distance)},

    {.rule =
         {.id = "hazard/mfma-srcc-war",
          .families = CDNA,
          .summary = "An MFMA's accumulator input is overwritten too soon",
          .explanation = "An MFMA reads C over all its passes, so it would see the newer value. It "
                         "needs up to 15 wait states.",
          .source = MANUAL("checkMAIHazards908 and checkMAIVALUHazards"),
          .example_target = "gfx942",
          .example =
              "v_mfma_f32_16x16x16_f16 v[8:11], v[0:1], v[2:3], v[4:7]\n+s_nop 2\nv_mov_b32 v7, 0"},
     .message = " is overwritten before an MFMA has read it as its accumulator",
     .first = {.any = T_MFMA, .none = T_DGEMM, .operands = {READS, VECTORS, AS_ACCUMULATOR}},
     .second = {.any = T_VALU | T_MEMORY, .none = T_MFMA, .operands = {WRITES, VECTORS}},
     BY_PASSES(mfma_accumulator_overwrite_distance)},

    {.rule =
         {.id = "hazard/mfma-srcc-long-war",
          .severity = SEVERITY_WARNING,
          .families = GFX90A,
          .summary =
              "An MFMA's accumulator input is overwritten sooner than the CDNA2 manual allows",
          .explanation =
              "The manual asks for 11 wait states after an MFMA of 8 passes and 19 after one of "
              "16. That is in doubt: LLVM leaves 7 and 15, as the manuals of later processors do.",
          .source = "AMD's CDNA2 manual, Table 26",
          .example_target = "gfx90a",
          .example = "v_mfma_f32_16x16x16f16 v[8:11], v[0:1], v[2:3], v[4:7]\n-s_nop 6\n+s_nop "
                     "10\nv_mov_b32 v7, 0"},
     .message = " is overwritten before an MFMA is sure to have read it as its accumulator",
     .first = {.any = T_MFMA, .none = T_DGEMM, .operands = {READS, VECTORS, AS_ACCUMULATOR}},
     .second = {.any = T_VALU, .none = T_MFMA, .operands = {WRITES, VECTORS}},
     BY_PASSES(mfma_long_accumulator_overwrite_distance)},

    {.rule = {.id = "hazard/mfma-result-mem",
              .families = GFX90A_UP,
              .summary = "A memory instruction reads an MFMA result too soon",
              .explanation =
                  "It would see the old value. The wait states grow with the MFMA's passes, "
                  "from 4 to 20.",
              .source = MANUAL("checkMAIVALUHazards"),
              .example_target = "gfx942",
              .example = AN_MFMA "+s_nop 6\nds_write_b32 v4, v8"},
     .message = " is read by a memory instruction before the MFMA that writes it has finished",
     .first = MFMA_RESULT,
     .second = {.any = T_MEMORY | T_EXPORT, .operands = {READS, VECTORS}},
     BY_PASSES(mfma_memory_distance)},

    {.rule =
         {.id = "hazard/accvgpr-write-mfma",
          .families = GFX908,
          .summary = "An MFMA reads an AGPR too soon after `v_accvgpr_write`",
          .explanation = "It needs 1 wait state to read it as C, and 3 as A or B.",
          .source = CDNA1_MANUAL,
          .example_target = "gfx908",
          .example =
              "v_accvgpr_write_b32 a0, 0\n+s_nop 0\nv_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3]"},
     .message = " is read by an MFMA too soon after `v_accvgpr_write` wrote it",
     .first = {.ops = {OP_V_ACCVGPR_WRITE}, .operands = {WRITES, AGPRS}},
     .second = {.any = T_MFMA, .operands = {READS, AGPRS}},
     .distance = 3,
     .distance_of = accumulator_write_distance},

    {.rule = {.id = "hazard/accvgpr-write-read",
              .families = GFX908,
              .summary = "An AGPR is read back too soon after `v_accvgpr_write`",
              .explanation = "`v_accvgpr_read` would see the old value. It needs 3 wait states.",
              .source = CDNA1_MANUAL,
              .example_target = "gfx908",
              .example = "v_accvgpr_write_b32 a0, 0\n+s_nop 2\nv_accvgpr_read_b32 v0, a0"},
     .message = " is read back too soon after `v_accvgpr_write` wrote it",
     .first = {.ops = {OP_V_ACCVGPR_WRITE}, .operands = {WRITES, AGPRS}},
     .second = {.ops = {OP_V_ACCVGPR_READ}, .operands = {READS, AGPRS}},
     .distance = 3},

    {.rule = {.id = "hazard/accvgpr-read-mem",
              .families = GFX908,
              .summary = "A memory instruction reads a VGPR too soon after `v_accvgpr_read`",
              .explanation = "It would see the old value. It needs 2 wait states.",
              .source = RECOGNIZER("checkMAILdStHazards; ") GCC_REORG,
              .example_target = "gfx908",
              .example = "v_accvgpr_read_b32 v0, a0\n+s_nop 1\nds_write_b32 v1, v0"},
     .message = " is read by a memory instruction too soon after `v_accvgpr_read` wrote it",
     .first = {.ops = {OP_V_ACCVGPR_READ}, .operands = {WRITES, VGPRS}},
     .second = {.any = T_MEMORY, .operands = {READS, VGPRS}},
     .distance = 2},

    {.rule = {.id = "hazard/valu-accvgpr-mem",
              .families = GFX908,
              .summary = "Only an accumulator move separates a VALU write from a memory read",
              .explanation =
                  "The move defeats the usual interlock, so the memory instruction needs 1 "
                  "more wait state.",
              .source = RECOGNIZER("checkMAILdStHazards"),
              .example_target = "gfx908",
              .example =
                  "v_mov_b32 v0, 0\nv_accvgpr_read_b32 v2, a0\n+s_nop 0\nds_write_b32 v1, v0"},
     .message = " is read by a memory instruction with only an accumulator move since its write",
     .first = {.any = T_VALU, .operands = {WRITES, VGPRS}},
     .second = {.any = T_MEMORY, .operands = {READS, VGPRS}},
     .between = {.ops = {OP_V_ACCVGPR_READ, OP_V_ACCVGPR_WRITE}},
     .distance = 2},

    {.rule = {.id = "hazard/valu-dgemm-mem",
              .families = GFX90A,
              .summary = "Only an f64 MFMA separates a VALU write from a memory read",
              .explanation =
                  "The MFMA defeats the usual interlock, so the memory instruction needs 1 "
                  "more wait state.",
              .source = RECOGNIZER("checkMAIVALUHazards"),
              .example_target = "gfx90a",
              .example =
                  "v_mov_b32 v0, 0\nv_mfma_f64_4x4x4f64 v[8:9], v[2:3], v[4:5], 0\n+s_nop 0\n"
                  "ds_write_b32 v1, v0"},
     .message = " is read by a memory instruction with only an f64 MFMA since its write",
     .first = {.any = T_VALU, .operands = {WRITES, VECTORS}},
     .second = {.any = T_MEMORY, .operands = {READS, VECTORS}},
     .between = {.any = T_DGEMM},
     .distance = 2},

    {.rule = {.id = "hazard/dgemm-fma64",
              .families = GFX90A_UP,
              .summary = "`v_fma_f64` follows too soon after an f64 MFMA",
              .explanation =
                  "The two share a pipe, whatever their registers. It needs 2 wait states.",
              .source = RECOGNIZER("checkMAIVALUHazards"),
              .example_target = "gfx90a",
              .example = "v_mfma_f64_4x4x4f64 v[8:9], v[2:3], v[4:5], 0\n+s_nop 1\n"
                         "v_fma_f64 v[0:1], v[2:3], v[4:5], v[6:7]"},
     .message = "a double-precision FMA follows too soon after an f64 MFMA",
     .first = {.any = T_DGEMM},
     .second = {.ops = {OP_V_FMA_F64}},
     .distance = 2},

    {.rule = {.id = "hazard/dot-result-read",
              .families = GFX90A_UP,
              .summary = "A dot product's result is read too soon",
              .explanation =
                  "It is forwarded only to the accumulator of the same opcode. Any other "
                  "reader needs 3 wait states; LLVM 22 leaves none before an MFMA.",
              .source = MANUAL("checkMAIVALUHazards"),
              .example_target = "gfx942",
              .example = "v_dot4_i32_i8 v2, v0, v1, v2\n+s_nop 2\nv_add_u32 v3, v2, v4"},
     .message = " is read too soon after a dot product wrote it",
     .first = {.any = T_DOT, .operands = {WRITES, VECTORS}},
     .second = {.any = T_VALU | T_MEMORY | T_EXPORT, .operands = {READS, VECTORS}},
     .distance = 3,
     .distance_of = dot_read_distance,
     .by_opcode = true},

    {.rule = {.id = "hazard/dot-result-waw",
              .families = GFX90A_UP,
              .summary = "A dot product's result is overwritten too soon",
              .explanation =
                  "The dot product would finish later and replace the newer value. Another "
                  "opcode needs 3 wait states; LLVM 22 leaves none before an MFMA.",
              .source = MANUAL("checkMAIVALUHazards"),
              .example_target = "gfx942",
              .example = "v_dot4_i32_i8 v2, v0, v1, v2\n+s_nop 2\nv_mov_b32 v2, 0"},
     .message = " is overwritten too soon after a dot product wrote it",
     .first = {.any = T_DOT, .operands = {WRITES, VECTORS}},
     .second = {.any = T_VALU | T_MEMORY, .operands = {WRITES, VECTORS}},
     .distance = 3,
     .distance_of = dot_overwrite_distance,
     .by_opcode = true},
};

const struct hazard_table matrix_hazards = {rows, COUNT_OF(rows)};
