/* Where the instructions came from: the user's own lines, the calls that were inlined between those
 * and the instructions, and who wrote them. */
#include "base/name_table.h"
#include "protocol/reports/leading_frame.h"
#include "protocol/terminal/names.h"
#include "protocol/terminal/page.h"

enum {
    MAX_QUOTED_PLACES = 4,
    MAX_CHAIN_ROWS = 5,
    FUNCTION_WIDTH = 40,
};

static bool is_in_name(char character)
{
    return ascii_is_alphanumeric(character) || character == '_' || character & 0x80;
}

/* The name at the frame's column, or else all of its line. Triton's columns point at no token. */
static struct mark source_mark(const json_t *frame, const char *label)
{
    struct mark mark = mark_read(frame, label);
    struct span text = mark.excerpt = json_span(json_object_get(frame, "text"));
    const char *ending = strrchr(mark.file, '.');
    if (mark.column < 1 || (size_t)mark.column > text.length ||
        (ending && !strcmp(ending, ".py"))) {
        mark.start = text.length ? strspn(text.data, " \t") : 0;
        mark.end = text.length;
        return mark;
    }
    mark.start = mark.end = character_start(text, (size_t)mark.column - 1);
    while (mark.end < text.length &&
           (is_in_name(text.data[mark.end]) || !strncmp(text.data + mark.end, "::", 2)))
        mark.end += text.data[mark.end] == ':' ? 2 : 1;
    return mark;
}

void page_add_source(struct page *page, struct mark *code)
{
    if (!code->frame)
        return;
    struct mark mark = source_mark(code->frame, code->label);
    mark.primary = code->primary;
    code->is_quoted = mark.excerpt.length && page->source_marks.count < MAX_QUOTED_PLACES;
    if (code->is_quoted)
        marks_add(&page->arena, &page->source_marks, mark);
}

const char *frame_name(struct page *page, const json_t *frame)
{
    struct mark mark = mark_read(frame, "");
    return mark_position_name(page, &mark);
}

static const char *instruction_name(struct page *page, const json_t *place)
{
    struct mark mark = mark_read(place, "");
    return arena_printf(&page->arena, "%s%s", mark_is_in_text(&mark) ? "line " : "",
                        mark_row_name(page, &mark, 0));
}

/* A file's folder is given once. */
static const char *describe_frame(struct page *page, const json_t *frame, struct name_table *named)
{
    struct mark mark = mark_read(frame, "");
    const char *name = basename(mark.file), *function = json_member_text(frame, "function");
    const char **path = name_table_get(&page->arena, named, span_of(name), sizeof *path);
    bool is_known = *path && !strcmp(*path, mark.file);
    *path = mark.file;
    mark.file = is_known ? name : mark.file;
    const char *position = mark_position_name(page, &mark);
    return *function ? arena_printf(&page->arena, "%s in `%s`", position,
                                    readable_name(&page->arena, function, FUNCTION_WIDTH))
                     : position;
}

static void put_chain(struct page *page, const json_t *place, struct name_table *named)
{
    const json_t *frames = json_object_get(place, "source");
    size_t count = json_array_size(frames), skipped = 0;
    for (size_t i = 0; count > 1 && i < count; i++) {
        const json_t *frame = json_array_get(frames, i);
        if (count > MAX_CHAIN_ROWS && i > 1 && i + 1 < count && frame != leading_frame(place)) {
            skipped++;
            continue;
        }
        const char *words = describe_frame(page, frame, named);
        if (!i) {
            page_put_aside(page, instruction_name(page, place), words);
            continue;
        }
        fprintf(page->terminal->stream, "%*s", page->gutter + (int)strlen(" =   "), "");
        if (skipped)
            page_put(page, STYLE_PLAIN,
                     arena_printf(&page->arena, "through %zu more call%s, ", skipped,
                                  skipped > 1 ? "s" : ""));
        page_put(page, STYLE_PLAIN, arena_printf(&page->arena, "inlined at %s", words));
        page_end_line(page);
        skipped = 0;
    }
}

/* Machine code does not show its author, but its line in the source may. The compiler also gives
 * that line to what it puts around the statement. */
static bool is_at_asm(const json_t *place)
{
    struct mark mark = source_mark(json_array_get(json_object_get(place, "source"), 0), "");
    if (!mark.excerpt.length)
        return false;
    struct span word = {mark.excerpt.data + mark.start, mark.end - mark.start};
    return span_is(word, "asm") || span_is(word, "__asm") || span_is(word, "__asm__");
}

/* NULL if that is not known. */
static const char *author_of(const json_t *place)
{
    const char *author = json_member_text(place, "author");
    if (*author)
        return strcmp(author, "compiler") ? "inline asm" : "the compiler";
    return is_at_asm(place) ? "an inline asm statement" : NULL;
}

static void put_authors(struct page *page, const json_t *cause, const json_t *use)
{
    const char *first = author_of(cause), *second = author_of(use);
    const char *cause_name = instruction_name(page, cause), *use_name = instruction_name(page, use);
    const char *words;
    if (!first && !second)
        return;
    if (!first || !second || !strcmp(cause_name, use_name))
        words = arena_printf(&page->arena, "%s comes from %s", second ? use_name : cause_name,
                             second ? second : first);
    else if (!strcmp(first, second))
        words = arena_printf(&page->arena, "%s and %s come from %s", cause_name, use_name, first);
    else
        words = arena_printf(&page->arena, "%s comes from %s, %s from %s", cause_name, first,
                             use_name, second);
    page_put_aside(page, "origin", words);
}

void page_put_origins(struct page *page)
{
    const json_t *use = page->diagnostic;
    const json_t *cause = json_array_get(json_object_get(use, "related"), 0);
    struct name_table named = {0};
    put_chain(page, use, &named);
    if (!json_equal(json_object_get(cause, "source"), json_object_get(use, "source")))
        put_chain(page, cause, &named);
    put_authors(page, cause, use);
    if (json_object_get(use, "llvm_fault"))
        page_put_aside(page, "known fault", json_member_text(use, "llvm_fault"));
}
