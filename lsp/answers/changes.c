#include "lsp/answers/changes.h"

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

/* Whether the offset is within a character or a CRLF, where no position can be. */
static bool is_inside(struct span lines, size_t at)
{
    return at && at < lines.length &&
           (continues_code_point(lines.data[at]) || !memcmp(lines.data + at - 1, "\r\n", 2));
}

/* What stays of a line is not sent back, since it may hold stand-ins for the editor's own text. */
static struct change narrowed(const struct text *text, struct change change)
{
    struct span old = text_span(text, change.old), new = change.new;
    size_t most = old.length < new.length ? old.length : new.length, head = 0, tail = 0;
    while (head < most && old.data[head] == new.data[head])
        head++;
    while (head && (is_inside(old, head) || is_inside(new, head)))
        head--;
    while (head + tail < most && old.data[old.length - 1 - tail] == new.data[new.length - 1 - tail])
        tail++;
    while (tail && (is_inside(old, old.length - tail) || is_inside(new, new.length - tail)))
        tail--;
    return (struct change){{change.old.start + (uint32_t)head, change.old.end - (uint32_t)tail},
                           {new.data + head, new.length - head - tail}};
}

change_list changes_between(struct arena *arena, const struct text *old, const struct text *new)
{
    change_list changes = {0};
    struct cursor from = {old, 0}, to = {new, 0};
    while (from.line < old->line_starts.count || to.line < new->line_starts.count) {
        uint32_t removed, added;
        find_agreement(from, to, &removed, &added);
        if (removed || added)
            *VECTOR_PUSH(arena, &changes) =
                narrowed(old, (struct change){lines_from(from, 0, removed),
                                              text_span(new, lines_from(to, 0, added))});
        from.line += removed + 1;
        to.line += added + 1;
    }
    return changes;
}
