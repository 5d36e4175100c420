/* The hazards of gfx125x alone, but for those of instructions that run side by side. */
#include "checks/hazard/table.h"

#define SCRATCH_BASE_SPACING                                                                       \
    .clock = CLOCK_SGPR_WRITES, .distance = 10, .cleared_by = EVENT_SDST_ZERO, .remedy = REMEDY_SDST

enum {
    SCRATCH_BASE_ALIAS = 102 /* The SGPR pair that forwarding confuses with the scratch base. */
};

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
    return insn->op != OP_S_WAIT_IDLE &&
           (insn->op != OP_S_WAIT_ALU || insn->immediate & DEPCTR_FIELDS);
}

/* It gives the wave no work to finish. */
static bool is_idle(const struct insn *insn)
{
    return insn->traits & T_WAIT || insn->op == OP_S_WAIT_ALU || insn->op == OP_S_NOP ||
           insn->op == OP_S_GETREG;
}

static bool is_work(const struct analysis *analysis, const struct insn *insn)
{
    (void)analysis;
    return !is_idle(insn);
}

static bool is_idle_without_full_wait(const struct analysis *analysis, const struct insn *insn)
{
    return is_idle(insn) && is_not_full_wait(analysis, insn);
}

static bool reads_scratch_base_register(const struct analysis *analysis, const struct insn *insn)
{
    return reads_scratch_base_low(analysis, insn) || reads_scratch_base_high(analysis, insn);
}

static bool names_xnack_state(const struct analysis *analysis, const struct insn *insn)
{
    (void)analysis;
    return hwreg_id(insn) == HWREG_XNACK_STATE_PRIV || hwreg_id(insn) == HWREG_XNACK_MASK;
}

static bool starts_group_in_kernel(const struct analysis *analysis, const struct insn *insn)
{
    uint32_t next = (uint32_t)(insn - analysis->program->insns.items) + 1;
    return analysis->function->kind == FUNCTION_KERNEL &&
           function_holds(analysis->function, next) && insn[1].traits & T_VMEM;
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

static bool sets_first_mode_bit(const struct analysis *analysis, const struct insn *insn)
{
    return names_mode(analysis, insn) && hwreg_mask(insn) == 1;
}

static const struct hazard rows[] = {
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
              .summary = "A status register is read while the wave may be busy",
              .explanation =
                  "STATUS, STATE_PRIV, the exception flags and the scratch base are right only "
                  "when the ALUs are idle. The manual names `s_wait_idle`, and LLVM uses "
                  "`s_wait_alu 0`; either will do. The XNACK state and mask need `s_wait_idle`, "
                  "also before they are written.",
              .source = CDNA5("5.7.2") "; " RECOGNIZER("fixGetRegWaitIdle"),
              .example_target = "gfx1250",
              .example = "+s_wait_alu 0\ns_getreg_b32 s0, hwreg(HW_REG_WAVE_STATUS)"},
     .message = "a status register is read while the ALUs may be busy",
     .first = {.also = is_work},
     .second = {.ops = {OP_S_GETREG}, .also = reads_wave_status},
     UNTIL(EVENT_DEPCTR_ZERO | EVENT_IDLE),
     .remedy = REMEDY_DEPCTR_ZERO,
     .from_entry = true},
    {.message = "a status register is read without a wait directly before",
     .disputed = "LLVM 22 demands this, but the CDNA5 manual asks only that the wave be idle",
     .first = {.also = is_idle_without_full_wait},
     .second = {.ops = {OP_S_GETREG}, .also = reads_wave_status},
     UNTIL(EVENT_DEPCTR_ZERO | EVENT_IDLE),
     .remedy = REMEDY_DEPCTR_ZERO},
    {.message = "the scratch base's register is read while the ALUs may be busy",
     .first = {.also = is_work},
     .second = {.ops = {OP_S_GETREG}, .also = reads_scratch_base_register},
     UNTIL(EVENT_DEPCTR_ZERO | EVENT_IDLE),
     .remedy = REMEDY_DEPCTR_ZERO},
    {.message = "the XNACK state is used while the wave may be busy",
     .first = {.any = T_VALU | T_SMEM | T_VMEM | T_DS | T_TENSOR},
     .second = {.ops = {OP_S_GETREG, OP_S_SETREG, OP_S_SETREG_IMM32}, .also = names_xnack_state},
     UNTIL(EVENT_IDLE),
     .remedy = REMEDY_IDLE},

    {.rule = {.id = "hazard/first-vmem-grouped",
              .severity = SEVERITY_WARNING,
              .disputed =
                  "LLVM demands this after release 22, but AMD's shipped kernels do without it",
              .families = GFX125,
              .summary =
                  "A kernel's first vector memory instruction is directly followed by another",
              .explanation =
                  "The first one resets the wave's record of what to replay, and must stand alone. "
                  "Later compilers start every kernel with a write-back or a prefetch, and a "
                  "`v_nop`. A loader can add these too.",
              .source = "LLVM after release 22, GCNFeatures.td, RequiresInitialUnclausedVmem",
              .example_target = "gfx1250",
              .example =
                  ".amdhsa_kernel k\n.amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr "
                  "8\n.amdhsa_user_sgpr_kernarg_segment_ptr "
                  "1\n.end_amdhsa_kernel\nk:\n+global_wb\n+v_nop\nglobal_load_b32 v2, v0, s[0:1]\n"
                  "global_load_b32 v3, v0, s[0:1] offset:4\ns_endpgm"},
     .message = "the kernel's first vector memory instruction does not stand alone",
     .first = {.any = T_PSEUDO}, /* Only the entry. */
     .second = {.any = T_VMEM, .also = starts_group_in_kernel},
     UNTIL(EVENT_VMEM),
     .remedy = REMEDY_LONE_VMEM,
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
     .second = {SETREG_OPS, .also = names_mode},
     VALUS(2)},

    {.rule =
         {.id = "hazard/setreg-mode-vgpr-msb",
          .families = GFX125,
          .summary = "`s_set_vgpr_msb` directly follows a write to MODE",
          .explanation = "The write to MODE lands later and undoes the bank selection. It needs 1 "
                         "wait state.",
          .source = CDNA5("5.7.2") "; LLVM after release 22, AMDGPULowerVGPREncoding.cpp",
          .example_target = "gfx1250",
          .example =
              "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 0, 4), 1\n+s_nop 0\ns_set_vgpr_msb 0x40"},
     .message = "`s_set_vgpr_msb` is lost directly after a write to MODE",
     .first = {SETREG_OPS, .also = names_mode},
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
