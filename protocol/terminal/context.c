#include "protocol/terminal/context.h"

#include "protocol/json_io.h"
#include "protocol/reports/leading_frame.h"
#include "protocol/terminal/source_files.h"

enum {
    LONGEST_LINE = 400,
    LINES_AROUND = 3,
};

struct context_lines {
    struct arena *arena;
    const char *name;
    struct lines lines;
};

/* The diagnostic's own place, then the related ones; NULL past the last. */
static json_t *place_at(json_t *diagnostic, size_t index)
{
    return index ? json_array_get(json_object_get(diagnostic, "related"), index - 1) : diagnostic;
}

/* 0 for a place that is not in the source. */
static json_int_t line_of(const struct context_lines *source, const json_t *place)
{
    bool is_here = span_is(json_span(json_object_get(place, "file")), source->name);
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

/* Not the first line, which may have a byte order mark, nor one without an end. */
static void set_line(struct context_lines *source, json_t *object, const char *key, json_int_t line)
{
    struct span text = line_at(source->arena, &source->lines, line), all = source->lines.text;
    if (line > 1 && text.length && text.length <= LONGEST_LINE &&
        source->lines.ends.items[line - 1] < all.data + all.length)
        json_object_set_new(object, key, json_text(text));
}

static json_t *line_json(struct span line)
{
    if (line.length <= LONGEST_LINE)
        return json_text(line);
    char cut[LONGEST_LINE + sizeof "…"];
    memcpy(mempcpy(cut, line.data, character_start(line, LONGEST_LINE)), "…", sizeof "…");
    return json_text_of(cut);
}

static void add_to_frame(struct source_cache *cache, json_t *frame, const char *input, bool leads)
{
    struct lines *lines = source_named(cache, json_member_text(frame, "file"), input);
    json_int_t line = json_integer_value(json_object_get(frame, "line"));
    struct span text = lines ? line_at(cache->arena, lines, line) : (struct span){0};
    if (!text.data)
        return;
    json_object_set_new(frame, "text", line_json(text));
    if (!leads)
        return;
    json_int_t first = line > LINES_AROUND ? line - LINES_AROUND : 1;
    json_t *around = json_array();
    for (json_int_t at = first;
         at <= line + LINES_AROUND && (text = line_at(cache->arena, lines, at)).data; at++)
        json_push(&around, line_json(text));
    json_object_set_new(frame, "lines", json_pack("{s:I,s:o}", "first", first, "text", around));
}

static void add_source(struct source_cache *cache, json_t *diagnostic)
{
    const char *input =
        json_member_text(diagnostic, json_object_get(diagnostic, "binary") ? "binary" : "file");
    const json_t *place;
    for (size_t i = 0; (place = place_at(diagnostic, i)); i++) {
        const json_t *frames = json_object_get(place, "source"), *leading = leading_frame(place);
        json_t *frame;
        for (size_t k = 0; (frame = json_array_get(frames, k)); k++)
            add_to_frame(cache, frame, input, frame == leading);
    }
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
    struct context_lines source = {arena, request->name, {.text = request->text}};
    struct source_cache cache = {.arena = arena};
    const json_t *diagnostics = json_object_get(report, "diagnostics");
    for (size_t i = 0; i < json_array_size(diagnostics); i++) {
        if (request->text.length)
            add_to_diagnostic(&source, json_array_get(diagnostics, i));
        add_source(&cache, json_array_get(diagnostics, i));
    }
}
