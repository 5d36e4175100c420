#include "protocol/base64.h"

#include <nettle/base64.h>
#include <stdlib.h>

json_t *base64_of(struct span bytes)
{
    size_t length = BASE64_ENCODE_RAW_LENGTH(bytes.length);
    char *text = malloc(length + 1);
    if (!text)
        return NULL;
    base64_encode_raw(text, bytes.length, (const uint8_t *)bytes.data);
    json_t *string = json_stringn_nocheck(text, length);
    free(text);
    return string;
}

bool base64_read(struct arena *arena, struct span text, struct span *bytes)
{
    uint8_t *data = ARENA_NEW(arena, uint8_t, BASE64_DECODE_LENGTH(text.length));
    *bytes = (struct span){(const char *)data, BASE64_DECODE_LENGTH(text.length)};
    struct base64_decode_ctx context;
    base64_decode_init(&context);
    return base64_decode_update(&context, &bytes->length, data, text.length, text.data) &&
           base64_decode_final(&context);
}
