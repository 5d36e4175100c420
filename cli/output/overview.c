#include "cli/output/overview.h"

#include "cli/output/tally.h"
#include "daemon/process.h"
#include "protocol/json_io.h"
#include "protocol/reports/fingerprint.h"
#include "protocol/terminal/terminal.h"

enum {
    NAMED_OTHERS = KEPT_PLACES - 1,
    WIDEST_COLUMN = 60, /* A longer cell sticks out, and does not widen the others. */
};

enum column {
    COLUMN_SEVERITY,
    COLUMN_RULE,
    COLUMN_COUNT,
    COLUMN_MARGIN,
    COLUMN_CONFIRMED,
    COLUMN_PATTERN,
    COLUMN_EXAMPLE,
    COLUMNS,
};

static void add_aside(json_t *diagnostic, const char *kind, const char *text)
{
    if (!json_object_get(diagnostic, "asides"))
        json_object_set_new(diagnostic, "asides", json_object());
    if (json_object_set_new(json_object_get(diagnostic, "asides"), kind, json_text_of(text)))
        exit_out_of_memory();
}

static void print_diagnostic(const struct terminal *terminal, json_t *diagnostic)
{
    if (json_object_get(diagnostic, "change"))
        add_aside(diagnostic, "change", json_member_text(diagnostic, "change"));
    if (!terminal_print(terminal, diagnostic))
        exit_out_of_memory();
}

/* Empty where time plays no part. */
static const char *margin_of(struct arena *arena, const json_t *diagnostic)
{
    json_int_t margin = json_integer_value(json_object_get(diagnostic, "margin"));
    return margin > 0 ? counted(arena, (uint64_t)margin, "cycle") : "";
}

/* A race's witness has given its arguments already. */
static void add_confirmation(json_t *diagnostic)
{
    json_t *confirmed = json_object_get(diagnostic, "confirmed"), *value;
    if (!confirmed || json_object_get(diagnostic, "witness"))
        return;
    struct arena arena = {0};
    text_buffer text = {0};
    const char *name;
    json_object_foreach(json_object_get(confirmed, "arguments"), name, value)
        text_printf(&arena, &text, "%s%s = %lld", text.count ? ", " : " with ", name,
                    json_integer_value(value));
    add_aside(diagnostic, "confirmed",
              arena_printf(&arena, "wave %lld takes this path%s",
                           json_integer_value(json_object_get(confirmed, "wave")),
                           text.count ? text.items : " whatever the arguments"));
    arena_free(&arena);
}

void print_with_urgency(const struct terminal *terminal, json_t *diagnostic)
{
    struct arena arena = {0};
    const char *margin = margin_of(&arena, diagnostic);
    if (*margin)
        add_aside(diagnostic, "margin",
                  arena_printf(&arena, "at least %s from cause to use", margin));
    add_confirmation(diagnostic);
    print_diagnostic(terminal, diagnostic);
    arena_free(&arena);
}

static const char *name_of(struct arena *arena, struct sighting sighting)
{
    return *sighting.place ? arena_printf(arena, "%s at %s", sighting.file, sighting.place)
                           : sighting.file;
}

static const char *counts_of(struct arena *arena, const struct cause *cause)
{
    const struct {
        uint64_t count;
        const char *noun;
    } kinds[] = {{cause->counts.errors, "error"},
                 {cause->counts.warnings, "warning"},
                 {cause->counts.notes, "note"}};
    text_buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].count)
            text_printf(arena, &text, "%s%s", text.count ? " and " : "",
                        counted(arena, kinds[i].count, kinds[i].noun));
    text_append(arena, &text, span_of(" in "));
    if (cause->functions)
        text_printf(arena, &text, "%s of ", counted(arena, cause->functions, "function"));
    text_append(arena, &text, span_of(counted(arena, cause->files.count, "file")));
    for (uint32_t i = 0; i < cause->targets.count; i++)
        text_printf(arena, &text, "%s%s", i ? ", " : ", for ", cause->targets.items[i]);
    return text.items;
}

/* The next few files or, within one file, the next few places. NULL if there is nothing to name. */
static const char *others_of(struct arena *arena, const struct cause *cause)
{
    bool by_file = cause->files.count > 1;
    uint64_t left = (by_file ? cause->files.count : count_all(cause->counts)) - 1, named = 0;
    text_buffer text = {0};
    FOR_EACH(const struct sighting, other, by_file ? &cause->files : &cause->places) {
        bool is_example = by_file ? !strcmp(other->file, cause->example_at.file)
                                  : !strcmp(other->place, cause->example_at.place);
        if (is_example || named == (by_file ? 1 : NAMED_OTHERS) || named == left)
            continue;
        text_printf(arena, &text, "%s%s", named++ ? ", " : "",
                    by_file ? name_of(arena, *other) : other->place);
    }
    if (named && named < left)
        text_printf(arena, &text, " and %s",
                    counted(arena, left - named, by_file ? "more file" : "more place"));
    return text.items;
}

static const char *copies_of(struct arena *arena, const struct cause *cause)
{
    const char *named = cause->example_copy ? cause->example_copy : cause->copies.items->file;
    return cause->copies.count > 1
               ? arena_printf(arena, "%s and %s", named,
                              counted(arena, cause->copies.count - 1, "more file"))
               : named;
}

static void print_cause(const struct terminal *terminal, const struct cause *cause)
{
    struct arena arena = {0};
    const char *others = others_of(&arena, cause);
    if (count_all(cause->counts) > 1)
        add_aside(cause->example, "found", counts_of(&arena, cause));
    if (others)
        add_aside(cause->example, "also", others);
    if (cause->copies.count)
        add_aside(cause->example, "same code", copies_of(&arena, cause));
    print_with_urgency(terminal, cause->example);
    arena_free(&arena);
}

void print_causes(const struct terminal *terminal, const struct causes *causes)
{
    if (!causes_are_few(causes)) {
        for (uint32_t i = 0; i < causes->list.count; i++)
            print_cause(terminal, causes->list.items[i]);
        return;
    }
    for (size_t i = 0; i < json_array_size(causes->first_findings); i++)
        print_diagnostic(terminal, json_array_get(causes->first_findings, i));
}

static const char *describe(const json_t *example)
{
    bool is_in_code = json_object_get(example, "pattern") && !is_coverage_note(example);
    return json_member_text(example, is_in_code ? "pattern" : "message");
}

/* Its source line or macro line, if it has one, and its place in the input. */
static const char *locate_example(struct arena *arena, const struct cause *cause)
{
    const json_t *line = leading_frame(cause->example);
    if (!line && json_object_get(cause->example, "expansions"))
        line = cause->example;
    const char *place = name_of(arena, cause->example_at);
    return line ? arena_printf(arena, "%s:%lld, in %s", json_member_text(line, "file"),
                               json_integer_value(json_object_get(line, "line")), place)
                : place;
}

const char *describe_lost(struct arena *arena, const struct cause *cause)
{
    return arena_printf(arena, "lost %s, %s: %s", json_member_text(cause->example, "rule"),
                        describe(cause->example), counts_of(arena, cause));
}

static void fill_row(struct arena *arena, const struct cause *cause, const char **cells)
{
    const json_t *example = cause->example;
    cells[COLUMN_SEVERITY] = json_member_text(example, "severity");
    cells[COLUMN_RULE] = json_member_text(example, "rule");
    cells[COLUMN_COUNT] =
        arena_printf(arena, "%llu in %s", (unsigned long long)count_all(cause->counts),
                     counted(arena, cause->files.count, "file"));
    cells[COLUMN_MARGIN] = margin_of(arena, example);
    cells[COLUMN_CONFIRMED] = json_object_get(example, "confirmed") ? "confirmed" : "";
    cells[COLUMN_PATTERN] = describe(example);
    cells[COLUMN_EXAMPLE] = locate_example(arena, cause);
}

void print_cause_rows(const struct terminal *terminal, const struct causes *causes,
                      bool shows_change)
{
    struct arena arena = {0};
    size_t widths[COLUMNS] = {0}, count = (size_t)causes->list.count * COLUMNS;
    const char **cells = ARENA_NEW(&arena, const char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        if (i % COLUMNS == 0)
            fill_row(&arena, causes->list.items[i / COLUMNS], cells + i);
        size_t width = paint_width(span_of(cells[i]));
        if (width > widths[i % COLUMNS] && width <= WIDEST_COLUMN)
            widths[i % COLUMNS] = width;
    }
    for (size_t i = 0; i < count; i++) {
        enum column column = i % COLUMNS;
        size_t width = paint_width(span_of(cells[i]));
        enum style style = STYLE_PLAIN;
        if (column == COLUMN_SEVERITY) {
            const char *change =
                json_member_text(causes->list.items[i / COLUMNS]->example, "change");
            fprintf(terminal->stream, "%-*s", shows_change ? (int)sizeof "gained " : 0, change);
            style = *cells[i] == 'e' ? STYLE_ERROR : *cells[i] == 'w' ? STYLE_WARNING : STYLE_NOTE;
        }
        paint(terminal, style, span_of(cells[i]));
        if (column == COLUMN_EXAMPLE)
            fputc('\n', terminal->stream);
        else if (width || widths[column])
            fprintf(terminal->stream, "%*s  ",
                    width < widths[column] ? (int)(widths[column] - width) : 0, "");
    }
    arena_free(&arena);
}
