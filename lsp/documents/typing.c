#include "lsp/documents/typing.h"

static bool same_line(const struct text *a, uint32_t in_a, const struct text *b, uint32_t in_b)
{
    struct span one = text_span(a, text_line(a, in_a)), other = text_span(b, text_line(b, in_b));
    return span_equals(one, other);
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

bool typing_find(const struct text *before, const struct text *after, struct typing *typing)
{
    uint32_t first = 0, old_end = before->line_starts.count, new_end = after->line_starts.count;
    while (first < old_end && first < new_end && same_line(before, first, after, first))
        first++;
    while (first < old_end && first < new_end &&
           same_line(before, old_end - 1, after, new_end - 1)) {
        old_end--;
        new_end--;
    }
    uint32_t old_line;
    if (!only_filled_line(before, first, old_end, &old_line) ||
        !only_filled_line(after, first, new_end, &typing->line))
        return false;
    typing->earlier =
        old_line == NO_LINE ? span_of("") : text_span(before, text_line(before, old_line));
    return true;
}
