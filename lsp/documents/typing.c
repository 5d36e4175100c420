#include "lsp/documents/typing.h"

#include "base/bits.h"

enum {
    LONG_STRIDE = 256, /* Lines compared at once, since this runs at every keystroke. */
};

static struct span lines_from(const struct text *text, uint32_t first, uint32_t count)
{
    return text_span(text, (struct extent){text_line(text, first).start,
                                           text_line(text, first + count - 1).end});
}

/* False if several of the lines hold something. */
static bool only_filled_line(const struct text *text, uint32_t first, uint32_t end, uint32_t *found)
{
    *found = NO_LINE;
    for (uint32_t line = first; line < end; line++) {
        struct extent extent = text_trimmed_line(text, line);
        if (extent.start == extent.end)
            continue;
        if (*found != NO_LINE)
            return false;
        *found = line;
    }
    return true;
}

struct changed_lines lines_changed(const struct text *before, const struct text *after)
{
    uint32_t first = 0, old_end = before->line_starts.count, new_end = after->line_starts.count;
    for (uint32_t stride = LONG_STRIDE; stride; stride /= LONG_STRIDE)
        while (first + stride <= min_unsigned(old_end, new_end) &&
               span_equals(lines_from(before, first, stride), lines_from(after, first, stride)))
            first += stride;
    for (uint32_t stride = LONG_STRIDE; stride; stride /= LONG_STRIDE) {
        while (first + stride <= min_unsigned(old_end, new_end) &&
               span_equals(lines_from(before, old_end - stride, stride),
                           lines_from(after, new_end - stride, stride))) {
            old_end -= stride;
            new_end -= stride;
        }
    }
    return (struct changed_lines){first, old_end, new_end};
}

bool typing_find(const struct text *before, const struct text *after, struct typing *typing)
{
    struct changed_lines changed = lines_changed(before, after);
    uint32_t old_line;
    if (!only_filled_line(before, changed.first, changed.old_end, &old_line) ||
        !only_filled_line(after, changed.first, changed.new_end, &typing->line))
        return false;
    typing->earlier =
        old_line == NO_LINE ? span_of("") : text_span(before, text_line(before, old_line));
    return true;
}
