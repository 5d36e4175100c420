/* Copies between memory and LDS, which run behind the wave's own LDS accesses.
 *
 * Tuned kernels read one buffer while another is being filled, so a pending copy is no fault in
 * itself. An access that provably overlaps one is. Where the addresses cannot be compared, a path
 * that never awaited any copy draws a warning, and the rest is left to an opt-in rule. */
#include "checks/wait/offsets.h"
#include "checks/wait/waiter.h"

enum {
    MAX_PLACES = 512,
    MAX_MOVES = 4, /* Of one place, so that loops converge. */
    FLAVOUR_FROM_LDS = 1,
};

/* Bytes of LDS; none when the place is unknown. */
struct extent {
    struct sum start;
    uint32_t size;
    uint32_t moves; /* How often its base has advanced since the copy. */
};

struct copies {
    struct offsets offsets;
    struct extent places[MAX_PLACES];
    uint32_t place_count;
    uint64_t bases[WORDS_FOR(REG_END) + 1]; /* Of all the places. */
};

struct copies *copies_new(const struct analysis *analysis)
{
    return analysis->traits & (T_TO_LDS | T_FROM_LDS)
               ? ARENA_NEW(analysis->scratch, struct copies, 1)
               : NULL;
}

void copies_load(struct waiter *waiter)
{
    offsets_load(&waiter->copies->offsets, waiter->visit);
}

void copies_save(const struct waiter *waiter)
{
    if (waiter->visit->node->exit != EXIT_CALL)
        offsets_save(&waiter->copies->offsets, waiter->visit);
}

bool holds_copy(const struct pending *entry)
{
    return !entry->holding.count && entry->holding.first >= TOKEN_UNKNOWN_COPY;
}

static struct extent extent_at(const struct waiter *waiter, unsigned reg, uint32_t offset,
                               uint32_t size)
{
    struct sum start = offsets_of(&waiter->copies->offsets, reg);
    start.offset += offset;
    return (struct extent){start, size, 0};
}

/* Without an address per lane, the lanes follow one another from M0, 4 or 16 bytes apart. */
static struct extent wave_extent(const struct waiter *waiter)
{
    uint32_t stride = waiter->insn->access_size > 4 ? 16 : 4;
    return extent_at(waiter, REG_M0, (uint32_t)waiter->insn->immediate,
                     stride * waiter->analysis->target->wave);
}

/* The one or two places in LDS that the current instruction touches. */
static unsigned extents_of(const struct waiter *waiter, struct extent extents[2])
{
    const struct insn *insn = waiter->insn;
    uint32_t offset = (uint32_t)insn->immediate;
    const struct operand *address = program_operand(
        waiter->program, insn, insn->traits & T_DS ? ROLE_ADDRESS : ROLE_LDS_ADDRESS);
    extents[0] = (struct extent){0};
    if (address && address->count && insn->traits & T_DS_PAIR) {
        uint32_t unit = insn->access_size * (insn->traits & T_DS_STRIDE64 ? 64U : 1U);
        extents[0] = extent_at(waiter, address->first, (offset & 0xff) * unit, insn->access_size);
        extents[1] = extent_at(waiter, address->first, (offset >> 8) * unit, insn->access_size);
        return 2;
    }
    if (address && address->count)
        extents[0] = extent_at(waiter, address->first, offset, insn->access_size);
    else if (insn->op == OP_DS_ADDTID ||
             (insn->traits & T_VMEM && insn->traits & (T_TO_LDS | T_FROM_LDS)))
        extents[0] = wave_extent(waiter);
    return 1;
}

static enum relation relate(struct extent a, struct extent b)
{
    if (!a.size || !b.size || a.start.base != b.start.base)
        return UNRELATED;
    uint32_t mask = (1U << OFFSET_BITS) - 1;
    uint32_t ahead = (uint32_t)(b.start.offset - a.start.offset) & mask;
    return ahead < a.size || (-ahead & mask) < b.size ? OVERLAPPING : DISJOINT;
}

static enum relation relate_entry(const struct waiter *waiter, const struct pending *entry,
                                  const struct extent *extents, unsigned count)
{
    /* Two reads do not race, and copies into LDS keep their order among themselves. */
    bool rivals = entry->holding.flavour == FLAVOUR_FROM_LDS ? writes_lds(waiter->insn)
                                                             : !(waiter->insn->traits & T_TO_LDS);
    if (!holds_copy(entry) || !rivals ||
        (entry->queue == QUEUE_TENSOR && waiter->insn->traits & T_TENSOR))
        return DISJOINT;
    if (entry->holding.first == TOKEN_UNKNOWN_COPY)
        return UNRELATED;
    struct extent place = waiter->copies->places[entry->holding.first - TOKEN_KNOWN_COPIES];
    enum relation closest = DISJOINT;
    for (unsigned i = 0; i < count; i++)
        closest = max_unsigned(closest, relate(place, extents[i]));
    return closest;
}

enum relation copies_relation(const struct waiter *waiter, const struct pending *entry)
{
    struct extent extents[2];
    unsigned count = extents_of(waiter, extents);
    return relate_entry(waiter, entry, extents, count);
}

static void require_related(struct waiter *waiter, enum wait_fault fault, enum relation relation)
{
    struct extent extents[2];
    unsigned count = extents_of(waiter, extents);
    FOR_EACH(const struct pending, entry, &waiter->inflight.entries)
        if (relate_entry(waiter, entry, extents, count) == relation &&
            (fault != FAULT_COPY_NEVER_AWAITED || entry->holding.flavour != FLAVOUR_FROM_LDS))
            waiter_require(waiter, fault, NO_OPERAND, entry);
}

static bool none_awaited(const struct waiter *waiter)
{
    FOR_EACH(const struct pending, entry, &waiter->inflight.entries)
        if (holds_token(entry, TOKEN_FIRST_COPY))
            return true;
    return false;
}

bool touches_lds(const struct waiter *waiter)
{
    uint64_t traits = waiter->insn->traits;
    if (traits & (T_TO_LDS | T_FROM_LDS))
        return true;
    if (traits & T_DS)
        return traits & (T_LOAD | T_STORE) && !(traits & (T_GDS | T_ASYNC));
    return traits & T_FLAT &&
           queues_joined(&waiter->inflight.counters, waiter->program, waiter->index) & LDS_QUEUES;
}

void copies_check(struct waiter *waiter)
{
    if (!touches_lds(waiter))
        return;
    uint64_t traits = waiter->insn->traits;
    inflight_settle(&waiter->inflight);
    require_related(waiter, FAULT_COPY_OVERLAP, OVERLAPPING);
    waiter_settle(waiter);
    if (((traits & T_DS && traits & T_LOAD) || traits & T_FROM_LDS) && none_awaited(waiter)) {
        require_related(waiter, FAULT_COPY_NEVER_AWAITED, UNRELATED);
        if (waiter_advise(waiter)) {
            inflight_release(&waiter->inflight, RESULT_QUEUES, TOKEN_FIRST_COPY);
            return;
        }
    }
    if (analysis_enables(waiter->analysis, &wait_rules[FAULT_COPY_PENDING].rule)) {
        require_related(waiter, FAULT_COPY_PENDING, UNRELATED);
        waiter_advise(waiter);
    }
}

static bool same_place(struct extent a, struct extent b)
{
    return a.start.base == b.start.base && a.start.offset == b.start.offset && a.size == b.size &&
           a.moves == b.moves;
}

static unsigned token_of(struct copies *copies, struct extent place)
{
    if (!place.size || place.moves > MAX_MOVES)
        return TOKEN_UNKNOWN_COPY;
    uint32_t i = 0;
    while (i < copies->place_count && !same_place(copies->places[i], place))
        i++;
    if (i == MAX_PLACES)
        return TOKEN_UNKNOWN_COPY;
    copies->places[i] = place;
    copies->place_count += i == copies->place_count;
    if (place.start.base != BASE_NONE)
        bits_set(copies->bases, place.start.base);
    return TOKEN_KNOWN_COPIES + i;
}

struct holding copies_holding(const struct waiter *waiter)
{
    struct extent extents[2];
    extents_of(waiter, extents);
    return (struct holding){token_of(waiter->copies, extents[0]), 0,
                            waiter->insn->traits & T_TO_LDS ? 0 : FLAVOUR_FROM_LDS};
}

static void hold_copy(struct waiter *waiter, enum queue queue)
{
    bool to_lds = waiter->insn->traits & T_TO_LDS;
    inflight_hold(&waiter->inflight, queue, QUEUE_NONE, copies_holding(waiter), waiter->index);
    if (to_lds && waiter->path & PATH_NO_COPY_YET)
        waiter_hold_token(waiter, queue, TOKEN_FIRST_COPY);
    if (to_lds)
        waiter->path &= ~PATH_NO_COPY_YET;
}

bool copies_may_move(const struct waiter *waiter)
{
    FOR_EACH_OPERAND(operand, waiter->program, waiter->insn)
        if (operand->written && operand->count &&
            bits_range(waiter->copies->bases, operand->first, operand->count))
            return true;
    return false;
}

/* A place is stated relative to a register. It outlives a write to that register only if the write
 * adds a constant, as when a loop steps to its next buffer. */
void copies_follow(const struct waiter *waiter, struct holding *holding)
{
    struct copies *copies = waiter->copies;
    if (holding->count || holding->first < TOKEN_KNOWN_COPIES)
        return;
    struct extent place = copies->places[holding->first - TOKEN_KNOWN_COPIES];
    FOR_EACH_OPERAND(written, waiter->program, waiter->insn) {
        if (!written->written || !operand_covers(*written, place.start.base, 1))
            continue;
        struct sum result;
        if (written->role != ROLE_DST || written->count != 1 ||
            !offsets_result(&copies->offsets, waiter->program, waiter->insn, &result) ||
            result.base != written->first) {
            holding->first = TOKEN_UNKNOWN_COPY;
            return;
        }
        place.start.offset -= result.offset;
        place.moves++;
        holding->first = token_of(copies, place);
    }
}

void copies_step(struct waiter *waiter, uint64_t queues)
{
    if (waiter->insn->traits & (T_TO_LDS | T_FROM_LDS) && queues & RESULT_QUEUES)
        hold_copy(waiter, (enum queue)__builtin_ctzll(queues));
    if (copies_may_move(waiter))
        FOR_EACH(struct pending, entry, &waiter->inflight.entries)
            copies_follow(waiter, &entry->holding);
    offsets_step(&waiter->copies->offsets, waiter->program, waiter->insn);
    if (waiter->insn->op == OP_UNREAD)
        offsets_forget_all(&waiter->copies->offsets);
}
