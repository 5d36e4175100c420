/* Whatever many causes repeat is given once: the names of files and functions, and the rules. */
#include "protocol/html/page_data.h"

#include "checks/rules.h"
#include "model/target.h"
#include "protocol/json_arena.h"
#include "protocol/terminal/names.h"

enum {
    NAME_WIDTH = 100
};

struct tables {
    struct arena *arena;
    json_t *causes, *files, *rules, *names;
    json_t *file_numbers; /* By name, the index into `files`. */
};

static void add_rule(struct tables *tables, const char *id)
{
    struct arena *arena = tables->arena;
    const struct rule *rule = rule_find(span_of(id)); /* A later daemon may know more. */
    if (!rule || json_object_get(tables->rules, id))
        return;
    set_member(arena, tables->rules, id,
               pack(arena, "{s:s,s:s,s:s,s:s,s:s,s:s}", "summary", rule->summary, "explanation",
                    rule->explanation, "source", rule->source, "targets",
                    families_name(arena, rule->families), "example",
                    rule->example ? rule->example : "", "example_target",
                    rule->example_target ? rule->example_target : ""));
}

/* Finds every `function`: that of a diagnostic, and those of the frames of all its places. */
static void add_names(struct tables *tables, json_t *value)
{
    const char *name = json_member_text(value, "function"), *key;
    if (*name && !json_object_get(tables->names, name)) {
        const char *readable = readable_name(tables->arena, name, NAME_WIDTH);
        if (strcmp(readable, name) != 0)
            set_member(tables->arena, tables->names, name, string_of(tables->arena, readable));
    }
    json_t *member;
    json_object_foreach(value, key, member) add_names(tables, member);
    for (size_t i = 0; i < json_array_size(value); i++)
        add_names(tables, json_array_get(value, i));
}

static json_t *file_number(struct tables *tables, const char *name)
{
    if (!json_object_get(tables->file_numbers, name)) {
        set_member(tables->arena, tables->file_numbers, name,
                   pack(tables->arena, "I", (json_int_t)json_array_size(tables->files)));
        add_item(tables->arena, tables->files, string_of(tables->arena, name));
    }
    return json_object_get(tables->file_numbers, name);
}

static json_t *file_rows(struct tables *tables, const json_t *files)
{
    struct arena *arena = tables->arena;
    json_t *rows = pack(arena, "[]");
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *file = json_array_get(files, i);
        add_item(arena, rows,
                 pack(arena, "[O,I,s]", file_number(tables, json_member_text(file, "file")),
                      json_integer_value(json_object_get(file, "count")),
                      json_member_text(file, "place")));
    }
    return rows;
}

/* Whole places would be half of the page. */
static json_t *listing_rows(struct arena *arena, const json_t *example)
{
    static const char *const kept[] = {"file", "line", "index", "offset", "gap", "mark"};
    const json_t *listing = json_object_get(example, "listing");
    json_t *rows = pack(arena, "[]");
    for (size_t i = 0; i < json_array_size(listing); i++) {
        const json_t *place = json_array_get(listing, i);
        json_t *row = pack(arena, "{}");
        for (size_t k = 0; k < sizeof kept / sizeof *kept; k++)
            if (json_object_get(place, kept[k]))
                set_member(arena, row, kept[k], json_object_get(place, kept[k]));
        if (json_object_get(place, "offset") ||
            json_equal(json_object_get(place, "file"), json_object_get(example, "file")))
            json_object_del(row, "file");
        struct span text = json_span(json_object_get(json_object_get(place, "excerpt"), "text"));
        set_member(arena, row, "text", pack(arena, "o", json_text(text)));
        add_item(arena, rows, row);
    }
    return rows;
}

static json_t *copy_of(struct arena *arena, json_t *object)
{
    json_t *copy = pack(arena, "{}");
    if (json_object_update(copy, object))
        arena_fail(arena);
    return copy;
}

static void add_cause(struct tables *tables, json_t *given)
{
    struct arena *arena = tables->arena;
    json_t *cause = copy_of(arena, given);
    json_t *example = copy_of(arena, json_object_get(given, "example"));
    set_member(arena, example, "listing", listing_rows(arena, example));
    set_member(arena, cause, "example", example);
    set_member(arena, cause, "files", file_rows(tables, json_object_get(given, "files")));
    add_item(arena, tables->causes, cause);
    add_rule(tables, json_member_text(example, "rule"));
    add_names(tables, example);
    set_member(arena, example, "message",
               string_of(arena, with_readable_names(arena, json_member_text(example, "message"),
                                                    NAME_WIDTH)));
}

const json_t *page_data(struct arena *arena, const json_t *overview)
{
    struct tables tables = {
        .arena = arena,
        .causes = pack(arena, "[]"),
        .files = pack(arena, "[]"),
        .rules = pack(arena, "{}"),
        .names = pack(arena, "{}"),
        .file_numbers = pack(arena, "{}"),
    };
    const json_t *causes = json_object_get(overview, "causes");
    for (size_t i = 0; i < json_array_size(causes); i++)
        add_cause(&tables, json_array_get(causes, i));
    return pack(arena, "{s:O,s:O,s:O,s:O}", "causes", tables.causes, "files", tables.files, "rules",
                tables.rules, "names", tables.names);
}
