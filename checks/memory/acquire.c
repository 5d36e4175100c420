/* An acquire: the atomic completes, then the invalidates issue, then the next load.
 *
 * An invalidate that comes too early is no fault in itself, since another may follow. It is
 * remembered, so that the finding at the load can offer a wait before it and not a second one. */
#include "checks/memory/ordering.h"

#define ACQUIRE_DUTIES (BIT(OBLIGATION_BEFORE_GLOBAL) | BIT(OBLIGATION_BEFORE_LDS))

static uint32_t obligations_of(const struct memory_state *state, const struct intent *intent,
                               unsigned invalidates)
{
    return BIT(OBLIGATION_BEFORE_GLOBAL) | step_obligations(invalidates) |
           (intent_orders_lds(state, intent) ? BIT(OBLIGATION_BEFORE_LDS) : 0);
}

static void owe_invalidates(struct memory_state *state, unsigned steps, uint32_t origin)
{
    state_note(state, NOTE_STALE, steps, origin);
    state_note(state, NOTE_STILL_STALE, steps, origin);
    state->notes[NOTE_TRIED].value &= ~steps;
    if (required_wait_of(state, with_obligations(ACQUIRE_DUTIES)).any) {
        state_note(state, NOTE_UNGUARDED, 1, origin);
        state_note(state, NOTE_ACQUIRE, 1, origin);
    }
}

void record_acquire(struct memory_state *state, const struct memory_event *event, uint64_t queues,
                    enum space space)
{
    const struct requirement *needs = intent_requirement(state, event->intent, space);
    if (space == SPACE_LDS ? !intent_orders_lds(state, event->intent) : !needs->acquire_waits)
        return;
    state_hold(state, queues, space, obligations_of(state, event->intent, needs->invalidates),
               event->index);
    owe_invalidates(state, needs->invalidates, event->index);
}

void record_acquire_fence(struct memory_state *state, const struct memory_event *fence)
{
    const struct requirement *needs = &state->model.at[fence->intent->scope];
    /* A scope that shares the outer cache does not care when that was invalidated. */
    bool ordered = steps_out_of_order(needs->invalidates, needs->invalidates);
    unsigned steps =
        needs->invalidates & state->notes[ordered ? NOTE_UNREFRESHED : NOTE_UNISSUED].value;
    unsigned spaces = (needs->acquire_waits ? SPACE_GLOBAL : 0) |
                      (intent_orders_lds(state, fence->intent) ? SPACE_LDS : 0);
    spaces &= fenced_spaces(fence->intent);
    if (!(fenced_spaces(fence->intent) & SPACE_GLOBAL))
        steps = 0;
    state_assign(state, (struct entry_filter){BIT(OBLIGATION_ATOMIC_READ), spaces, false},
                 obligations_of(state, fence->intent, steps));
    owe_invalidates(state, steps, fence->index);
}

void record_wait(struct memory_state *state, struct wait wait)
{
    inflight_wait(&state->inflight, wait);
    if (state->notes[NOTE_ACQUIRE].value &&
        !required_wait_of(state, with_obligations(ACQUIRE_DUTIES)).any)
        state->notes[NOTE_UNGUARDED].value = state->notes[NOTE_ACQUIRE].value = 0;
}

static void refresh(struct memory_state *state, enum note_kind kind, unsigned steps)
{
    uint32_t *outstanding = &state->notes[kind].value;
    *outstanding &= ~steps | steps_out_of_order(steps, *outstanding);
}

static void forget_early_invalidate(struct memory_state *state)
{
    state->notes[NOTE_STILL_STALE] = state->notes[NOTE_STALE];
    state->notes[NOTE_EARLY].value = state->notes[NOTE_EARLY_COMPLEMENT].value = 0;
    state->early_wait = wait_for_nothing();
}

static void remember_early_invalidate(struct memory_state *state, uint32_t index)
{
    struct wait wait = required_wait_of(state, with_obligations(ACQUIRE_DUTIES)).wait;
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        wait_require(&state->early_wait, counter, wait.count[counter]);
    state_note(state, NOTE_EARLY, index, index);
    state_note(state, NOTE_EARLY_COMPLEMENT, ~index, index);
    state->notes[NOTE_UNGUARDED].value = 0;
}

static void settle_notes(struct memory_state *state)
{
    unsigned stale = state->notes[NOTE_STALE].value;
    state->notes[NOTE_TRIED].value &= stale;
    state->notes[NOTE_MISORDERED].value &= stale;
    if (!stale)
        forget_early_invalidate(state);
}

void record_invalidate(struct memory_state *state, unsigned steps, uint32_t origin)
{
    unsigned early = 0;
    FOR_EACH_BIT(step, steps)
        if (required_wait_of(state, with_obligations(step_obligations(1U << step))).any)
            early |= 1U << step;
    if (early && state->notes[NOTE_UNGUARDED].value)
        remember_early_invalidate(state, origin);
    if (!required_wait_of(state, with_obligations(BIT(OBLIGATION_ATOMIC_READ))).any) {
        refresh(state, NOTE_UNREFRESHED, steps);
        state->notes[NOTE_UNISSUED].value &= ~steps;
    }
    refresh(state, NOTE_STALE, steps & ~early);
    refresh(state, NOTE_STILL_STALE, steps);
    state_note(state, NOTE_TRIED, steps & state->notes[NOTE_STALE].value, origin);
    state_note(state, NOTE_MISORDERED, steps & state->notes[NOTE_STILL_STALE].value, origin);
    settle_notes(state);
}

/* The invalidates on which the event depends. An atomic sees past the caches of its stated scope,
 * and any load past those that its policy says. */
static unsigned invalidates_needed_by(const struct memory_state *state,
                                      const struct memory_event *event)
{
    if (!event->loads || !(event->spaces & SPACE_GLOBAL))
        return 0;
    unsigned bypassed = event->intent ? state->model.at[event->intent->scope].invalidates : 0;
    const struct insn *insn = analysis_insn(state->analysis, event->index);
    if (!(insn->traits & (T_CONTROL | T_ATOMIC)))
        bypassed |= invalidates_bypassed(&state->model, insn);
    return INVALIDATES & ~steps_included(bypassed);
}

static struct entry_filter awaited_by(const struct memory_event *event)
{
    bool lds_only = event->spaces == SPACE_LDS;
    return (struct entry_filter){lds_only ? BIT(OBLIGATION_BEFORE_LDS)
                                          : BIT(OBLIGATION_BEFORE_GLOBAL),
                                 SPACE_GLOBAL | SPACE_LDS, lds_only};
}

static struct finding *report_stale(const struct memory_state *state,
                                    const struct memory_event *event, enum memory_rule rule,
                                    const char *reason)
{
    const struct analysis *analysis = state->analysis;
    uint32_t acquire = state->notes[NOTE_STALE].origin;
    bool exposed = invalidates_needed_by(state, event) & state->notes[NOTE_STALE].value;
    struct finding *finding = analysis_report(
        analysis, &memory_rules[rule],
        whole_insn(event->index,
                   exposed ? "may hit a stale cache line" : "may overtake the atomic"),
        "%s may %s the %s: %s", event->noun, exposed ? "read stale data after" : "overtake",
        guarantee_words(analysis, acquire, "acquire"), reason);
    finding_relate(analysis, finding, whole_insn(acquire, "the acquire"));
    return finding;
}

/* Whether one wait before an early invalidate fixes the event on every path. */
static bool early_wait_fixes(struct memory_state *state, const struct memory_event *event)
{
    const struct note *notes = state->notes;
    uint32_t complement = notes[NOTE_EARLY_COMPLEMENT].value;
    unsigned needed = invalidates_needed_by(state, event);
    if (!complement || complement & notes[NOTE_EARLY].value || notes[NOTE_UNGUARDED].value)
        return false;
    if (needed & notes[NOTE_STALE].value)
        return !(needed & notes[NOTE_STILL_STALE].value);
    return required_wait_of(state, awaited_by(event)).any;
}

/* Returns whether its fix is assumed. */
static bool wait_before_invalidate(struct memory_state *state, const struct memory_event *event)
{
    const struct analysis *analysis = state->analysis;
    uint32_t invalidate = state->notes[NOTE_EARLY].value;
    bool assumes = !is_accepted(state, RULE_EARLY_INVALIDATE, event);
    /* Each path that leaves the invalidate meets the same fault. */
    bool advised = assumes && invalidate == state->advised_at &&
                   !memcmp(&state->early_wait, &state->advised_wait, sizeof state->early_wait);
    if (!advised && analysis_fault(analysis, state->visit)) {
        if (assumes) {
            state->advised_at = invalidate;
            state->advised_wait = state->early_wait;
        }
        struct finding *finding = report_stale(state, event, RULE_EARLY_INVALIDATE,
                                               "the invalidate issues before the atomic completes");
        finding_relate(analysis, finding,
                       whole_insn(invalidate, "the atomic may still be in flight here"));
        wait_fix(analysis, finding, invalidate, state->early_wait);
    }
    if (!assumes)
        return false;
    record_wait(state, required_wait_of(state, with_obligations(ACQUIRE_DUTIES)).wait);
    state->notes[NOTE_STALE].value &= state->notes[NOTE_STILL_STALE].value;
    forget_early_invalidate(state);
    settle_notes(state);
    return true;
}

static void report_missing(const struct memory_state *state, const struct memory_event *event,
                           enum memory_rule rule, unsigned steps,
                           const struct required_wait *required)
{
    const struct analysis *analysis = state->analysis;
    struct arena *arena = analysis->findings->arena;
    const char *names = steps_spelling(arena, steps, "` and `");
    struct note tried = state->notes[NOTE_TRIED];
    struct finding *finding;
    if (rule == RULE_MISSING_INVALIDATE) {
        finding = report_stale(state, event, rule,
                               arena_printf(arena, "`%s` must come between them", names));
    } else {
        bool misordered = steps & state->notes[NOTE_MISORDERED].value;
        finding = report_stale(state, event, rule,
                               misordered ? "the inner cache is invalidated before the outer one"
                                          : "the invalidate issues before the atomic completes");
        finding_relate(analysis, finding, whole_insn(tried.origin, "too early"));
    }
    relate_required_wait(analysis, finding, required, "must complete before the invalidate");
    const char *text = invalidates_spelling(arena, &state->model, steps);
    if (required->any)
        text = arena_printf(arena, "%s\n%s",
                            wait_spelling(arena, &state->inflight.counters, required->wait), text);
    finding_waits(analysis, finding, required->wait);
    finding_fix(analysis, finding, FIX_INSERT, event->index, text);
}

static void check_steps(struct memory_state *state, const struct memory_event *event,
                        enum memory_rule rule, unsigned steps)
{
    struct required_wait required = required_wait_of(state, awaited_by(event));
    required_wait_add(state, &required, with_obligations(step_obligations(steps)));
    if (analysis_fault(state->analysis, state->visit))
        report_missing(state, event, rule, steps, &required);
    if (is_accepted(state, rule, event))
        return;
    record_wait(state, required.wait);
    state->notes[NOTE_STALE].value &= ~steps;
    settle_notes(state);
}

void check_invalidated(struct memory_state *state, const struct memory_event *event)
{
    if (early_wait_fixes(state, event) && !wait_before_invalidate(state, event))
        return;
    const struct note *stale = &state->notes[NOTE_STALE];
    const struct note *tried = &state->notes[NOTE_TRIED];
    unsigned needed = invalidates_needed_by(state, event);
    if (stale->value & needed && stale->value & ~tried->value)
        check_steps(state, event, RULE_MISSING_INVALIDATE, stale->value);
    if (stale->value & tried->value & needed)
        check_steps(state, event, RULE_EARLY_INVALIDATE, stale->value & tried->value);
}

void check_acquired(struct memory_state *state, const struct memory_event *event)
{
    const struct analysis *analysis = state->analysis;
    struct required_wait required = required_wait_of(state, awaited_by(event));
    if (!required.any)
        return;
    if (analysis_fault(analysis, state->visit)) {
        uint32_t acquire = state->notes[NOTE_ACQUIRE].origin;
        struct finding *finding =
            analysis_report(analysis, &memory_rules[RULE_ACQUIRE_IN_FLIGHT],
                            whole_insn(event->index, "may overtake the atomic"),
                            "%s issues while the %s of the %s may be in flight", event->noun,
                            required_wait_words(analysis, &required),
                            guarantee_words(analysis, acquire, "acquire"));
        relate_required_wait(analysis, finding, &required, "must complete first");
        finding_relate(analysis, finding, whole_insn(acquire, "the acquire"));
        wait_fix(analysis, finding, event->index, required.wait);
    }
    if (!is_accepted(state, RULE_ACQUIRE_IN_FLIGHT, event))
        record_wait(state, required.wait);
}
