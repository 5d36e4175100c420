/* What an instruction does towards clearing hazards. */
#include "checks/hazard/hazard.h"

enum {
    EXPORT_PRIORITY = 2,
};

/* s_nop reads only the low bits of its count. Source: LLVM 22, GCNSubtarget::getSNopBits. */
unsigned longest_nop(const struct target *target)
{
    if (target_in(target, GFX12))
        return 128;
    return target_in(target, GFX6 | GFX7) ? 8 : 16;
}

unsigned wait_states_of(const struct target *target, const struct insn *insn)
{
    return insn->op == OP_S_NOP ? ((unsigned)insn->immediate & (longest_nop(target) - 1)) + 1 : 1;
}

static uint32_t depctr_events(unsigned bits)
{
    return (bits & DEPCTR_SA_SDST ? 0 : EVENT_SA_SDST_ZERO) |
           (bits & (DEPCTR_SA_SDST | DEPCTR_VA_SDST) ? 0 : EVENT_SDST_ZERO) |
           (bits & DEPCTR_FIELDS ? 0 : EVENT_DEPCTR_ZERO);
}

uint32_t events_of_wait(struct wait wait)
{
    const uint8_t *count = wait.count;
    return (count[COUNTER_LOAD] || count[COUNTER_EXP] || count[COUNTER_DS] ? 0
                                                                           : EVENT_WAITCNT_ZERO) |
           (count[COUNTER_DS] ? 0 : EVENT_LGKMCNT_ZERO) |
           (count[COUNTER_LOAD] ? 0 : EVENT_LOADCNT_ZERO) |
           (count[COUNTER_SAMPLE] ? 0 : EVENT_SAMPLECNT_ZERO) |
           (count[COUNTER_BVH] ? 0 : EVENT_BVHCNT_ZERO) |
           (count[COUNTER_STORE] ? 0 : EVENT_VSCNT_ZERO) |
           (count[COUNTER_VA_VDST] ? 0 : EVENT_VA_VDST_ZERO) |
           (count[COUNTER_VM_VSRC] ? 0 : EVENT_VM_VSRC_ZERO);
}

static uint32_t wait_events(const struct counters *counters, const struct program *program,
                            const struct insn *insn)
{
    struct wait wait;
    wait_of(counters, program, insn, &wait);
    return events_of_wait(wait) | (insn->traits & T_WAIT ? EVENT_COUNTER_WAIT : 0) |
           (insn->op == OP_S_WAIT_IDLE ? EVENT_IDLE : 0) |
           (insn->op == OP_S_WAIT_ALU ? depctr_events((unsigned)insn->immediate) : 0);
}

static uint32_t valu_events(const struct program *program, const struct insn *insn)
{
    bool writes_mask =
        insn->traits & T_WRITES_EXEC || program_operand(program, insn, ROLE_MASK_OUT);
    return EVENT_VALU | (insn->op == OP_V_NOP ? 0 : EVENT_REAL_VALU) |
           (writes_mask ? EVENT_VALU_MASK : 0);
}

uint32_t events_of(const struct counters *counters, const struct program *program,
                   const struct insn *insn)
{
    uint64_t traits = insn->traits;
    if (traits & T_VALU)
        return valu_events(program, insn);
    if (traits & (T_WAIT | T_LDS_DIRECT) || insn->op == OP_S_WAIT_ALU)
        return wait_events(counters, program, insn);
    if (insn->op == OP_S_SETPRIO)
        return (insn->immediate & 3) >= EXPORT_PRIORITY ? EVENT_HIGH_PRIORITY : 0;
    if (traits & T_SALU)
        return traits & T_SOPP || insn->op == OP_S_VERSION || insn->op == OP_S_SETVSKIP
                   ? 0
                   : EVENT_PLAIN_SALU;
    return (traits & T_VMEM ? EVENT_VMEM : 0) | (traits & T_DS ? EVENT_DS : 0) |
           (traits & T_EXPORT ? EVENT_EXPORT : 0);
}

uint32_t varying_events(const struct insn *insn)
{
    if (insn->traits & T_VALU)
        return EVENT_VALU_MASK;
    if (insn->traits & (T_WAIT | T_LDS_DIRECT) || insn->op == OP_S_WAIT_ALU)
        return EVENT_WAITS;
    return insn->op == OP_S_SETPRIO ? EVENT_HIGH_PRIORITY : 0;
}
