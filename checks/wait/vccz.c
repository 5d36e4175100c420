/* The VCCZ bit, which branches test, can disagree with VCC: on gfx6 and gfx7 a scalar load that
 * lands corrupts it, and before gfx10 a write to half of VCC may not update it. A write to all
 * of VCC fixes it. Source: LLVM 22, SIInsertWaitcnts.cpp, insertWaitcntInBlock. */
#include "checks/wait/wait_ctx.h"

#define SMEM_CORRUPTS_VCCZ (GFX6 | GFX7)

/* By section 3.9 of the Vega and CDNA manuals. GCC's `*movbi` relies on it from gfx803 on. */
#define SALU_UPDATES_VCCZ (GFX8 | GFX9)
#define SALU_DISPUTED                                                                              \
    "LLVM 22 demands this; by the Vega and CDNA manuals (3.9) every scalar write updates VCCZ, "   \
    "and GCC relies on that"

#define PATH_VCCZ (PATH_VCCZ_STALE | PATH_VCCZ_UNDISPUTED)

bool vccz_matters(const struct analysis *analysis)
{
    return target_in(analysis->target, GFX6_TO_9) &&
           (analysis_has_op(analysis, OP_S_CBRANCH_VCCZ) ||
            analysis_has_op(analysis, OP_S_CBRANCH_VCCNZ));
}

static void mark_stale(struct wait_ctx *ctx, uint32_t cause)
{
    bool disputed =
        target_in(ctx->analysis->target, SALU_UPDATES_VCCZ) && ctx->insn->traits & T_SALU;
    ctx->path = (ctx->path & ~PATH_VCCZ) | (disputed ? PATH_VCCZ_STALE : PATH_VCCZ);
    ctx->vccz_cause = cause;
}

static void report_stale(struct wait_ctx *ctx)
{
    const struct analysis *analysis = ctx->analysis;
    const struct wait_rule *rule = &wait_rules[FAULT_VCCZ_STALE];
    struct finding *finding = analysis_report(
        analysis, &rule->rule, (struct mention){ctx->index, POSITION_NONE, rule->label}, "%s",
        rule->message);
    finding_relate(analysis, finding,
                   (struct mention){ctx->vccz_cause, POSITION_NONE, rule->cause_label});
    finding_dispute(analysis, finding, ctx->path & PATH_VCCZ_UNDISPUTED ? NULL : SALU_DISPUTED);
    finding_fix(analysis, finding, FIX_INSERT, ctx->index, "s_mov_b64 vcc, vcc");
}

static void check_branch(struct wait_ctx *ctx)
{
    const struct analysis *analysis = ctx->analysis;
    if (target_in(analysis->target, SMEM_CORRUPTS_VCCZ))
        require_token_retired(ctx, FAULT_VCCZ, BIT(QUEUE_SMEM), TOKEN_ACTIVE);
    bool load_pending = ctx->lacks;
    if (report_and_assume_wait(ctx))
        ctx->path &= ~PATH_VCCZ;
    /* What a pending load does to the bit has just been reported. */
    if (!(ctx->path & PATH_VCCZ_STALE) ||
        (load_pending && analysis_insn(analysis, ctx->vccz_cause)->traits & T_SMEM))
        return;
    const struct rule *rule = &wait_rules[FAULT_VCCZ_STALE].rule;
    if (!(ctx->path & PATH_VCCZ_UNDISPUTED) && !analysis_is_strict(analysis, rule, ctx->index))
        return;
    if (analysis_fault(analysis, ctx->visit))
        report_stale(ctx);
    if (!analysis_accepts(analysis, rule, ctx->index))
        ctx->path &= ~PATH_VCCZ;
}

static void write_whole_vcc(struct wait_ctx *ctx)
{
    ctx->path &= ~PATH_VCCZ;
    if (!target_in(ctx->analysis->target, SMEM_CORRUPTS_VCCZ))
        return;
    FOR_EACH(const struct pending, entry, &ctx->inflight.entries)
        if (entry->queue == QUEUE_SMEM && holds_token(entry, TOKEN_ACTIVE))
            mark_stale(ctx, entry->origin);
}

void vccz_step(struct wait_ctx *ctx)
{
    const struct insn *insn = ctx->insn;
    if (insn->op == OP_S_CBRANCH_VCCZ || insn->op == OP_S_CBRANCH_VCCNZ)
        check_branch(ctx);
    if (insn->traits & T_WRITES_SCALAR) {
        FOR_EACH_OPERAND(operand, ctx->program, insn) {
            if (!operand->written || !operand_covers(*operand, REG_VCC, 2))
                continue;
            if (operand->count == 1)
                mark_stale(ctx, ctx->index);
            else
                write_whole_vcc(ctx);
        }
    }
    if (insn->traits & T_SMEM && target_in(ctx->analysis->target, SMEM_CORRUPTS_VCCZ))
        mark_stale(ctx, ctx->index);
    if (insn->op == OP_UNREAD)
        ctx->path &= ~PATH_VCCZ;
}
