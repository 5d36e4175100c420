/* The hazards of gfx10 and later, but for those of gfx1250 alone. */
#include "checks/hazard/kept_half.h"
#include "checks/hazard/table.h"
#include "model/masks/mask_op.h"

#define ACO(function) "Mesa ACO, aco_insert_NOPs.cpp, " function
#define ACO_GFX10 ACO("handle_instruction_gfx10")
#define ACO_GFX11 ACO("handle_instruction_gfx11")
#define PARAMETER_LOADS "The RDNA3, RDNA3.5 and RDNA4 manuals, 12.2.1.2; "
#define ACO_DOES_WITHOUT "LLVM 22 demands this, but the code of Mesa's ACO does without it"

/* The rows of a rule differ in their first instruction and in what else clears it. */
#define EXEC_WAR(...)                                                                              \
    .message =                                                                                     \
        " is overwritten by a VALU instruction while an earlier instruction may still read it",    \
    .first = {__VA_ARGS__, .operands = {READS, EXEC}},                                             \
    .second = {.any = T_VALU, .all = T_WRITES_EXEC}, UNTIL(EVENT_VALU_MASK | EVENT_SA_SDST_ZERO),  \
    .remedy = REMEDY_SA_SDST
#define READ_LATE(events, ...)                                                                     \
    .message = " is overwritten while a memory access may still read it",                          \
    .first = {__VA_ARGS__, .operands = {READS, SCALARS}},                                          \
    UNTIL(EVENT_VALU | EVENT_WAITCNT_ZERO | EVENT_VM_VSRC_ZERO | (events)),                        \
    .remedy = REMEDY_VM_VSRC
#define SGPR_WAR(...)                                                                              \
    READ_LATE(__VA_ARGS__),                                                                        \
        .second = {.any = T_SALU | T_SMEM, .operands = {WRITES, SCALARS, ~AS(IMPLICIT)}}
#define SAVEEXEC_WAR(...)                                                                          \
    READ_LATE(__VA_ARGS__), .second = {.any = T_SALU, .operands = {WRITES, EXEC, AS(IMPLICIT)}}
#define DIRECT_LOAD_AFTER(events, ...)                                                             \
    .message = " is loaded from LDS while a memory access may still use it",                       \
    .first = {__VA_ARGS__, .operands = {TOUCHES, VGPRS}},                                          \
    .second = {.any = T_LDS_DIRECT, .operands = {WRITES, VGPRS}},                                  \
    UNTIL(EVENT_VALU | EVENT_EXPORT | EVENT_WAITCNT_ZERO | EVENT_VM_VSRC_ZERO | (events)),         \
    .remedy = REMEDY_VM_VSRC
#define DIRECT_LOAD_AFTER_VALU(valus)                                                              \
    .message = " is loaded from LDS while a VALU instruction may still use it",                    \
    .first = {.any = T_VALU, .operands = {TOUCHES, VGPRS}},                                        \
    .second = {.any = T_LDS_DIRECT, .operands = {WRITES, VGPRS}}, .clock = (valus),                \
    .aux_clock = CLOCK_TRANS, .distance = VA_VDST_DEPTH, .distance_of = lds_direct_distance,       \
    .cleared_by = EVENT_DRAIN | EVENT_VA_VDST_ZERO, .remedy = REMEDY_OWN_VA_VDST,                  \
    .superseded = true
#define PERMLANE_UNTIL(events)                                                                     \
    .message = " was written by a compare, with no VALU instruction before this lane permute",     \
    .first = {.any = T_COMPARE, .operands = {WRITES, EXEC}},                                       \
    .second = {.ops = {OP_V_PERMLANE, OP_V_PERMLANE_SWAP}}, UNTIL(events),                         \
    .remedy = REMEDY_REAL_VALU
#define TRANS_USE(distance_function)                                                               \
    .message = " is read too soon after a transcendental instruction wrote it",                    \
    .first = {.any = T_TRANS, .operands = {WRITES, VGPRS}},                                        \
    .second = {.any = T_VALU, .operands = {READS, VGPRS}}, .clock = CLOCK_VALU,                    \
    .aux_clock = CLOCK_TRANS, .distance = 6, .distance_of = (distance_function),                   \
    .cleared_by = EVENT_DRAIN | EVENT_VA_VDST_ZERO, .remedy = REMEDY_VA_VDST

#define VMEM_STORES .any = T_VMEM, .none = T_WRITES_VECTOR | T_TO_LDS
#define VMEM_LOADS .any = T_WRITES_VECTOR | T_TO_LDS, .none = T_VALU | T_DS | T_LDS_DIRECT

enum {
    NSA_HAZARD_SIZE = 16,
    NSA_HAZARD_OFFSET_BITS = 6,
    VA_VDST_DEPTH = 15,
};

static bool is_long_nsa(const struct analysis *analysis, const struct insn *insn)
{
    (void)analysis;
    return insn->size >= NSA_HAZARD_SIZE;
}

static bool has_nsa_like_offset(const struct analysis *analysis, const struct insn *insn)
{
    (void)analysis;
    return insn->immediate & NSA_HAZARD_OFFSET_BITS;
}

static bool lowers_priority(const struct analysis *analysis, const struct insn *insn)
{
    (void)analysis;
    return (insn->immediate & 3) < 2;
}

/* Transcendentals run beside other VALU instructions, so with one about only zero is safe. */
unsigned safe_va_vdst(const struct hazard_pair *pair)
{
    return pair->first->traits & T_TRANS || pair->aux_age ? 0 : pair->age;
}

static unsigned lds_direct_distance(const struct hazard_pair *pair)
{
    unsigned count = (unsigned)pair->second->immediate & LDS_DIRECT_WAIT_VA_VDST;
    unsigned safe = safe_va_vdst(pair);
    return count <= safe ? 0 : VA_VDST_DEPTH + pair->age - safe;
}

static unsigned trans_use_distance(const struct hazard_pair *pair)
{
    return pair->aux_age < 2 ? 6 : 0;
}

static unsigned trans_source_distance(const struct hazard_pair *pair)
{
    return is_kept_half(pair->second, pair->operand) ? 0 : trans_use_distance(pair);
}

static void weigh_exec_write(struct hazard_pair *pair)
{
    struct mask_op op;
    if (!mask_op_of(pair->analysis->program, pair->analysis->target, pair->first, &op))
        return;
    for (unsigned input = 0; input < MASK_INPUTS; input++)
        if (op.inputs[input] == op.result && !(op.table & ~table_of_input(input)))
            pair->disputed = "Mesa's ACO pads after any write, but its notes give the fault only "
                             "where EXEC was empty, and this write cannot add a lane";
}

static const struct hazard rows[] = {
    {.rule =
         {.id = "hazard/vcmpx-exec-war",
          .families = GFX101,
          .summary =
              "A VALU instruction writes EXEC while an earlier instruction may still read it",
          .explanation = "A scalar or memory instruction can read EXEC after a later `v_cmpx` has "
                         "changed it. Distance does not help. Any `s_waitcnt_depctr` whose sa_sdst "
                         "field is zero clears it, and so does a VALU instruction with a mask or "
                         "carry result.",
          .source = RECOGNIZER("fixVcmpxExecWARHazard") "; " ACO_GFX10,
          .example_target = "gfx1010",
          .example =
              "s_mov_b32 s0, exec_lo\n+s_waitcnt_depctr depctr_sa_sdst(0)\nv_cmpx_lt_u32 v0, v1"},
     EXEC_WAR(.any = T_SALU, .none = T_SOPP),
     .between = {.ops = {OP_V_READLANE, OP_V_READFIRSTLANE}},
     .unless_between = true},
    {EXEC_WAR(.any = T_SOPP | T_VMEM | T_SMEM | T_DS | T_EXPORT),
     .note = "LLVM guards this, but Mesa's ACO does not count a branch, message, export or memory "
             "access as a reader of EXEC; which is right is not known"},
    {EXEC_WAR(.any = T_SALU, .none = T_SOPP),
     .note = "LLVM guards this, but Mesa's ACO takes the lane read in between to be enough"},

    {.rule = {.id = "hazard/vmem-sgpr-war",
              .families = GFX101,
              .summary =
                  "A scalar instruction overwrites an SGPR that a memory access may still read",
              .explanation =
                  "Vector memory and LDS accesses read SGPRs, M0 and EXEC late. Any VALU "
                  "instruction, `s_waitcnt 0` or a wait for vm_vsrc(0) clears it. Except in a "
                  "strict check, so does a wait for zero on the access's own counter.",
              .source = RECOGNIZER("fixVMEMtoScalarWriteHazards") "; " ACO_GFX10,
              .example_target = "gfx1010",
              .example = "global_store_dword v0, v1, s[4:5]\n+s_waitcnt_depctr depctr_vm_vsrc(0)\n"
                         "s_mov_b32 s4, 0"},
     SGPR_WAR(EVENT_LOADCNT_ZERO, VMEM_LOADS)},
    {SGPR_WAR(EVENT_VSCNT_ZERO, VMEM_STORES)},
    {SGPR_WAR(EVENT_LGKMCNT_ZERO, .any = T_DS | T_FLAT)},
    {SGPR_WAR(0, .any = T_VMEM | T_DS), .disputed = ACO_DOES_WITHOUT},

    {.rule = {.id = "hazard/vmem-saveexec-war",
              .severity = SEVERITY_WARNING,
              .families = GFX101,
              .disputed = "Mesa's ACO demands this, but LLVM 22's code does without it",
              .summary = "`s_*_saveexec` overwrites EXEC while a memory access may still read it",
              .explanation = "This is `hazard/vmem-sgpr-war` for the instructions that write EXEC "
                             "without naming it, which LLVM leaves out.",
              .source = ACO_GFX10,
              .example_target = "gfx1010",
              .example = "global_store_dword v0, v1, s[4:5]\n+s_waitcnt_depctr depctr_vm_vsrc(0)\n"
                         "s_and_saveexec_b32 s0, s1"},
     SAVEEXEC_WAR(EVENT_LOADCNT_ZERO, VMEM_LOADS)},
    {SAVEEXEC_WAR(EVENT_VSCNT_ZERO, VMEM_STORES)},
    {SAVEEXEC_WAR(EVENT_LGKMCNT_ZERO, .any = T_DS | T_FLAT)},

    {.rule = {.id = "hazard/smem-sgpr-war",
              .families = GFX101,
              .summary = "A VALU instruction overwrites an SGPR that a scalar load may still read",
              .explanation =
                  "A wait for lgkmcnt(0) clears it, and so does any SALU instruction that is "
                  "not a branch, wait or other SOPP.",
              .source = RECOGNIZER("fixSMEMtoVectorWriteHazards"),
              .example_target = "gfx1010",
              .example =
                  "s_load_dword s6, s[4:5], 0x0\n+s_mov_b32 null, 0\nv_readfirstlane_b32 s4, v0"},
     .message = " is overwritten while a scalar memory access may still read it",
     .first = {.any = T_SMEM, .operands = {READS, SCALARS}},
     .second = {.any = T_VALU, .operands = {WRITES, SCALARS}},
     UNTIL(EVENT_LGKMCNT_ZERO | EVENT_PLAIN_SALU),
     .remedy = REMEDY_PLAIN_SALU},

    {.rule = {.id = "hazard/lds-branch-vmem-war",
              .families = GFX101,
              .summary = "An LDS access and a vector memory access have only a branch between them",
              .explanation = "Across a branch, the later of the two can overtake the earlier one's "
                             "register reads. `s_waitcnt_vscnt null, 0` clears it. A load to LDS "
                             "counts as an LDS access.",
              .source = RECOGNIZER("fixLdsBranchVmemWARHazard"),
              .example_target = "gfx1010",
              .example = "ds_write_b32 v0, v1\ns_branch next\nnext:\n+s_waitcnt_vscnt null, 0x0\n"
                         "global_store_dword v[2:3], v4, off"},
     .message = "a vector memory access follows an LDS access across a branch",
     .first = {.any = T_DS | T_TO_LDS},
     .second = {.any = T_VMEM, .none = T_TO_LDS},
     .between = {.any = T_CONTROL, .none = T_WRITES_SCALAR},
     UNTIL(EVENT_VSCNT_ZERO | EVENT_VMEM | EVENT_DS),
     .remedy = REMEDY_VSCNT},
    {.message = "an LDS access follows a vector memory access across a branch",
     .first = {.any = T_VMEM, .none = T_TO_LDS},
     .second = {.any = T_DS | T_TO_LDS},
     .between = {.any = T_CONTROL, .none = T_WRITES_SCALAR},
     UNTIL(EVENT_VSCNT_ZERO | EVENT_VMEM | EVENT_DS),
     .remedy = REMEDY_VSCNT},

    {.rule = {.id = "hazard/nsa-vmem",
              .families = GFX101,
              .summary =
                  "A buffer access with offset bit 1 or 2 directly follows a long NSA image access",
              .explanation =
                  "The buffer instruction can be misdecoded. It needs 1 wait state after an NSA "
                  "instruction of 16 bytes or more.",
              .source = RECOGNIZER("checkNSAtoVMEMHazard"),
              .example_target = "gfx1010",
              .example =
                  "image_sample_d v0, [v8, v10, v12, v14, v16, v18], s[0:7], s[8:11] dmask:0x1 "
                  "dim:SQ_RSRC_IMG_2D\n+s_nop 0\nbuffer_load_dword v1, off, s[12:15], 0 offset:4"},
     .message = "a buffer access with this offset directly follows a long NSA image instruction",
     .first = {.any = T_NSA, .also = is_long_nsa},
     .second = {.any = T_BUFFER, .also = has_nsa_like_offset},
     .distance = 1},

    {.rule = {.id = "hazard/nsa-exec",
              .severity = SEVERITY_WARNING,
              .families = GFX10,
              .summary = "A long NSA image instruction directly follows a SALU write to EXEC",
              .explanation = "The wave can hang if EXEC was empty and no longer is. An NSA "
                             "instruction of 16 bytes or more needs 1 wait state after the write. "
                             "Only a strict check reports a write that can only take lanes away.",
              .source = "Mesa ACO, README-ISA.md; " ACO_GFX10,
              .example_target = "gfx1030",
              .example = "s_mov_b32 exec_lo, s16\n+s_nop 0\nimage_sample_d v0, [v2, v4, v6, v8, "
                         "v10, v12], s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_2D"},
     .message = "a long NSA image instruction directly follows a SALU write to EXEC",
     .first = {.any = T_SALU, .all = T_WRITES_EXEC},
     .second = {.any = T_NSA, .also = is_long_nsa},
     .distance = 1,
     .weigh = weigh_exec_write},

    {.rule = {.id = "hazard/nsa-writelane",
              .families = GFX101,
              .summary = "An NSA image instruction directly follows `v_writelane`",
              .explanation = "It needs 1 wait state, whichever registers the two use.",
              .source = ACO_GFX10,
              .example_target = "gfx1010",
              .example = "v_writelane_b32 v7, s16, 3\n+s_nop 0\n"
                         "image_load v0, [v2, v4], s[0:7] dmask:0x1 dim:SQ_RSRC_IMG_2D"},
     .message = "an NSA image instruction directly follows `v_writelane`",
     .first = {.ops = {OP_V_WRITELANE}},
     .second = {.any = T_NSA},
     .distance = 1},

    {.rule = {.id = "hazard/fp-atomic-denorm",
              .families = GFX10,
              .summary = "`s_denorm_mode` follows too soon after a floating-point atomic",
              .explanation = "The atomic could run in the new mode. It needs 3 wait states, a VALU "
                             "instruction or any counter wait.",
              .source = RECOGNIZER("checkFPAtomicToDenormModeHazard"),
              .example_target = "gfx1030",
              .example = "global_atomic_fmax v[0:1], v2, off\n+s_nop 2\ns_denorm_mode 0"},
     .message = "`s_denorm_mode` follows too soon after a floating-point atomic",
     .first = {.any = T_VMEM, .all = T_FP_ATOMIC},
     .second = {.ops = {OP_S_DENORM_MODE}},
     .distance = 3,
     .cleared_by = EVENT_VALU | EVENT_COUNTER_WAIT},

    {.rule = {.id = "hazard/vcmpx-permlane",
              .families = GFX10_UP,
              .summary = "`v_permlane*` is the first VALU instruction after a compare wrote EXEC",
              .explanation =
                  "It would use the old EXEC. Any VALU instruction between them clears it, "
                  "except `v_nop` on gfx10, which hardware discards. A strict check refuses "
                  "`v_nop` everywhere, and is the only one to look on gfx10.3.",
              .source = "The RDNA1 and RDNA2 manuals, 6.10; those of RDNA3 to RDNA4, 7.2.8; that "
                        "of CDNA5, 7.2.7; " RECOGNIZER("fixVcmpxPermlaneHazards"),
              .example_target = "gfx1100",
              .example =
                  "v_cmpx_lt_u32 v0, v1\n+v_mov_b32 v3, v3\nv_permlane16_b32 v2, v3, s0, s1"},
     PERMLANE_UNTIL(EVENT_REAL_VALU),
     .only_on = GFX101},
    {PERMLANE_UNTIL(EVENT_REAL_VALU), .only_on = GFX103,
     .disputed = "the RDNA2 manual (6.10) demands this, but the code of LLVM 22 and of Mesa's ACO "
                 "does without it"},
    {PERMLANE_UNTIL(EVENT_VALU), .only_on = GFX11 | GFX12},
    {PERMLANE_UNTIL(EVENT_REAL_VALU), .only_on = GFX11 | GFX12,
     .disputed = "LLVM 22 does not count `v_nop`, but AMD's manual and Mesa's ACO do"},

    {.rule = {.id = "hazard/lds-direct-valu",
              .families = GFX11 | GFX120,
              .summary = "An LDS direct or parameter load overtakes a VALU instruction on its VGPR",
              .explanation =
                  "The load's vdst wait field must be at most the number of VALU instructions "
                  "since, and 0 if one is transcendental. 15 VALU instructions, or any "
                  "vector memory, LDS or export instruction, also clear it. A strict check counts "
                  "no transcendental one towards the 15.",
              .source = PARAMETER_LOADS RECOGNIZER("fixLdsDirectVALUHazard") "; " ACO_GFX11,
              .example_target = "gfx1100",
              .example = "v_add_f32 v2, v1, v3\n-lds_param_load v1, attr0.x wait_vdst:15\n"
                         "+lds_param_load v1, attr0.x wait_vdst:0"},
     DIRECT_LOAD_AFTER_VALU(CLOCK_VALU)},
    {DIRECT_LOAD_AFTER_VALU(CLOCK_OTHER_VALU),
     .disputed = "LLVM 22 waits after any transcendental instruction, but Mesa's ACO counts one "
                 "towards the 15 that clear this"},

    {.rule = {.id = "hazard/lds-direct-vmem",
              .families = GFX11 | GFX120,
              .summary = "An LDS direct or parameter load overtakes a memory access on its VGPR",
              .explanation =
                  "A VALU instruction, an export, `s_waitcnt 0` or a wait for vm_vsrc(0) clears "
                  "it; on gfx12 the load can wait itself, with `wait_vm_vsrc:0`. Except in a "
                  "strict check, so does a wait for zero on the access's own counter.",
              .source = PARAMETER_LOADS RECOGNIZER("fixLdsDirectVMEMHazard") "; " ACO_GFX11,
              .example_target = "gfx1100",
              .example = "global_store_b32 v[2:3], v1, off\n+s_waitcnt_depctr depctr_vm_vsrc(0)\n"
                         "lds_param_load v1, attr0.x wait_vdst:15"},
     DIRECT_LOAD_AFTER(EVENT_VSCNT_ZERO, VMEM_STORES)},
    {DIRECT_LOAD_AFTER(EVENT_LOADCNT_ZERO, VMEM_LOADS), .only_on = GFX11},
    {DIRECT_LOAD_AFTER(EVENT_LOADCNT_ZERO, .any = T_VMEM, .all = T_WRITES_VECTOR,
                       .none = T_SAMPLER | T_BVH),
     .only_on = GFX120},
    {DIRECT_LOAD_AFTER(EVENT_SAMPLECNT_ZERO, .any = T_SAMPLER), .only_on = GFX120},
    {DIRECT_LOAD_AFTER(EVENT_BVHCNT_ZERO, .any = T_BVH), .only_on = GFX120},
    {DIRECT_LOAD_AFTER(EVENT_LGKMCNT_ZERO, .any = T_DS | T_FLAT)},
    {DIRECT_LOAD_AFTER(0, .any = T_VMEM | T_DS), .disputed = ACO_DOES_WITHOUT},

    {.rule = {.id = "hazard/trans-use",
              .families = GFX110,
              .summary = "A VALU instruction reads a transcendental result too soon",
              .explanation =
                  "It is safe after 6 VALU instructions, 2 transcendental ones, any vector "
                  "memory, LDS or export instruction, or a wait for va_vdst(0).",
              .source = RECOGNIZER("fixVALUTransUseHazard") "; " ACO_GFX11,
              .example_target = "gfx1100",
              .example =
                  "v_rcp_f32 v1, v0\n+s_waitcnt_depctr depctr_va_vdst(0)\nv_mul_f32 v2, v1, v3"},
     TRANS_USE(trans_source_distance)},
    {TRANS_USE(trans_use_distance), .disputed = KEPT_HALF_DISPUTE},

    {.rule = {.id = "hazard/export-priority",
              .families = GFX115,
              .summary = "A shader exports at low priority",
              .explanation =
                  "A shader that exports must run at priority 2 or more, from its entry on, "
                  "except directly after its exports.",
              .source = RECOGNIZER("fixRequiredExportPriority"),
              .example_target = "gfx1150",
              .example =
                  "+s_setprio 2\nexp mrt0 v0, v1, v2, v3 done\ns_setprio 0\ns_nop 1\ns_endpgm"},
     .message = "the export runs at a priority below 2",
     .first = {.ops = {OP_S_SETPRIO}, .also = lowers_priority},
     .second = {.any = T_EXPORT},
     UNTIL(EVENT_HIGH_PRIORITY),
     .remedy = REMEDY_PRIORITY,
     .from_entry = true},

    {.rule =
         {.id = "hazard/wmma-overlap",
          .families = GFX11 | GFX12,
          .summary = "A WMMA reads the previous WMMA's result as A, B or index",
          .explanation =
              "Hardware interlocks only the accumulator. Another VALU instruction, such as "
              "`v_nop`, must come between them.",
          .source =
              "The RDNA3 and RDNA3.5 manuals, 7.9; those of RDNA4 and CDNA5, 7.12.1; " RECOGNIZER(
                  "fixWMMAHazards"),
          .example_target = "gfx1100",
          .example = "v_wmma_f16_16x16x16_f16 v[16:23], v[0:7], v[8:15], v[16:23]\n+v_nop\n"
                     "v_wmma_f32_16x16x16_f16 v[24:31], v[16:23], v[8:15], v[24:31]"},
     .message = " is a matrix input directly after a WMMA wrote it",
     .first = {.any = T_WMMA, .operands = {WRITES, VECTORS}},
     .second = {.any = T_WMMA, .operands = {READS, VECTORS, AS_MATRIX_INPUT}},
     .clock = CLOCK_VALU,
     .distance = 1,
     .remedy = REMEDY_V_NOP},
};

const struct hazard_table rdna_hazards = {rows, COUNT_OF(rows)};
