#include "engine/reach.h"

#include "model/flow/blocks.h"

enum {
    FORWARD_BYTES = 4 * INT16_MAX,
    BACKWARD_BYTES = -4 * INT16_MIN,
    WORD_BYTES = 4,
    LONGEST_ADDED = 12, /* A cache instruction of gfx12. */
    MOST_BY_FIX = 256,  /* More than any fix adds. */
};

/* The places within a branch, and the bytes that it can still take. */
struct branch_span {
    uint32_t first, end;
    int64_t room;
};

static bool stretch_of(const struct program *program, uint32_t index, struct branch_span *stretch)
{
    const struct insn *insn = &program->insns.items[index];
    if (!has_destination(insn) || insn->destination == NO_INSN)
        return false;
    uint32_t to = insn->destination;
    int64_t distance = (int64_t)program->insns.items[to].address - (insn->address + insn->size);
    *stretch = to > index
                   ? (struct branch_span){2 * index + 2, 2 * to + 1, FORWARD_BYTES - distance}
                   : (struct branch_span){2 * to + 1, 2 * index + 2, BACKWARD_BYTES + distance};
    return stretch->room >= 0; /* Otherwise it does not assemble as it is. */
}

struct reach reach_open(struct arena *arena, const struct reading *reading, uint64_t fixes)
{
    const struct program *program = &reading->program;
    struct reach reach = {.reading = reading};
    uint64_t most = fixes * MOST_BY_FIX;
    FOR_EACH(const struct padding, padding, &reading->paddings)
        most += padding->alignment;
    struct branch_span stretch;
    for (uint32_t i = 0; !reach.growth && i < program->insns.count; i++)
        if (stretch_of(program, i, &stretch) && (uint64_t)stretch.room < most)
            reach.growth = ARENA_NEW(arena, uint32_t, 2 * (size_t)program->insns.count + 1);
    return reach;
}

static uint32_t place_of(const struct fix_step *step)
{
    return 2 * step->insn + (step->action == FIX_INSERT ? 1 : 2);
}

static bool is_one_word(const char *text)
{
    static const char *const starts[] = {"s_wait", "s_nop", "v_nop", "s_setprio"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (!strncmp(text, starts[i], strlen(starts[i])))
            return true;
    return false;
}

static uint32_t bytes_added(const struct fix_step *step)
{
    uint32_t bytes = 0;
    for (const char *line = step->text; *line && step->action != FIX_MODIFIER;) {
        if (line != step->text || step->action != FIX_REPLACE)
            bytes += is_one_word(line) ? WORD_BYTES : LONGEST_ADDED;
        line += strcspn(line, "\n");
        line += *line == '\n';
    }
    return bytes;
}

void reach_count(struct reach *reach, const struct fix_step *step)
{
    reach->growth[place_of(step)] += bytes_added(step);
}

/* For each place, the sum of what lies before it. */
static uint64_t *running_sums(struct arena *arena, const uint32_t *values, uint32_t count)
{
    uint64_t *sums = ARENA_NEW(arena, uint64_t, (size_t)count + 1);
    for (uint32_t i = 0; i < count; i++)
        sums[i + 1] = sums[i] + values[i];
    return sums;
}

/* An alignment may stand before a label or after it, and pads more or less with any code above. */
void reach_settle(struct arena *arena, struct reach *reach)
{
    const struct program *program = &reach->reading->program;
    uint32_t places = 2 * program->insns.count + 1;
    uint32_t *padded = ARENA_NEW(arena, uint32_t, places);
    FOR_EACH(const struct padding, padding, &reach->reading->paddings)
        padded[2 * (size_t)padding->insn] += padding->alignment - WORD_BYTES;
    const uint64_t *added = running_sums(arena, reach->growth, places);
    const uint64_t *paddings = running_sums(arena, padded, places);
    uint32_t *until = ARENA_NEW(arena, uint32_t, places);
    struct branch_span stretch;
    for (uint32_t i = 0; i < program->insns.count; i++) {
        if (!stretch_of(program, i, &stretch))
            continue;
        uint64_t padding = paddings[stretch.end] - paddings[stretch.first - 1];
        if (added[stretch.end] - added[stretch.first] + padding <= (uint64_t)stretch.room)
            continue;
        uint32_t first = padding ? 0 : stretch.first;
        until[first] = max_unsigned(until[first], stretch.end);
    }
    reach->full = ARENA_NEW(arena, uint64_t, WORDS_FOR(places));
    for (uint32_t place = 0, end = 0; place < places; place++) {
        end = max_unsigned(end, until[place]);
        if (place < end)
            bits_set(reach->full, place);
    }
    arena_spend(arena, places);
}

bool reach_bars(const struct reach *reach, const struct fix_step *step)
{
    return reach->full && bits_test(reach->full, place_of(step)) && bytes_added(step);
}
