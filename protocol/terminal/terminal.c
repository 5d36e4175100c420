/* Every place in a diagnostic becomes a mark. The marks are sorted into snippets, one to a file,
 * after those of the source language, and the fix is then shown as a difference from the lines that
 * they quote. */
#include "protocol/terminal/terminal.h"

#include "protocol/terminal/names.h"
#include "protocol/terminal/page.h"

enum {
    NAME_WIDTH = 120
};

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
    bool has_source = mark->frame || (!mark_is_in_text(mark) && mark->line != UNKNOWN);
    if (has_source && !mark->primary && !mark->is_quoted)
        text_printf(&page->arena, &line, " (%s)",
                    mark->frame ? frame_name(page, mark->frame) : mark_position_name(page, mark));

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

/* The first snippet is taken to have its arrow. Returns whether anything was quoted. */
static bool put_snippets(struct page *page, mark_list *marks)
{
    const struct mark *last = NULL;
    marks_sort(marks);
    FOR_EACH(const struct mark, mark, marks) {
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

/* The user's own lines come first, and the instructions after them. */
static void put_places(struct page *page)
{
    struct mark code = page->marks.items[0];
    bool leads_with_source = code.frame && (page->source_marks.count || mark_is_in_text(&code));
    if (leads_with_source) {
        struct mark source = mark_read(code.frame, "");
        page_put_arrow(page, "-->", &source);
        if (page->source_marks.count && !code.is_quoted)
            page_put_arrow(page, ":::", page->source_marks.items);
        if (put_snippets(page, &page->source_marks))
            page_put_rule(page);
    }
    if (leads_with_source && !mark_is_in_text(&code)) {
        code.file = code.binary;
        code.line = UNKNOWN;
    }
    page_put_arrow(page, leads_with_source ? ":::" : "-->", &code);
    if (put_snippets(page, &page->marks))
        page_put_rule(page);
    if (!leads_with_source && page->source_marks.count) {
        page_put_arrow(page, ":::", page->source_marks.items);
        put_snippets(page, &page->source_marks);
        page_put_rule(page);
    }
}

/* What is wrong with the input itself is told in its own spelling. */
static const char *for_people(struct page *page, const char *text)
{
    if (!text || !strncmp(json_member_text(page->diagnostic, "rule"), "input/", strlen("input/")))
        return text ? text : "";
    return with_readable_names(&page->arena, text, NAME_WIDTH);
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
        page_put_aside(page, "note", for_people(page, note));
    }
}

/* In a binary, an offset means nothing without its code object. In text, a mangled label is little
 * help. */
static void put_code_object(struct page *page, const json_t *diagnostic)
{
    const char *function = json_member_text(diagnostic, "function"),
               *target = json_member_text(diagnostic, "target");
    json_int_t bundle = number_or_unknown(diagnostic, "bundle");
    text_buffer text = {0};
    const char *name = readable_name(&page->arena, function, NAME_WIDTH);
    if (*function && (name != function || number_or_unknown(diagnostic, "offset") != UNKNOWN))
        text_printf(&page->arena, &text, "`%s`", name);
    if (*target && !json_object_get(diagnostic, "targets"))
        text_printf(&page->arena, &text, "%s%s", text.count ? " for " : "the code object for ",
                    target);
    if (bundle != UNKNOWN)
        text_printf(&page->arena, &text, "%sbundle %lld", text.count ? ", " : "", bundle);
    if (text.count)
        page_put_aside(page, "in", text.items);
    if (json_object_get(diagnostic, "member"))
        page_put_aside(page, "member", json_member_text(diagnostic, "member"));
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
    page_put(page, STYLE_STRONG, for_people(page, json_member_text(diagnostic, "message")));
    page_end_line(page);
    put_places(page);
    if (witness)
        page_put_witness(page, witness);
    put_targets(page, json_object_get(diagnostic, "targets"));
    put_code_object(page, diagnostic);
    page_put_origins(page);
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
