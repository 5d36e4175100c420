/* A release: earlier accesses complete, and earlier stores are written back, before the atomic
 * issues. A fence hands the same obligations to the next store, atomic or barrier. */
#include "checks/memory/ordering.h"

/* What an event's own release, and the fences before it, ask for. */
struct release_needs {
    struct entry_filter accesses, write_backs, fenced;
    unsigned dirty, fenced_dirty; /* Write-backs not yet issued. */
};

/* The address spaces whose accesses must complete. */
static unsigned released_spaces(const struct memory_state *state, const struct memory_event *event)
{
    const struct requirement *needs = intent_requirement(state, event->intent, event->spaces);
    return (needs->release_waits ? SPACE_GLOBAL : 0) |
           (intent_orders_lds(state, event->intent) ? SPACE_LDS : 0);
}

static struct release_needs release_needs_of(const struct memory_state *state,
                                             const struct memory_event *event)
{
    bool lds_only = event->spaces == SPACE_LDS;
    struct release_needs release = {
        .fenced = {BIT(OBLIGATION_FENCED), SPACE_GLOBAL | SPACE_LDS, lds_only},
        .fenced_dirty = state->notes[NOTE_FENCED_DIRTY].value,
    };
    if (event->stores && intent_releases(event->intent)) {
        unsigned steps = intent_requirement(state, event->intent, event->spaces)->write_back;
        release.accesses =
            (struct entry_filter){BIT(OBLIGATION_ACCESS), released_spaces(state, event), lds_only};
        release.write_backs = with_obligations(step_obligations(steps));
        release.dirty = state->notes[NOTE_DIRTY].value & steps;
    }
    return release;
}

static struct required_wait required_wait_for(struct memory_state *state,
                                              const struct release_needs *release)
{
    struct required_wait required = required_wait_of(state, release->accesses);
    required_wait_add(state, &required, release->write_backs);
    required_wait_add(state, &required, release->fenced);
    return required;
}

/* `fault` continues a sentence about the release that is broken: the event's own, or a fence's. */
static struct finding *report(const struct memory_state *state, const struct memory_event *event,
                              enum memory_rule rule, bool own, const char *fault)
{
    const struct analysis *analysis = state->analysis;
    uint32_t release = own ? event->index : state->notes[NOTE_RELEASE_FENCE].origin;
    const char *guarantee = guarantee_words(analysis, release, "release");
    if (own)
        return analysis_report(analysis, &memory_rules[rule],
                               whole_insn(event->index, "other waves may see this first"),
                               "%s issues while %s", guarantee, fault);
    struct finding *finding = analysis_report(
        analysis, &memory_rules[rule], whole_insn(event->index, "may signal other waves too soon"),
        "%s follows the %s while %s", event->noun, guarantee, fault);
    finding_relate(analysis, finding, whole_insn(release, "the release fence"));
    return finding;
}

static void check_written_back(struct memory_state *state, const struct memory_event *event,
                               const struct release_needs *release)
{
    const struct analysis *analysis = state->analysis;
    struct arena *arena = analysis->findings->arena;
    unsigned steps = release->dirty | release->fenced_dirty;
    uint32_t store = state->notes[release->dirty ? NOTE_DIRTY : NOTE_FENCED_DIRTY].origin;
    uint64_t queues = BIT(state->model.families & GFX10_UP ? QUEUE_STORE : QUEUE_VMEM);
    struct required_wait landed = required_wait_of(
        state,
        (struct entry_filter){steps & state->model.unordered_steps ? BIT(OBLIGATION_ACCESS) : 0,
                              SPACE_GLOBAL, false});
    record_wait(state, landed.wait);
    inflight_issue(&state->inflight, queues);
    record_write_back(state, steps_included(steps), queues, event->index);
    struct wait wait = required_wait_for(state, release).wait;
    record_wait(state, wait);
    if (!analysis_fault(analysis, state->visit))
        return;

    struct finding *finding =
        report(state, event, RULE_MISSING_WRITE_BACK, release->dirty,
               arena_printf(arena, "an earlier %s may not have been written back",
                            operation_words(analysis, store)));
    finding_relate(analysis, finding, whole_insn(store, "its data may stay in a cache"));
    finding_note(analysis, finding, "on %s this release needs `%s` after the last store",
                 analysis->target->processor->name, steps_spelling(arena, steps, "`, `"));
    const struct counters *counters = &state->inflight.counters;
    finding_fix(analysis, finding, FIX_INSERT, event->index,
                arena_printf(arena, "%s%s%s\n%s", wait_spelling(arena, counters, landed.wait),
                             landed.any ? "\n" : "", steps_spelling(arena, steps, "\n"),
                             wait_spelling(arena, counters, wait)));
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        wait_require(&wait, counter, landed.wait.count[counter]);
    finding_waits(analysis, finding, wait);
}

static bool only_write_backs(const struct analysis *analysis, const struct required_wait *required)
{
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
        uint32_t origin = required->origins[counter];
        if (required->wait.count[counter] != NO_WAIT &&
            (origin == NO_INSN || !(analysis_insn(analysis, origin)->traits & T_CACHE)))
            return false;
    }
    return true;
}

/* Returns the rule that is broken, or MEMORY_RULE_COUNT. */
static enum memory_rule check_complete(struct memory_state *state, const struct memory_event *event,
                                       const struct release_needs *release)
{
    const struct analysis *analysis = state->analysis;
    struct required_wait required = required_wait_for(state, release);
    if (!required.any)
        return MEMORY_RULE_COUNT;
    enum memory_rule rule =
        only_write_backs(analysis, &required) ? RULE_WRITE_BACK_IN_FLIGHT : RULE_RELEASE_IN_FLIGHT;
    if (analysis_fault(analysis, state->visit)) {
        bool own = required_wait_of(state, release->accesses).any ||
                   required_wait_of(state, release->write_backs).any;
        struct finding *finding =
            report(state, event, rule, own,
                   arena_printf(analysis->findings->arena, "an earlier %s may be in flight",
                                required_wait_words(analysis, &required)));
        relate_required_wait(analysis, finding, &required, "must complete first");
        wait_fix(analysis, finding, event->index, required.wait);
    }
    if (!is_accepted(state, rule, event))
        record_wait(state, required.wait);
    return rule;
}

/* One finding stands for accesses and write-backs alike, unless it is accepted. */
static void check_each_complete(struct memory_state *state, const struct memory_event *event,
                                const struct release_needs *release)
{
    enum memory_rule rule = check_complete(state, event, release);
    if (rule == RULE_RELEASE_IN_FLIGHT)
        check_complete(state, event, &(struct release_needs){.write_backs = release->write_backs});
    else if (rule == RULE_WRITE_BACK_IN_FLIGHT)
        check_complete(state, event, &(struct release_needs){.accesses = release->accesses});
}

void check_release(struct memory_state *state, const struct memory_event *event)
{
    if (!state->notes[NOTE_RELEASE_FENCE].value && !intent_releases(event->intent))
        return;
    struct release_needs release = release_needs_of(state, event);
    if (!(release.dirty | release.fenced_dirty)) {
        check_each_complete(state, event, &release);
    } else if (is_accepted(state, RULE_MISSING_WRITE_BACK, event)) {
        struct memory_state trial = state_trial(state);
        check_written_back(&trial, event, &release);
        check_each_complete(state, event, &release);
    } else {
        check_written_back(state, event, &release);
    }
    if (!state->notes[NOTE_FENCED_DIRTY].value &&
        !required_wait_of(state, with_obligations(BIT(OBLIGATION_FENCED))).any)
        state->notes[NOTE_RELEASE_FENCE].value = 0;
}

void check_seq_cst_load(struct memory_state *state, const struct memory_event *event)
{
    const struct analysis *analysis = state->analysis;
    struct required_wait required = required_wait_of(
        state, (struct entry_filter){BIT(OBLIGATION_SEQ_CST), released_spaces(state, event),
                                     event->spaces == SPACE_LDS});
    if (!required.any)
        return;
    if (analysis_fault(analysis, state->visit)) {
        struct finding *finding =
            analysis_report(analysis, &memory_rules[RULE_SEQ_CST_IN_FLIGHT],
                            whole_insn(event->index, "may overtake it"),
                            "%s issues while an earlier seq_cst %s may be in flight",
                            guarantee_words(analysis, event->index, "seq_cst load"),
                            required_wait_words(analysis, &required));
        relate_required_wait(analysis, finding, &required, "must complete first");
        wait_fix(analysis, finding, event->index, required.wait);
    }
    if (!is_accepted(state, RULE_SEQ_CST_IN_FLIGHT, event))
        record_wait(state, required.wait);
}

void record_release_fence(struct memory_state *state, const struct memory_event *fence)
{
    unsigned spaces = released_spaces(state, fence) & fenced_spaces(fence->intent);
    unsigned steps = fenced_spaces(fence->intent) & SPACE_GLOBAL
                         ? state->model.at[fence->intent->scope].write_back
                         : 0;
    struct note dirty = state->notes[NOTE_DIRTY];
    if (!spaces)
        return;
    state_assign(
        state,
        (struct entry_filter){BIT(OBLIGATION_ACCESS) | step_obligations(steps), spaces, false},
        BIT(OBLIGATION_FENCED));
    state_note(state, NOTE_FENCED_DIRTY, dirty.value & steps, dirty.origin);
    /* Of several fences, the widest is the one to name. */
    state_note(state, NOTE_RELEASE_FENCE, (2U << fence->intent->scope) - 1, fence->index);
}

void record_write_back(struct memory_state *state, unsigned steps, uint64_t queues, uint32_t origin)
{
    uint32_t *dirty = &state->notes[NOTE_DIRTY].value;
    uint32_t *fenced = &state->notes[NOTE_FENCED_DIRTY].value;
    state_hold(state, queues, SPACE_GLOBAL,
               step_obligations(steps & *dirty) | (steps & *fenced ? BIT(OBLIGATION_FENCED) : 0),
               origin);
    *dirty &= ~steps;
    *fenced &= ~steps;
}
