#include "protocol/json_io.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/budget.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define REPLACEMENT "\xEF\xBF\xBD"

enum {
    MARK_SIZE = sizeof BYTE_ORDER_MARK - 1,
    REPLACEMENT_SIZE = sizeof REPLACEMENT - 1,
    LONGEST_CHARACTER = 4,
};

/* jansson's hook takes no context, so the count has to live with the thread. */
static _Thread_local unsigned failed_allocations; /* NOLINT(*-non-const-global-variables) */
/* jansson's lexer can abort when an allocation fails, so a budget ends its input instead. */
static _Thread_local bool parsing; /* NOLINT(*-non-const-global-variables) */

static void *counting_malloc(size_t size)
{
    void *memory = parsing || budget_allows(size) ? malloc(size) : NULL;
    failed_allocations += !memory;
    budget_add(memory);
    return memory;
}

static void counting_free(void *memory)
{
    budget_remove(memory);
    free(memory);
}

__attribute__((constructor)) static void set_up_jansson(void)
{
    json_set_alloc_funcs(counting_malloc, counting_free);
    json_object_seed(0);
}

unsigned json_failed_allocations(void)
{
    return failed_allocations;
}

struct parser_input {
    struct span rest;
    const atomic_bool *cancelled;
};

static size_t read_source(void *buffer, size_t size, void *data)
{
    struct parser_input *source = data;
    if (!source->rest.length || !budget_allows(0) ||
        (source->cancelled && atomic_load_explicit(source->cancelled, memory_order_relaxed)))
        return 0;
    size_t count = size < source->rest.length ? size : source->rest.length;
    memcpy(buffer, source->rest.data, count);
    source->rest.data += count;
    source->rest.length -= count;
    return count;
}

json_t *json_parse(struct span bytes, const atomic_bool *cancelled, json_error_t *error)
{
    struct parser_input source = {bytes, cancelled};
    if (bytes.length >= MARK_SIZE && !memcmp(bytes.data, BYTE_ORDER_MARK, MARK_SIZE))
        source.rest = (struct span){bytes.data + MARK_SIZE, bytes.length - MARK_SIZE};

    unsigned failures = failed_allocations;
    parsing = true;
    json_t *value = json_load_callback(
        read_source, &source, JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, error);
    parsing = false;
    failed_allocations += !budget_allows(0);
    /* jansson gives the last character it read, which is the one before a byte it cannot decode. */
    if (!value && json_error_code(error) == json_error_invalid_utf8)
        error->column++;
    if (failed_allocations == failures)
        return value;

    json_decref(value);
    /* json_error_code reads the text's last byte. */
    *error = (json_error_t){.line = 1, .column = 1, .text = "out of memory"};
    error->text[JSON_ERROR_TEXT_LENGTH - 1] = json_error_out_of_memory;
    return NULL;
}

/* The size of the character that `bytes` starts with, or 0. jansson is the judge, since it is
 * jansson that has to accept the result. */
static size_t character_size(const char *bytes, size_t length)
{
    if ((unsigned char)bytes[0] < 0x80)
        return 1;
    for (size_t size = 2; size <= LONGEST_CHARACTER && size <= length; size++) {
        json_t *probe = json_stringn(bytes, size);
        if (probe) {
            json_decref(probe);
            return size;
        }
    }
    return 0;
}

json_t *json_text(struct span bytes)
{
    json_t *string = json_stringn(bytes.length ? bytes.data : "", bytes.length);
    if (string)
        return string;

    char *valid = counting_malloc(bytes.length * REPLACEMENT_SIZE + 1);
    if (!valid)
        return NULL;
    size_t length = 0;
    for (size_t at = 0; at < bytes.length;) {
        size_t size = character_size(bytes.data + at, bytes.length - at);
        memcpy(valid + length, size ? bytes.data + at : REPLACEMENT,
               size ? size : REPLACEMENT_SIZE);
        length += size ? size : REPLACEMENT_SIZE;
        at += size ? size : 1;
    }
    string = json_stringn(valid, length);
    counting_free(valid);
    return string;
}

json_t *json_text_of(const char *string)
{
    return string ? json_text(span_of(string)) : NULL;
}
