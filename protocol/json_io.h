/* Reading, building and writing jansson's values. In building and writing, running out of memory
 * never passes in silence: NULL always means that it did. So avoid json_pack's `s*`, and its `o*`
 * for a value just made, which take that for a value left out; and json_dumps, whose text is not
 * from malloc in every process. */
#ifndef WAVELINT_PROTOCOL_JSON_IO_H
#define WAVELINT_PROTOCOL_JSON_IO_H

#include <jansson.h>

#include "base/text.h"

/* Reads one value of any type, after an optional byte order mark. Strings may hold NUL; a repeated
 * key is an error. On NULL, `error` has a line, a column and a text, which may hold any bytes; its
 * code is json_error_out_of_memory if the thread's budget ran out. Reading ends early once
 * `cancelled`, which may be NULL, is set. */
json_t *json_parse(struct span bytes, const atomic_bool *cancelled, json_error_t *error);

/* Of the value that starts a piece of well-formed text. */
size_t json_value_length(struct span text);

/* Whether this thread is in jansson's parser. An allocator must not refuse it for the budget's
 * sake, which its lexer may not survive: a spent budget ends the input instead. */
bool json_is_parsing(void);

/* A JSON string of any bytes: each that is not part of a UTF-8 character becomes U+FFFD. */
json_t *json_text(struct span bytes);

/* The same for a terminated string; NULL gives NULL. */
json_t *json_text_of(const char *string);

/* These take over `value`. If it is NULL or cannot be stored, the container is freed and becomes
 * NULL, and so in turn does whatever that is put in. `key` must be UTF-8. */
void json_put(json_t **object, const char *key, json_t *value);
void json_push(json_t **array, json_t *value);

/* Room for a reference that the arena releases. */
void **json_owner(struct arena *arena);

/* Compact text in the making. It starts zeroed. */
struct json_writer {
    char *text;
    size_t length, capacity;
    bool failed;
};

/* `data` is the writer. Returns 0, or -1 once it has failed. */
int json_write_bytes(const char *bytes, size_t size, void *data);
void json_write_text(struct json_writer *writer, const char *text);

/* Takes over `value`. `flags` are jansson's. */
void json_write(struct json_writer *writer, json_t *value, size_t flags);

/* The text, which the caller frees; NULL if any part of it is missing. */
char *json_writer_finish(struct json_writer *writer);

/* The bytes of a JSON string. */
static inline struct span json_span(const json_t *string)
{
    return (struct span){json_string_value(string), json_string_length(string)};
}

/* Whether it is a string that C can hold. */
static inline bool json_is_name(const json_t *value)
{
    return json_is_string(value) && strlen(json_string_value(value)) == json_string_length(value);
}

/* Follows keys and indices with dots between them; NULL if they lead nowhere. */
const json_t *json_at_path(const json_t *value, const char *path);

/* Empty if the object has no such string. */
static inline const char *json_member_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

#endif
