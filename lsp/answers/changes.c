#include "lsp/answers/changes.h"

#include "base/line_diff.h"

static uint32_t line_start(const struct text *text, uint32_t line)
{
    return line < text->line_starts.count ? text->line_starts.items[line] : text->bytes.count;
}

static struct extent lines_between(const struct text *text, uint32_t first, uint32_t end)
{
    return (struct extent){line_start(text, first), line_start(text, end)};
}

static line_list lines_of(struct arena *arena, const struct text *text)
{
    line_list lines = {0};
    for (uint32_t i = 0; i < text->line_starts.count; i++)
        *VECTOR_PUSH(arena, &lines) = text_span(text, lines_between(text, i, i + 1));
    return lines;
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
    line_list before = lines_of(arena, old), after = lines_of(arena, new);
    line_changes lines = line_diff(arena, &before, &after);
    change_list changes = {0};
    FOR_EACH(const struct line_change, change, &lines) {
        struct span added = text_span(new, lines_between(new, change->new, change->new_end));
        *VECTOR_PUSH(arena, &changes) =
            narrowed(old, (struct change){lines_between(old, change->old, change->old_end), added});
    }
    return changes;
}
