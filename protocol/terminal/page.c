/* The kinds of line on a page, and the names of places. */
#include "protocol/terminal/page.h"

void page_put(const struct page *page, enum style style, const char *text)
{
    paint(page->terminal, style, span_of(text));
}

void page_end_line(const struct page *page)
{
    fputc('\n', page->terminal->stream);
}

const char *page_row_name(struct page *page, json_int_t row, bool in_stream)
{
    return row == UNKNOWN ? "" : arena_printf(&page->arena, "%s%lld", in_stream ? "#" : "", row);
}

const char *mark_row_name(struct page *page, const struct mark *mark, json_int_t more_rows)
{
    if (mark->offset != UNKNOWN)
        return arena_printf(&page->arena, "0x%llx", (unsigned long long)mark->offset);
    return page_row_name(page, mark_row(mark) + more_rows, mark->index != UNKNOWN);
}

void page_put_gutter(struct page *page, const char *row, enum style style, const char *sign)
{
    page_put(page, style, arena_printf(&page->arena, "%*s %s", page->gutter, row, sign));
}

void page_put_rule(struct page *page)
{
    page_put_gutter(page, "", STYLE_FRAME, "|");
    page_end_line(page);
}

void page_put_code(struct page *page, const char *row, enum style style, struct span code)
{
    if (style == STYLE_PLAIN)
        page_put_gutter(page, row, STYLE_FRAME, "|");
    else
        page_put_gutter(page, row, style, style == STYLE_ADDED ? "+" : "-");
    page_put(page, STYLE_PLAIN, " ");
    paint(page->terminal, style, code);
    page_end_line(page);
}

void page_put_aside(struct page *page, const char *kind, const char *text)
{
    page_put_gutter(page, "", STYLE_FRAME, "= ");
    page_put(page, STYLE_STRONG, kind);
    page_put(page, STYLE_PLAIN, ": ");
    page_put(page, STYLE_PLAIN, text);
    page_end_line(page);
}

const char *mark_position_name(struct page *page, const struct mark *mark)
{
    text_buffer name = {0};
    text_append(&page->arena, &name, span_of(mark->file));
    if (mark->line != UNKNOWN)
        text_printf(&page->arena, &name, "%s%lld", name.count ? ":" : "line ", mark->line);
    if (mark->line != UNKNOWN && mark->column != UNKNOWN)
        text_printf(&page->arena, &name, ":%lld", mark->column);
    return name.items;
}

const char *mark_place_name(struct page *page, const struct mark *mark)
{
    const char *position = mark_position_name(page, mark);
    if (mark->offset != UNKNOWN && mark->line != UNKNOWN)
        return arena_printf(&page->arena, "%s, %s%s%s", position, mark->binary,
                            *mark->binary ? " at " : "", mark_row_name(page, mark, 0));
    if (mark->offset != UNKNOWN)
        return arena_printf(&page->arena, "%s%s%s", position, *position ? " at " : "",
                            mark_row_name(page, mark, 0));
    if (mark->index == UNKNOWN)
        return position;
    return arena_printf(&page->arena, "%s%sinstruction #%lld", position, *position ? ", " : "",
                        mark->index);
}

void page_put_arrow(struct page *page, const char *arrow, const struct mark *mark)
{
    const char *name = mark_place_name(page, mark);
    if (!*name)
        return;
    page_put(page, STYLE_FRAME, arena_printf(&page->arena, "%*s%s ", page->gutter, "", arrow));
    page_put(page, STYLE_PLAIN, name);
    page_end_line(page);
}
