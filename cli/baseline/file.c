#include "cli/baseline/file.h"

#include <stdlib.h>

#include "daemon/process.h"
#include "protocol/json_io.h"

#define VERSION_KEY "wavelint_baseline"

enum {
    BASELINE_VERSION = 2
};

/* In the order of writing and of sorting. */
static const struct field {
    const char *key;
    size_t offset;
    bool required;
} fields[] = {
    {"file", offsetof(struct baseline_entry, file), true},
    {"function", offsetof(struct baseline_entry, identity.function), false},
    {"rule", offsetof(struct baseline_entry, identity.rule), true},
    {"code", offsetof(struct baseline_entry, identity.code), false},
    {"target", offsetof(struct baseline_entry, target), false},
    {"context", offsetof(struct baseline_entry, identity.context), false},
};

static const char **field_of(const void *entry, const struct field *field)
{
    return (const char **)((const char *)entry + field->offset);
}

static const char *read_entry(struct arena *arena, const json_t *object, json_int_t file_version,
                              struct baseline_entry *entry)
{
    const json_t *version = file_version > 1 ? json_object_get(object, "version") : NULL;
    if (version && json_integer_value(version) != 1)
        return "has a `version` other than 1";
    entry->is_version_1 = version || file_version == 1;
    size_t known = version != NULL;
    for (const struct field *field = fields; field != fields + COUNT_OF(fields); field++) {
        const json_t *value = json_object_get(object, field->key);
        const char *text = json_member_text(object, field->key);
        if ((field->required && !*text) ||
            (value && (!json_is_string(value) || strlen(text) != json_string_length(value))))
            return arena_printf(arena, "needs a string as its `%s`", field->key);
        *field_of(entry, field) = arena_string(arena, span_of(text));
        known += value != NULL;
    }
    if (*entry->identity.context && strlen(entry->identity.context) != CONTEXT_LENGTH)
        return "has a malformed `context`";
    return known == json_object_size(object) ? NULL : "has an unknown key";
}

static const char *read_root(struct arena *arena, const json_t *root, baseline_entries *entries)
{
    json_int_t version = json_integer_value(json_object_get(root, VERSION_KEY));
    if (version < 1)
        return "it is not a baseline: it has no `" VERSION_KEY "` version";
    if (version > BASELINE_VERSION)
        return arena_printf(arena,
                            "its version is %" JSON_INTEGER_FORMAT
                            ", but this wavelint reads %d; use a later wavelint",
                            version, BASELINE_VERSION);
    const json_t *findings = json_object_get(root, "findings");
    if (!json_is_array(findings) || json_object_size(root) != 2)
        return "it is damaged: a list of `findings`, and nothing else, belongs beside the version";
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const char *why =
            read_entry(arena, json_array_get(findings, i), version, VECTOR_PUSH(arena, entries));
        if (why)
            return arena_printf(arena, "it is damaged: entry %zu %s", i + 1, why);
    }
    return NULL;
}

const char *baseline_parse(struct arena *arena, struct span bytes, baseline_entries *entries)
{
    if (!bytes.length)
        return "it is empty";
    if (memchr(bytes.data, '\0', bytes.length))
        return "it is binary, or encoded as UTF-16; a baseline is UTF-8";
    json_error_t error;
    json_t *root = json_parse(bytes, NULL, &error);
    if (!root && memmem(bytes.data, bytes.length, "\n<<<<<<<", strlen("\n<<<<<<<")))
        return "it has an unresolved merge conflict";
    if (!root)
        return arena_printf(arena, "it is damaged, or not a baseline: line %d: %s", error.line,
                            error.text);
    const char *refusal = read_root(arena, root, entries);
    json_decref(root);
    return refusal;
}

static int compare_entries(const void *a, const void *b)
{
    int order = 0;
    for (size_t i = 0; !order && i < COUNT_OF(fields); i++)
        order = strcmp(*field_of(a, &fields[i]), *field_of(b, &fields[i]));
    return order ? order
                 : ((const struct baseline_entry *)a)->is_version_1 -
                       ((const struct baseline_entry *)b)->is_version_1;
}

static void append_entry(struct arena *arena, text_buffer *text, const struct baseline_entry *entry)
{
    json_t *object = json_object();
    for (const struct field *field = fields; field != fields + COUNT_OF(fields); field++)
        if (**field_of(entry, field))
            json_object_set_new(object, field->key, json_text_of(*field_of(entry, field)));
    if (entry->is_version_1)
        json_object_set_new(object, "version", json_integer(1));
    char *line = json_dumps(object, 0);
    text_printf(arena, text, "    %s", line ? line : "");
    free(line);
    json_decref(object);
}

struct span baseline_format(struct arena *arena, baseline_entries *entries, struct span earlier)
{
    unsigned failures = json_failed_allocations();
    const char *end = earlier.length && memchr(earlier.data, '\r', earlier.length) ? "\r\n" : "\n";
    if (entries->count)
        qsort(entries->items, entries->count, sizeof *entries->items, compare_entries);
    text_buffer text = {0};
    text_printf(arena, &text, "{%s  \"" VERSION_KEY "\": %d,%s  \"findings\": [", end,
                BASELINE_VERSION, end);
    for (uint32_t i = 0; i < entries->count; i++) {
        text_printf(arena, &text, "%s%s", i ? "," : "", end);
        append_entry(arena, &text, &entries->items[i]);
    }
    text_printf(arena, &text, "%s  ]%s}%s", end, end, end);
    return (struct span){text.items, json_failed_allocations() == failures ? text.count : 0};
}
