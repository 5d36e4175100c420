/* Reads the places of a diagnostic into marks, and groups them into snippets. */
#include <stdlib.h>

#include "protocol/terminal/page.h"
#include "protocol/terminal/terminal.h"

json_int_t number_or_unknown(const json_t *object, const char *key)
{
    const json_t *number = json_object_get(object, key);
    return json_is_integer(number) ? json_integer_value(number) : UNKNOWN;
}

static size_t offset_at(const json_t *object, const char *key, size_t least, size_t most)
{
    json_int_t offset = number_or_unknown(object, key);
    if (offset < (json_int_t)least)
        return least;
    return offset > (json_int_t)most ? most : (size_t)offset;
}

struct mark mark_read(const json_t *place, const char *label)
{
    const json_t *excerpt = json_object_get(place, "excerpt");
    struct mark mark = {
        .file = json_member_text(place, "file"),
        .line = number_or_unknown(place, "line"),
        .column = number_or_unknown(place, "column"),
        .index = number_or_unknown(place, "index"),
        .offset = number_or_unknown(place, "offset"),
        .size = number_or_unknown(place, "size"),
        .binary = json_member_text(place, "binary"),
        .excerpt = json_span(json_object_get(excerpt, "text")),
        .line_before = json_span(json_object_get(place, "line_before")),
        .label = label,
        .frame = leading_frame(place),
    };
    if (mark.frame && !mark_is_in_text(&mark)) {
        mark.file = json_member_text(mark.frame, "file");
        mark.line = number_or_unknown(mark.frame, "line");
        mark.column = number_or_unknown(mark.frame, "column");
    }
    mark.start = offset_at(excerpt, "start", 0, mark.excerpt.length);
    mark.end = offset_at(excerpt, "end", mark.start, mark.excerpt.length);
    return mark;
}

json_int_t mark_row(const struct mark *mark)
{
    if (mark->offset != UNKNOWN)
        return mark->offset;
    return mark->index != UNKNOWN ? mark->index : mark->line;
}

bool mark_is_in_text(const struct mark *mark)
{
    return mark->index == UNKNOWN && mark->offset == UNKNOWN;
}

bool marks_share_snippet(const struct mark *a, const struct mark *b)
{
    if (!mark_is_in_text(a) || !mark_is_in_text(b))
        return !mark_is_in_text(a) && !mark_is_in_text(b);
    return !strcmp(a->file, b->file);
}

void marks_add(struct arena *arena, mark_list *marks, struct mark mark)
{
    mark.snippet = mark.order = marks->count;
    FOR_EACH(const struct mark, other, marks) {
        if (!marks_share_snippet(&mark, other))
            continue;
        if (mark_row(&mark) == mark_row(other) && mark.start == other->start &&
            !strcmp(mark.label, other->label))
            return;
        mark.snippet = other->snippet;
    }
    *VECTOR_PUSH(arena, marks) = mark;
}

void page_add_place(struct page *page, const json_t *place, const char *label)
{
    struct mark mark = mark_read(place, label);
    mark.primary = !page->marks.count;
    page_add_source(page, &mark);
    marks_add(&page->arena, &page->marks, mark);
    const json_t *expansions = json_object_get(place, "expansions");
    for (size_t i = 0; i < json_array_size(expansions); i++) {
        const json_t *call = json_array_get(expansions, i);
        marks_add(&page->arena, &page->marks,
                  mark_read(call, arena_printf(&page->arena, "in this expansion of `%s`",
                                               json_member_text(call, "macro"))));
    }
}

static int compare_marks(const void *left, const void *right)
{
    const struct mark *a = left;
    const struct mark *b = right;
    if (a->snippet != b->snippet)
        return a->snippet < b->snippet ? -1 : 1;
    if (mark_row(a) != mark_row(b))
        return mark_row(a) < mark_row(b) ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

void marks_sort(mark_list *marks)
{
    if (marks->count)
        qsort(marks->items, marks->count, sizeof(struct mark), compare_marks);
}
