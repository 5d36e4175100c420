/* Whatever many causes repeat is given once: the names of files and functions, and the rules. */
#include "protocol/html/page_data.h"

#include "checks/rules.h"
#include "model/target.h"
#include "protocol/terminal/names.h"

enum {
    NAME_WIDTH = 100
};

struct tables {
    struct arena *arena;
    json_t *causes, *files, *rules, *names;
    json_t *file_numbers; /* By name, the index into `files`. */
};

static json_t *owned(struct arena *arena, json_t *(*make)(void))
{
    void **owner = json_owner(arena);
    *owner = make();
    if (!*owner)
        arena_fail(arena);
    return *owner;
}

/* These two take over `value`. */
static void set(struct arena *arena, json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new_nocheck(object, key, value))
        arena_fail(arena);
}

static void append(struct arena *arena, json_t *array, json_t *value)
{
    if (json_array_append_new(array, value))
        arena_fail(arena);
}

static void add_rule(struct tables *tables, const char *id)
{
    struct arena *arena = tables->arena;
    const struct rule *rule = rule_find(span_of(id)); /* A later daemon may know more. */
    if (!rule || json_object_get(tables->rules, id))
        return;
    set(arena, tables->rules, id,
        json_pack("{s:s,s:s,s:s,s:s,s:s,s:s}", "summary", rule->summary, "explanation",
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
            set(tables->arena, tables->names, name, json_text_of(readable));
    }
    json_t *member;
    json_object_foreach(value, key, member) add_names(tables, member);
    for (size_t i = 0; i < json_array_size(value); i++)
        add_names(tables, json_array_get(value, i));
}

static json_t *file_number(struct tables *tables, const char *name)
{
    if (!json_object_get(tables->file_numbers, name)) {
        set(tables->arena, tables->file_numbers, name,
            json_integer((json_int_t)json_array_size(tables->files)));
        append(tables->arena, tables->files, json_text_of(name));
    }
    return json_object_get(tables->file_numbers, name);
}

static json_t *file_rows(struct tables *tables, const json_t *files)
{
    struct arena *arena = tables->arena;
    json_t *rows = owned(arena, json_array);
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *file = json_array_get(files, i);
        append(arena, rows,
               json_pack("[O,I,s]", file_number(tables, json_member_text(file, "file")),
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
    json_t *rows = owned(arena, json_array);
    for (size_t i = 0; i < json_array_size(listing); i++) {
        const json_t *place = json_array_get(listing, i);
        json_t *row = owned(arena, json_object);
        for (size_t k = 0; k < sizeof kept / sizeof *kept; k++)
            if (json_object_get(place, kept[k]))
                set(arena, row, kept[k], json_incref(json_object_get(place, kept[k])));
        if (json_object_get(place, "offset") ||
            json_equal(json_object_get(place, "file"), json_object_get(example, "file")))
            json_object_del(row, "file");
        set(arena, row, "text",
            json_text(json_span(json_object_get(json_object_get(place, "excerpt"), "text"))));
        append(arena, rows, json_incref(row));
    }
    return rows;
}

static json_t *copy_of(struct arena *arena, json_t *object)
{
    json_t *copy = owned(arena, json_object);
    if (json_object_update(copy, object))
        arena_fail(arena);
    return copy;
}

static void add_cause(struct tables *tables, json_t *given)
{
    struct arena *arena = tables->arena;
    json_t *cause = copy_of(arena, given);
    json_t *example = copy_of(arena, json_object_get(given, "example"));
    set(arena, example, "listing", json_incref(listing_rows(arena, example)));
    set(arena, cause, "example", json_incref(example));
    set(arena, cause, "files", json_incref(file_rows(tables, json_object_get(given, "files"))));
    append(arena, tables->causes, json_incref(cause));
    add_rule(tables, json_member_text(example, "rule"));
    add_names(tables, example);
    set(arena, example, "message",
        json_text_of(with_readable_names(arena, json_member_text(example, "message"), NAME_WIDTH)));
}

const json_t *page_data(struct arena *arena, const json_t *overview)
{
    struct tables tables = {
        .arena = arena,
        .causes = owned(arena, json_array),
        .files = owned(arena, json_array),
        .rules = owned(arena, json_object),
        .names = owned(arena, json_object),
        .file_numbers = owned(arena, json_object),
    };
    const json_t *causes = json_object_get(overview, "causes");
    for (size_t i = 0; i < json_array_size(causes); i++)
        add_cause(&tables, json_array_get(causes, i));
    json_t *data = owned(arena, json_object);
    set(arena, data, "causes", json_incref(tables.causes));
    set(arena, data, "files", json_incref(tables.files));
    set(arena, data, "rules", json_incref(tables.rules));
    set(arena, data, "names", json_incref(tables.names));
    return data;
}
