/* A spin loop shows its own intent: its poll must see another side's store, and the loads after it
 * must see what was stored before that. A poll that states an ordering is left to that check. */
#include "checks/memory/hand_offs.h"

#include "base/search.h"
#include "checks/memory/ordering.h"
#include "checks/memory/polls.h"
#include "checks/memory/unstated.h"

/* Each is a fact, with the poll as its origin: a load of that kind may now read stale data. */
enum exposure {
    EXPOSED_NARROW, /* Vector loads, after a poll of a work-group's or a cluster's scope. */
    EXPOSED_AGENT,
    EXPOSED_SCALAR,
    EXPOSURE_COUNT,
};

struct poll_meaning {
    enum scope scope; /* Below a workgroup's for one that is not judged. */
    bool takes_data, guards_scalars;
};

struct hand_offs {
    const struct analysis *analysis;
    struct memory_model model;
    spin_accesses spins;
    struct poll_meaning *meanings; /* One for each of those. */
    struct visit *visit;
    uint32_t polls[EXPOSURE_COUNT]; /* NO_INSN where the fact does not hold. */
    bool bypassed;                  /* In this node, a load has gone past the caches. */
};

static const struct spin_access *spin_access_at(const struct hand_offs *check, uint32_t index)
{
    uint32_t at;
    BISECT(at, check->spins.count, check->spins.items[at].insn < index);
    return at < check->spins.count && check->spins.items[at].insn == index ? &check->spins.items[at]
                                                                           : NULL;
}

static bool states_ordering(const struct analysis *analysis, uint32_t index)
{
    const struct intent *intent = program_intent(analysis->program, index);
    return intent && intent->ordering != ORDERING_NONE;
}

static enum exposure exposure_at(enum scope scope)
{
    return scope < SCOPE_AGENT ? EXPOSED_NARROW : EXPOSED_AGENT;
}

/* An outer cache's invalidate will do: `partial-invalidate` asks for the inner one. */
static bool steps_cure(unsigned steps, enum exposure exposure)
{
    return steps & INVALIDATES & ~(exposure == EXPOSED_AGENT ? INV_SC0 | INV_GL0 | INV_SE : 0);
}

static bool has_policy_bits(const struct hand_offs *check, const struct insn *load)
{
    return !(load->traits & T_SMEM) || !(check->model.families & (GFX6 | GFX7));
}

static void check_poll(const struct hand_offs *check, const struct spin_access *poll,
                       enum scope scope)
{
    const struct analysis *analysis = check->analysis;
    const struct insn *insn = analysis_insn(analysis, poll->insn);
    const char *missing = missing_policy(&check->model, insn, scope);
    bool is_scalar = insn->traits & T_SMEM;
    bool refreshed =
        is_scalar ? poll->invalidates_scalar : steps_cure(poll->invalidates, exposure_at(scope));
    bool has_own_rule = check->model.families & GFX10 && !is_scalar &&
                        (insn->policy & (POLICY_GLC | POLICY_DLC)) == POLICY_DLC;
    if (!missing || poll->part != SPIN_POLL || refreshed || has_own_rule ||
        (poll->has_coherent_load && !(insn->traits & T_ATOMIC)) ||
        !analysis_warning(analysis, check->visit, poll->insn, poll->insn))
        return;
    bool has_bits = has_policy_bits(check, insn);
    const char *cure = has_bits ? missing : "s_dcache_inv";
    struct finding *finding = analysis_report(
        analysis, &unstated_rules[RULE_CACHED_POLL],
        whole_insn(poll->insn, "may give the same value for ever"),
        "spin loop may not end: without `%s`, its %s can be served from a cache that another "
        "work-group's store does not reach",
        cure, insn->traits & T_ATOMIC ? "atomic" : "load");
    finding_relate(analysis, finding, whole_insn(poll->exit, "the loop ends when that changes"));
    if (!is_scalar && !missing_policy(&check->model, insn, SCOPE_WORKGROUP))
        finding_note(analysis, finding,
                     "if the store is in this work-group, say so on this instruction: `; wavelint: "
                     "ordering=monotonic scope=workgroup`");
    finding_fix(analysis, finding, has_bits ? FIX_MODIFIER : FIX_INSERT, poll->insn, cure);
}

static void run_poll(struct hand_offs *check, const struct spin_access *poll)
{
    struct poll_meaning meaning = check->meanings[poll - check->spins.items];
    enum scope scope = meaning.scope;
    if (scope < SCOPE_WORKGROUP)
        return;
    check_poll(check, poll, scope);
    if (!meaning.takes_data)
        return;
    check->bypassed = false;
    if (check->model.at[scope].invalidates)
        check->polls[exposure_at(scope)] = poll->insn;
    if (meaning.guards_scalars && scope == SCOPE_AGENT)
        check->polls[EXPOSED_SCALAR] = poll->insn;
}

static void forget_polls(struct hand_offs *check)
{
    for (enum exposure exposure = 0; exposure < EXPOSURE_COUNT; exposure++)
        check->polls[exposure] = NO_INSN;
    check->bypassed = false;
}

static const char *scalar_invalidate(unsigned families)
{
    if (families & GFX12)
        return "s_dcache_inv\ns_wait_kmcnt 0x0";
    return families & GFX10_UP
               ? "s_gl1_inv\ns_waitcnt lgkmcnt(0)\ns_dcache_inv\ns_waitcnt lgkmcnt(0)"
               : "s_dcache_inv";
}

static void report_stale_load(const struct hand_offs *check, uint32_t index, uint32_t poll,
                              enum scope scope)
{
    const struct analysis *analysis = check->analysis;
    const struct insn *load = analysis_insn(analysis, index);
    struct arena *arena = analysis->findings->arena;
    const char *steps =
        load->traits & T_SMEM
            ? scalar_invalidate(check->model.families)
            : invalidates_spelling(arena, &check->model, check->model.at[scope].invalidates);
    struct finding *finding = analysis_report(
        analysis, &unstated_rules[RULE_STALE_AFTER_SPIN],
        whole_insn(index, "may hit a stale cache line"),
        "load may read stale data: it follows a spin loop with no invalidate between");
    finding_relate(analysis, finding, whole_insn(poll, "the loop waits for this value"));
    const char *bits = missing_policy(&check->model, load, scope);
    if (check->bypassed && has_policy_bits(check, load)) { /* As its neighbours have. */
        finding_fix(analysis, finding, FIX_MODIFIER, index, bits);
        return;
    }
    if (has_policy_bits(check, load))
        finding_note(analysis, finding, "a load with `%s` would need no invalidate", bits);
    finding_fix(analysis, finding, FIX_INSERT, index, steps);
}

static void run_load(struct hand_offs *check, const struct insn *load, uint32_t index)
{
    const struct analysis *analysis = check->analysis;
    bool is_scalar = load->traits & T_SMEM;
    for (enum exposure exposure = EXPOSURE_COUNT; exposure-- > 0;) {
        uint32_t poll = check->polls[exposure];
        if (poll == NO_INSN || is_scalar != (exposure == EXPOSED_SCALAR) ||
            reads_launch_data(analysis, check->visit->node->origin, index))
            continue;
        enum scope scope = check->meanings[spin_access_at(check, poll) - check->spins.items].scope;
        if (!missing_policy(&check->model, load, scope)) {
            check->bypassed |= !is_scalar;
            continue;
        }
        if (analysis_fault(analysis, check->visit))
            report_stale_load(check, index, poll, scope);
        if (!analysis_accepts(analysis, &unstated_rules[RULE_STALE_AFTER_SPIN], index))
            forget_polls(check);
        return;
    }
}

static void run_invalidate(struct hand_offs *check, const struct insn *insn)
{
    unsigned steps = steps_of(&check->model, insn);
    for (enum exposure exposure = 0; exposure < EXPOSURE_COUNT; exposure++)
        if (steps_cure(steps, exposure) ||
            (exposure == EXPOSED_SCALAR && invalidates_scalar_cache(insn)))
            check->polls[exposure] = NO_INSN;
}

static void run_insn(struct hand_offs *check, uint32_t index)
{
    const struct analysis *analysis = check->analysis;
    const struct insn *insn = analysis_insn(analysis, index);
    if (insn->op == OP_UNREAD ||
        (insn->marks & MARK_INTENT && intent_acquires(program_intent(analysis->program, index)))) {
        forget_polls(check);
    } else if (insn->traits & T_CACHE) {
        run_invalidate(check, insn);
    } else if (reads_global_memory(analysis, index)) {
        const struct spin_access *access = spin_access_at(check, index);
        if (access && access->part != SPIN_OTHER_LOAD)
            run_poll(check, access);
        else if (!access && !(insn->traits & T_ATOMIC) && !states_ordering(analysis, index))
            run_load(check, insn, index);
    }
}

/* Where one lane polls, one lane invalidates, and the waves that skip the one skip the other. */
static void run_skipped_invalidates(struct hand_offs *check, const struct node *node)
{
    const struct analysis *analysis = check->analysis;
    if (node->first == node->end ||
        analysis_insn(analysis, node->end - 1)->op != OP_S_CBRANCH_EXECZ)
        return;
    for (uint32_t i = 0; i < node->successor_count; i++) {
        const struct node *next =
            &analysis->graph->nodes.items[graph_successors(analysis->graph, node)[i]];
        for (uint32_t index = next->first; next->first == node->end && index < next->end; index++) {
            if (reads_global_memory(analysis, index))
                break;
            if (analysis_insn(analysis, index)->traits & T_CACHE)
                run_invalidate(check, analysis_insn(analysis, index));
        }
    }
}

static void run_node(void *self, struct visit *visit)
{
    struct hand_offs *check = self;
    const struct node *node = visit->node;
    check->visit = visit;
    forget_polls(check);
    FOR_EACH(const struct fact, fact, &visit->entry)
        check->polls[fact->key - FACT_ANY] = fact->origin;
    for (uint32_t index = node->first; index < node->end; index++)
        run_insn(check, index);
    run_skipped_invalidates(check, node);
    /* Code that reads past the caches has shown how it takes what is handed over, as stream-K
     * does. What it reads in later blocks is other data. A callee may invalidate. */
    if (check->bypassed || node->exit != EXIT_PLAIN)
        return;
    for (enum exposure exposure = 0; exposure < EXPOSURE_COUNT; exposure++)
        if (check->polls[exposure] != NO_INSN)
            visit_keep(visit, FACT_ANY | exposure, 1, check->polls[exposure]);
}

void check_hand_offs(const struct analysis *analysis)
{
    struct hand_offs check = {.analysis = analysis, .model = memory_model_of(analysis->target)};
    check.spins = find_spins(analysis, &check.model);
    if (!check.spins.count)
        return;
    struct poll_context context = {.analysis = analysis, .model = &check.model};
    check.meanings = ARENA_NEW(analysis->scratch, struct poll_meaning, check.spins.count);
    for (uint32_t i = 0; i < check.spins.count; i++) {
        const struct spin_access *access = &check.spins.items[i];
        if (access->part != SPIN_OTHER_LOAD && !states_ordering(analysis, access->insn) &&
            !states_ordering(analysis, access->loop_poll))
            check.meanings[i] = (struct poll_meaning){scope_of_poll(&context, access),
                                                      poll_takes_data(&context, access),
                                                      poll_guards_scalars(&context, access)};
    }
    analysis_solve(analysis, &(struct dataflow){NULL, run_node, &check});
}
