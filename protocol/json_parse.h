/* JSON text to jansson's values. */
#ifndef WAVELINT_PROTOCOL_JSON_PARSE_H
#define WAVELINT_PROTOCOL_JSON_PARSE_H

#include <jansson.h>

#include "base/text.h"

struct json_fault {
    int line, column;   /* From 1; the column is 0 before a line's first character. */
    bool out_of_memory; /* Or the thread's budget ran out. */
    char text[160];     /* May hold any bytes. */
};

/* Reads one value of any type, after an optional byte order mark. Strings may hold NUL; a repeated
 * key is an error. On NULL, `fault` says why. Reading ends early once `cancelled`, which may be
 * NULL, is set. */
json_t *json_parse(struct span bytes, const atomic_bool *cancelled, struct json_fault *fault);

/* Of the token that starts a piece of well-formed text. */
size_t json_token_length(struct span text);

#endif
