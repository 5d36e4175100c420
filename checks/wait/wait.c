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
    bool has_drains, has_vccz, has_expert_mode;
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

static void check_insn(struct wait_check *check, enum node_exit exit)
{
    struct wait_ctx *ctx = &check->ctx;
    struct wait wait;
    if (ctx->insn->traits & T_MAY_WAIT &&
        wait_of(&ctx->inflight.counters, ctx->program, ctx->insn, &wait))
        apply_wait(ctx, wait);
    registers_require(ctx);
    if (ctx->caller_pending)
        convention_require(ctx);
    if (exit == EXIT_RETURN)
        convention_require_return(ctx);
    if (check->has_drains)
        drains_require(ctx);
    if (ctx->lacks)
        report_and_assume_wait(ctx);

    /* These are of another severity or family, so each is a finding of its own. */
    if (ctx->copies)
        copies_check(ctx);
    if (ctx->insn->marks & (MARK_UNBOUNDED_SOURCES | MARK_UNBOUNDED_RESULT))
        registers_check_indexed(ctx);
    if (ctx->insn->op == OP_S_BARRIER)
        drains_check_barrier(ctx);
    if (ctx->path & PATH_EXPERT_MODE)
        expert_check(ctx);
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
        FOR_EACH_BIT(queue, queues & ctx->watched)
            inflight_hold(&ctx->inflight, queue, QUEUE_NONE,
                          (struct holding){TOKEN_ACTIVE, 0, may_order_memory(insn)}, ctx->index);
        if (insn->op == OP_DS_ALWAYS_GDS)
            hold_token(ctx, QUEUE_GDS, TOKEN_ORDERED_GDS);
    }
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
    if (insn->op == OP_UNREAD)
        inflight_drain(&ctx->inflight, ALL_QUEUES);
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
            check_insn(check, index + 1 == node->end ? node->exit : EXIT_PLAIN);
        issue_insn(check);
    }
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
    ctx->watched = drains_watched(analysis);
    check->has_drains = ctx->watched != 0;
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
