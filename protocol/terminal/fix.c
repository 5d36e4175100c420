/* Shows a fix as a difference from the quoted lines. */
#include "protocol/terminal/page.h"

/* The line that an edit starts in; NULL unless a mark quotes all of it. */
static const char *quoted_line(struct page *page, const struct mark *edit)
{
    FOR_EACH(const struct mark, mark, &page->marks) {
        if (!mark->excerpt.length || !marks_share_snippet(mark, edit) ||
            mark_row(mark) != mark_row(edit))
            continue;
        const char *line = arena_string(&page->arena, mark->excerpt);
        const char *cut = strstr(line, "…");
        if (!cut || (cut != line && cut[strlen("…")]))
            return line;
    }
    return NULL;
}

static const char *at_column(const char *line, json_int_t column)
{
    for (; *line && column > 1; column--) {
        do
            line++;
        while (continues_code_point(*line));
    }
    return line;
}

/* What takes the place of the line `old`. */
static const char *edited_line(struct page *page, const json_t *edit, const char *old)
{
    const char *text = json_member_text(edit, "text");
    if (!old || !strcmp(json_member_text(edit, "action"), "replace"))
        return text;
    if (number_or_unknown(edit, "index") != UNKNOWN)
        return arena_printf(&page->arena, "%s\n%s", text, old);
    bool one_line = number_or_unknown(edit, "end_line") == number_or_unknown(edit, "line");
    return arena_printf(&page->arena, "%.*s%s%s",
                        (int)(at_column(old, number_or_unknown(edit, "column")) - old), old, text,
                        one_line ? at_column(old, number_or_unknown(edit, "end_column")) : "");
}

/* Takes the first line off the text. */
static struct span take_line(const char **text)
{
    struct span line = {*text, strcspn(*text, "\n")};
    *text += line.length + (line.data[line.length] == '\n');
    if (line.length && line.data[line.length - 1] == '\r')
        line.length--;
    return line;
}

static bool has_line(const char *text, const char *wanted)
{
    while (*text) {
        if (span_is(take_line(&text), wanted))
            return true;
    }
    return false;
}

static void put_edit(struct page *page, const json_t *edit)
{
    struct mark where = mark_read(edit, "");
    bool in_stream = where.index != UNKNOWN;
    const char *old = json_string_value(json_object_get(edit, "old_line"));
    if (!old)
        old = quoted_line(page, &where);
    const char *text = edited_line(page, edit, old);
    json_int_t row = mark_row(&where);

    if (page->marks.count && !marks_share_snippet(&where, page->marks.items))
        page_put_arrow(page, ":::", &where);
    if (old && !has_line(text, old))
        page_put_code(page, page_row_name(page, row, in_stream), STYLE_REMOVED, span_of(old));
    for (; *text; row++) {
        struct span line = take_line(&text);
        if (line.length)
            page_put_code(page, page_row_name(page, row, in_stream),
                          old && span_is(line, old) ? STYLE_PLAIN : STYLE_ADDED, line);
    }
}

void page_put_fix(struct page *page, const json_t *fix)
{
    page_put(page, STYLE_NOTE, "help");
    page_put(page, STYLE_PLAIN, ": ");
    page_put(page, STYLE_PLAIN, json_member_text(fix, "description"));
    page_end_line(page);
    const json_t *edits = json_object_get(fix, "edits");
    for (size_t i = 0; i < json_array_size(edits); i++) {
        page_put_rule(page);
        put_edit(page, json_array_get(edits, i));
    }
    if (json_array_size(edits))
        page_put_rule(page);
    if (json_object_get(fix, "declined"))
        page_put_aside(page, "no edit", json_member_text(fix, "declined"));
}

static void widen_gutter(struct page *page, const struct mark *mark, json_int_t more_rows)
{
    int width = (int)strlen(mark_row_name(page, mark, more_rows));
    if (width > page->gutter)
        page->gutter = width;
}

void page_fit_gutter(struct page *page, const json_t *edits)
{
    FOR_EACH(const struct mark, mark, &page->marks)
        widen_gutter(page, mark, 0);
    FOR_EACH(const struct mark, mark, &page->source_marks)
        widen_gutter(page, mark, 0);
    for (size_t i = 0; i < json_array_size(edits); i++) {
        const json_t *edit = json_array_get(edits, i);
        json_int_t lines = 0;
        for (const char *text = json_member_text(edit, "text"); *text; take_line(&text))
            lines++;
        struct mark where = mark_read(edit, "");
        widen_gutter(page, &where, lines);
    }
}
