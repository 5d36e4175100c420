#include "cli/output/context.h"

#include "protocol/json_io.h"

enum {
    LONGEST_LINE = 400
};

struct context_lines {
    struct arena *arena;
    const struct check_request *request;
    VECTOR(const char *) line_ends; /* As far as has been needed. */
};

/* Empty for the first line, which may have a byte order mark, and for one without an end. */
static struct span line_at(struct context_lines *source, json_int_t line)
{
    if (line < 2)
        return span_of("");
    struct span text = source->request->text;
    while (source->line_ends.count < line) {
        uint32_t known = source->line_ends.count;
        const char *start = known ? source->line_ends.items[known - 1] + 1 : text.data;
        const char *end = memchr(start, '\n', text.length - (size_t)(start - text.data));
        if (!end)
            return span_of("");
        *VECTOR_PUSH(source->arena, &source->line_ends) = end;
    }
    const char *start = source->line_ends.items[line - 2] + 1;
    const char *end = source->line_ends.items[line - 1];
    return (struct span){start, (size_t)(end - start) - (end[-1] == '\r')};
}

/* The diagnostic's own place, then the related ones; NULL past the last. */
static json_t *place_at(json_t *diagnostic, size_t index)
{
    return index ? json_array_get(json_object_get(diagnostic, "related"), index - 1) : diagnostic;
}

/* 0 for a place that is not in the source. */
static json_int_t line_of(const struct context_lines *source, const json_t *place)
{
    bool is_here = span_is(json_span(json_object_get(place, "file")), source->request->name);
    return is_here ? json_integer_value(json_object_get(place, "line")) : 0;
}

static bool has_place_on(const struct context_lines *source, json_t *diagnostic, json_int_t line)
{
    for (size_t i = 0; place_at(diagnostic, i); i++) {
        if (line_of(source, place_at(diagnostic, i)) == line)
            return true;
    }
    return false;
}

static void set_line(struct context_lines *source, json_t *object, const char *key, json_int_t line)
{
    struct span text = line_at(source, line);
    if (text.length && text.length <= LONGEST_LINE)
        json_object_set_new(object, key, json_text(text));
}

static void add_to_diagnostic(struct context_lines *source, json_t *diagnostic)
{
    json_t *place;
    for (size_t i = 0; (place = place_at(diagnostic, i)); i++) {
        json_int_t line = line_of(source, place);
        if (line > 2 && has_place_on(source, diagnostic, line - 2))
            set_line(source, place, "line_before", line - 1);
    }
    const json_t *edits = json_object_get(json_object_get(diagnostic, "fix"), "edits");
    for (size_t i = 0; i < json_array_size(edits); i++) {
        json_t *edit = json_array_get(edits, i);
        set_line(source, edit, "old_line", line_of(source, edit));
    }
}

void context_add(struct arena *arena, json_t *report, const struct check_request *request)
{
    struct context_lines source = {.arena = arena, .request = request};
    const json_t *diagnostics = json_object_get(report, "diagnostics");
    for (size_t i = 0; request->text.length && i < json_array_size(diagnostics); i++)
        add_to_diagnostic(&source, json_array_get(diagnostics, i));
}
