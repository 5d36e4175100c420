/* Holds a function to the orderings that its intents state: turns each instruction into an event
 * of the memory model, and runs the acquire and release checks on it. */
#include "checks/checks.h"
#include "checks/memory/hand_offs.h"
#include "checks/memory/ordering.h"
#include "checks/memory/scalar_stores.h"
#include "checks/memory/unstated.h"
#include "checks/wait/barrier_fixes.h"

#define BOTH_SPACES (SPACE_GLOBAL | SPACE_LDS)

static bool is_atomic(const struct intent *intent)
{
    return intent && intent->ordering != ORDERING_NONE;
}

struct memory_event access_of(const struct insn *insn, uint32_t index, const struct intent *intent,
                              uint64_t queues)
{
    struct memory_event event = {
        .index = index,
        .intent = is_atomic(intent) ? intent : NULL,
        .loads = insn->traits & T_LOAD,
        .stores = insn->traits & T_STORE,
    };
    event.noun = !event.stores ? "load" : event.loads ? "atomic" : "store";
    if (insn->traits & T_SCRATCH || !(event.loads || event.stores))
        return event;
    event.spaces =
        (queues & GLOBAL_QUEUES ? SPACE_GLOBAL : 0) | (queues & LDS_QUEUES ? SPACE_LDS : 0);
    if (intent && intent->spaces)
        event.spaces &= intent->spaces;
    return event;
}

/* Why the instruction cannot give the ordering that it states, or NULL. */
static const char *intent_flaw(const struct memory_state *state, const struct memory_event *event)
{
    if (event->intent->scope < SCOPE_WORKGROUP)
        return NULL;
    if (!event->spaces)
        return "only loads, stores and atomics on global memory and LDS are ordered";
    bool lacks_lds = event->spaces == SPACE_LDS && !state->model.has_lds;
    return lacks_lds ? "under tgsplit a workgroup shares no LDS" : NULL;
}

static void check_atomic(struct memory_state *state, const struct memory_event *event)
{
    const struct analysis *analysis = state->analysis;
    const char *flaw = intent_flaw(state, event);
    if (flaw && analysis_fault(analysis, state->visit))
        analysis_report(analysis, &memory_rules[RULE_INEFFECTIVE_INTENT],
                        whole_insn(event->index, "orders nothing"),
                        "the stated ordering has no effect: %s", flaw);
    if (!(event->spaces & SPACE_GLOBAL))
        return;
    enum scope scope = event->intent->scope;
    const char *missing =
        missing_policy(&state->model, analysis_insn(analysis, event->index), scope);
    if (!missing || !analysis_fault(analysis, state->visit))
        return;
    struct finding *finding = analysis_report(
        analysis, &memory_rules[RULE_NARROW_POLICY],
        whole_insn(event->index, "may go no further than a cache that other waves do not share"),
        "%s is not coherent at %s scope without `%s`", operation_words(analysis, event->index),
        scope_names[scope], missing);
    finding_fix(analysis, finding, FIX_MODIFIER, event->index, missing);
}

static void check_access(struct memory_state *state, const struct memory_event *event)
{
    check_invalidated(state, event);
    check_acquired(state, event);
    if (event->stores || event->intent)
        check_release(state, event);
    if (event->loads && intent_is_seq_cst(event->intent))
        check_seq_cst_load(state, event);
}

/* From here on the wave may know of stores that its caches do not show. */
static void record_observation(struct memory_state *state)
{
    state_note(state, NOTE_UNREFRESHED, state->model.invalidates, NO_INSN);
    state_note(state, NOTE_UNISSUED, state->model.invalidates, NO_INSN);
}

static void record_access(struct memory_state *state, const struct memory_event *event,
                          uint64_t queues)
{
    const struct insn *insn = analysis_insn(state->analysis, event->index);
    uint32_t obligations = BIT(OBLIGATION_ACCESS) |
                           (event->intent && event->loads ? BIT(OBLIGATION_ATOMIC_READ) : 0) |
                           (intent_is_seq_cst(event->intent) ? BIT(OBLIGATION_SEQ_CST) : 0);
    FOR_EACH_BIT(bit, event->spaces) {
        enum space space = 1U << bit;
        uint64_t own = queues & (space == SPACE_LDS ? LDS_QUEUES : GLOBAL_QUEUES);
        state_hold(state, own, space, obligations, event->index);
        if (event->loads && intent_acquires(event->intent))
            record_acquire(state, event, own, space);
    }
    if (insn->traits & T_TO_LDS)
        state_hold(state, queues & GLOBAL_QUEUES, SPACE_LDS, BIT(OBLIGATION_ACCESS), event->index);
    if (event->stores && event->spaces & SPACE_GLOBAL)
        state_note(state, NOTE_DIRTY,
                   write_backs_needed(&state->model, insn,
                                      event->intent ? event->intent->scope : SCOPE_SINGLETHREAD),
                   event->index);
    if (event->loads)
        record_observation(state);
}

static void run_counted(struct memory_state *state, const struct insn *insn, uint32_t index,
                        const struct intent *intent)
{
    uint64_t queues = queues_joined(&state->inflight.counters, state->analysis->program, index);
    struct memory_event event = access_of(insn, index, intent, queues);
    if (event.intent)
        check_atomic(state, &event);
    if (event.spaces)
        check_access(state, &event);
    unsigned steps = insn->traits & T_CACHE ? steps_of(&state->model, insn) : 0;
    if (steps & INVALIDATES) /* Before it counts: a wait ahead of it would not see it. */
        record_invalidate(state, steps & INVALIDATES, index);
    inflight_issue(&state->inflight, queues);
    if (event.spaces)
        record_access(state, &event, queues);
    if (steps & WRITE_BACKS)
        record_write_back(state, steps & WRITE_BACKS, queues & GLOBAL_QUEUES, index);
}

static void run_fence(struct memory_state *state, uint32_t index, const struct intent *intent)
{
    struct memory_event fence = {.index = index, .intent = intent, .spaces = BOTH_SPACES};
    if (intent_releases(intent))
        record_release_fence(state, &fence);
    if (intent_acquires(intent))
        record_acquire_fence(state, &fence);
}

static void run_insn(struct memory_state *state, uint32_t index)
{
    const struct program *program = state->analysis->program;
    const struct insn *insn = analysis_insn(state->analysis, index);
    const struct intent *intent = insn->marks & MARK_INTENT ? program_intent(program, index) : NULL;
    struct wait wait;
    if (insn->traits & T_MAY_WAIT && wait_of(&state->inflight.counters, program, insn, &wait))
        record_wait(state, wait);
    switch (insn->op) {
    case OP_UNREAD: /* It is reported already, and may have been whatever is missing. */
        state_forget(state);
        break;
    case OP_FENCE:
        run_fence(state, index, intent);
        break;
    case OP_S_BARRIER:
    case OP_S_BARRIER_SIGNAL:
    case OP_S_BARRIER_SIGNAL_ISFIRST:
        check_release(state, &(struct memory_event){
                                 .index = index, .noun = "barrier", .spaces = BOTH_SPACES});
        record_observation(state);
        break;
    case OP_S_BARRIER_WAIT:
        record_observation(state);
        break;
    default:
        if (intent || insn->traits & (T_VMEM | T_DS))
            run_counted(state, insn, index, intent);
    }
}

/* Another function may have stored anything, and have accesses in flight in `queues`. */
static void assume_other_code(struct memory_state *state, uint64_t queues, uint32_t origin)
{
    if (!(state->model.families & GFX10_UP))
        queues &= ~BIT(QUEUE_STORE);
    state_hold(state, queues & GLOBAL_QUEUES, SPACE_GLOBAL, BIT(OBLIGATION_ACCESS), origin);
    state_hold(state, queues & LDS_QUEUES, SPACE_LDS, BIT(OBLIGATION_ACCESS), origin);
    state_note(state, NOTE_DIRTY, state->model.write_backs, origin);
    record_observation(state);
}

#define LEFT_BY_OTHERS (BIT(QUEUE_VMEM) | BIT(QUEUE_STORE) | BIT(QUEUE_LDS))

/* The code that runs next may load and store at once; but by LLVM's convention a callee first waits
 * for every counter except that of stores, and does so again before it returns. */
static void leave_function(struct memory_state *state, const struct node *node)
{
    struct memory_event event = {
        .index = node->end - 1,
        .noun =
            node->exit == EXIT_RETURN ? "the caller's next access" : "the callee's first access",
        .spaces = BOTH_SPACES,
        .loads = true,
        .stores = true,
    };
    bool callee_waits = program_convention(state->analysis->program)->callee_waits;
    if (node->exit != EXIT_RETURN && callee_waits) {
        check_invalidated(state, &event); /* The callee's wait comes too late for an invalidate. */
        record_wait(state, (struct wait){.count[COUNTER_STORE] = NO_WAIT});
    }
    check_access(state, &event);
    assume_other_code(state, callee_waits ? BIT(QUEUE_STORE) : LEFT_BY_OTHERS, event.index);
}

static void start(void *self, struct visit *visit)
{
    struct memory_state *state = self;
    state->visit = visit;
    state_forget(state);
    record_observation(state);
    if (visit->node->root == ROOT_ENTRY && state->analysis->function->kind == FUNCTION_CALLABLE)
        assume_other_code(state, LEFT_BY_OTHERS, NO_INSN);
    state_save(state);
}

static void run(void *self, struct visit *visit)
{
    struct memory_state *state = self;
    const struct node *node = visit->node;
    state_load(state, visit);
    for (uint32_t index = node->first; index < node->end; index++)
        run_insn(state, index);
    if (node->exit == EXIT_CALL || node->exit == EXIT_TAIL_CALL || node->exit == EXIT_RETURN)
        leave_function(state, node);
    state_save(state);
}

static void check_stated(const struct analysis *analysis)
{
    struct memory_state state = {
        .analysis = analysis, .advised_at = NO_INSN, .model = memory_model_of(analysis->target)};
    inflight_init(&state.inflight, analysis);
    analysis_solve(analysis, &(struct dataflow){start, run, &state});
}

void check_memory(const struct analysis *analysis)
{
    check_scalar_stores(analysis);
    findings_count(analysis->findings, analysis->program);
    uint32_t first_stated = analysis->findings->list.count;
    if (analysis->marks & MARK_INTENT)
        check_stated(analysis);
    check_unstated(analysis, first_stated);
    check_hand_offs(analysis);
    wait_before_barriers(analysis, first_stated);
}
