/* Bytes in JSON strings. */
#ifndef WAVELINT_PROTOCOL_BASE64_H
#define WAVELINT_PROTOCOL_BASE64_H

#include <jansson.h>

#include "base/text.h"

/* NULL if memory ran out. */
json_t *base64_of(struct span bytes);

/* White space is ignored. False if the text is not padded base64. */
bool base64_read(struct arena *arena, struct span text, struct span *bytes);

#endif
