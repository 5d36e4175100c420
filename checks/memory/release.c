/* A release: earlier accesses complete, and earlier stores are written back, before the atomic
 * issues. A fence hands the same duties to the next store, atomic or barrier. */
#include "checks/memory/ordering.h"

/* What an event's own release, and the fences before it, ask for. */
struct demand {
    struct selection accesses, write_backs, fenced;
    unsigned dirty, fenced_dirty; /* Write-backs not yet issued. */
};

/* The address spaces whose accesses must complete. */
static unsigned released_spaces(const struct memory_state *state, const struct event *event)
{
    const struct requirement *needs = intent_requirement(state, event->intent, event->spaces);
    return (needs->release_waits ? SPACE_GLOBAL : 0) |
           (intent_orders_lds(state, event->intent) ? SPACE_LDS : 0);
}

static struct demand demand_of(const struct memory_state *state, const struct event *event)
{
    bool lds_only = event->spaces == SPACE_LDS;
    struct demand demand = {
        .fenced = {BIT(DUTY_FENCED), SPACE_GLOBAL | SPACE_LDS, lds_only},
        .fenced_dirty = state->notes[NOTE_FENCED_DIRTY].value,
    };
    if (event->stores && intent_releases(event->intent)) {
        unsigned steps = intent_requirement(state, event->intent, event->spaces)->write_back;
        demand.accesses =
            (struct selection){BIT(DUTY_ACCESS), released_spaces(state, event), lds_only};
        demand.write_backs = with_duties(step_duties(steps));
        demand.dirty = state->notes[NOTE_DIRTY].value & steps;
    }
    return demand;
}

static struct shortfall shortfall_for(struct memory_state *state, const struct demand *demand)
{
    struct shortfall shortfall = shortfall_of(state, demand->accesses);
    shortfall_add(state, &shortfall, demand->write_backs);
    shortfall_add(state, &shortfall, demand->fenced);
    return shortfall;
}

/* `fault` continues a sentence about the release that is broken: the event's own, or a fence's. */
static struct finding *report(const struct memory_state *state, const struct event *event,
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

static void check_written_back(struct memory_state *state, const struct event *event,
                               const struct demand *demand)
{
    const struct analysis *analysis = state->analysis;
    struct arena *arena = analysis->findings->arena;
    unsigned steps = demand->dirty | demand->fenced_dirty;
    uint32_t store = state->notes[demand->dirty ? NOTE_DIRTY : NOTE_FENCED_DIRTY].origin;
    uint64_t queues = BIT(state->model.families & GFX10_UP ? QUEUE_STORE : QUEUE_VMEM);
    inflight_issue(&state->inflight, queues);
    record_write_back(state, steps_included(steps), queues, event->index);
    struct wait wait = shortfall_for(state, demand).wait;
    record_wait(state, wait);
    if (!analysis_fault(analysis, state->visit))
        return;

    struct finding *finding =
        report(state, event, RULE_MISSING_WRITE_BACK, demand->dirty,
               arena_printf(arena, "an earlier %s may not have been written back",
                            operation_words(analysis, store)));
    finding_relate(analysis, finding, whole_insn(store, "its data may stay in a cache"));
    finding_note(analysis, finding, "on %s this release needs `%s` after the last store",
                 analysis->target->processor->name, steps_spelling(arena, steps, "`, `"));
    finding_waits(analysis, finding, wait);
    finding_fix(analysis, finding, FIX_INSERT, event->index,
                arena_printf(arena, "%s\n%s", steps_spelling(arena, steps, "\n"),
                             wait_spelling(arena, &state->inflight.counters, wait)));
}

static bool only_write_backs(const struct analysis *analysis, const struct shortfall *shortfall)
{
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
        uint32_t origin = shortfall->origins[counter];
        if (shortfall->wait.count[counter] != NO_WAIT &&
            (origin == NO_INSN || !(analysis_insn(analysis, origin)->traits & T_CACHE)))
            return false;
    }
    return true;
}

/* Returns the rule that is broken, or MEMORY_RULE_COUNT. */
static enum memory_rule check_complete(struct memory_state *state, const struct event *event,
                                       const struct demand *demand)
{
    const struct analysis *analysis = state->analysis;
    struct shortfall shortfall = shortfall_for(state, demand);
    if (!shortfall.any)
        return MEMORY_RULE_COUNT;
    enum memory_rule rule =
        only_write_backs(analysis, &shortfall) ? RULE_WRITE_BACK_IN_FLIGHT : RULE_RELEASE_IN_FLIGHT;
    if (analysis_fault(analysis, state->visit)) {
        bool own = shortfall_of(state, demand->accesses).any ||
                   shortfall_of(state, demand->write_backs).any;
        struct finding *finding =
            report(state, event, rule, own,
                   arena_printf(analysis->findings->arena, "an earlier %s may be in flight",
                                shortfall_words(analysis, &shortfall)));
        relate_shortfall(analysis, finding, &shortfall, "must complete first");
        wait_fix(analysis, finding, event->index, shortfall.wait);
    }
    if (!is_accepted(state, rule, event))
        record_wait(state, shortfall.wait);
    return rule;
}

/* One finding stands for accesses and write-backs alike, unless it is accepted. */
static void check_each_complete(struct memory_state *state, const struct event *event,
                                const struct demand *demand)
{
    enum memory_rule rule = check_complete(state, event, demand);
    if (rule == RULE_RELEASE_IN_FLIGHT)
        check_complete(state, event, &(struct demand){.write_backs = demand->write_backs});
    else if (rule == RULE_WRITE_BACK_IN_FLIGHT)
        check_complete(state, event, &(struct demand){.accesses = demand->accesses});
}

void check_release(struct memory_state *state, const struct event *event)
{
    if (!state->notes[NOTE_RELEASE_FENCE].value && !intent_releases(event->intent))
        return;
    struct demand demand = demand_of(state, event);
    if (!(demand.dirty | demand.fenced_dirty)) {
        check_each_complete(state, event, &demand);
    } else if (is_accepted(state, RULE_MISSING_WRITE_BACK, event)) {
        struct memory_state trial = state_trial(state);
        check_written_back(&trial, event, &demand);
        check_each_complete(state, event, &demand);
    } else {
        check_written_back(state, event, &demand);
    }
    if (!state->notes[NOTE_FENCED_DIRTY].value &&
        !shortfall_of(state, with_duties(BIT(DUTY_FENCED))).any)
        state->notes[NOTE_RELEASE_FENCE].value = 0;
}

void check_seq_cst_load(struct memory_state *state, const struct event *event)
{
    const struct analysis *analysis = state->analysis;
    struct shortfall shortfall =
        shortfall_of(state, (struct selection){BIT(DUTY_SEQ_CST), released_spaces(state, event),
                                               event->spaces == SPACE_LDS});
    if (!shortfall.any)
        return;
    if (analysis_fault(analysis, state->visit)) {
        struct finding *finding =
            analysis_report(analysis, &memory_rules[RULE_SEQ_CST_IN_FLIGHT],
                            whole_insn(event->index, "may overtake it"),
                            "%s issues while an earlier seq_cst %s may be in flight",
                            guarantee_words(analysis, event->index, "seq_cst load"),
                            shortfall_words(analysis, &shortfall));
        relate_shortfall(analysis, finding, &shortfall, "must complete first");
        wait_fix(analysis, finding, event->index, shortfall.wait);
    }
    if (!is_accepted(state, RULE_SEQ_CST_IN_FLIGHT, event))
        record_wait(state, shortfall.wait);
}

void record_release_fence(struct memory_state *state, const struct event *fence)
{
    unsigned spaces = released_spaces(state, fence) & fenced_spaces(fence->intent);
    unsigned steps = fenced_spaces(fence->intent) & SPACE_GLOBAL
                         ? state->model.at[fence->intent->scope].write_back
                         : 0;
    struct note dirty = state->notes[NOTE_DIRTY];
    if (!spaces)
        return;
    state_assign(state, (struct selection){BIT(DUTY_ACCESS) | step_duties(steps), spaces, false},
                 BIT(DUTY_FENCED));
    state_note(state, NOTE_FENCED_DIRTY, dirty.value & steps, dirty.origin);
    /* Of several fences, the widest is the one to name. */
    state_note(state, NOTE_RELEASE_FENCE, (2U << fence->intent->scope) - 1, fence->index);
}

void record_write_back(struct memory_state *state, unsigned steps, uint64_t queues, uint32_t origin)
{
    uint32_t *dirty = &state->notes[NOTE_DIRTY].value;
    uint32_t *fenced = &state->notes[NOTE_FENCED_DIRTY].value;
    state_hold(state, queues, SPACE_GLOBAL,
               step_duties(steps & *dirty) | (steps & *fenced ? BIT(DUTY_FENCED) : 0), origin);
    *dirty &= ~steps;
    *fenced &= ~steps;
}
