#include "protocol/json_io.h"

#include <stdlib.h>

#include "base/budget.h"
#include "base/c_locale.h"

/* jansson's allocator takes no context, so this has to live with the thread. */
static _Thread_local bool parsing; /* NOLINT(*-non-const-global-variables) */

bool json_is_parsing(void)
{
    return parsing;
}

struct json_input {
    struct span rest;
    const atomic_bool *cancelled;
};

static size_t read_input(void *buffer, size_t size, void *data)
{
    struct json_input *input = data;
    if (!input->rest.length || !budget_allows(0) ||
        (input->cancelled && atomic_load_explicit(input->cancelled, memory_order_relaxed)))
        return 0;
    size_t count = size < input->rest.length ? size : input->rest.length;
    memcpy(buffer, input->rest.data, count);
    input->rest.data += count;
    input->rest.length -= count;
    return count;
}

/* jansson follows the locale's decimal point, and asserts if that is more than one byte. */
static json_t *load(struct json_input input, size_t flags, json_error_t *error)
{
    locale_t callers = c_locale_enter();
    parsing = true;
    json_t *value =
        json_load_callback(read_input, &input, JSON_DECODE_ANY | JSON_ALLOW_NUL | flags, error);
    parsing = false;
    c_locale_leave(callers);
    return value;
}

json_t *json_parse(struct span bytes, const atomic_bool *cancelled, json_error_t *error)
{
    json_t *value = load((struct json_input){span_without_byte_order_mark(bytes), cancelled},
                         JSON_REJECT_DUPLICATES, error);
    /* jansson gives no reason when it has no memory for a value. */
    if (!budget_allows(0) || (!value && !*error->text)) {
        json_decref(value);
        /* json_error_code reads the text's last byte. */
        *error = (json_error_t){.line = 1, .column = 1, .text = "out of memory"};
        error->text[JSON_ERROR_TEXT_LENGTH - 1] = json_error_out_of_memory;
        return NULL;
    }
    /* jansson gives the last character it read, which is the one before a byte it cannot decode. */
    if (!value && json_error_code(error) == json_error_invalid_utf8)
        error->column++;
    return value;
}

size_t json_value_length(struct span text)
{
    json_error_t error;
    json_decref(load((struct json_input){text, NULL}, JSON_DISABLE_EOF_CHECK, &error));
    return (size_t)error.position;
}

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
int json_write_bytes(const char *bytes, size_t size, void *data)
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
    json_write_bytes(text, strlen(text), writer);
}

void json_write(struct json_writer *writer, json_t *value, size_t flags)
{
    if (!value || json_dump_callback(value, json_write_bytes, writer, JSON_COMPACT | flags))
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

static const json_t *part_of(const json_t *value, const char *step, size_t length)
{
    bool is_index = length && strspn(step, "0123456789") == length;
    return json_is_array(value) && is_index ? json_array_get(value, strtoul(step, NULL, 10))
                                            : json_object_getn(value, step, length);
}

const json_t *json_at_path(const json_t *value, const char *path)
{
    for (const char *step = path; value && step;) {
        const char *end = strchrnul(step, '.');
        value = part_of(value, step, (size_t)(end - step));
        step = *end ? end + 1 : NULL;
    }
    return value;
}
