/* Looks for sequences that begin an acquire or a release and do not finish it. An access that
 * states its ordering is left to that check, as is any instruction that an unaccepted finding of it
 * names. */
#include "checks/memory/unstated.h"

#include "checks/memory/ordering.h"

/* What an operation in flight is, as the `first` of its holding. */
enum suspect {
    SUSPECT_ATOMIC, /* The latest access, if it is a coherent read. */
    SUSPECT_WRITE_BACK,
    SUSPECT_LDS_WRITE,
};

#define OWED_KEY FACT_ANY
#define FRESH_KEY FACT_AGREED

struct watch {
    const struct analysis *analysis;
    struct visit *visit;
    struct memory_model model;
    struct inflight inflight;
    bool watches_lds;
    uint64_t *named;  /* Instructions, from the function's first; NULL when there are none. */
    struct note owed; /* The inner invalidate that an outer one calls for. */
    bool l1_fresh;    /* gfx90a's L1 was invalidated after the last load. */
};

static bool is_named(const struct watch *watch, uint32_t index)
{
    const struct function *function = watch->analysis->function;
    return watch->named && index >= function->first && index < function->end &&
           bits_test(watch->named, index - function->first);
}

static bool should_report(const struct watch *watch, uint32_t index, uint32_t cause)
{
    return !is_named(watch, index) && !is_named(watch, cause) &&
           analysis_fault(watch->analysis, watch->visit);
}

static void hold(struct watch *watch, enum suspect suspect, uint64_t queues, uint32_t index)
{
    FOR_EACH_BIT(queue, queues)
        inflight_hold(&watch->inflight, queue, QUEUE_NONE, (struct holding){.first = suspect},
                      index);
}

static void check_complete(struct watch *watch, enum suspect suspect, uint32_t index)
{
    static const struct {
        enum unstated_rule rule;
        const char *subject, *label;
    } wordings[] = {
        [SUSPECT_ATOMIC] = {RULE_UNAWAITED_ATOMIC, "invalidate", "too early for an acquire"},
        [SUSPECT_WRITE_BACK] = {RULE_UNAWAITED_WRITE_BACK, NULL, "other waves may see this first"},
        [SUSPECT_LDS_WRITE] = {RULE_LDS_WRITE_AT_BARRIER, "barrier", "does not wait for memory"},
    };
    const struct analysis *analysis = watch->analysis;
    struct inflight *inflight = &watch->inflight;
    struct wait wait = wait_for_nothing();
    uint32_t cause = NO_INSN;
    inflight_settle(inflight);
    FOR_EACH(const struct pending, entry, &inflight->entries) {
        if (entry->holding.first == suspect) {
            inflight_require(inflight, entry, &wait);
            cause = entry->origin;
        }
    }
    if (cause == NO_INSN)
        return;
    const struct rule *rule = &unstated_rules[wordings[suspect].rule];
    if (should_report(watch, index, cause)) {
        const char *subject = wordings[suspect].subject;
        struct finding *finding = analysis_report(
            analysis, rule, whole_insn(index, wordings[suspect].label),
            "%s issues while the %s before it may be in flight",
            subject ? subject : operation_words(analysis, index), operation_words(analysis, cause));
        finding_relate(analysis, finding, whole_insn(cause, "must complete first"));
        wait_fix(analysis, finding, index, wait);
    }
    if (!analysis_accepts(analysis, rule, index))
        inflight_wait(inflight, wait);
}

static void check_inner_cache(struct watch *watch, uint32_t index, const char *noun)
{
    const struct analysis *analysis = watch->analysis;
    struct note owed = watch->owed;
    watch->l1_fresh = false;
    if (!owed.value)
        return;
    if (!analysis_accepts(analysis, &unstated_rules[RULE_PARTIAL_INVALIDATE], index))
        watch->owed.value = 0;
    if (!should_report(watch, index, owed.origin))
        return;
    const char *text = steps_spelling(analysis->findings->arena, owed.value, "\n");
    struct finding *finding = analysis_report(
        analysis, &unstated_rules[RULE_PARTIAL_INVALIDATE],
        whole_insn(index, "may hit a stale cache line"),
        "%s may read stale data: the outer cache is invalidated with no `%s` after it", noun, text);
    finding_relate(analysis, finding, whole_insn(owed.origin, "leaves the inner cache as it is"));
    finding_fix(analysis, finding, FIX_INSERT, index, text);
}

static void check_policy(const struct watch *watch, const struct insn *load, uint32_t index)
{
    const struct analysis *analysis = watch->analysis;
    if (!(watch->model.families & GFX10) || load->traits & T_ATOMIC ||
        (load->policy & (POLICY_GLC | POLICY_DLC)) != POLICY_DLC ||
        !should_report(watch, index, index))
        return;
    struct finding *finding =
        analysis_report(analysis, &unstated_rules[RULE_DLC_WITHOUT_GLC],
                        whole_insn(index, "may hit a stale line in GL0"),
                        "load has `dlc` without `glc`, so it is not coherent");
    finding_fix(analysis, finding, FIX_MODIFIER, index, "glc");
}

static void run_cache_insn(struct watch *watch, const struct insn *insn, uint32_t index,
                           uint64_t queues)
{
    unsigned steps = steps_of(&watch->model, insn);
    if (steps & INVALIDATES)
        check_complete(watch, SUSPECT_ATOMIC, index);
    watch->owed.value &= ~steps;
    watch->l1_fresh |= steps & INV_L1_VOL;
    if (steps & INV_GL1)
        watch->owed = (struct note){INV_GL0, index};
    if (steps & INV_L2 && !watch->l1_fresh)
        watch->owed = (struct note){INV_L1_VOL, index};
    inflight_issue(&watch->inflight, queues);
    if (steps & ~INVALIDATES)
        hold(watch, SUSPECT_WRITE_BACK, queues & GLOBAL_QUEUES, index);
}

static bool is_coherent(const struct watch *watch, const struct insn *access)
{
    unsigned families = watch->model.families;
    unsigned bits = families & GFX12       ? POLICY_SCOPE
                    : families & GFX942_UP ? POLICY_SC0 | POLICY_SC1
                                           : POLICY_GLC;
    return access->traits & T_ATOMIC || access->policy & bits;
}

static void run_access(struct watch *watch, const struct insn *insn, uint32_t index,
                       uint64_t queues)
{
    struct event event =
        access_of(insn, index, program_intent(watch->analysis->program, index), queues);
    bool judged = event.spaces & SPACE_GLOBAL && !event.intent;
    if (judged && event.loads) {
        check_inner_cache(watch, index, event.noun);
        check_policy(watch, insn, index);
    }
    /* Where flags are marked as such, a store with no mark and no policy is data. */
    if (judged && event.stores &&
        (!(watch->analysis->marks & MARK_INTENT) || is_coherent(watch, insn)))
        check_complete(watch, SUSPECT_WRITE_BACK, index);
    if (event.stores && event.spaces & SPACE_GLOBAL)
        inflight_release(&watch->inflight, GLOBAL_QUEUES, SUSPECT_WRITE_BACK);
    if (event.spaces)
        inflight_release(&watch->inflight, GLOBAL_QUEUES, SUSPECT_ATOMIC);
    inflight_issue(&watch->inflight, queues);
    if (judged && event.loads && is_coherent(watch, insn))
        hold(watch, SUSPECT_ATOMIC, queues & GLOBAL_QUEUES, index);
    if (watch->watches_lds && event.stores && event.spaces & SPACE_LDS)
        hold(watch, SUSPECT_LDS_WRITE, queues & LDS_QUEUES, index);
}

static void run_insn(struct watch *watch, uint32_t index)
{
    const struct program *program = watch->analysis->program;
    const struct insn *insn = analysis_insn(watch->analysis, index);
    const struct counters *counters = &watch->inflight.counters;
    struct wait wait;
    if (insn->traits & T_MAY_WAIT && wait_of(counters, program, insn, &wait))
        inflight_wait(&watch->inflight, wait);
    if (insn->op == OP_UNREAD) { /* It may have been whatever is missing. */
        inflight_drain(&watch->inflight, RESULT_QUEUES);
        watch->owed.value = 0;
    } else if (op_arrives_at_barrier(insn->op)) {
        check_complete(watch, SUSPECT_LDS_WRITE, index);
    } else if (insn->traits & (T_VMEM | T_DS)) {
        (insn->traits & T_CACHE ? run_cache_insn : run_access)(
            watch, insn, index, queues_joined(counters, program, index));
    }
}

static void run_node(void *self, struct visit *visit)
{
    struct watch *watch = self;
    const struct node *node = visit->node;
    const struct fact *owed = facts_find(&visit->entry, OWED_KEY);
    watch->visit = visit;
    watch->owed = owed ? (struct note){owed->value, owed->origin} : (struct note){0};
    watch->l1_fresh = facts_find(&visit->entry, FRESH_KEY);
    inflight_load(&watch->inflight, visit);
    for (uint32_t index = node->first; index < node->end; index++)
        run_insn(watch, index);
    if (node->exit == EXIT_CALL || node->exit == EXIT_TAIL_CALL || node->exit == EXIT_RETURN) {
        check_inner_cache(watch, node->end - 1,
                          node->exit == EXIT_RETURN ? "the caller" : "the callee");
        inflight_drain(&watch->inflight, RESULT_QUEUES);
    }
    inflight_save(&watch->inflight, visit);
    if (watch->owed.value)
        visit_keep(visit, OWED_KEY, watch->owed.value, watch->owed.origin);
    if (watch->l1_fresh)
        visit_keep(visit, FRESH_KEY, 1, NO_INSN);
}

static void name_insn(struct watch *watch, uint32_t index)
{
    const struct function *function = watch->analysis->function;
    if (!watch->named)
        watch->named = ARENA_NEW(watch->analysis->scratch, uint64_t,
                                 WORDS_FOR(function->end - function->first));
    if (index >= function->first && index < function->end)
        bits_set(watch->named, index - function->first);
}

void check_unstated(const struct analysis *analysis, uint32_t first_stated)
{
    bool watches_lds = analysis_arrives_at_barrier(analysis) &&
                       analysis_enables(analysis, &unstated_rules[RULE_LDS_WRITE_AT_BARRIER]);
    bool has_dlc = analysis->policies & POLICY_DLC && target_in(analysis->target, GFX10);
    if (!watches_lds && !has_dlc && !(analysis->traits & T_CACHE))
        return;
    struct watch watch = {.analysis = analysis,
                          .model = memory_model_of(analysis->target),
                          .watches_lds = watches_lds};
    for (uint32_t i = first_stated; i < analysis->findings->list.count; i++) {
        const struct finding *finding = &analysis->findings->list.items[i];
        if (finding->accepted)
            continue;
        name_insn(&watch, finding->at.insn);
        FOR_EACH(const struct mention, mention, &finding->related)
            name_insn(&watch, mention->insn);
    }
    inflight_init(&watch.inflight, analysis);
    analysis_solve(analysis, &(struct dataflow){NULL, run_node, &watch});
}
