#include "lsp/changes.h"

enum {
    MAX_CHANGED_LINES = 64 /* Past this, the rest of the text is one change. */
};

struct cursor {
    const struct text *text;
    uint32_t line;
};

static struct extent lines_from(struct cursor cursor, uint32_t skipped, uint32_t count)
{
    const struct text *text = cursor.text;
    uint32_t first = cursor.line + skipped, end = first + count, lines = text->line_starts.count;
    return (struct extent){first < lines ? text->line_starts.items[first] : text->bytes.count,
                           end < lines ? text->line_starts.items[end] : text->bytes.count};
}

static bool agree(struct cursor old, uint32_t removed, struct cursor new, uint32_t added)
{
    struct span a = text_span(old.text, lines_from(old, removed, 1));
    struct span b = text_span(new.text, lines_from(new, added, 1));
    return span_equals(a, b);
}

/* The fewest lines to pass over before the texts agree again. Past their ends they do. */
static void find_agreement(struct cursor old, struct cursor new, uint32_t *removed, uint32_t *added)
{
    for (uint32_t sum = 0; sum <= MAX_CHANGED_LINES; sum++) {
        for (*removed = 0; *removed <= sum; ++*removed) {
            *added = sum - *removed;
            if (agree(old, *removed, new, *added))
                return;
        }
    }
    *removed = old.text->line_starts.count;
    *added = new.text->line_starts.count;
}

change_list changes_between(struct arena *arena, const struct text *old, const struct text *new)
{
    change_list changes = {0};
    struct cursor from = {old, 0}, to = {new, 0};
    while (from.line < old->line_starts.count || to.line < new->line_starts.count) {
        uint32_t removed, added;
        find_agreement(from, to, &removed, &added);
        if (removed || added)
            *VECTOR_PUSH(arena, &changes) = (struct change){
                lines_from(from, 0, removed), text_span(new, lines_from(to, 0, added))};
        from.line += removed + 1;
        to.line += added + 1;
    }
    return changes;
}
