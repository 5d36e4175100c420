#include "checks/timing/issue_clock.h"

#include "checks/hazard/hazard.h"

/* RDNA1 manual, "Single cycle instruction issue": before it, a wave issues once in four cycles. */
unsigned cycles_per_slot(const struct target *target)
{
    return target_in(target, GFX6_TO_9) ? 4 : 1;
}

/* An MFMA holds the matrix unit for its passes, each of which is a slot. Sources: the CDNA3 and
 * CDNA4 manuals, "PASS" and each opcode's passes; "Execution cycles" in AMD's matrix instruction
 * calculator. */
static void hold_matrix_unit(struct issue_clock *clock, enum mfma_class class, unsigned passes)
{
    if (class == clock->holder)
        clock->now = max_unsigned(clock->now, clock->matrix_free);
    clock->matrix_free = clock->now + passes;
    clock->holder = class;
}

void issue_clock_step(struct issue_clock *clock, const struct target *target,
                      const struct insn *insn)
{
    /* RDNA3 manual, 5.7: s_delay_alu may take no cycle. */
    if (insn->traits & T_PSEUDO || insn->op == OP_S_DELAY_ALU)
        return;
    clock->may_skip |= insn->op == OP_S_SETVSKIP;
    if (insn->traits & T_MFMA && !clock->may_skip)
        hold_matrix_unit(clock, mfma_class_of(target, insn), insn->passes);
    clock->now += insn->op == OP_S_NOP ? wait_states_of(target, insn) : 1;
}

void issue_clock_run(struct issue_clock *clock, const struct analysis *analysis, uint32_t first,
                     uint32_t end)
{
    for (uint32_t index = first; index < end; index++)
        issue_clock_step(clock, analysis->target, analysis_insn(analysis, index));
}
