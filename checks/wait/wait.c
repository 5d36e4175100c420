/* Finds missing waits: walks each node with the operations in flight, and lets each part of the
 * check look at each instruction. */
#include "checks/checks.h"
#include "checks/wait/barrier_fixes.h"
#include "checks/wait/wait_ctx.h"

#define PATH_KEY (FACT_ANY | 0)
#define VCCZ_KEY (FACT_ANY | 1)

#define T_MAY_ISSUE (T_VMEM | T_SMEM | T_DS | T_EXPORT | T_LDS_DIRECT | T_TENSOR)

struct wait_check {
    struct wait_ctx ctx;
    bool has_replays, doubts_flat_order, has_vccz, has_expert_mode;
};

static void load_state(struct wait_ctx *ctx, struct visit *visit)
{
    ctx->visit = visit;
    inflight_load(&ctx->inflight, visit);
    const struct fact *path = facts_find(&visit->entry, PATH_KEY);
    const struct fact *vccz = facts_find(&visit->entry, VCCZ_KEY);
    ctx->path = (path ? path->value : 0) | (vccz ? PATH_VCCZ_STALE : 0);
    ctx->vccz_cause = vccz ? vccz->origin : NO_INSN;
    ctx->caller_pending = ctx->analysis->function->kind == FUNCTION_CALLABLE;
}

static void save_state(const struct wait_ctx *ctx)
{
    inflight_save(&ctx->inflight, ctx->visit);
    if (ctx->path & ~PATH_VCCZ_STALE)
        visit_keep(ctx->visit, PATH_KEY, ctx->path & ~PATH_VCCZ_STALE, NO_INSN);
    if (ctx->path & PATH_VCCZ_STALE)
        visit_keep(ctx->visit, VCCZ_KEY, 1, ctx->vccz_cause);
}

static void check_insn(struct wait_ctx *ctx, enum node_exit exit)
{
    struct wait wait;
    if ((ctx->insn->traits & T_MAY_WAIT || ctx->insn->op == OP_S_ALLOC_VGPR) &&
        wait_of(&ctx->inflight.counters, ctx->program, ctx->insn, &wait))
        apply_wait(ctx, wait);
    if (ctx->inflight.queues & REPLAY_QUEUES)
        replay_require(ctx);
    registers_require(ctx);
    if (ctx->caller_pending)
        convention_require(ctx);
    if (exit != EXIT_PLAIN)
        convention_require_exit(ctx, exit);
    if (ctx->armed_drains)
        drains_require(ctx);
    if (ctx->lacks)
        report_and_assume_wait(ctx);

    /* These are of another severity or family, so each is a finding of its own. */
    if (ctx->copies)
        copies_check(ctx);
    if (ctx->insn->marks & (MARK_UNBOUNDED_SOURCES | MARK_UNBOUNDED_RESULT))
        registers_check_indexed(ctx);
    if (ctx->armed_drains)
        drains_warn(ctx);
    if (ctx->insn->op == OP_S_BARRIER)
        drains_check_barrier(ctx);
    if (ctx->path & PATH_EXPERT_MODE)
        expert_check(ctx);
}

bool follow_mode_bits(struct wait_ctx *ctx, enum hwreg id, uint32_t bits, enum path_flag flag)
{
    const struct insn *insn = ctx->insn;
    if ((insn->op != OP_S_SETREG_IMM32 && insn->op != OP_S_SETREG) || hwreg_id(insn) != id)
        return false;
    uint32_t changed = hwreg_mask(insn) & bits;
    const struct operand *source = program_source(ctx->program, insn, 0);
    int32_t value;
    if (!source || !operand_constant(insn, *source, &value))
        value = -1;
    if ((uint32_t)value << hwreg_offset(insn) & changed) {
        ctx->path |= flag;
        return false;
    }
    bool clears = changed > bits / 2; /* The highest bit decides. */
    ctx->path &= clears ? ~(unsigned)flag : ~0U;
    return clears;
}

static void follow_vskip(struct wait_ctx *ctx)
{
    const struct reg_state *after =
        value_cursor_seek(ctx->values, ctx->visit->node, ctx->index + 1);
    ctx->path = after->status.modes & MODE_VSKIP ? ctx->path | PATH_VSKIP : ctx->path & ~PATH_VSKIP;
}

static void issue_insn(struct wait_check *check)
{
    struct wait_ctx *ctx = &check->ctx;
    const struct insn *insn = ctx->insn;
    uint64_t queues = 0;
    if (insn->traits & T_MAY_ISSUE || (insn->traits & T_SALU && insn->op != OP_OTHER))
        queues = queues_joined(&ctx->inflight.counters, ctx->program, ctx->index);
    if (queues) {
        /* An instruction that may be skipped vouches for no older one. */
        if (!(ctx->path & PATH_VSKIP) || insn->traits & (T_SALU | T_SMEM))
            inflight_issue(&ctx->inflight, queues);
        registers_hold(ctx, queues);
        if (check->doubts_flat_order && insn->traits & T_FLAT &&
            completion_of(queues) == QUEUE_NONE)
            registers_hold(ctx, FLAT_QUEUES);
        FOR_EACH_BIT(queue, queues & ctx->watched)
            inflight_hold(&ctx->inflight, queue, QUEUE_NONE,
                          (struct holding){TOKEN_ACTIVE, 0, may_order_memory(insn)}, ctx->index);
        if (ctx->drains)
            drains_hold(ctx, queues);
    }
    if (check->has_replays)
        replay_step(ctx, queues);
    if (insn->op == OP_S_SETVSKIP)
        follow_vskip(ctx);
    if (ctx->copies)
        copies_step(ctx, queues);
    if (check->has_expert_mode) {
        expert_follow_mode(ctx);
        if (ctx->path & PATH_EXPERT_MODE)
            expert_hold(ctx, queues);
    }
    /* What could not be read may have been the wait. */
    if (insn->op == OP_UNREAD) {
        inflight_drain(&ctx->inflight, ALL_QUEUES);
        ctx->path &= PATH_TENSORS - 1;
    }
}

static void run_node(void *self, struct visit *visit)
{
    struct wait_check *check = self;
    struct wait_ctx *ctx = &check->ctx;
    const struct node *node = visit->node;
    load_state(ctx, visit);
    for (uint32_t index = node->first; index < node->end; index++) {
        ctx->index = index;
        ctx->insn = analysis_insn(ctx->analysis, index);
        if (check->has_vccz)
            vccz_step(ctx);
        if (ctx->inflight.queues)
            check_insn(ctx, index + 1 == node->end ? node->exit : EXIT_PLAIN);
        issue_insn(check);
    }
    if (node->first < node->end && ctx->insn->op == OP_S_ENDPGM)
        drains_check_end(ctx);
    if (node->exit == EXIT_CALL)
        convention_after_call(ctx);
    save_state(ctx);
}

static void start_root(void *self, struct visit *visit)
{
    struct wait_ctx *ctx = &((struct wait_check *)self)->ctx;
    struct visit empty = {0};
    load_state(ctx, &empty);
    ctx->visit = visit;
    ctx->path = ctx->copies ? PATH_NO_COPY_YET : 0;
    if (replay_starts_multi_group(ctx->analysis, visit->node->root))
        ctx->path |= PATH_MULTI_GROUP;
    if (visit->node->root == ROOT_ENTRY && ctx->analysis->function->kind == FUNCTION_CALLABLE)
        convention_enter(ctx);
    save_state(ctx);
}

struct wait_ctx wait_ctx_of(const struct analysis *analysis)
{
    struct wait_ctx ctx = {
        .analysis = analysis, .program = analysis->program, .copies = copies_new(analysis)};
    if (ctx.copies || analysis_has_op(analysis, OP_S_SETVSKIP))
        ctx.values =
            value_cursor_new(analysis->scratch, flow_values_on(analysis->flow, analysis->graph));
    return ctx;
}

struct dataflow wait_dataflow(const struct analysis *analysis, uint64_t watched)
{
    struct wait_check *check = ARENA_NEW(analysis->scratch, struct wait_check, 1);
    struct wait_ctx *ctx = &check->ctx;
    *ctx = wait_ctx_of(analysis);
    drains_init(ctx);
    check->has_replays = target_in(analysis->target, GFX125);
    check->doubts_flat_order =
        target_in(analysis->target, wait_rules[FAULT_FLAT_COUNT].rule.families) &&
        analysis_enables(analysis, &wait_rules[FAULT_FLAT_COUNT].rule);
    check->has_vccz = vccz_matters(analysis);
    check->has_expert_mode =
        target_in(analysis->target, GFX12) &&
        (analysis_has_op(analysis, OP_S_SETREG_IMM32) || analysis_has_op(analysis, OP_S_SETREG));
    ctx->watched |= watched | (check->has_vccz ? BIT(QUEUE_SMEM) : 0);
    inflight_init(&ctx->inflight, analysis);
    return (struct dataflow){start_root, run_node, check};
}

void check_waits(const struct analysis *analysis)
{
    struct dataflow dataflow = wait_dataflow(analysis, 0);
    findings_count(analysis->findings, analysis->program);
    uint32_t first = analysis->findings->list.count;
    analysis_solve(analysis, &dataflow);
    wait_before_barriers(analysis, first);
}
