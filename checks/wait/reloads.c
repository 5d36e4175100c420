/* Two scalar loads of one word into one register may land in either order. A join keeps only one
 * of the loads that may be pending, so every path is searched back from the second. */
#include "checks/wait/wait_ctx.h"
#include "model/isa.h"

enum {
    MAX_SEARCHED = 512 /* Instructions and edges, for one load. */
};

struct reloads {
    struct graph reversed;
    uint32_t *seen_by; /* For each node, the last search that entered it from its end. */
    uint32_t searches;
};

enum verdict {
    GO_ON,
    HARMLESS,
    MAY_DIFFER,
    OTHER_LOAD,
};

/* A load with a cache policy may be polling for a new value. Nothing but its name marks a load that
 * scales its offset for scratch. */
static bool is_plain_load(const struct insn *insn)
{
    return (insn->traits & (T_SMEM | T_LOAD | T_STORE)) == (T_SMEM | T_LOAD) && !insn->policy &&
           !strstr(isa_mnemonic_name(insn->mnemonic), "scratch");
}

/* Equal for two loads that put each word in the same register, if their operands are equal. */
static int64_t offset_for_s0(const struct wait_ctx *ctx, const struct insn *load,
                             struct operand result)
{
    int64_t word = target_in(ctx->analysis->target, GFX6 | GFX7) ? 1 : 4;
    return load->immediate - word * result.first;
}

static bool same_operand(const struct wait_ctx *ctx, const struct insn *other, enum role role)
{
    const struct operand *own = program_operand(ctx->program, ctx->insn, role),
                         *theirs = program_operand(ctx->program, other, role);
    if (!own || !theirs)
        return own == theirs;
    return own->first == theirs->first &&
           (own->count || own->first < REG_LITERAL || own->first == REG_NULL ||
            (own->first == REG_LITERAL && ctx->insn->literal == other->literal));
}

static bool fetches_the_same(const struct wait_ctx *ctx, const struct insn *other,
                             struct operand theirs, struct operand result)
{
    /* Only gfx12 loads parts of a word. */
    bool whole_words =
        !target_in(ctx->analysis->target, GFX12) || (theirs.count > 1 && result.count > 1);
    return is_plain_load(other) && (whole_words || other->mnemonic == ctx->insn->mnemonic) &&
           same_operand(ctx, other, ROLE_BASE) && same_operand(ctx, other, ROLE_DESCRIPTOR) &&
           same_operand(ctx, other, ROLE_OFFSET) &&
           offset_for_s0(ctx, other, theirs) == offset_for_s0(ctx, ctx->insn, result);
}

/* `contested` is the part of the result that is pending. */
static enum verdict judge(const struct wait_ctx *ctx, const struct insn *insn,
                          struct operand result, struct holding contested)
{
    const struct counters *counters = &ctx->inflight.counters;
    struct wait wait;
    if (insn->traits & T_WAIT && wait_of(counters, ctx->program, insn, &wait) &&
        !wait.count[counters->counter_of[QUEUE_SMEM]])
        return HARMLESS;
    if ((insn->traits & T_SMEM && insn->traits & (T_STORE | T_CACHE)) ||
        insn->marks & MARK_UNBOUNDED_RESULT)
        return MAY_DIFFER;
    FOR_EACH_OPERAND(input, ctx->program, ctx->insn)
        if (input->read && input->count &&
            program_access(ctx->program, insn, true, input->first, input->count))
            return MAY_DIFFER;
    const struct operand *written =
        program_access(ctx->program, insn, true, contested.first, contested.count);
    if (!written)
        return GO_ON;
    if (!fetches_the_same(ctx, insn, *written, result))
        return insn->traits & T_SMEM ? OTHER_LOAD : MAY_DIFFER;
    return written->first <= contested.first &&
                   contested.first + contested.count <= written->first + written->count
               ? HARMLESS
               : GO_ON;
}

static struct reloads *reloads_of(struct wait_ctx *ctx)
{
    const struct analysis *analysis = ctx->analysis;
    if (!ctx->reloads) {
        ctx->reloads = ARENA_NEW(analysis->scratch, struct reloads, 1);
        ctx->reloads->reversed = graph_reversed(analysis->scratch, analysis->graph);
        ctx->reloads->seen_by =
            ARENA_NEW(analysis->scratch, uint32_t, analysis->graph->nodes.count);
    }
    return ctx->reloads;
}

bool repeats_scalar_load(struct wait_ctx *ctx, struct operand result, struct pending *entry)
{
    if (!is_plain_load(ctx->insn) || entry->queue != QUEUE_SMEM)
        return false;
    unsigned first = max_unsigned(result.first, entry->holding.first);
    unsigned end =
        min_unsigned(result.first + result.count, entry->holding.first + entry->holding.count);
    struct holding contested = {first, end - first, 0};
    struct reloads *reloads = reloads_of(ctx);
    uint32_t search = ++reloads->searches, searched = 0, stack[MAX_SEARCHED], depth = 1;
    stack[0] = ctx->visit->node->number;
    for (bool from_end = false; depth; from_end = true) {
        const struct node *node = &reloads->reversed.nodes.items[stack[--depth]];
        enum verdict verdict = GO_ON;
        uint32_t index = from_end ? node->end : ctx->index;
        while (!verdict && index > node->first)
            verdict = ++searched < MAX_SEARCHED
                          ? judge(ctx, analysis_insn(ctx->analysis, --index), result, contested)
                          : MAY_DIFFER;
        if (verdict == OTHER_LOAD)
            entry->origin = index;
        if (verdict >= MAY_DIFFER)
            return false;
        for (uint32_t i = 0; verdict == GO_ON && i < node->successor_count; i++) {
            uint32_t earlier = graph_successors(&reloads->reversed, node)[i];
            if (++searched >= MAX_SEARCHED)
                return false;
            if (reloads->seen_by[earlier] != search)
                stack[depth++] = earlier;
            reloads->seen_by[earlier] = search;
        }
    }
    return true;
}
