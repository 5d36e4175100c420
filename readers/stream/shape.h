/* The JSON objects of a stream, and the members that each may have. */
#ifndef WAVELINT_READERS_STREAM_SHAPE_H
#define WAVELINT_READERS_STREAM_SHAPE_H

#include <jansson.h>

#include "base/text.h"

enum stream_object {
    OBJECT_BLOCK,
    OBJECT_LABEL,
    OBJECT_INSTRUCTION,
    OBJECT_MEMORY,
    OBJECT_LOCATION,
};

/* NULL when `value` is such an object; otherwise what is wrong. Objects within it are checked
 * apart. An unknown member is refused: ignoring a misspelt one would check something else. */
const char *shape_refusal(struct arena *arena, const json_t *value, enum stream_object object);

/* The bytes of a string; `data` is NULL for anything else. */
static inline struct span string_span(const json_t *string)
{
    return (struct span){json_string_value(string), json_string_length(string)};
}

#endif
