#include "checks/memory/state.h"

/* Atomics count on the first four counters, so the early wait fits one fact. */
#define EARLY_WAIT_KEY INFLIGHT_KEY_END
_Static_assert(COUNTER_LOAD < 4 && COUNTER_DS < 4 && COUNTER_STORE < 4, "a byte for each");

static void clear_notes(struct memory_state *state)
{
    memset(state->notes, 0, sizeof state->notes);
    state->early_wait = wait_for_nothing();
}

void state_load(struct memory_state *state, struct visit *visit)
{
    state->visit = visit;
    inflight_load(&state->inflight, visit);
    clear_notes(state);
    FOR_EACH(const struct fact, fact, &visit->entry) {
        if (fact->key == EARLY_WAIT_KEY)
            memcpy(state->early_wait.count, &fact->value, sizeof fact->value);
        else if ((fact->key & FACT_KIND) == FACT_ANY)
            state->notes[fact->key - FACT_ANY] = (struct note){fact->value, fact->origin};
    }
}

void state_save(const struct memory_state *state)
{
    inflight_save(&state->inflight, state->visit);
    for (uint32_t kind = 0; kind < NOTE_COUNT; kind++)
        if (state->notes[kind].value)
            visit_keep(state->visit, FACT_ANY | kind, state->notes[kind].value,
                       state->notes[kind].origin);
    uint32_t counts;
    memcpy(&counts, state->early_wait.count, sizeof counts);
    if (counts != UINT32_MAX)
        visit_keep(state->visit, EARLY_WAIT_KEY, counts, NO_INSN);
}

void state_forget(struct memory_state *state)
{
    inflight_drain(&state->inflight, RESULT_QUEUES);
    clear_notes(state);
}

struct memory_state state_trial(struct memory_state *state)
{
    enum {
        ROOM = 64 /* For what the fix adds, so that trials do not each grow a vector. */
    };
    state->trial_entries.count = 0;
    VECTOR_RESERVE(state->inflight.arena, &state->trial_entries,
                   state->inflight.entries.count + ROOM);
    struct memory_state trial = *state;
    trial.inflight.entries.items = state->trial_entries.items;
    trial.inflight.entries.capacity = state->trial_entries.capacity;
    for (uint32_t i = 0; i < state->inflight.entries.count; i++)
        trial.inflight.entries.items[i] = state->inflight.entries.items[i];
    return trial;
}

void state_note(struct memory_state *state, enum note_kind kind, uint32_t bits, uint32_t origin)
{
    struct note *note = &state->notes[kind];
    /* An origin that accounts for more than this one stays. */
    if (bits & ~note->value || bits == note->value)
        note->origin = origin;
    note->value |= bits;
}

void state_hold(struct memory_state *state, uint64_t queues, enum space space, uint32_t obligations,
                uint32_t origin)
{
    FOR_EACH_BIT(queue, queues)
        FOR_EACH_BIT(obligation, obligations)
            inflight_hold(&state->inflight, queue, QUEUE_NONE,
                          (struct holding){.first = obligation, .variant = space}, origin);
}

static bool selects(struct entry_filter filter, const struct pending *entry)
{
    return filter.obligations & BIT(entry->holding.first) &&
           filter.spaces & entry->holding.variant &&
           !(filter.for_lds_access && entry->queue == QUEUE_LDS);
}

/* As with inflight_hold, the youngest entry stands for those like it. */
static void add_entry(struct inflight *inflight, struct pending copy)
{
    FOR_EACH(struct pending, entry, &inflight->entries) {
        if (entry->queue != copy.queue || entry->holding.first != copy.holding.first ||
            entry->holding.variant != copy.holding.variant)
            continue;
        if (inflight_age(inflight, &copy) <= inflight_age(inflight, entry))
            *entry = copy;
        return;
    }
    *VECTOR_PUSH(inflight->arena, &inflight->entries) = copy;
}

void state_assign(struct memory_state *state, struct entry_filter filter, uint32_t obligations)
{
    struct inflight *inflight = &state->inflight;
    inflight_prune(inflight);
    for (uint32_t i = 0, count = inflight->entries.count; i < count; i++) {
        struct pending copy = inflight->entries.items[i];
        if (!selects(filter, &copy))
            continue;
        FOR_EACH_BIT(obligation, obligations) {
            copy.holding.first = obligation;
            add_entry(inflight, copy);
        }
    }
}

static struct required_wait required_wait_none(void)
{
    return (struct required_wait){.wait = wait_for_nothing()};
}

void required_wait_add(struct memory_state *state, struct required_wait *required,
                       struct entry_filter filter)
{
    struct inflight *inflight = &state->inflight;
    FOR_EACH(const struct pending, entry, &inflight->entries) {
        enum counter counter = inflight->counters.counter_of[entry->queue];
        unsigned age = inflight_age(inflight, entry);
        if (!selects(filter, entry) || age >= inflight->counters.capacity[counter] ||
            age >= required->wait.count[counter])
            continue;
        inflight_require(inflight, entry, &required->wait);
        required->origins[counter] = entry->origin;
        required->any = true;
    }
}

struct required_wait required_wait_of(struct memory_state *state, struct entry_filter filter)
{
    struct required_wait required = required_wait_none();
    required_wait_add(state, &required, filter);
    return required;
}
