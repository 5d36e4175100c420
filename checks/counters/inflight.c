#include "checks/counters/inflight.h"

enum {
    MAX_AGE = 254
};

_Static_assert(QUEUE_NONE < 32 && (int)REG_END <= HOLDING_END,
               "the fields of a key do not overlap");

static uint32_t key_of(const struct pending *entry)
{
    struct holding holding = entry->holding;
    return FACT_LEAST | (uint32_t)entry->queue << 24 | (uint32_t)entry->completion << 19 |
           (uint32_t)holding.first << 8 |
           (uint32_t)(holding.count * VARIANT_COUNT + holding.variant);
}

static uint64_t *filter_of(struct inflight *inflight, enum queue queue)
{
    return queue < QUEUE_FIRST_SOURCE ? inflight->results : inflight->sources;
}

static inline void add_to_filters(struct inflight *inflight, const struct pending *entry)
{
    inflight->queues |= BIT(entry->queue);
    if (entry->holding.count)
        bits_set_range(filter_of(inflight, entry->queue), entry->holding.first,
                       entry->holding.count);
}

static void clear_filters(struct inflight *inflight)
{
    if (!inflight->queues)
        return;
    memset(inflight->results, 0, sizeof inflight->results);
    if (inflight->queues >= BIT(QUEUE_FIRST_SOURCE))
        memset(inflight->sources, 0, sizeof inflight->sources);
    inflight->queues = 0;
}

static unsigned completion_age(const struct inflight *inflight, const struct pending *entry)
{
    return inflight->issued[entry->completion] - entry->completion_issue;
}

static bool retires(const struct counters *counters, struct wait wait, enum queue queue,
                    unsigned age)
{
    enum counter counter = counters->counter_of[queue];
    return age >= wait.count[counter] || age >= counters->depth[counter];
}

static void retire(struct inflight *inflight, struct wait wait, uint64_t drained,
                   unsigned drained_age)
{
    clear_filters(inflight);
    uint32_t kept = 0;
    FOR_EACH(const struct pending, entry, &inflight->entries) {
        if ((drained & BIT(entry->queue) && inflight_age(inflight, entry) >= drained_age) ||
            (drained & BIT(entry->completion) && completion_age(inflight, entry) >= drained_age) ||
            retires(&inflight->counters, wait, entry->queue, inflight_age(inflight, entry)) ||
            (entry->completion != QUEUE_NONE &&
             retires(&inflight->counters, wait, entry->completion,
                     completion_age(inflight, entry))))
            continue;
        inflight->entries.items[kept++] = *entry;
        add_to_filters(inflight, entry);
    }
    inflight->entries.count = kept;
}

void inflight_init(struct inflight *inflight, const struct analysis *analysis)
{
    *inflight =
        (struct inflight){.arena = analysis->scratch, .counters = counters_of(analysis->target)};
}

void inflight_load(struct inflight *inflight, const struct visit *visit)
{
    clear_filters(inflight);
    inflight->entries.count = 0;
    VECTOR_RESERVE(inflight->arena, &inflight->entries, visit->entry.count);
    uint32_t count = 0;
    FOR_EACH(const struct fact, fact, &visit->entry) {
        if (fact->key >= INFLIGHT_KEY_END)
            break;
        unsigned queue = fact->key >> 24 & 0x1f, completion = fact->key >> 19 & 0x1f;
        struct pending *entry = &inflight->entries.items[count++];
        *entry = (struct pending){
            .holding = {fact->key >> 8 & 0x7ff, (fact->key & 0xff) / VARIANT_COUNT,
                        (fact->key & 0xff) % VARIANT_COUNT},
            .queue = queue,
            .completion = completion,
            .issue = inflight->issued[queue] - (fact->value & 0xff),
            .completion_issue = inflight->issued[completion] - (fact->value >> 8),
            .origin = fact->origin,
        };
        add_to_filters(inflight, entry);
    }
    inflight->entries.count = count;
}

void inflight_save(const struct inflight *inflight, struct visit *visit)
{
    const struct counters *counters = &inflight->counters;
    VECTOR_RESERVE(visit->arena, &visit->exit, inflight->entries.count);
    uint32_t count = visit->exit.count;
    FOR_EACH(const struct pending, entry, &inflight->entries) {
        unsigned age = inflight_age(inflight, entry);
        if (age < counters->depth[counters->counter_of[entry->queue]])
            visit->exit.items[count++] = (struct fact){
                key_of(entry), age | min_unsigned(completion_age(inflight, entry), MAX_AGE) << 8,
                entry->origin};
    }
    visit->exit.count = count;
}

void inflight_issue(struct inflight *inflight, uint64_t queues)
{
    FOR_EACH_BIT(queue, queues)
        inflight->issued[queue] += queue_is_ordered(queue);
}

void inflight_hold(struct inflight *inflight, enum queue queue, enum queue completion,
                   struct holding holding, uint32_t origin)
{
    struct pending fresh = {
        .holding = holding,
        .queue = queue,
        .completion = completion,
        .issue = inflight->issued[queue],
        .completion_issue = inflight->issued[completion],
        .origin = origin,
    };
    /* The youngest holder is the last to let go, so it stands for the others. */
    if (!holding.count || bits_test(filter_of(inflight, queue), holding.first)) {
        uint32_t key = key_of(&fresh);
        FOR_EACH(struct pending, entry, &inflight->entries) {
            if (entry->holding.first == holding.first && key_of(entry) == key) {
                *entry = fresh;
                return;
            }
        }
    }
    if (inflight->entries.count == inflight->entries.capacity) {
        inflight_prune(inflight);
        VECTOR_RESERVE(inflight->arena, &inflight->entries, inflight->entries.count + 16);
    }
    *VECTOR_PUSH(inflight->arena, &inflight->entries) = fresh;
    add_to_filters(inflight, &fresh);
}

void inflight_wait(struct inflight *inflight, struct wait wait)
{
    retire(inflight, wait, 0, 0);
}

void inflight_drain(struct inflight *inflight, uint64_t queues)
{
    inflight_retire(inflight, queues, 0);
}

void inflight_retire(struct inflight *inflight, uint64_t queues, unsigned age)
{
    if (inflight->queues)
        retire(inflight, wait_for_nothing(), queues, age);
}

void inflight_drop(struct inflight *inflight, const struct pending *entry)
{
    inflight->entries.items[entry - inflight->entries.items].issue =
        inflight->issued[entry->queue] - MAX_AGE;
}

void inflight_release(struct inflight *inflight, uint64_t queues, unsigned number)
{
    uint32_t kept = 0;
    FOR_EACH(const struct pending, entry, &inflight->entries)
        if (entry->holding.count || entry->holding.first != number || !(queues & BIT(entry->queue)))
            inflight->entries.items[kept++] = *entry;
    inflight->entries.count = kept;
}

/* Makes another entry with the same key, if there is one, stand for this one too. */
static bool merge_with_twin(struct inflight *inflight, const struct pending *entry)
{
    uint32_t key = key_of(entry);
    FOR_EACH(struct pending, twin, &inflight->entries) {
        if (twin == entry || twin->holding.first != entry->holding.first || key_of(twin) != key)
            continue;
        if (completion_age(inflight, entry) < completion_age(inflight, twin))
            twin->completion_issue = entry->completion_issue;
        if (inflight_age(inflight, entry) <= inflight_age(inflight, twin)) {
            twin->issue = entry->issue;
            twin->origin = entry->origin;
        }
        return true;
    }
    return false;
}

void inflight_relabel(struct inflight *inflight, uint64_t queues, unsigned end, unsigned variant)
{
    if (!(inflight->queues & queues))
        return;
    for (uint32_t i = inflight->entries.count; i-- > 0;) {
        struct pending *entry = &inflight->entries.items[i];
        if (!(queues & BIT(entry->queue)) || entry->holding.variant >= end)
            continue;
        entry->holding.variant = (uint8_t)variant;
        if (merge_with_twin(inflight, entry))
            *entry = inflight->entries.items[--inflight->entries.count];
    }
}

void inflight_prune(struct inflight *inflight)
{
    retire(inflight, wait_for_nothing(), 0, 0);
}
