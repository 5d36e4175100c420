#include "daemon/sockets/bytes.h"

#include <stdlib.h>

bool bytes_append(struct bytes *bytes, struct span more)
{
    size_t needed = bytes->length + more.length;
    if (needed > bytes->capacity) {
        size_t capacity = bytes->capacity * 2 < needed ? needed : bytes->capacity * 2;
        char *data = realloc(bytes->data, capacity);
        if (!data)
            return false;
        bytes->data = data;
        bytes->capacity = capacity;
    }
    if (more.length)
        memcpy(bytes->data + bytes->length, more.data, more.length);
    bytes->length = needed;
    return true;
}

void bytes_clear(struct bytes *bytes)
{
    free(bytes->data);
    *bytes = (struct bytes){0};
}
