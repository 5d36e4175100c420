/* From the legalizer on, LLVM reorders nothing. It adds waits, cache instructions and hints, and
 * rewrites or drops a few branches and scalar instructions. So the anchors must agree one for one,
 * and what lies between them is matched as far as it can be, to learn where the blocks are. Inline
 * assembly is an OP_UNREAD in the source, and stands for any code. */
#include "readers/intent/match.h"

#include "model/flow/blocks.h"

enum {
    MAX_DROPPED = 8, /* In a row. */
    MAX_ADDED = 256,
    MAX_LONG_BRANCH = 12, /* Instructions, with their waits. */
    VGPRS_IN_BANK = 256,
};

#define ACCESS_KIND (T_VMEM | T_DS | T_LOAD | T_STORE | T_ATOMIC)

struct stretch {
    uint32_t first, end;
};

bool is_anchor(const struct insn *insn)
{
    return (insn->traits & (T_VMEM | T_DS) && insn->traits & (T_LOAD | T_STORE)) ||
           control_of(insn) == CONTROL_CALL || insn->op == OP_S_BARRIER ||
           insn->op == OP_S_BARRIER_SIGNAL || insn->op == OP_S_BARRIER_SIGNAL_ISFIRST ||
           insn->op == OP_S_BARRIER_WAIT;
}

static bool is_filler(const struct program *program, uint32_t at)
{
    const struct insn *insn = &program->insns.items[at];
    if (insn->op == OP_S_BRANCH)
        return insn->destination == at + 1;
    return insn->traits & (T_PSEUDO | T_WAIT | T_CACHE) || insn->op == OP_V_NOP ||
           (insn->traits & T_SOPP && !(insn->traits & T_CONTROL) && !is_anchor(insn));
}

/* Assembly names a VGPR within its bank, and MIR in full. */
static unsigned first_register(const struct program *program, const struct insn *insn)
{
    FOR_EACH_OPERAND(operand, program, insn)
        if (operand->count && operand->position != POSITION_NONE)
            return reg_is_vector(operand->first) ? REG_VGPR + operand->first % VGPRS_IN_BANK
                                                 : operand->first;
    return REG_NULL;
}

static bool ends_long_branch(const struct program *program, const struct insn *insn)
{
    return insn->op == OP_S_ADD_PC || (insn->op == OP_S_SETPC && !program_is_return(program, insn));
}

/* Policy bits may differ, and so may the half of a register that an opcode names. */
static bool agree(const struct matching *matching, uint32_t source, uint32_t final, bool exactly)
{
    const struct insn *a = &matching->source->insns.items[source];
    const struct insn *b = &matching->final->insns.items[final];
    if (a->op == OP_S_BRANCH)
        return b->op == OP_S_BRANCH || ends_long_branch(matching->final, b);
    if (has_destination(a))
        return exactly ? a->op == b->op : has_destination(b);
    if (first_register(matching->source, a) != first_register(matching->final, b))
        return false;
    if (!is_anchor(a) || !(a->traits & ACCESS_KIND))
        return a->mnemonic == b->mnemonic;
    return !((a->traits ^ b->traits) & ACCESS_KIND) && a->immediate == b->immediate;
}

static void pair(struct matching *matching, uint32_t source, uint32_t final)
{
    matching->final_of[source] = final;
    matching->source_of[final] = source;
}

static uint32_t next_anchor(const struct program *program, uint32_t at, uint32_t end)
{
    while (at < end && !is_anchor(&program->insns.items[at]))
        at++;
    return at;
}

static uint32_t past_fillers(const struct program *program, uint32_t at, uint32_t end)
{
    while (at < end && is_filler(program, at))
        at++;
    return at;
}

static bool has_inline_assembly(const struct program *source, struct stretch stretch)
{
    for (uint32_t at = stretch.first; at < stretch.end; at++)
        if (source->insns.items[at].op == OP_UNREAD)
            return true;
    return false;
}

/* Moves both to their nearest instructions that agree. */
static bool find_agreement(const struct matching *matching, struct stretch *source,
                           struct stretch *final, bool exactly)
{
    unsigned least = MAX_ADDED;
    struct stretch from = *source, to = *final;
    for (unsigned dropped = 0; dropped < min_unsigned(least, MAX_DROPPED); dropped++) {
        from.first = past_fillers(matching->source, from.first, from.end);
        uint32_t at = to.first;
        for (unsigned added = 0; from.first < from.end && dropped + added < least; added++, at++) {
            arena_spend(matching->arena, 1);
            at = past_fillers(matching->final, at, to.end);
            if (at == to.end)
                break;
            if (agree(matching, from.first, at, exactly)) {
                least = dropped + added;
                source->first = from.first;
                final->first = at;
            }
        }
        from.first += from.first < from.end;
    }
    return least < MAX_ADDED;
}

/* A conditional branch that cannot reach becomes the opposite one, over a long branch. Returns the
 * last of those instructions. If the source has a second branch, that becomes the long one. */
static uint32_t end_of_match(const struct matching *matching, struct stretch source,
                             struct stretch final)
{
    const struct insn *a = &matching->source->insns.items[source.first];
    const struct insn *b = &matching->final->insns.items[final.first];
    if (control_of(b) != CONTROL_CONDITIONAL || a->op == b->op || b->destination <= final.first ||
        b->destination > final.end || b->destination - final.first > MAX_LONG_BRANCH)
        return final.first;
    bool has_second = source.first + 1 < source.end && a[1].op == OP_S_BRANCH &&
                      !is_filler(matching->source, source.first + 1);
    uint32_t last = b->destination - 1;
    return !has_second && ends_long_branch(matching->final, &matching->final->insns.items[last])
               ? last
               : final.first;
}

static void match_between_anchors(struct matching *matching, struct stretch source,
                                  struct stretch final, bool has_assembly)
{
    while (source.first < source.end) {
        source.first = past_fillers(matching->source, source.first, source.end);
        final.first = past_fillers(matching->final, final.first, final.end);
        if (find_agreement(matching, &source, &final, has_assembly)) {
            final.first = end_of_match(matching, source, final);
            pair(matching, source.first, final.first++);
        }
        source.first++;
    }
}

static void unmatch(struct matching *matching, const struct function *source)
{
    for (uint32_t at = source->first; at < source->end; at++) {
        if (matching->final_of[at] != NO_INSN)
            matching->source_of[matching->final_of[at]] = NO_INSN;
        matching->final_of[at] = NO_INSN;
    }
}

bool match_functions(struct matching *matching, const struct function *source,
                     const struct function *final, struct mismatch *mismatch)
{
    for (uint32_t at = source->first; at < source->end; at++)
        matching->final_of[at] = NO_INSN; /* A listing may hold one name twice. */
    for (uint32_t from = source->first, to = final->first;;) {
        struct stretch a = {from, next_anchor(matching->source, from, source->end)};
        struct stretch b = {to, next_anchor(matching->final, to, final->end)};
        bool is_last = a.end == source->end;
        bool has_assembly = has_inline_assembly(matching->source, a);
        while (has_assembly && b.end < final->end &&
               (is_last || matching->final->insns.items[b.end].marks & MARK_SAME_ASM ||
                !agree(matching, a.end, b.end, true)))
            b.end = next_anchor(matching->final, b.end + 1, final->end);
        if (is_last != (b.end == final->end) ||
            (!is_last && !agree(matching, a.end, b.end, true))) {
            *mismatch =
                (struct mismatch){is_last ? NO_INSN : a.end, b.end == final->end ? NO_INSN : b.end};
            unmatch(matching, source);
            return false;
        }
        match_between_anchors(matching, a, b, has_assembly);
        if (is_last)
            return true;
        pair(matching, a.end, b.end);
        from = a.end + 1;
        to = b.end + 1;
    }
}

uint32_t source_destination(const struct matching *matching, uint32_t final)
{
    uint32_t source = matching->source_of[final];
    const struct insn *branch = &matching->final->insns.items[final];
    if (source == NO_INSN || !has_destination(branch) ||
        matching->source->insns.items[source].op != branch->op)
        return NO_INSN;
    return matching->source->insns.items[source].destination;
}

static void find_landings(struct matching *matching, const struct function *final)
{
    for (uint32_t at = final->first; at < final->end; at++) {
        uint32_t block = source_destination(matching, at);
        if (block != NO_INSN)
            matching->landings[block] = matching->final->insns.items[at].destination;
    }
}

/* What lies between two matched instructions, on both sides. */
struct gap {
    struct stretch source, final;
    uint32_t assembly_first, assembly_end; /* In the source; `assembly_end` is 0 for none. */
    uint32_t code_end;                     /* In the final code, past all but fillers. */
    uint32_t last_label; /* Likewise; it may be that of the instruction after the gap. */
    bool has_anchor;
};

static struct gap gap_of(const struct matching *matching, struct stretch source,
                         struct stretch final)
{
    struct gap gap = {source, final, NO_INSN, 0, final.first, 0, false};
    for (uint32_t at = source.first; at < source.end; at++) {
        if (matching->source->insns.items[at].op == OP_UNREAD) {
            gap.assembly_first = min_unsigned(gap.assembly_first, at);
            gap.assembly_end = at + 1;
        }
    }
    for (uint32_t at = final.first; at < final.end; at++) {
        gap.code_end = is_filler(matching->final, at) ? gap.code_end : at + 1;
        gap.has_anchor |= is_anchor(&matching->final->insns.items[at]);
    }
    for (uint32_t at = final.first; at <= final.end && at < matching->final->insns.count; at++)
        if (matching->final->insns.items[at].marks & MARK_LABEL)
            gap.last_label = at;
    return gap;
}

/* A fence may stand before or after the waits that serve it, so only its block matters, and on
 * which side of inline assembly it is. `landing` is the latest start of a block that is known. */
static struct fence_place placement_in(const struct matching *matching, const struct gap *gap,
                                       uint32_t fence, uint32_t landing)
{
    const struct stated_block *block = program_stated_block(matching->source, fence);
    struct fence_place place = {fence, landing, false};
    bool precedes_assembly = fence < gap->assembly_end;
    if (gap->source.first > block->first && fence < gap->assembly_first) {
        place.before = gap->final.first;
        place.follows = true;
    } else if (gap->source.end < block->end && !precedes_assembly) {
        place.before = max_unsigned(gap->code_end, gap->last_label);
    } else if (!precedes_assembly) { /* Also past the instructions of a long branch. */
        place.before = max_unsigned(landing, gap->code_end);
        place.follows = gap->assembly_end > block->first && gap->code_end > landing;
    }
    return place;
}

static uint32_t place_in_gap(struct matching *matching, struct stretch source, struct stretch final,
                             uint32_t final_end)
{
    struct gap gap = gap_of(matching, source, final);
    uint32_t earliest = final.first, in_doubt = NO_INSN;
    for (uint32_t at = source.first; at < source.end; at++) {
        if (matching->landings[at] > earliest && matching->landings[at] <= final.end)
            earliest = matching->landings[at];
        if (matching->source->insns.items[at].op != OP_FENCE ||
            program_intent(matching->source, at)->scope < SCOPE_WORKGROUP)
            continue;
        if (gap.has_anchor && gap.assembly_first < at && at < gap.assembly_end) {
            in_doubt = min_unsigned(in_doubt, at);
            continue;
        }
        struct fence_place place = placement_in(matching, &gap, at, earliest);
        earliest = place.before = max_unsigned(place.before, earliest);
        place.follows |= place.before == final_end;
        *VECTOR_PUSH(matching->arena, &matching->placements) = place;
    }
    return in_doubt;
}

uint32_t place_fences(struct matching *matching, const struct function *source,
                      const struct function *final)
{
    find_landings(matching, final);
    uint32_t in_doubt = NO_INSN, from = source->first, to = final->first;
    for (uint32_t at = source->first; at <= source->end; at++) {
        uint32_t match = at < source->end ? matching->final_of[at] : final->end;
        if (match == NO_INSN)
            continue;
        in_doubt = min_unsigned(in_doubt, place_in_gap(matching, (struct stretch){from, at},
                                                       (struct stretch){to, match}, final->end));
        from = at + 1;
        to = match + 1;
    }
    return in_doubt;
}

static uint32_t *no_matches(struct arena *arena, const struct program *program)
{
    uint32_t *matches = ARENA_NEW(arena, uint32_t, program->insns.count + 1);
    memset(matches, 0xff, program->insns.count * sizeof *matches);
    return matches;
}

struct matching matching_start(struct arena *arena, const struct program *source,
                               const struct program *final)
{
    return (struct matching){.arena = arena,
                             .source = source,
                             .final = final,
                             .final_of = no_matches(arena, source),
                             .source_of = no_matches(arena, final),
                             .landings = no_matches(arena, source)};
}
