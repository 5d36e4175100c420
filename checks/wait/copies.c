/* Copies between memory and LDS, which run behind the wave's own LDS accesses.
 *
 * Tuned kernels read one buffer while another is being filled, so a pending copy is no fault in
 * itself. An access that provably overlaps one is. Where the addresses cannot be compared, a path
 * that never awaited any copy draws a warning, and the rest is left to an opt-in rule. */
#include "checks/wait/offsets.h"
#include "checks/wait/wait_ctx.h"

enum {
    MAX_PLACES = 512,
    MAX_MOVES = 4, /* Of one place, so that loops converge. */
    VARIANT_FROM_LDS = 1,
};

/* Bytes of LDS; none when the place is unknown. */
struct lds_range {
    struct sum start;
    uint32_t size;
    uint32_t moves; /* How often its base has advanced since the copy. */
};

struct copies {
    struct offsets offsets;
    struct lds_range places[MAX_PLACES];
    uint32_t place_count;
    uint64_t bases[WORDS_FOR(REG_END) + 1]; /* Of all the places. */
};

struct copies *copies_new(const struct analysis *analysis)
{
    return analysis->traits & (T_TO_LDS | T_FROM_LDS)
               ? ARENA_NEW(analysis->scratch, struct copies, 1)
               : NULL;
}

void copies_load(struct wait_ctx *ctx)
{
    offsets_load(&ctx->copies->offsets, ctx->visit);
}

void copies_save(const struct wait_ctx *ctx)
{
    if (ctx->visit->node->exit != EXIT_CALL)
        offsets_save(&ctx->copies->offsets, ctx->visit);
}

bool holds_copy(const struct pending *entry)
{
    return !entry->holding.count && entry->holding.first >= TOKEN_UNKNOWN_COPY;
}

static struct lds_range extent_at(const struct wait_ctx *ctx, unsigned reg, uint32_t offset,
                                  uint32_t size)
{
    struct sum start = offsets_of(&ctx->copies->offsets, reg);
    start.offset += offset;
    return (struct lds_range){start, size, 0};
}

/* Without an address per lane, the lanes follow one another from M0, 4 or 16 bytes apart. */
static struct lds_range wave_extent(const struct wait_ctx *ctx)
{
    uint32_t stride = ctx->insn->access_size > 4 ? 16 : 4;
    return extent_at(ctx, REG_M0, (uint32_t)ctx->insn->immediate,
                     stride * ctx->analysis->target->wave);
}

/* The one or two places in LDS that the current instruction touches. */
static unsigned extents_of(const struct wait_ctx *ctx, struct lds_range extents[2])
{
    const struct insn *insn = ctx->insn;
    uint32_t offset = (uint32_t)insn->immediate;
    const struct operand *address =
        program_operand(ctx->program, insn, insn->traits & T_DS ? ROLE_ADDRESS : ROLE_LDS_ADDRESS);
    extents[0] = (struct lds_range){0};
    if (address && address->count && insn->traits & T_DS_PAIR) {
        uint32_t unit = insn->access_size * (insn->traits & T_DS_STRIDE64 ? 64U : 1U);
        extents[0] = extent_at(ctx, address->first, (offset & 0xff) * unit, insn->access_size);
        extents[1] = extent_at(ctx, address->first, (offset >> 8) * unit, insn->access_size);
        return 2;
    }
    if (address && address->count)
        extents[0] = extent_at(ctx, address->first, offset, insn->access_size);
    else if (insn->op == OP_DS_ADDTID ||
             (insn->traits & T_VMEM && insn->traits & (T_TO_LDS | T_FROM_LDS)))
        extents[0] = wave_extent(ctx);
    return 1;
}

static enum relation relate(struct lds_range a, struct lds_range b)
{
    if (!a.size || !b.size || a.start.base != b.start.base)
        return UNRELATED;
    uint32_t mask = (1U << OFFSET_BITS) - 1;
    uint32_t ahead = (uint32_t)(b.start.offset - a.start.offset) & mask;
    return ahead < a.size || (-ahead & mask) < b.size ? OVERLAPPING : DISJOINT;
}

static enum relation relate_entry(const struct wait_ctx *ctx, const struct pending *entry,
                                  const struct lds_range *extents, unsigned count)
{
    /* Two reads do not race, and copies into LDS keep their order among themselves. */
    bool rivals = entry->holding.variant == VARIANT_FROM_LDS ? writes_lds(ctx->insn)
                                                             : !(ctx->insn->traits & T_TO_LDS);
    if (!holds_copy(entry) || !rivals ||
        (entry->queue == QUEUE_TENSOR && ctx->insn->traits & T_TENSOR))
        return DISJOINT;
    if (entry->holding.first == TOKEN_UNKNOWN_COPY)
        return UNRELATED;
    struct lds_range place = ctx->copies->places[entry->holding.first - TOKEN_KNOWN_COPIES];
    enum relation closest = DISJOINT;
    for (unsigned i = 0; i < count; i++)
        closest = max_unsigned(closest, relate(place, extents[i]));
    return closest;
}

enum relation copies_relation(const struct wait_ctx *ctx, const struct pending *entry)
{
    struct lds_range extents[2];
    unsigned count = extents_of(ctx, extents);
    return relate_entry(ctx, entry, extents, count);
}

static void require_related(struct wait_ctx *ctx, enum wait_fault fault, enum relation relation)
{
    struct lds_range extents[2];
    unsigned count = extents_of(ctx, extents);
    FOR_EACH(const struct pending, entry, &ctx->inflight.entries)
        if (relate_entry(ctx, entry, extents, count) == relation &&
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

static bool same_place(struct lds_range a, struct lds_range b)
{
    return a.start.base == b.start.base && a.start.offset == b.start.offset && a.size == b.size &&
           a.moves == b.moves;
}

static unsigned token_of(struct copies *copies, struct lds_range place)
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

struct holding copies_holding(const struct wait_ctx *ctx)
{
    struct lds_range extents[2];
    extents_of(ctx, extents);
    return (struct holding){token_of(ctx->copies, extents[0]), 0,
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

/* A place is stated relative to a register. It outlives a write to that register only if the write
 * adds a constant, as when a loop steps to its next buffer. */
void copies_follow(const struct wait_ctx *ctx, struct holding *holding)
{
    struct copies *copies = ctx->copies;
    if (holding->count || holding->first < TOKEN_KNOWN_COPIES)
        return;
    struct lds_range place = copies->places[holding->first - TOKEN_KNOWN_COPIES];
    FOR_EACH_OPERAND(written, ctx->program, ctx->insn) {
        if (!written->written || !operand_covers(*written, place.start.base, 1))
            continue;
        struct sum result;
        if (written->role != ROLE_DST || written->count != 1 ||
            !offsets_result(&copies->offsets, ctx->program, ctx->insn, &result) ||
            result.base != written->first) {
            holding->first = TOKEN_UNKNOWN_COPY;
            return;
        }
        place.start.offset -= result.offset;
        place.moves++;
        holding->first = token_of(copies, place);
    }
}

void copies_step(struct wait_ctx *ctx, uint64_t queues)
{
    if (ctx->insn->traits & (T_TO_LDS | T_FROM_LDS) && queues & RESULT_QUEUES)
        hold_copy(ctx, (enum queue)__builtin_ctzll(queues));
    if (copies_may_move(ctx))
        FOR_EACH(struct pending, entry, &ctx->inflight.entries)
            copies_follow(ctx, &entry->holding);
    offsets_step(&ctx->copies->offsets, ctx->program, ctx->insn);
    if (ctx->insn->op == OP_UNREAD)
        offsets_forget_all(&ctx->copies->offsets);
}
