/* The VCCZ bit, which branches test, can disagree with VCC: on gfx6 and gfx7 a scalar load that
 * lands corrupts it, and before gfx10 a write to half of VCC does not update it. A write to all
 * of VCC mends it. Source: LLVM 22, SIInsertWaitcnts.cpp, insertWaitcntInBlock. */
#include "checks/wait/waiter.h"

#define SMEM_CORRUPTS_VCCZ (GFX6 | GFX7)

bool vccz_matters(const struct analysis *analysis)
{
    return target_in(analysis->target, GFX6_TO_9) &&
           (analysis_has_op(analysis, OP_S_CBRANCH_VCCZ) ||
            analysis_has_op(analysis, OP_S_CBRANCH_VCCNZ));
}

static void spoil(struct waiter *waiter, uint32_t cause)
{
    waiter->path |= PATH_VCCZ_STALE;
    waiter->vccz_cause = cause;
}

static void report_stale(struct waiter *waiter)
{
    const struct analysis *analysis = waiter->analysis;
    const struct wait_rule *rule = &wait_rules[FAULT_VCCZ_STALE];
    struct finding *finding = analysis_report(
        analysis, &rule->rule, (struct mention){waiter->index, POSITION_NONE, rule->label}, "%s",
        rule->message);
    finding_relate(analysis, finding,
                   (struct mention){waiter->vccz_cause, POSITION_NONE, rule->cause_label});
    finding_fix(analysis, finding, FIX_INSERT, waiter->index, "s_mov_b64 vcc, vcc");
}

static void check_branch(struct waiter *waiter)
{
    const struct analysis *analysis = waiter->analysis;
    if (target_in(analysis->target, SMEM_CORRUPTS_VCCZ))
        waiter_require_token(waiter, FAULT_VCCZ, BIT(QUEUE_SMEM), TOKEN_ACTIVE);
    bool load_pending = waiter->lacks;
    if (waiter_settle(waiter))
        waiter->path &= ~PATH_VCCZ_STALE;
    /* What a pending load does to the bit has just been reported. */
    if (!(waiter->path & PATH_VCCZ_STALE) ||
        (load_pending && analysis_insn(analysis, waiter->vccz_cause)->traits & T_SMEM))
        return;
    if (analysis_fault(analysis, waiter->visit))
        report_stale(waiter);
    if (!analysis_accepts(analysis, &wait_rules[FAULT_VCCZ_STALE].rule, waiter->index))
        waiter->path &= ~PATH_VCCZ_STALE;
}

static void write_whole_vcc(struct waiter *waiter)
{
    waiter->path &= ~PATH_VCCZ_STALE;
    if (!target_in(waiter->analysis->target, SMEM_CORRUPTS_VCCZ))
        return;
    FOR_EACH(const struct pending, entry, &waiter->inflight.entries)
        if (entry->queue == QUEUE_SMEM && holds_token(entry, TOKEN_ACTIVE))
            spoil(waiter, entry->origin);
}

void vccz_step(struct waiter *waiter)
{
    const struct insn *insn = waiter->insn;
    if (insn->op == OP_S_CBRANCH_VCCZ || insn->op == OP_S_CBRANCH_VCCNZ)
        check_branch(waiter);
    if (insn->traits & T_WRITES_SCALAR) {
        FOR_EACH_OPERAND(operand, waiter->program, insn) {
            if (!operand->written || !operand_covers(*operand, REG_VCC, 2))
                continue;
            if (operand->count == 1)
                spoil(waiter, waiter->index);
            else
                write_whole_vcc(waiter);
        }
    }
    if (insn->traits & T_SMEM && target_in(waiter->analysis->target, SMEM_CORRUPTS_VCCZ))
        spoil(waiter, waiter->index);
    if (insn->op == OP_UNREAD)
        waiter->path &= ~PATH_VCCZ_STALE;
}
