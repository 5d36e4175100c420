/* Bytes into jansson values, safely. Linking this file seeds jansson for use by many threads and
 * makes it count failed allocations, some of which it would otherwise pass over in silence. */
#ifndef WAVELINT_PROTOCOL_JSON_IO_H
#define WAVELINT_PROTOCOL_JSON_IO_H

#include <jansson.h>

#include "base/text.h"

/* How many of jansson's allocations have failed on this thread. A value built while the count
 * rose may lack a part, and must be discarded. */
unsigned json_failed_allocations(void);

/* Reads one value of any type, after an optional byte order mark. Strings may hold NUL; a repeated
 * key is an error. On NULL, `error` has a line, a column and a text, which may hold any bytes; its
 * code is json_error_out_of_memory if memory or the thread's budget ran out. Reading ends early
 * once `cancelled`, which may be NULL, is set. */
json_t *json_parse(struct span bytes, const atomic_bool *cancelled, json_error_t *error);

/* A JSON string of any bytes: each that is not part of a UTF-8 character becomes U+FFFD. */
json_t *json_text(struct span bytes);

/* The same for a terminated string; NULL gives NULL. */
json_t *json_text_of(const char *string);

/* The bytes of a JSON string. */
static inline struct span json_span(const json_t *string)
{
    return (struct span){json_string_value(string), json_string_length(string)};
}

/* Empty if the object has no such string. */
static inline const char *json_member_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

#endif
