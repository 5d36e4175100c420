/* Copies between memory and LDS, which run behind the wave's own LDS accesses.
 *
 * Tuned kernels read one buffer while another is being filled, so a pending copy is no fault in
 * itself. An access that provably overlaps one is. Where the addresses cannot be compared, a path
 * that never awaited any copy draws a warning, and the rest is left to an opt-in rule. */
#include "checks/wait/lds_places.h"

enum {
    MAX_PLACES = 512,
    MAX_MOVES = 4, /* Of one place, so that loops converge. */
    VARIANT_FROM_LDS = 1,
};

/* For a place whose base is a vector register. */
enum place_lanes {
    LANES_AS_COPIED,
    LANES_CHANGED, /* EXEC has been written since the copy. */
    LANES_ACTIVE, /* Then the base advanced, so the place holds only until EXEC is written again. */
};

struct copy_place {
    struct lds_place bytes;
    uint32_t moves; /* How often its base has advanced since the copy. */
    enum place_lanes lanes;
};

struct copies {
    struct copy_place places[MAX_PLACES];
    uint32_t place_count;
    uint64_t bases[WORDS_FOR(REG_END) + 1]; /* Of all the places. */
};

struct copies *copies_new(const struct analysis *analysis)
{
    return analysis->traits & (T_TO_LDS | T_FROM_LDS)
               ? ARENA_NEW(analysis->scratch, struct copies, 1)
               : NULL;
}

/* Before the current instruction. */
static const struct reg_state *registers_of(const struct wait_ctx *ctx)
{
    return value_cursor_seek(ctx->values, ctx->visit->node, ctx->index);
}

bool holds_copy(const struct pending *entry)
{
    return !entry->holding.count && entry->holding.first >= TOKEN_UNKNOWN_COPY;
}

enum relation copies_relation(const struct wait_ctx *ctx, const struct pending *entry)
{
    /* Two reads do not race, and copies into LDS keep their order among themselves unless they are
     * asynchronous: CDNA5 manual, 10.8. */
    bool from_lds = entry->holding.variant == VARIANT_FROM_LDS;
    bool both_fill = !from_lds && ctx->insn->traits & T_TO_LDS;
    bool rivals = from_lds ? writes_lds(ctx->insn) : !both_fill || entry->queue == QUEUE_ASYNC_LOAD;
    if (!holds_copy(entry) || !rivals ||
        (entry->queue == QUEUE_TENSOR && ctx->insn->traits & T_TENSOR))
        return DISJOINT;
    if (entry->holding.first == TOKEN_UNKNOWN_COPY)
        return both_fill ? DISJOINT : UNRELATED;
    const struct reg_state *state = registers_of(ctx);
    struct copy_place copied = ctx->copies->places[entry->holding.first - TOKEN_KNOWN_COPIES];
    struct lds_place touched[MAX_ACCESS_PLACES];
    enum relation closest = DISJOINT;
    for (unsigned i = lds_places_of(state, ctx->insn, touched); i-- > 0;)
        closest = max_unsigned(closest, lds_places_relate(state, copied.bytes, touched[i]));
    /* A buffer is filled by many copies, at times through one address under opposite masks. */
    if (both_fill && (closest == UNRELATED || copied.lanes != LANES_AS_COPIED))
        return DISJOINT;
    return closest;
}

static void require_related(struct wait_ctx *ctx, enum wait_fault fault, enum relation relation)
{
    FOR_EACH(const struct pending, entry, &ctx->inflight.entries)
        if (holds_copy(entry) && copies_relation(ctx, entry) == relation &&
            (fault != FAULT_COPY_NEVER_AWAITED || entry->holding.variant != VARIANT_FROM_LDS))
            require_retired(ctx, fault, NO_OPERAND, entry);
}

static bool none_awaited(const struct wait_ctx *ctx)
{
    FOR_EACH(const struct pending, entry, &ctx->inflight.entries)
        if (holds_token(entry, TOKEN_FIRST_COPY))
            return true;
    return false;
}

bool touches_lds(const struct wait_ctx *ctx)
{
    uint64_t traits = ctx->insn->traits;
    if (traits & (T_TO_LDS | T_FROM_LDS))
        return true;
    if (traits & T_DS)
        return traits & (T_LOAD | T_STORE) && !(traits & (T_GDS | T_ASYNC));
    return traits & T_FLAT &&
           queues_joined(&ctx->inflight.counters, ctx->program, ctx->index) & LDS_QUEUES;
}

void copies_check(struct wait_ctx *ctx)
{
    if (!touches_lds(ctx))
        return;
    uint64_t traits = ctx->insn->traits;
    inflight_prune(&ctx->inflight);
    require_related(ctx, FAULT_COPY_OVERLAP, OVERLAPPING);
    report_and_assume_wait(ctx);
    if (((traits & T_DS && traits & T_LOAD) || traits & T_FROM_LDS) && none_awaited(ctx)) {
        require_related(ctx, FAULT_COPY_NEVER_AWAITED, UNRELATED);
        if (report_missing_waits(ctx)) {
            inflight_release(&ctx->inflight, RESULT_QUEUES, TOKEN_FIRST_COPY);
            return;
        }
    }
    if (analysis_enables(ctx->analysis, &wait_rules[FAULT_COPY_PENDING].rule)) {
        require_related(ctx, FAULT_COPY_PENDING, UNRELATED);
        report_missing_waits(ctx);
    }
}

static bool same_place(struct copy_place a, struct copy_place b)
{
    return a.bytes.base == b.bytes.base && a.bytes.offset == b.bytes.offset &&
           a.bytes.has_address == b.bytes.has_address && a.bytes.address == b.bytes.address &&
           a.bytes.size == b.bytes.size && a.moves == b.moves && a.lanes == b.lanes;
}

static bool follows_exec(struct copy_place place)
{
    return reg_is_vector(place.bytes.base) && place.lanes != LANES_CHANGED;
}

static unsigned token_of(struct copies *copies, struct copy_place place)
{
    if (!place.bytes.size || place.moves > MAX_MOVES)
        return TOKEN_UNKNOWN_COPY;
    uint32_t i = 0;
    while (i < copies->place_count && !same_place(copies->places[i], place))
        i++;
    if (i == MAX_PLACES)
        return TOKEN_UNKNOWN_COPY;
    copies->places[i] = place;
    copies->place_count += i == copies->place_count;
    if (place.bytes.base != NO_REG)
        bits_set(copies->bases, place.bytes.base);
    if (follows_exec(place))
        bits_set_range(copies->bases, REG_EXEC, 2);
    return TOKEN_KNOWN_COPIES + i;
}

struct holding copies_holding(const struct wait_ctx *ctx)
{
    struct copy_place place = {lds_place_of_copy(registers_of(ctx), ctx->insn), 0, LANES_AS_COPIED};
    return (struct holding){token_of(ctx->copies, place), 0,
                            ctx->insn->traits & T_TO_LDS ? 0 : VARIANT_FROM_LDS};
}

static void hold_copy(struct wait_ctx *ctx, enum queue queue)
{
    bool to_lds = ctx->insn->traits & T_TO_LDS;
    inflight_hold(&ctx->inflight, queue, QUEUE_NONE, copies_holding(ctx), ctx->index);
    if (to_lds && ctx->path & PATH_NO_COPY_YET)
        hold_token(ctx, queue, TOKEN_FIRST_COPY);
    if (to_lds)
        ctx->path &= ~PATH_NO_COPY_YET;
}

bool copies_may_move(const struct wait_ctx *ctx)
{
    FOR_EACH_OPERAND(operand, ctx->program, ctx->insn)
        if (operand->written && operand->count &&
            bits_range(ctx->copies->bases, operand->first, operand->count))
            return true;
    return false;
}

static struct copy_place without_its_base(struct copy_place place)
{
    return (struct copy_place){lds_place_without_base(place.bytes), 0, LANES_AS_COPIED};
}

/* A base outlives a write only if that adds a constant, as when a loop steps to its next buffer. */
static struct copy_place after_write(const struct wait_ctx *ctx, struct copy_place place)
{
    if (place.bytes.has_address)
        return without_its_base(place);
    struct reg_value result = regs_preview(registers_of(ctx), ctx->index, place.bytes.base);
    if (result.base != place.bytes.base ||
        (result.marks & BASE_IN_ONE_LANE && place.lanes != LANES_AS_COPIED))
        return without_its_base(place);
    place.bytes.offset -= result.offset;
    place.moves++;
    if (result.marks & PART_WRITTEN && place.lanes == LANES_CHANGED)
        place.lanes = LANES_ACTIVE;
    return place;
}

void copies_follow(const struct wait_ctx *ctx, struct holding *holding)
{
    if (holding->count || holding->first < TOKEN_KNOWN_COPIES)
        return;
    struct copy_place old = ctx->copies->places[holding->first - TOKEN_KNOWN_COPIES], place = old;
    if (ctx->insn->traits & T_WRITES_EXEC && place.lanes == LANES_ACTIVE)
        place = without_its_base(place);
    else if (ctx->insn->traits & T_WRITES_EXEC && follows_exec(place))
        place.lanes = LANES_CHANGED;
    if (program_access(ctx->program, ctx->insn, true, place.bytes.base, 1))
        place = after_write(ctx, place);
    if (!same_place(old, place))
        holding->first = token_of(ctx->copies, place);
}

void copies_step(struct wait_ctx *ctx, uint64_t queues)
{
    if (ctx->insn->traits & (T_TO_LDS | T_FROM_LDS) && queues & RESULT_QUEUES)
        hold_copy(ctx, (enum queue)__builtin_ctzll(queues));
    if (copies_may_move(ctx))
        FOR_EACH(struct pending, entry, &ctx->inflight.entries)
            copies_follow(ctx, &entry->holding);
}
