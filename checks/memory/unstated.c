/* Looks for sequences that begin an acquire or a release and do not finish it. An access that
 * states its ordering is left to that check, as is any instruction that an unaccepted finding of it
 * names. */
#include "checks/memory/unstated.h"

#include "checks/memory/ordering.h"

/* What an operation in flight is, as the `first` of its holding. */
enum tracked_op {
    TRACKED_ATOMIC, /* The latest access, if it is a coherent read. */
    TRACKED_WRITE_BACK,
    TRACKED_LDS_WRITE,
};

#define OWED_KEY FACT_ANY
#define FRESH_KEY FACT_AGREED

struct unstated_ctx {
    const struct analysis *analysis;
    struct visit *visit;
    struct memory_model model;
    struct inflight inflight;
    bool watches_lds;
    uint64_t *named;  /* Instructions, from the function's first; NULL when there are none. */
    struct note owed; /* The inner invalidate that an outer one calls for. */
    bool l1_fresh;    /* gfx90a's L1 was invalidated after the last load. */
};

static bool is_named(const struct unstated_ctx *ctx, uint32_t index)
{
    const struct function *function = ctx->analysis->function;
    return ctx->named && index >= function->first && index < function->end &&
           bits_test(ctx->named, index - function->first);
}

static bool should_report(const struct unstated_ctx *ctx, uint32_t index, uint32_t cause)
{
    return !is_named(ctx, index) && !is_named(ctx, cause) &&
           analysis_warning(ctx->analysis, ctx->visit, index, cause);
}

static void hold(struct unstated_ctx *ctx, enum tracked_op tracked, uint64_t queues, uint32_t index)
{
    FOR_EACH_BIT(queue, queues)
        inflight_hold(&ctx->inflight, queue, QUEUE_NONE, (struct holding){.first = tracked}, index);
}

static void check_complete(struct unstated_ctx *ctx, enum tracked_op tracked, uint32_t index)
{
    static const struct {
        enum unstated_rule rule;
        const char *subject, *label;
    } wordings[] = {
        [TRACKED_ATOMIC] = {RULE_UNAWAITED_ATOMIC, "invalidate", "too early for an acquire"},
        [TRACKED_WRITE_BACK] = {RULE_UNAWAITED_WRITE_BACK, NULL, "other waves may see this first"},
        [TRACKED_LDS_WRITE] = {RULE_LDS_WRITE_AT_BARRIER, "barrier", "does not wait for memory"},
    };
    const struct analysis *analysis = ctx->analysis;
    struct inflight *inflight = &ctx->inflight;
    struct wait wait = wait_for_nothing();
    uint32_t cause = NO_INSN;
    inflight_prune(inflight);
    FOR_EACH(const struct pending, entry, &inflight->entries) {
        if (entry->holding.first == tracked) {
            inflight_require(inflight, entry, &wait);
            cause = entry->origin;
        }
    }
    if (cause == NO_INSN)
        return;
    const struct rule *rule = &unstated_rules[wordings[tracked].rule];
    if (should_report(ctx, index, cause)) {
        const char *subject = wordings[tracked].subject;
        struct finding *finding = analysis_report(
            analysis, rule, whole_insn(index, wordings[tracked].label),
            "%s issues while the %s before it may be in flight",
            subject ? subject : operation_words(analysis, index), operation_words(analysis, cause));
        finding_relate(analysis, finding, whole_insn(cause, "must complete first"));
        wait_fix(analysis, finding, index, wait);
    }
    if (!analysis_accepts(analysis, rule, index))
        inflight_wait(inflight, wait);
}

static void check_inner_cache(struct unstated_ctx *ctx, uint32_t index, const char *noun)
{
    const struct analysis *analysis = ctx->analysis;
    struct note owed = ctx->owed;
    ctx->l1_fresh = false;
    if (!owed.value)
        return;
    if (!analysis_accepts(analysis, &unstated_rules[RULE_PARTIAL_INVALIDATE], index))
        ctx->owed.value = 0;
    if (!should_report(ctx, index, owed.origin))
        return;
    const char *text = steps_spelling(analysis->findings->arena, owed.value, "\n");
    struct finding *finding = analysis_report(
        analysis, &unstated_rules[RULE_PARTIAL_INVALIDATE],
        whole_insn(index, "may hit a stale cache line"),
        "%s may read stale data: the outer cache is invalidated with no `%s` after it", noun, text);
    finding_relate(analysis, finding, whole_insn(owed.origin, "leaves the inner cache as it is"));
    finding_fix(analysis, finding, FIX_INSERT, index, text);
}

static void check_policy(const struct unstated_ctx *ctx, const struct insn *load, uint32_t index)
{
    const struct analysis *analysis = ctx->analysis;
    if (!(ctx->model.families & GFX10) || load->traits & T_ATOMIC ||
        (load->policy & (POLICY_GLC | POLICY_DLC)) != POLICY_DLC ||
        !should_report(ctx, index, index))
        return;
    struct finding *finding =
        analysis_report(analysis, &unstated_rules[RULE_DLC_WITHOUT_GLC],
                        whole_insn(index, "may hit a stale line in GL0"),
                        "load has `dlc` without `glc`, so it is not coherent");
    finding_fix(analysis, finding, FIX_MODIFIER, index, "glc");
}

static void run_cache_insn(struct unstated_ctx *ctx, const struct insn *insn, uint32_t index,
                           uint64_t queues)
{
    unsigned steps = steps_of(&ctx->model, insn);
    if (steps & INVALIDATES)
        check_complete(ctx, TRACKED_ATOMIC, index);
    ctx->owed.value &= ~steps;
    ctx->l1_fresh |= steps & INV_L1_VOL;
    if (steps & INV_GL1)
        ctx->owed = (struct note){INV_GL0, index};
    if (steps & INV_L2 && !ctx->l1_fresh)
        ctx->owed = (struct note){INV_L1_VOL, index};
    inflight_issue(&ctx->inflight, queues);
    if (steps & WRITE_BACKS)
        hold(ctx, TRACKED_WRITE_BACK, queues & GLOBAL_QUEUES, index);
}

static bool is_coherent(const struct unstated_ctx *ctx, const struct insn *access)
{
    unsigned families = ctx->model.families;
    unsigned bits = families & GFX12       ? POLICY_SCOPE
                    : families & GFX942_UP ? POLICY_SC0 | POLICY_SC1
                                           : POLICY_GLC;
    return access->traits & T_ATOMIC || access->policy & bits;
}

static void run_access(struct unstated_ctx *ctx, const struct insn *insn, uint32_t index,
                       uint64_t queues)
{
    struct memory_event event =
        access_of(insn, index, program_intent(ctx->analysis->program, index), queues);
    bool judged = event.spaces & SPACE_GLOBAL && !event.intent;
    if (judged && event.loads) {
        check_inner_cache(ctx, index, event.noun);
        check_policy(ctx, insn, index);
    }
    /* Where flags are marked as such, a store with no mark and no policy is data. */
    if (judged && event.stores && (!(ctx->analysis->marks & MARK_INTENT) || is_coherent(ctx, insn)))
        check_complete(ctx, TRACKED_WRITE_BACK, index);
    if (event.stores && event.spaces & SPACE_GLOBAL)
        inflight_release(&ctx->inflight, GLOBAL_QUEUES, TRACKED_WRITE_BACK);
    if (event.spaces)
        inflight_release(&ctx->inflight, GLOBAL_QUEUES, TRACKED_ATOMIC);
    inflight_issue(&ctx->inflight, queues);
    if (judged && event.loads && is_coherent(ctx, insn))
        hold(ctx, TRACKED_ATOMIC, queues & GLOBAL_QUEUES, index);
    if (ctx->watches_lds && event.stores && event.spaces & SPACE_LDS)
        hold(ctx, TRACKED_LDS_WRITE, queues & LDS_QUEUES, index);
}

static void run_insn(struct unstated_ctx *ctx, uint32_t index)
{
    const struct program *program = ctx->analysis->program;
    const struct insn *insn = analysis_insn(ctx->analysis, index);
    const struct counters *counters = &ctx->inflight.counters;
    struct wait wait;
    if (insn->traits & T_MAY_WAIT && wait_of(counters, program, insn, &wait))
        inflight_wait(&ctx->inflight, wait);
    if (insn->op == OP_UNREAD) { /* It may have been whatever is missing. */
        inflight_drain(&ctx->inflight, RESULT_QUEUES);
        ctx->owed.value = 0;
    } else if (op_arrives_at_barrier(insn->op)) {
        check_complete(ctx, TRACKED_LDS_WRITE, index);
    } else if (insn->traits & (T_VMEM | T_DS)) {
        (insn->traits & T_CACHE ? run_cache_insn : run_access)(
            ctx, insn, index, queues_joined(counters, program, index));
    }
}

static void run_node(void *self, struct visit *visit)
{
    struct unstated_ctx *ctx = self;
    const struct node *node = visit->node;
    const struct fact *owed = facts_find(&visit->entry, OWED_KEY);
    ctx->visit = visit;
    ctx->owed = owed ? (struct note){owed->value, owed->origin} : (struct note){0};
    ctx->l1_fresh = facts_find(&visit->entry, FRESH_KEY);
    inflight_load(&ctx->inflight, visit);
    for (uint32_t index = node->first; index < node->end; index++)
        run_insn(ctx, index);
    if (node->exit == EXIT_CALL || node->exit == EXIT_TAIL_CALL || node->exit == EXIT_RETURN) {
        check_inner_cache(ctx, node->end - 1,
                          node->exit == EXIT_RETURN ? "the caller" : "the callee");
        inflight_drain(&ctx->inflight, RESULT_QUEUES);
    }
    inflight_save(&ctx->inflight, visit);
    if (ctx->owed.value)
        visit_keep(visit, OWED_KEY, ctx->owed.value, ctx->owed.origin);
    if (ctx->l1_fresh)
        visit_keep(visit, FRESH_KEY, 1, NO_INSN);
}

static void name_insn(struct unstated_ctx *ctx, uint32_t index)
{
    const struct function *function = ctx->analysis->function;
    if (!ctx->named)
        ctx->named =
            ARENA_NEW(ctx->analysis->scratch, uint64_t, WORDS_FOR(function->end - function->first));
    if (index >= function->first && index < function->end)
        bits_set(ctx->named, index - function->first);
}

void check_unstated(const struct analysis *analysis, uint32_t first_stated)
{
    bool watches_lds = analysis_arrives_at_barrier(analysis) &&
                       analysis_enables(analysis, &unstated_rules[RULE_LDS_WRITE_AT_BARRIER]);
    bool has_dlc = analysis->policies & POLICY_DLC && target_in(analysis->target, GFX10);
    if (!watches_lds && !has_dlc && !(analysis->traits & T_CACHE))
        return;
    struct unstated_ctx ctx = {.analysis = analysis,
                               .model = memory_model_of(analysis->target),
                               .watches_lds = watches_lds};
    for (uint32_t i = first_stated; i < analysis->findings->list.count; i++) {
        const struct finding *finding = &analysis->findings->list.items[i];
        if (finding->accepted)
            continue;
        name_insn(&ctx, finding->at.insn);
        FOR_EACH(const struct mention, mention, &finding->related)
            name_insn(&ctx, mention->insn);
    }
    inflight_init(&ctx.inflight, analysis);
    analysis_solve(analysis, &(struct dataflow){NULL, run_node, &ctx});
}
