#include "engine/listing.h"

#include <stdlib.h>

enum {
    AROUND = 4, /* Instructions on each side of the finding and of its cause. */
    MAX_LISTED_RELATED = 5,
};

struct window {
    uint32_t first, end;
};

static int compare_windows(const void *left, const void *right)
{
    return compare_unsigned(((const struct window *)left)->first,
                            ((const struct window *)right)->first);
}

static struct window window_around(const struct program *program, uint32_t insn, uint32_t reach)
{
    const struct function *function = program_function_of(program, insn);
    return (struct window){insn - min_unsigned(reach, insn - function->first),
                           min_unsigned(insn + reach + 1, function->end)};
}

static const struct mention *mention_at(const struct finding *finding, uint32_t mark)
{
    return mark ? &finding->related.items[mark - 1] : &finding->at;
}

void add_listing(struct arena *arena, const struct reading *reading, const struct finding *finding,
                 struct diagnostic *diagnostic)
{
    struct window windows[1 + MAX_LISTED_RELATED];
    uint32_t count = 1 + min_unsigned(finding->related.count, MAX_LISTED_RELATED);
    for (uint32_t mark = 0; mark < count; mark++)
        windows[mark] = window_around(&reading->program, mention_at(finding, mark)->insn,
                                      mark < 2 ? AROUND : 0);
    qsort(windows, count, sizeof *windows, compare_windows);
    uint32_t next = windows[0].first;
    for (const struct window *window = windows; window != windows + count; window++) {
        for (uint32_t index = max_unsigned(next, window->first); index < window->end; index++) {
            uint32_t mark = 0;
            while (mark < count && mention_at(finding, mark)->insn != index)
                mark++;
            unsigned position = mark < count ? mention_at(finding, mark)->position : POSITION_NONE;
            *VECTOR_PUSH(arena, &diagnostic->listing) =
                (struct listed_insn){reading->locate(reading, index, position), index - next,
                                     mark < count ? mark : NO_INDEX};
            next = index + 1;
        }
    }
}
