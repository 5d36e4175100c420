#include "protocol/json_io.h"

#include <stdlib.h>

#include "base/budget.h"

json_t *json_text(struct span bytes)
{
    json_t *string = json_stringn(bytes.length ? bytes.data : "", bytes.length);
    if (string)
        return string;

    size_t room = utf8_repair(bytes, NULL, 0);
    char *valid = budget_malloc(room + 1);
    if (!valid)
        return NULL;
    string = json_stringn_nocheck(valid, utf8_repair(bytes, valid, room));
    budget_free(valid);
    return string;
}

json_t *json_text_of(const char *string)
{
    return string ? json_text(span_of(string)) : NULL;
}

static void discard(json_t **value)
{
    json_decref(*value);
    *value = NULL;
}

void json_put(json_t **object, const char *key, json_t *value)
{
    if (json_object_set_new_nocheck(*object, key, value))
        discard(object);
}

void json_push(json_t **array, json_t *value)
{
    if (json_array_append_new(*array, value))
        discard(array);
}

static void release(void *value)
{
    json_decref(value);
}

void **json_owner(struct arena *arena)
{
    return arena_defer(arena, release);
}

/* jansson ignores the failure of some writes, so the writer remembers it. */
static int write_bytes(const char *bytes, size_t size, void *data)
{
    struct json_writer *writer = data;
    if (!writer->failed && size >= writer->capacity - writer->length) {
        size_t capacity = writer->length + size + writer->capacity + 256;
        char *grown = realloc(writer->text, capacity);
        writer->failed = !grown;
        if (grown)
            *writer = (struct json_writer){grown, writer->length, capacity, false};
    }
    if (writer->failed)
        return -1;
    memcpy(writer->text + writer->length, bytes, size);
    writer->length += size;
    writer->text[writer->length] = '\0';
    return 0;
}

void json_write_text(struct json_writer *writer, const char *text)
{
    write_bytes(text, strlen(text), writer);
}

void json_write(struct json_writer *writer, json_t *value, size_t flags)
{
    if (!value || json_dump_callback(value, write_bytes, writer, JSON_COMPACT | flags))
        writer->failed = true;
    json_decref(value);
}

char *json_writer_finish(struct json_writer *writer)
{
    char *text = writer->failed ? NULL : realloc(writer->text, writer->length + 1);
    if (text)
        text[writer->length] = '\0';
    else
        free(writer->text);
    *writer = (struct json_writer){0};
    return text;
}
