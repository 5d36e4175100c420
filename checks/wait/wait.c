/* Finds missing waits: walks each node with the operations in flight, and lets each part of the
 * check look at each instruction. */
#include "checks/checks.h"
#include "checks/wait/barrier_fixes.h"
#include "checks/wait/waiter.h"

#define PATH_KEY (FACT_ANY | 0)
#define VCCZ_KEY (FACT_ANY | 1)

#define T_MAY_ISSUE (T_VMEM | T_SMEM | T_DS | T_EXPORT | T_LDS_DIRECT | T_TENSOR)

struct wait_check {
    struct waiter waiter;
    bool has_drains, has_vccz, has_expert_mode;
};

static void load_state(struct waiter *waiter, struct visit *visit)
{
    waiter->visit = visit;
    inflight_load(&waiter->inflight, visit);
    const struct fact *path = facts_find(&visit->entry, PATH_KEY);
    const struct fact *vccz = facts_find(&visit->entry, VCCZ_KEY);
    waiter->path = (path ? path->value : 0) | (vccz ? PATH_VCCZ_STALE : 0);
    waiter->vccz_cause = vccz ? vccz->origin : NO_INSN;
    waiter->caller_pending = waiter->analysis->function->kind == FUNCTION_CALLABLE;
    if (waiter->copies)
        copies_load(waiter);
}

static void save_state(const struct waiter *waiter)
{
    inflight_save(&waiter->inflight, waiter->visit);
    if (waiter->path & ~PATH_VCCZ_STALE)
        visit_keep(waiter->visit, PATH_KEY, waiter->path & ~PATH_VCCZ_STALE, NO_INSN);
    if (waiter->path & PATH_VCCZ_STALE)
        visit_keep(waiter->visit, VCCZ_KEY, 1, waiter->vccz_cause);
    if (waiter->copies)
        copies_save(waiter);
}

static void check_insn(struct wait_check *check, enum node_exit exit)
{
    struct waiter *waiter = &check->waiter;
    struct wait wait;
    if (waiter->insn->traits & T_MAY_WAIT &&
        wait_of(&waiter->inflight.counters, waiter->program, waiter->insn, &wait))
        waiter_wait(waiter, wait);
    registers_require(waiter);
    if (waiter->caller_pending)
        convention_require(waiter);
    if (exit == EXIT_RETURN)
        convention_require_return(waiter);
    if (check->has_drains)
        drains_require(waiter);
    if (waiter->lacks)
        waiter_settle(waiter);

    /* These are of another severity or family, so each is a finding of its own. */
    if (waiter->copies)
        copies_check(waiter);
    if (waiter->insn->marks & (MARK_UNBOUNDED_SOURCES | MARK_UNBOUNDED_RESULT))
        registers_check_indexed(waiter);
    if (waiter->insn->op == OP_S_BARRIER)
        drains_check_barrier(waiter);
    if (waiter->path & PATH_EXPERT_MODE)
        expert_check(waiter);
}

/* s_setvskip takes one bit of its first operand, which the second picks. */
static void follow_vskip(struct waiter *waiter)
{
    const struct operand *source = program_source(waiter->program, waiter->insn, 0);
    const struct operand *position = program_source(waiter->program, waiter->insn, 1);
    int32_t bits;
    int32_t bit;
    bool off = source && position && operand_constant(waiter->insn, *source, &bits) &&
               (!bits || (operand_constant(waiter->insn, *position, &bit) &&
                          !((uint32_t)bits >> (bit & 31) & 1)));
    waiter->path = off ? waiter->path & ~PATH_VSKIP : waiter->path | PATH_VSKIP;
}

static void issue_insn(struct wait_check *check)
{
    struct waiter *waiter = &check->waiter;
    const struct insn *insn = waiter->insn;
    uint64_t queues = 0;
    if (insn->traits & T_MAY_ISSUE || (insn->traits & T_SALU && insn->op != OP_OTHER))
        queues = queues_joined(&waiter->inflight.counters, waiter->program, waiter->index);
    if (queues) {
        /* An instruction that may be skipped vouches for no older one. */
        if (!(waiter->path & PATH_VSKIP) || insn->traits & (T_SALU | T_SMEM))
            inflight_issue(&waiter->inflight, queues);
        registers_hold(waiter, queues);
        FOR_EACH_BIT(queue, queues & waiter->watched)
            inflight_hold(&waiter->inflight, queue, QUEUE_NONE,
                          (struct holding){TOKEN_ACTIVE, 0, may_order_memory(insn)}, waiter->index);
        if (insn->op == OP_DS_ALWAYS_GDS)
            waiter_hold_token(waiter, QUEUE_GDS, TOKEN_ORDERED_GDS);
    }
    if (insn->op == OP_S_SETVSKIP)
        follow_vskip(waiter);
    if (waiter->copies)
        copies_step(waiter, queues);
    if (check->has_expert_mode) {
        expert_follow_mode(waiter);
        if (waiter->path & PATH_EXPERT_MODE)
            expert_hold(waiter, queues);
    }
    /* What could not be read may have been the wait. */
    if (insn->op == OP_UNREAD)
        inflight_drain(&waiter->inflight, BIT(QUEUE_COUNT) - 1);
}

static void run_node(void *self, struct visit *visit)
{
    struct wait_check *check = self;
    struct waiter *waiter = &check->waiter;
    const struct node *node = visit->node;
    load_state(waiter, visit);
    for (uint32_t index = node->first; index < node->end; index++) {
        waiter->index = index;
        waiter->insn = analysis_insn(waiter->analysis, index);
        if (check->has_vccz)
            vccz_step(waiter);
        if (waiter->inflight.queues)
            check_insn(check, index + 1 == node->end ? node->exit : EXIT_PLAIN);
        issue_insn(check);
    }
    if (node->exit == EXIT_CALL)
        convention_after_call(waiter);
    save_state(waiter);
}

static void start_root(void *self, struct visit *visit)
{
    struct waiter *waiter = &((struct wait_check *)self)->waiter;
    struct visit empty = {0};
    load_state(waiter, &empty);
    waiter->visit = visit;
    waiter->path = waiter->copies ? PATH_NO_COPY_YET : 0;
    if (visit->node->root == ROOT_ENTRY && waiter->analysis->function->kind == FUNCTION_CALLABLE)
        convention_enter(waiter);
    save_state(waiter);
}

struct dataflow wait_dataflow(const struct analysis *analysis, uint64_t watched)
{
    struct wait_check *check = ARENA_NEW(analysis->scratch, struct wait_check, 1);
    struct waiter *waiter = &check->waiter;
    waiter->analysis = analysis;
    waiter->program = analysis->program;
    waiter->watched = drains_watched(analysis);
    waiter->copies = copies_new(analysis);
    check->has_drains = waiter->watched != 0;
    check->has_vccz = vccz_matters(analysis);
    check->has_expert_mode =
        target_in(analysis->target, GFX12) &&
        (analysis_has_op(analysis, OP_S_SETREG_IMM32) || analysis_has_op(analysis, OP_S_SETREG));
    waiter->watched |= watched | (check->has_vccz ? BIT(QUEUE_SMEM) : 0);
    inflight_init(&waiter->inflight, analysis);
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
