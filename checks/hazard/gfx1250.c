/* The hazards of gfx1250 alone. */
#include "checks/hazard/table.h"

#define VALUS(count) .clock = CLOCK_VALU, .distance = (count), .remedy = REMEDY_V_NOP
#define XDL_WMMA .all = (T_WMMA | T_XDL)
#define A_WMMA "v_wmma_f32_16x16x32_f16 v[16:23], v[0:7], v[8:15], v[16:23]\n"
#define SETREG_OPS .ops = {OP_S_SETREG, OP_S_SETREG_IMM32}
#define SCRATCH_BASE_SPACING                                                                       \
    .clock = CLOCK_SGPR_WRITES, .distance = 10, .cleared_by = EVENT_SDST_ZERO, .remedy = REMEDY_SDST

enum {
    SCRATCH_BASE_ALIAS = 102 /* The SGPR pair that forwarding confuses with the scratch base. */
};

/* Half of the WMMA's latency, and half of that for a sparse one. */
static unsigned coexecution_distance(const struct hazard_pair *pair)
{
    const struct insn *wmma = pair->first;
    return wmma->passes / (wmma->traits & T_SPARSE ? 4U : 2U) + !!(pair->second->traits & T_WMMA);
}

static bool reads_scratch_base(const struct analysis *analysis, const struct insn *insn,
                               unsigned half)
{
    FOR_EACH_OPERAND(operand, analysis->program, insn)
        if (operand_covers(*operand, REG_FLAT_SCRATCH_BASE + half, 1))
            return true;
    return insn->op == OP_S_GETREG && hwreg_id(insn) == HWREG_SCRATCH_BASE_LO + half;
}

static bool reads_scratch_base_low(const struct analysis *analysis, const struct insn *insn)
{
    return reads_scratch_base(analysis, insn, 0);
}

static bool reads_scratch_base_high(const struct analysis *analysis, const struct insn *insn)
{
    return reads_scratch_base(analysis, insn, 1);
}

static bool reads_wave_status(const struct analysis *analysis, const struct insn *insn)
{
    (void)analysis;
    return BIT(hwreg_id(insn)) & (BIT(HWREG_STATUS) | BIT(HWREG_STATE_PRIV) |
                                  BIT(HWREG_EXCP_FLAG_PRIV) | BIT(HWREG_EXCP_FLAG_USER));
}

static bool is_not_full_wait(const struct analysis *analysis, const struct insn *insn)
{
    (void)analysis;
    return insn->op != OP_S_WAIT_ALU || insn->immediate & DEPCTR_FIELDS;
}

static bool is_not_source_wait(const struct analysis *analysis, const struct insn *insn)
{
    (void)analysis;
    return insn->op != OP_S_WAIT_ALU || insn->immediate & DEPCTR_VM_VSRC;
}

static bool is_not_v_nop(const struct analysis *analysis, const struct insn *insn)
{
    (void)analysis;
    return insn->op != OP_V_NOP;
}

static bool sets_mode(const struct analysis *analysis, const struct insn *insn)
{
    (void)analysis;
    return hwreg_id(insn) == HWREG_MODE;
}

static bool sets_first_mode_bit(const struct analysis *analysis, const struct insn *insn)
{
    return sets_mode(analysis, insn) && hwreg_mask(insn) == 1;
}

static const struct hazard rows[] = {
    {.rule = {.id = "hazard/trans-coexec",
              .families = GFX125,
              .summary = "The VALU instruction that runs beside a transcendental one depends on it",
              .explanation =
                  "The next VALU instruction must neither read its result nor overwrite its "
                  "source, unless it is transcendental too. A `v_nop` can take that place.",
              .source = RECOGNIZER("fixVALUTransCoexecutionHazards"),
              .example_target = "gfx1250",
              .example = "v_rcp_f32 v1, v0\n+v_nop\nv_mul_f32 v2, v1, v3"},
     .message = " is read while the transcendental instruction that writes it is still running",
     .first = {.any = T_TRANS, .operands = {WRITES, ALL_REGISTERS}},
     .second = {.any = T_VALU, .none = T_TRANS, .operands = {READS, ALL_REGISTERS, ~AS(IMPLICIT)}},
     VALUS(1)},
    {.message = " is overwritten while a transcendental instruction may still read it",
     .first = {.any = T_TRANS, .operands = {READS, ALL_REGISTERS}},
     .second = {.any = T_VALU,
                .none = T_TRANS,
                .operands = {WRITES, ALL_REGISTERS, AS(DST) | AS(DST2)}},
     VALUS(1)},

    {.rule = {.id = "hazard/wmma-coexec-valu",
              .families = GFX125,
              .summary = "A VALU instruction that runs beside a WMMA depends on it",
              .explanation =
                  "It must not use the result or overwrite A, B or the index until 4 VALU "
                  "instructions have passed: 8 for `iu8` and 8-bit `f8f6f4`, and half as many "
                  "for sparse forms. `v_nop` counts. LLVM 22 exempts transcendental "
                  "instructions, which later versions do not.",
              .source = RECOGNIZER("checkWMMACoexecutionHazards"),
              .example_target = "gfx1250",
              .example = A_WMMA "+v_nop\n+v_nop\n+v_nop\n+v_nop\nv_add_f32 v24, v16, v17"},
     .message = " is used while the WMMA that writes it is still running",
     .first = {XDL_WMMA, .operands = {WRITES, VECTORS}},
     .second = {.any = T_VALU, .none = T_WMMA, .operands = {TOUCHES, VECTORS}},
     VALUS(8),
     .distance_of = coexecution_distance},
    {.message = " is overwritten while a WMMA may still read it",
     .first = {XDL_WMMA, .operands = {READS, VECTORS, AS_MATRIX_INPUT & ~AS(SCALE)}},
     .second = {.any = T_VALU, .none = T_WMMA, .operands = {WRITES, VECTORS}},
     VALUS(8),
     .distance_of = coexecution_distance},

    {.rule = {.id = "hazard/wmma-coexec-wmma",
              .families = GFX125,
              .summary = "A WMMA reads a running WMMA's result as A, B or index",
              .explanation =
                  "It needs 5 VALU instructions in between: 9 after `iu8` and 8-bit `f8f6f4`, "
                  "and 3 or 5 after sparse forms. `v_nop` counts.",
              .source = RECOGNIZER("checkWMMACoexecutionHazards"),
              .example_target = "gfx1250",
              .example = A_WMMA "+v_nop\n+v_nop\n+v_nop\n+v_nop\n+v_nop\n"
                                "v_wmma_f32_16x16x32_f16 v[24:31], v[16:23], v[8:15], v[24:31]"},
     .message = " is a matrix input while the WMMA that writes it is still running",
     .first = {XDL_WMMA, .operands = {WRITES, VECTORS}},
     .second = {XDL_WMMA, .operands = {READS, VECTORS, AS_MATRIX_INPUT & ~AS(SCALE)}},
     VALUS(9),
     .distance_of = coexecution_distance},

    {.rule = {.id = "hazard/scratch-base-forwarding",
              .families = GFX125,
              .summary = "The flat scratch base is read soon after a write to s102 or s103",
              .explanation =
                  "The write can be forwarded in its place. It is safe after 10 ALU writes to "
                  "SGPRs, or one wait for both sa_sdst(0) and va_sdst(0).",
              .source = RECOGNIZER("fixScratchBaseForwardingHazard"),
              .example_target = "gfx1250",
              .example = "s_mov_b32 s102, 0\n+s_wait_alu depctr_sa_sdst(0) depctr_va_sdst(0)\n"
                         "s_mov_b32 s0, src_flat_scratch_base_lo"},
     .message = "the flat scratch base's low half is read soon after a write to `s102`",
     .first = {.operands = {WRITES, .low = SCRATCH_BASE_ALIAS, .end = SCRATCH_BASE_ALIAS + 1}},
     .second = {.also = reads_scratch_base_low},
     SCRATCH_BASE_SPACING},
    {.message = "the flat scratch base's high half is read soon after a write to `s103`",
     .first = {.operands = {WRITES, .low = SCRATCH_BASE_ALIAS + 1, .end = SCRATCH_BASE_ALIAS + 2}},
     .second = {.also = reads_scratch_base_high},
     SCRATCH_BASE_SPACING},

    {.rule = {.id = "hazard/getreg-wait-idle",
              .families = GFX125,
              .summary = "A status register is read without `s_wait_alu 0` directly before",
              .explanation =
                  "STATUS, STATE_PRIV and the exception flags are right only when the ALUs are "
                  "idle.",
              .source = RECOGNIZER("fixGetRegWaitIdle"),
              .example_target = "gfx1250",
              .example = "+s_wait_alu 0\ns_getreg_b32 s0, hwreg(HW_REG_WAVE_STATUS)"},
     .message = "a status register is read while the ALUs may be busy",
     .first = {.also = is_not_full_wait},
     .second = {.ops = {OP_S_GETREG}, .also = reads_wave_status},
     UNTIL(EVENT_DEPCTR_ZERO),
     .remedy = REMEDY_DEPCTR_ZERO,
     .from_entry = true},

    {.rule = {.id = "hazard/setreg-mode-vnop",
              .families = GFX125,
              .summary = "Bit 0 of MODE is set without two `v_nop` directly before",
              .explanation =
                  "The change can reach the last two VALU instructions. Of all the fields of MODE, "
                  "LLVM 22 pads for this one alone; `hazard/setreg-mode-valu` covers the others.",
              .source = RECOGNIZER("fixSetRegMode"),
              .example_target = "gfx1250",
              .example = "+v_nop\n+v_nop\ns_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 0, 1), 1"},
     .message = "MODE is set without two `v_nop` directly before",
     .first = {.also = is_not_v_nop},
     .second = {SETREG_OPS, .also = sets_first_mode_bit},
     VALUS(2),
     .from_entry = true},

    {.rule = {.id = "hazard/setreg-mode-valu",
              .severity = SEVERITY_WARNING,
              .opt_in = true,
              .families = GFX125,
              .summary = "MODE changes within two VALU instructions of one that may depend on it",
              .explanation = "LLVM 22 means to pad every write to MODE, but its test matches one "
                             "field only, so compiled code does this all the time.",
              .source = RECOGNIZER("fixSetRegMode"),
              .example_target = "gfx1250",
              .example = "v_add_f32 v0, v1, v2\n+v_nop\n+v_nop\n"
                         "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 0, 4), 1"},
     .message = "MODE changes while a VALU instruction may still depend on it",
     .first = {.any = T_VALU, .also = is_not_v_nop},
     .second = {SETREG_OPS, .also = sets_mode},
     VALUS(2)},

    {.rule =
         {.id = "hazard/setreg-mode-vgpr-msb",
          .families = GFX125,
          .summary = "`s_set_vgpr_msb` directly follows an immediate write to MODE",
          .explanation = "The write to MODE lands later and undoes the bank selection. It needs 1 "
                         "wait state.",
          .source = "LLVM, AMDGPULowerVGPREncoding.cpp, after release 22",
          .example_target = "gfx1250",
          .example =
              "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 0, 4), 1\n+s_nop 0\ns_set_vgpr_msb 0x40"},
     .message = "`s_set_vgpr_msb` is lost directly after an immediate write to MODE",
     .first = {.ops = {OP_S_SETREG_IMM32}, .also = sets_mode},
     .second = {.ops = {OP_S_SET_VGPR_MSB}},
     .distance = 1},

    {.rule = {.id = "hazard/ds-async-barrier",
              .families = GFX125,
              .summary =
                  "`ds_atomic_async_barrier_arrive_b64` lacks a wait for vm_vsrc(0) on either side",
              .explanation = "It must not share the memory pipe with any other instruction.",
              .source = RECOGNIZER("fixDsAtomicAsyncBarrierArriveB64"),
              .example_target = "gfx1250",
              .example = "+s_wait_alu depctr_vm_vsrc(0)\nds_atomic_async_barrier_arrive_b64 v0\n"
                         "s_wait_alu depctr_vm_vsrc(0)"},
     .message = "the barrier arrival has no wait for vm_vsrc(0) directly before it",
     .first = {.also = is_not_source_wait},
     .second = {.ops = {OP_DS_ASYNC_BARRIER_ARRIVE}},
     UNTIL(EVENT_VM_VSRC_ZERO),
     .remedy = REMEDY_VM_VSRC,
     .from_entry = true},
    {.message = "the barrier arrival has no wait for vm_vsrc(0) directly after it",
     .first = {.ops = {OP_DS_ASYNC_BARRIER_ARRIVE}},
     .second = {0},
     UNTIL(EVENT_VM_VSRC_ZERO),
     .remedy = REMEDY_VM_VSRC},
};

const struct hazard_table gfx1250_hazards = {rows, COUNT_OF(rows)};
