/* Every place in a diagnostic becomes a mark. The marks are sorted into snippets, one to a file,
 * and the fix is then shown as a difference from the lines that they quote. */
#include "protocol/terminal.h"

#include <stdlib.h>

#include "protocol/json_io.h"

enum {
    UNKNOWN = -1
};

struct mark {
    const char *file; /* Empty when unknown, as `label` may be. */
    json_int_t line, column, index;
    json_int_t offset, size; /* In machine code. */
    const char *binary;
    struct span excerpt, line_before;
    size_t start, end;
    const char *label;
    bool primary;
    uint32_t snippet, order;
};

struct page {
    const struct terminal *terminal;
    struct arena arena;
    enum style accent;
    int gutter;
    VECTOR(struct mark) marks;
};

static const char *string_at(const json_t *object, const char *key)
{
    const char *string = json_string_value(json_object_get(object, key));
    return string ? string : "";
}

static json_int_t number_at(const json_t *object, const char *key)
{
    const json_t *number = json_object_get(object, key);
    return json_is_integer(number) ? json_integer_value(number) : UNKNOWN;
}

static size_t offset_at(const json_t *object, const char *key, size_t least, size_t most)
{
    json_int_t offset = number_at(object, key);
    if (offset < (json_int_t)least)
        return least;
    return offset > (json_int_t)most ? most : (size_t)offset;
}

static struct mark read_mark(const json_t *place, const char *label)
{
    const json_t *excerpt = json_object_get(place, "excerpt");
    struct mark mark = {
        .file = string_at(place, "file"),
        .line = number_at(place, "line"),
        .column = number_at(place, "column"),
        .index = number_at(place, "index"),
        .offset = number_at(place, "offset"),
        .size = number_at(place, "size"),
        .binary = string_at(place, "binary"),
        .excerpt = json_span(json_object_get(excerpt, "text")),
        .line_before = json_span(json_object_get(place, "line_before")),
        .label = label,
    };
    mark.start = offset_at(excerpt, "start", 0, mark.excerpt.length);
    mark.end = offset_at(excerpt, "end", mark.start, mark.excerpt.length);
    return mark;
}

/* The number beside the quoted line. */
static json_int_t row_of(const struct mark *mark)
{
    if (mark->offset != UNKNOWN)
        return mark->offset;
    return mark->index != UNKNOWN ? mark->index : mark->line;
}

static bool is_in_text(const struct mark *mark)
{
    return mark->index == UNKNOWN && mark->offset == UNKNOWN;
}

/* A stream or a code object is one snippet, whatever source files its instructions name. */
static bool share_snippet(const struct mark *a, const struct mark *b)
{
    if (!is_in_text(a) || !is_in_text(b))
        return !is_in_text(a) && !is_in_text(b);
    return !strcmp(a->file, b->file);
}

static bool same_text(struct span a, struct span b)
{
    return a.length == b.length && (!a.length || !memcmp(a.data, b.data, a.length));
}

static void add_mark(struct page *page, struct mark mark)
{
    mark.snippet = mark.order = page->marks.count;
    mark.primary = !page->marks.count;
    FOR_EACH(const struct mark, other, &page->marks) {
        if (!share_snippet(&mark, other))
            continue;
        if (row_of(&mark) == row_of(other) && mark.start == other->start &&
            !strcmp(mark.label, other->label))
            return;
        mark.snippet = other->snippet;
    }
    *VECTOR_PUSH(&page->arena, &page->marks) = mark;
}

static void add_place(struct page *page, const json_t *place, const char *label)
{
    add_mark(page, read_mark(place, label));
    const json_t *expansions = json_object_get(place, "expansions");
    for (size_t i = 0; i < json_array_size(expansions); i++) {
        const json_t *call = json_array_get(expansions, i);
        add_mark(page, read_mark(call, arena_printf(&page->arena, "in this expansion of `%s`",
                                                    string_at(call, "macro"))));
    }
}

static int compare_marks(const void *left, const void *right)
{
    const struct mark *a = left;
    const struct mark *b = right;
    if (a->snippet != b->snippet)
        return a->snippet < b->snippet ? -1 : 1;
    if (row_of(a) != row_of(b))
        return row_of(a) < row_of(b) ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

static void put(const struct page *page, enum style style, const char *text)
{
    paint(page->terminal, style, span_of(text));
}

static void end_line(const struct page *page)
{
    fputc('\n', page->terminal->stream);
}

/* An index is told from a line number by a `#`. */
static const char *row_name(struct page *page, json_int_t row, bool in_stream)
{
    return row == UNKNOWN ? "" : arena_printf(&page->arena, "%s%lld", in_stream ? "#" : "", row);
}

static const char *mark_row_name(struct page *page, const struct mark *mark, json_int_t more_rows)
{
    if (mark->offset != UNKNOWN)
        return arena_printf(&page->arena, "0x%llx", (unsigned long long)mark->offset);
    return row_name(page, row_of(mark) + more_rows, mark->index != UNKNOWN);
}

static void put_gutter(struct page *page, const char *row, enum style style, const char *sign)
{
    put(page, style, arena_printf(&page->arena, "%*s %s", page->gutter, row, sign));
}

static void put_rule(struct page *page)
{
    put_gutter(page, "", STYLE_FRAME, "|");
    end_line(page);
}

static void put_code(struct page *page, const char *row, enum style style, struct span code)
{
    if (style == STYLE_PLAIN)
        put_gutter(page, row, STYLE_FRAME, "|");
    else
        put_gutter(page, row, style, style == STYLE_ADDED ? "+" : "-");
    put(page, STYLE_PLAIN, " ");
    paint(page->terminal, style, code);
    end_line(page);
}

static void put_aside(struct page *page, const char *kind, const char *text)
{
    put_gutter(page, "", STYLE_FRAME, "= ");
    put(page, STYLE_STRONG, kind);
    put(page, STYLE_PLAIN, ": ");
    put(page, STYLE_PLAIN, text);
    end_line(page);
}

static const char *position_name(struct page *page, const struct mark *mark)
{
    text_buffer name = {0};
    text_append(&page->arena, &name, span_of(mark->file));
    if (mark->line != UNKNOWN)
        text_printf(&page->arena, &name, "%s%lld", name.count ? ":" : "line ", mark->line);
    if (mark->line != UNKNOWN && mark->column != UNKNOWN)
        text_printf(&page->arena, &name, ":%lld", mark->column);
    return name.items;
}

static const char *place_name(struct page *page, const struct mark *mark)
{
    const char *position = position_name(page, mark);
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

static void put_arrow(struct page *page, const char *arrow, const struct mark *mark)
{
    const char *name = place_name(page, mark);
    if (!*name)
        return;
    put(page, STYLE_FRAME, arena_printf(&page->arena, "%*s%s ", page->gutter, "", arrow));
    put(page, STYLE_PLAIN, name);
    end_line(page);
}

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
    if (!mark->primary && !is_in_text(mark) && mark->line != UNKNOWN)
        text_printf(&page->arena, &line, " (%s)", position_name(page, mark));

    put_gutter(page, "", STYLE_FRAME, "|");
    fprintf(page->terminal->stream, " %*s", (int)indent, "");
    put(page, mark->primary ? page->accent : STYLE_FRAME, line.items);
    end_line(page);
}

static void put_gap(struct page *page, const struct mark *above, const struct mark *below)
{
    if (below->line_before.length && below->line - above->line == 2) {
        put_code(page, row_name(page, below->line - 1, false), STYLE_PLAIN, below->line_before);
    } else {
        put(page, STYLE_FRAME, "...");
        end_line(page);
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
            put_rule(page);
        if (opens && mark->snippet) {
            put_arrow(page, ":::", mark);
            put_rule(page);
        }
        if (!opens && row_of(mark) - (last->size > 0 ? last->size : 1) > row_of(last))
            put_gap(page, last, mark);
        if (opens || row_of(mark) != row_of(last) || !same_text(mark->excerpt, last->excerpt))
            put_code(page, mark_row_name(page, mark, 0), STYLE_PLAIN, mark->excerpt);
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
        put_aside(page, json_array_size(targets) > 1 ? "targets" : "target", names.items);
}

static void put_notes(struct page *page, const json_t *notes)
{
    FOR_EACH(const struct mark, mark, &page->marks) {
        if (!mark->excerpt.length && !mark->primary)
            put_aside(page, "note",
                      arena_printf(&page->arena, "%s: %s", place_name(page, mark), mark->label));
    }
    for (size_t i = 0; i < json_array_size(notes); i++) {
        const char *note = json_string_value(json_array_get(notes, i));
        put_aside(page, "note", note ? note : "");
    }
}

/* The line that an edit starts in; NULL unless a mark quotes all of it. */
static const char *quoted_line(struct page *page, const struct mark *edit)
{
    FOR_EACH(const struct mark, mark, &page->marks) {
        if (!mark->excerpt.length || !share_snippet(mark, edit) || row_of(mark) != row_of(edit))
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
        while ((*line & 0xC0) == 0x80);
    }
    return line;
}

/* What takes the place of the line `old`. */
static const char *edited_line(struct page *page, const json_t *edit, const char *old)
{
    const char *text = string_at(edit, "text");
    if (!old || !strcmp(string_at(edit, "action"), "replace"))
        return text;
    if (number_at(edit, "index") != UNKNOWN)
        return arena_printf(&page->arena, "%s\n%s", text, old);
    bool one_line = number_at(edit, "end_line") == number_at(edit, "line");
    return arena_printf(&page->arena, "%.*s%s%s",
                        (int)(at_column(old, number_at(edit, "column")) - old), old, text,
                        one_line ? at_column(old, number_at(edit, "end_column")) : "");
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
    struct mark where = read_mark(edit, "");
    bool in_stream = where.index != UNKNOWN;
    const char *old = json_string_value(json_object_get(edit, "old_line"));
    if (!old)
        old = quoted_line(page, &where);
    const char *text = edited_line(page, edit, old);
    json_int_t row = row_of(&where);

    if (page->marks.count && !share_snippet(&where, page->marks.items))
        put_arrow(page, ":::", &where);
    if (old && !has_line(text, old))
        put_code(page, row_name(page, row, in_stream), STYLE_REMOVED, span_of(old));
    for (; *text; row++) {
        struct span line = take_line(&text);
        if (line.length)
            put_code(page, row_name(page, row, in_stream),
                     old && span_is(line, old) ? STYLE_PLAIN : STYLE_ADDED, line);
    }
}

static void put_fix(struct page *page, const json_t *fix)
{
    put(page, STYLE_NOTE, "help");
    put(page, STYLE_PLAIN, ": ");
    put(page, STYLE_PLAIN, string_at(fix, "description"));
    end_line(page);
    const json_t *edits = json_object_get(fix, "edits");
    for (size_t i = 0; i < json_array_size(edits); i++) {
        put_rule(page);
        put_edit(page, json_array_get(edits, i));
    }
    if (json_array_size(edits))
        put_rule(page);
    if (json_object_get(fix, "declined"))
        put_aside(page, "no edit", string_at(fix, "declined"));
}

static void widen_gutter(struct page *page, const struct mark *mark, json_int_t more_rows)
{
    int width = (int)strlen(mark_row_name(page, mark, more_rows));
    if (width > page->gutter)
        page->gutter = width;
}

static void fit_gutter(struct page *page, const json_t *edits)
{
    FOR_EACH(const struct mark, mark, &page->marks)
        widen_gutter(page, mark, 0);
    for (size_t i = 0; i < json_array_size(edits); i++) {
        const json_t *edit = json_array_get(edits, i);
        json_int_t lines = 0;
        for (const char *text = string_at(edit, "text"); *text; take_line(&text))
            lines++;
        struct mark where = read_mark(edit, "");
        widen_gutter(page, &where, lines);
    }
}

/* In a binary, an offset means nothing without its code object. */
static void put_code_object(struct page *page, const json_t *diagnostic)
{
    const char *function = string_at(diagnostic, "function"),
               *target = string_at(diagnostic, "target");
    json_int_t bundle = number_at(diagnostic, "bundle");
    text_buffer text = {0};
    if (*function && number_at(diagnostic, "offset") != UNKNOWN)
        text_printf(&page->arena, &text, "`%s`", function);
    if (*target && !json_object_get(diagnostic, "targets"))
        text_printf(&page->arena, &text, "%s%s", text.count ? " for " : "the code object for ",
                    target);
    if (bundle != UNKNOWN)
        text_printf(&page->arena, &text, "%sbundle %lld", text.count ? ", " : "", bundle);
    if (text.count)
        put_aside(page, "in", text.items);
}

static enum style accent_of(const char *severity)
{
    if (!strcmp(severity, "error"))
        return STYLE_ERROR;
    return !strcmp(severity, "warning") ? STYLE_WARNING : STYLE_NOTE;
}

void terminal_print(const struct terminal *terminal, const json_t *diagnostic)
{
    const char *rule = string_at(diagnostic, "rule");
    const char *severity = string_at(diagnostic, "severity");
    const json_t *related = json_object_get(diagnostic, "related");
    const json_t *fix = json_object_get(diagnostic, "fix");

    struct page page = {.terminal = terminal, .accent = accent_of(severity), .gutter = 1};
    add_place(&page, diagnostic, string_at(diagnostic, "label"));
    for (size_t i = 0; i < json_array_size(related); i++) {
        const json_t *place = json_array_get(related, i);
        add_place(&page, place, string_at(place, "message"));
    }
    fit_gutter(&page, json_object_get(fix, "edits"));

    put(&page, page.accent, arena_printf(&page.arena, "%s[%s]", severity, rule));
    put(&page, STYLE_STRONG, ": ");
    paint(terminal, STYLE_STRONG, json_span(json_object_get(diagnostic, "message")));
    end_line(&page);
    put_arrow(&page, "-->", page.marks.items);

    qsort(page.marks.items, page.marks.count, sizeof(struct mark), compare_marks);
    if (put_snippets(&page))
        put_rule(&page);
    put_targets(&page, json_object_get(diagnostic, "targets"));
    put_code_object(&page, diagnostic);
    put_notes(&page, json_object_get(diagnostic, "notes"));
    if (fix)
        put_fix(&page, fix);
    put_aside(&page, "more", arena_printf(&page.arena, "wavelint explain %s", rule));
    end_line(&page);
    arena_free(&page.arena);
}
