#include "checks/race/judge/contention.h"

#include "checks/race/run/accesses.h"

enum {
    BLOCK_SIZE = 256,
};

struct word_range {
    uint32_t first, end;
};

struct byte_sets byte_sets_new(struct arena *arena, uint32_t lds)
{
    struct byte_sets sets = {.contested = ARENA_NEW(arena, uint64_t, WORDS_FOR(lds)),
                             .writers = ARENA_NEW(arena, uint32_t, lds / BLOCK_SIZE + 1)};
    for (unsigned kind = 0; kind < TOUCH_KINDS; kind++) {
        sets.own[kind] = ARENA_NEW(arena, uint64_t, WORDS_FOR(lds));
        sets.others[kind] = ARENA_NEW(arena, uint64_t, WORDS_FOR(lds));
    }
    return sets;
}

/* Adds the bytes to the set, or else says whether it holds any of them. */
static inline bool visit_range(uint64_t *set, const struct lds_access *access, int64_t low,
                               int64_t high, bool adds)
{
    uint64_t found = 0;
    low = low > access->low ? low : access->low;
    high = high < access->high ? high : access->high;
    while (low < high) {
        int64_t end = (low | 63) < high ? (low | 63) + 1 : high;
        uint64_t bits = UINT64_MAX >> (64 - (end - low)) << low % 64;
        found |= set[low / 64] & bits;
        if (adds)
            set[low / 64] |= bits;
        low = end;
    }
    return found;
}

static inline bool visit_bytes(struct group_runner *runner, uint64_t *set,
                               const struct lds_access *access, bool adds)
{
    const struct footprint *footprint = access->footprint;
    runner->work +=
        footprint->is_dense ? 1 + (access->high - access->low) / 512 : 6 + footprint->size / 16;
    if (footprint->is_dense)
        return visit_range(set, access, access->low, access->high, adds);
    FOR_EACH_BIT(lane, footprint->distinct) {
        int64_t start = access_start(access, (unsigned)lane);
        if (visit_range(set, access, start, start + footprint->size, adds) && !adds)
            return true;
    }
    return false;
}

static void widen(struct word_range *range, const struct lds_access *access)
{
    range->first = min_unsigned(range->first, access->low / 64);
    range->end = max_unsigned(range->end, WORDS_FOR(access->high));
}

/* False once no wave has an access left. */
static bool gather_live(struct sweep *sweep)
{
    bool any = false;
    sweep->phase = sweep->phases_begun++;
    for (unsigned wave = 0; wave < sweep->runner->group.waves; wave++) {
        const struct wave_order *order = &sweep->order->waves[wave];
        lifetime_list *live = &sweep->live[wave];
        uint32_t kept = 0, *next = &sweep->next[wave];
        any |= *next < order->lifetime_count;
        for (uint32_t i = 0; i < live->count; i++)
            if (live->items[i]->end->signals >= sweep->phase)
                live->items[kept++] = live->items[i];
        live->count = kept;
        for (;
             *next < order->lifetime_count && order->lifetimes[*next].start->phase <= sweep->phase;
             ++*next)
            *VECTOR_PUSH(sweep->arena, live) = &order->lifetimes[*next];
        sweep->runner->work += live->count / 2;
    }
    return any;
}

static uint32_t writers_of(const struct byte_sets *sets, const struct lds_access *access,
                           uint32_t added)
{
    uint32_t writers = 0;
    for (uint32_t block = access->low / BLOCK_SIZE; block <= (access->high - 1) / BLOCK_SIZE;
         block++) {
        sets->writers[block] |= added;
        writers |= sets->writers[block];
    }
    return writers;
}

/* By their lowest and highest bytes alone: all writes, and the reads that are near another wave's.
 */
static void find_candidates(struct sweep *sweep)
{
    unsigned wave_count = sweep->runner->group.waves;
    struct word_range written = {UINT32_MAX, 0};
    bool shared = false;
    sweep->candidates.count = 0;
    for (unsigned wave = 0; wave < wave_count; wave++) {
        FOR_EACH(const lifetime_ref, each, &sweep->live[wave]) {
            if ((*each)->access->kind == TOUCH_READ)
                continue;
            shared |= writers_of(sweep->sets, (*each)->access, 1U << wave) != 1U << wave;
            widen(&written, (*each)->access);
        }
    }
    for (unsigned wave = 0; written.end && wave < wave_count; wave++) {
        FOR_EACH(const lifetime_ref, each, &sweep->live[wave]) {
            const struct lds_access *access = (*each)->access;
            if (access->kind == TOUCH_READ && !(writers_of(sweep->sets, access, 0) & ~(1U << wave)))
                continue;
            shared |= access->kind == TOUCH_READ;
            *VECTOR_PUSH(sweep->arena, &sweep->candidates) = *each;
        }
    }
    for (uint32_t block = written.first / (BLOCK_SIZE / 64);
         written.end && block * (BLOCK_SIZE / 64) < written.end; block++)
        sweep->sets->writers[block] = 0;
    sweep->candidates.count = shared ? sweep->candidates.count : 0;
}

/* Compares one wave's bytes with those of the waves before it, and adds them to those. */
static bool merge_wave(const struct byte_sets *sets, struct word_range range)
{
    uint64_t any = 0;
    for (uint32_t word = range.first; word < range.end; word++) {
        uint64_t read = sets->own[TOUCH_READ][word], written = sets->own[TOUCH_WRITE][word];
        uint64_t atomic = sets->own[TOUCH_ATOMIC][word];
        uint64_t contested = ((read | written | atomic) & sets->others[TOUCH_WRITE][word]) |
                             ((written | atomic) & sets->others[TOUCH_READ][word]) |
                             ((read | written) & sets->others[TOUCH_ATOMIC][word]);
        sets->contested[word] |= contested;
        any |= contested;
    }
    for (unsigned kind = 0; kind < TOUCH_KINDS; kind++) {
        for (uint32_t word = range.first; word < range.end; word++) {
            sets->others[kind][word] |= sets->own[kind][word];
            sets->own[kind][word] = 0;
        }
    }
    return any;
}

static void find_suspects(struct sweep *sweep)
{
    const struct byte_sets *sets = sweep->sets;
    const lifetime_list *candidates = &sweep->candidates;
    struct word_range all = {UINT32_MAX, 0}, own = all;
    bool contested = false;
    for (uint32_t i = 0; i < candidates->count; i++) {
        const struct lds_access *access = candidates->items[i]->access;
        visit_bytes(sweep->runner, sets->own[access->kind], access, true);
        widen(&own, access);
        widen(&all, access);
        if (i + 1 < candidates->count && candidates->items[i + 1]->access->wave == access->wave)
            continue;
        contested |= merge_wave(sets, own);
        sweep->runner->work += (own.end - own.first) / 16;
        own = (struct word_range){UINT32_MAX, 0};
    }
    for (uint32_t i = 0; contested && i < candidates->count; i++)
        if (visit_bytes(sweep->runner, sets->contested, candidates->items[i]->access, false))
            *VECTOR_PUSH(sweep->arena, &sweep->suspects) = candidates->items[i];
    for (unsigned kind = 0; all.end && kind <= TOUCH_KINDS; kind++)
        memset((kind < TOUCH_KINDS ? sets->others[kind] : sets->contested) + all.first, 0,
               (all.end - all.first) * sizeof(uint64_t));
}

bool sweep_next(struct sweep *sweep)
{
    sweep->suspects.count = 0;
    while (!sweep->suspects.count && runner_spend(sweep->runner, 4) && gather_live(sweep)) {
        find_candidates(sweep);
        find_suspects(sweep);
    }
    return sweep->suspects.count;
}
