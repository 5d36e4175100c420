/* Every place in a diagnostic becomes a mark. The marks are sorted into snippets, one to a file,
 * and the fix is then shown as a difference from the lines that they quote. */
#include "protocol/terminal/terminal.h"

#include "protocol/terminal/page.h"

static void put_underline(struct page *page, const struct mark *mark)
{
    const char *code = mark->excerpt.data;
    size_t indent = paint_width((struct span){code, mark->start});
    size_t width = paint_width((struct span){code + mark->start, mark->end - mark->start});
    text_buffer line = {0};
    for (size_t i = 0; i < width || !i; i++)
        text_append(&page->arena, &line, span_of(mark->primary ? "^" : "-"));
    if (*mark->label)
        text_printf(&page->arena, &line, " %s", mark->label);
    if (!mark->primary && !mark_is_in_text(mark) && mark->line != UNKNOWN)
        text_printf(&page->arena, &line, " (%s)", mark_position_name(page, mark));

    page_put_gutter(page, "", STYLE_FRAME, "|");
    fprintf(page->terminal->stream, " %*s", (int)indent, "");
    page_put(page, mark->primary ? page->accent : STYLE_FRAME, line.items);
    page_end_line(page);
}

static void put_gap(struct page *page, const struct mark *above, const struct mark *below)
{
    if (below->line_before.length && below->line - above->line == 2) {
        page_put_code(page, page_row_name(page, below->line - 1, false), STYLE_PLAIN,
                      below->line_before);
    } else {
        page_put(page, STYLE_FRAME, "...");
        page_end_line(page);
    }
}

/* Returns whether anything was quoted. */
static bool put_snippets(struct page *page)
{
    const struct mark *last = NULL;
    FOR_EACH(const struct mark, mark, &page->marks) {
        if (!mark->excerpt.length)
            continue;
        bool opens = !last || last->snippet != mark->snippet;
        if (opens)
            page_put_rule(page);
        if (opens && mark->snippet) {
            page_put_arrow(page, ":::", mark);
            page_put_rule(page);
        }
        if (!opens && mark_row(mark) - (last->size > 0 ? last->size : 1) > mark_row(last))
            put_gap(page, last, mark);
        if (opens || mark_row(mark) != mark_row(last) || !span_equals(mark->excerpt, last->excerpt))
            page_put_code(page, mark_row_name(page, mark, 0), STYLE_PLAIN, mark->excerpt);
        put_underline(page, mark);
        last = mark;
    }
    return last != NULL;
}

static void put_targets(struct page *page, const json_t *targets)
{
    text_buffer names = {0};
    for (size_t i = 0; i < json_array_size(targets); i++) {
        text_append(&page->arena, &names, span_of(i ? ", " : ""));
        text_append(&page->arena, &names, json_span(json_array_get(targets, i)));
    }
    if (names.count)
        page_put_aside(page, json_array_size(targets) > 1 ? "targets" : "target", names.items);
}

static void put_notes(struct page *page, const json_t *notes)
{
    FOR_EACH(const struct mark, mark, &page->marks) {
        if (!mark->excerpt.length && !mark->primary)
            page_put_aside(
                page, "note",
                arena_printf(&page->arena, "%s: %s", mark_place_name(page, mark), mark->label));
    }
    for (size_t i = 0; i < json_array_size(notes); i++) {
        const char *note = json_string_value(json_array_get(notes, i));
        page_put_aside(page, "note", note ? note : "");
    }
}

/* In a binary, an offset means nothing without its code object. */
static void put_code_object(struct page *page, const json_t *diagnostic)
{
    const char *function = json_member_text(diagnostic, "function"),
               *target = json_member_text(diagnostic, "target");
    json_int_t bundle = number_or_unknown(diagnostic, "bundle");
    text_buffer text = {0};
    if (*function && number_or_unknown(diagnostic, "offset") != UNKNOWN)
        text_printf(&page->arena, &text, "`%s`", function);
    if (*target && !json_object_get(diagnostic, "targets"))
        text_printf(&page->arena, &text, "%s%s", text.count ? " for " : "the code object for ",
                    target);
    if (bundle != UNKNOWN)
        text_printf(&page->arena, &text, "%sbundle %lld", text.count ? ", " : "", bundle);
    if (text.count)
        page_put_aside(page, "in", text.items);
}

static enum style accent_of(const char *severity)
{
    if (!strcmp(severity, "error"))
        return STYLE_ERROR;
    return !strcmp(severity, "warning") ? STYLE_WARNING : STYLE_NOTE;
}

static void put_diagnostic(void *data)
{
    struct page *page = data;
    const json_t *diagnostic = page->diagnostic;
    const char *rule = json_member_text(diagnostic, "rule");
    const char *severity = json_member_text(diagnostic, "severity");
    const json_t *related = json_object_get(diagnostic, "related");
    const json_t *fix = json_object_get(diagnostic, "fix");
    const json_t *witness = json_object_get(diagnostic, "witness");

    page->accent = accent_of(severity);
    page_add_place(page, diagnostic, json_member_text(diagnostic, "label"));
    for (size_t i = 0; i < json_array_size(related); i++) {
        const json_t *place = json_array_get(related, i);
        page_add_place(page, place, json_member_text(place, "message"));
    }
    page_fit_gutter(page, json_object_get(fix, "edits"));

    page_put(page, page->accent, arena_printf(&page->arena, "%s[%s]", severity, rule));
    page_put(page, STYLE_STRONG, ": ");
    paint(page->terminal, STYLE_STRONG, json_span(json_object_get(diagnostic, "message")));
    page_end_line(page);
    page_put_arrow(page, "-->", page->marks.items);

    page_sort_marks(page);
    if (put_snippets(page))
        page_put_rule(page);
    if (witness)
        page_put_witness(page, witness);
    put_targets(page, json_object_get(diagnostic, "targets"));
    put_code_object(page, diagnostic);
    put_notes(page, json_object_get(diagnostic, "notes"));
    if (fix)
        page_put_fix(page, fix);
    const char *kind;
    json_t *aside;
    json_object_foreach(json_object_get(diagnostic, "asides"), kind, aside)
        page_put_aside(page, kind, json_is_string(aside) ? json_string_value(aside) : "");
    page_put_aside(page, "more", arena_printf(&page->arena, "wavelint explain %s", rule));
    page_end_line(page);
}

bool terminal_print(const struct terminal *terminal, const json_t *diagnostic)
{
    struct guard guard = {0};
    struct page page = {
        .terminal = terminal, .diagnostic = diagnostic, .arena.guard = &guard, .gutter = 1};
    enum stop stop = guard_run(&guard, put_diagnostic, &page);
    arena_free(&page.arena);
    return !stop;
}
