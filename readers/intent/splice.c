/* A fence is an instruction, so every index after it moves. The reader's own map of places knows
 * only the old ones, and is asked through a translation. */
#include "readers/intent/splice.h"

#include "model/flow/blocks.h"

struct splice {
    struct reading original;
    const struct reading *source;
    const struct fence_place *placements;
    uint32_t placement_count;
    /* For each old instruction and the end: its new index, and where what led to it now leads. */
    uint32_t *moved, *entry;
    uint32_t *origins; /* For each new one, its old index; for a fence, that of its placement. */
    uint64_t *is_carried;
};

static struct place locate(const struct reading *reading, uint32_t insn, unsigned position)
{
    const struct splice *splice = reading->source_map;
    uint32_t origin = splice->origins[insn];
    return bits_test(splice->is_carried, insn)
               ? splice->source->locate(splice->source, splice->placements[origin].fence,
                                        POSITION_NONE)
               : splice->original.locate(&splice->original, origin, position);
}

static const uint32_t *first_uses(const struct reading *reading)
{
    const struct splice *splice = reading->source_map;
    const uint32_t *old = splice->original.first_uses(&splice->original);
    uint32_t count = reading->program.insns.count;
    uint32_t *uses = old ? ARENA_NEW(reading->program.arena, uint32_t, count) : NULL;
    for (uint32_t i = 0; uses && i < count; i++)
        uses[i] = bits_test(splice->is_carried, i) ? i : splice->moved[old[splice->origins[i]]];
    return uses;
}

static bool edit(const struct reading *reading, const struct fix_step *step, struct edit *result)
{
    const struct splice *splice = reading->source_map;
    struct fix_step old = {step->action, splice->origins[step->insn], step->text};
    if (bits_test(splice->is_carried, step->insn)) {
        const struct fence_place *place = &splice->placements[old.insn];
        if (step->action != FIX_INSERT && step->action != FIX_INSERT_AFTER)
            return false;
        old.action = place->follows ? FIX_INSERT_AFTER : FIX_INSERT;
        old.insn = place->before - place->follows;
    }
    return splice->original.edit(&splice->original, &old, result);
}

static void add_fence(struct splice *splice, struct program *program, uint32_t number)
{
    const struct program *old = &splice->original.program;
    const struct fence_place *place = &splice->placements[number];
    const struct insn *neighbour = &old->insns.items[place->before - place->follows];
    splice->origins[program->insns.count] = number;
    bits_set(splice->is_carried, program->insns.count);
    *VECTOR_PUSH(program->arena, &program->insns) = (struct insn){
        .traits = T_PSEUDO,
        .op = OP_FENCE,
        .address = neighbour->address + (place->follows ? neighbour->size : 0),
        .marks = neighbour->marks & (MARK_PINNED | (place->follows ? 0 : MARK_LABEL)),
    };
    program_set_intent(program, *program_intent(&splice->source->program, place->fence));
}

/* An ordering that the final code states itself stays. */
static void add_original(struct splice *splice, struct program *program, uint32_t index,
                         uint32_t match)
{
    const struct program *old = &splice->original.program;
    splice->moved[index] = program->insns.count;
    splice->origins[program->insns.count] = index;
    *VECTOR_PUSH(program->arena, &program->insns) = old->insns.items[index];
    const struct intent *own = program_intent(old, index);
    const struct intent *carried =
        match == NO_INSN ? NULL : program_intent(&splice->source->program, match);
    const struct intent *intent = carried && !(own && own->ordering) ? carried : own;
    if (intent)
        program_set_intent(program, *intent);
}

static void merge_instructions(struct splice *splice, struct program *program,
                               const uint32_t *source_of)
{
    uint32_t count = splice->original.program.insns.count, next = 0;
    program->insns.items = NULL;
    program->intents.items = NULL;
    program->insns.count = program->insns.capacity = 0;
    program->intents.count = program->intents.capacity = 0;
    VECTOR_RESERVE(program->arena, &program->insns, count + splice->placement_count);
    for (uint32_t index = 0; index <= count; index++) {
        splice->entry[index] = program->insns.count;
        for (; next < splice->placement_count && splice->placements[next].before == index; next++) {
            add_fence(splice, program, next);
            if (splice->placements[next].follows)
                splice->entry[index] = program->insns.count;
        }
        if (index < count)
            add_original(splice, program, index, source_of[index]);
    }
}

/* A block that holds only a fence may have left no code, so that the branches to it and past it
 * have one destination. `wanted`, the destination in the source, tells them apart. */
static uint32_t new_destination(const struct splice *splice, uint32_t old, uint32_t wanted)
{
    uint32_t at = splice->entry[old];
    if (wanted == NO_INSN || splice->original.program.stated_blocks.count)
        return at;
    for (; at < splice->moved[old]; at++) {
        const struct fence_place *place = &splice->placements[splice->origins[at]];
        if (wanted <= place->fence)
            break;
    }
    return at;
}

static void move_indices(const struct splice *splice, struct reading *reading,
                         const struct matching *matching)
{
    struct program *program = &reading->program;
    const uint32_t *entry = splice->entry, *moved = splice->moved;
    for (uint32_t index = 0; index < splice->original.program.insns.count; index++) {
        struct insn *insn = &program->insns.items[moved[index]];
        if (has_destination(insn) && insn->destination != NO_INSN)
            insn->destination =
                new_destination(splice, insn->destination, source_destination(matching, index));
    }
    struct function *functions =
        ARENA_NEW(program->arena, struct function, program->functions.count);
    program->functions.items = /* The original needs its own to find a place. */
        memcpy(functions, program->functions.items, program->functions.count * sizeof *functions);
    program->functions.capacity = program->functions.count;
    FOR_EACH(struct function, function, &program->functions) {
        function->first = entry[function->first];
        function->end = entry[function->end];
    }
    FOR_EACH(struct stated_block, block, &program->stated_blocks) {
        block->first = entry[block->first];
        block->end = entry[block->end];
    }
    FOR_EACH(uint32_t, successor, &program->stated_successors)
        *successor = entry[*successor];
    reference_list *lists[] = {&program->references, &program->stray_references,
                               &program->pointed_functions};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        FOR_EACH(struct code_reference, reference, lists[i])
            reference->insn = entry[reference->insn];
    FOR_EACH(struct padding, padding, &reading->paddings)
        padding->insn = entry[padding->insn];
    FOR_EACH(struct allowance, allowance, &reading->allowances) {
        allowance->first = entry[allowance->first];
        allowance->end = entry[allowance->end];
    }
}

void splice_intent(const struct matching *matching, const struct reading *source,
                   struct reading *reading)
{
    struct arena *arena = matching->arena;
    uint32_t count = reading->program.insns.count, total = count + matching->placements.count;
    struct splice *splice = ARENA_NEW(arena, struct splice, 1);
    *splice = (struct splice){.original = *reading,
                              .source = source,
                              .placements = matching->placements.items,
                              .placement_count = matching->placements.count,
                              .moved = ARENA_NEW(arena, uint32_t, count + 1),
                              .entry = ARENA_NEW(arena, uint32_t, count + 1),
                              .origins = ARENA_NEW(arena, uint32_t, total + 1),
                              .is_carried = ARENA_NEW(arena, uint64_t, total / 64 + 1)};
    merge_instructions(splice, &reading->program, matching->source_of);
    move_indices(splice, reading, matching);
    reading->source_map = splice;
    reading->locate = locate;
    reading->first_uses = reading->first_uses ? first_uses : NULL;
    reading->edit = reading->edit ? edit : NULL;
}
