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
    /* Where cache steps are unordered. The variant is the scope field of the instruction. */
    TRACKED_INVALIDATE,
    TRACKED_STORE,
};

#define OWED_KEY FACT_ANY
#define FRESH_KEY FACT_AGREED

struct unstated_ctx {
    const struct analysis *analysis;
    struct visit *visit;
    struct memory_model model;
    struct inflight inflight;
    bool watches_lds;
    bool acquires, releases; /* The function states one at agent scope or wider. */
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

static unsigned scope_field(const struct insn *insn)
{
    return (insn->policy & POLICY_SCOPE) / POLICY_SCOPE_SE;
}

static bool should_report(const struct unstated_ctx *ctx, uint32_t index, uint32_t cause)
{
    return !is_named(ctx, index) && !is_named(ctx, cause) &&
           analysis_warning(ctx->analysis, ctx->visit, index, cause);
}

static void hold(struct unstated_ctx *ctx, enum tracked_op tracked, uint64_t queues, uint32_t index)
{
    struct holding holding = {.first = tracked};
    if (tracked >= TRACKED_INVALIDATE && index != NO_INSN)
        holding.variant = scope_field(analysis_insn(ctx->analysis, index));
    FOR_EACH_BIT(queue, queues)
        inflight_hold(&ctx->inflight, queue, QUEUE_NONE, holding, index);
}

/* Whether the access of the two has the scope of the cache instruction, and so goes past the
 * caches. */
static bool is_bypassed(const struct pending *entry, const struct insn *insn)
{
    if (entry->holding.first == TRACKED_INVALIDATE)
        return scope_field(insn) >= entry->holding.variant;
    return entry->holding.first == TRACKED_STORE && entry->holding.variant >= scope_field(insn);
}

static const char *subject_words(const struct analysis *analysis, uint32_t index)
{
    const struct insn *insn = analysis_insn(analysis, index);
    if (op_arrives_at_barrier(insn->op))
        return "barrier";
    return insn->traits & T_CONTROL ? "jump to another function" : operation_words(analysis, index);
}

static void check_complete(struct unstated_ctx *ctx, enum tracked_op tracked, uint32_t index)
{
    static const struct {
        enum unstated_rule rule;
        const char *subject, *label;
    } wordings[] = {
        [TRACKED_ATOMIC] = {RULE_UNAWAITED_ATOMIC, "invalidate", "too early for an acquire"},
        [TRACKED_WRITE_BACK] = {RULE_UNAWAITED_WRITE_BACK, NULL, "other waves may see this first"},
        [TRACKED_LDS_WRITE] = {RULE_LDS_WRITE_AT_BARRIER, NULL, "does not wait for memory"},
        [TRACKED_INVALIDATE] = {RULE_UNAWAITED_INVALIDATE, NULL,
                                "a load may still hit a stale line"},
        [TRACKED_STORE] = {RULE_EARLY_WRITE_BACK, NULL, "may miss its data"},
    };
    const struct analysis *analysis = ctx->analysis;
    struct inflight *inflight = &ctx->inflight;
    struct wait wait = wait_for_nothing();
    const struct rule *rule = &unstated_rules[wordings[tracked].rule];
    uint32_t cause = NO_INSN;
    bool found = false, needed = false;
    inflight_prune(inflight);
    FOR_EACH(const struct pending, entry, &inflight->entries) {
        if (entry->holding.first != tracked)
            continue;
        bool bypassed = is_bypassed(entry, analysis_insn(analysis, index));
        if (bypassed && !analysis_is_strict(analysis, rule, index))
            continue;
        inflight_require(inflight, entry, &wait);
        cause = bypassed && needed ? cause : entry->origin;
        found = true;
        needed |= !bypassed;
    }
    if (!found)
        return;
    if (should_report(ctx, index, cause)) {
        const char *subject = wordings[tracked].subject;
        struct finding *finding = analysis_report(
            analysis, rule, whole_insn(index, wordings[tracked].label),
            "%s issues while the %s before it may be in flight",
            subject ? subject : subject_words(analysis, index), operation_words(analysis, cause));
        if (!needed)
            finding_dispute(analysis, finding,
                            "LLVM after 22 waits here, but by the CDNA5 manual (4.1.1) an access "
                            "of that scope goes past the caches");
        else if (tracked == TRACKED_INVALIDATE ? ctx->acquires
                                               : tracked == TRACKED_STORE && ctx->releases)
            finding->severity = SEVERITY_ERROR;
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

static void report_policy(const struct unstated_ctx *ctx, enum unstated_rule rule, uint32_t index,
                          const char *message, const char *label, const char *modifier)
{
    const struct analysis *analysis = ctx->analysis;
    if (!analysis_enables(analysis, &unstated_rules[rule]) || !should_report(ctx, index, index))
        return;
    struct finding *finding =
        analysis_report(analysis, &unstated_rules[rule], whole_insn(index, label), "%s", message);
    if (modifier)
        finding_fix(analysis, finding, FIX_MODIFIER, index, modifier);
}

static void check_policy(const struct unstated_ctx *ctx, const struct insn *access, uint32_t index)
{
    if (access->op == OP_LOAD_MONITOR && !scope_field(access))
        report_policy(ctx, RULE_CACHED_MONITOR, index,
                      "monitoring load may not reach L2, which does the watching",
                      "may hit in the WGP's cache", "scope:SCOPE_DEV");
    if (!(ctx->model.families & GFX10) || !(access->policy & POLICY_DLC))
        return;
    if (access->traits & T_STORE)
        report_policy(ctx, RULE_DLC_ON_STORE, index, "store or atomic has `dlc`",
                      "may corrupt data or hang", NULL);
    else if (!(access->policy & POLICY_GLC))
        report_policy(ctx, RULE_DLC_WITHOUT_GLC, index,
                      "load has `dlc` without `glc`, so it is not coherent",
                      "may hit a stale line in GL0", "glc");
}

static void run_cache_insn(struct unstated_ctx *ctx, const struct insn *insn, uint32_t index,
                           uint64_t queues)
{
    unsigned steps = steps_of(&ctx->model, insn);
    if (steps & INVALIDATES)
        check_complete(ctx, TRACKED_ATOMIC, index);
    unsigned unordered = steps & ctx->model.unordered_steps;
    if (unordered & WRITE_BACKS)
        check_complete(ctx, TRACKED_STORE, index);
    ctx->owed.value &= ~steps;
    ctx->l1_fresh |= steps & INV_L1_VOL;
    if (steps & INV_GL1)
        ctx->owed = (struct note){INV_GL0, index};
    if (steps & INV_L2 && !ctx->l1_fresh)
        ctx->owed = (struct note){INV_L1_VOL, index};
    inflight_issue(&ctx->inflight, queues);
    if (steps & WRITE_BACKS)
        hold(ctx, TRACKED_WRITE_BACK, queues & GLOBAL_QUEUES, index);
    if (unordered & INVALIDATES)
        hold(ctx, TRACKED_INVALIDATE, queues & GLOBAL_QUEUES, index);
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
    if (judged && event.loads)
        check_inner_cache(ctx, index, event.noun);
    if (judged)
        check_policy(ctx, insn, index);
    if (ctx->model.unordered_steps &&
        ((event.loads && event.spaces & SPACE_GLOBAL) || insn->traits & T_TO_LDS))
        check_complete(ctx, TRACKED_INVALIDATE, index);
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
    if (ctx->model.unordered_steps && event.stores && event.spaces & SPACE_GLOBAL)
        hold(ctx, TRACKED_STORE, queues & GLOBAL_QUEUES, index);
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
        check_complete(ctx, TRACKED_INVALIDATE, index); /* The other waves share the cache. */
    } else if (insn->traits & (T_VMEM | T_DS | T_TENSOR)) {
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
        /* LLVM's callee waits on entry for all but stores, and may leave its own. */
        bool callee_waits = program_convention(ctx->analysis->program)->callee_waits;
        if (node->exit != EXIT_RETURN && callee_waits)
            inflight_drain(&ctx->inflight, RESULT_QUEUES & ~BIT(QUEUE_STORE));
        check_complete(ctx, TRACKED_INVALIDATE, node->end - 1);
        if (callee_waits)
            inflight_drain(&ctx->inflight, RESULT_QUEUES);
        if (ctx->model.unordered_steps)
            hold(ctx, TRACKED_STORE, BIT(QUEUE_STORE), node->end - 1);
    }
    inflight_save(&ctx->inflight, visit);
    if (ctx->owed.value)
        visit_keep(visit, OWED_KEY, ctx->owed.value, ctx->owed.origin);
    if (ctx->l1_fresh)
        visit_keep(visit, FRESH_KEY, 1, NO_INSN);
}

static void start_root(void *self, struct visit *visit)
{
    struct unstated_ctx *ctx = self;
    inflight_load(&ctx->inflight, &(struct visit){0});
    if (ctx->model.unordered_steps && visit->node->root == ROOT_ENTRY &&
        ctx->analysis->function->kind == FUNCTION_CALLABLE)
        hold(ctx, TRACKED_STORE, BIT(QUEUE_STORE), NO_INSN);
    inflight_save(&ctx->inflight, visit);
}

static void note_intents(struct unstated_ctx *ctx)
{
    const struct function *function = ctx->analysis->function;
    for (uint32_t index = function->first; index < function->end; index++) {
        const struct intent *intent = program_intent(ctx->analysis->program, index);
        if (!intent || intent->scope < SCOPE_AGENT)
            continue;
        ctx->acquires |= intent_acquires(intent);
        ctx->releases |= intent_releases(intent);
    }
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
    if (!watches_lds && !has_dlc && !(analysis->traits & T_CACHE) &&
        !analysis_has_op(analysis, OP_LOAD_MONITOR))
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
    if (ctx.model.unordered_steps && analysis->marks & MARK_INTENT)
        note_intents(&ctx);
    inflight_init(&ctx.inflight, analysis);
    analysis_solve(analysis, &(struct dataflow){start_root, run_node, &ctx});
}
