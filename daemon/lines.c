#include "daemon/lines.h"

#include <stdlib.h>

static bool append(struct lines *lines, struct span more)
{
    size_t needed = lines->length + more.length;
    if (needed > lines->capacity) {
        size_t capacity = lines->capacity * 2 < needed ? needed : lines->capacity * 2;
        char *data = realloc(lines->data, capacity);
        if (!data)
            return false;
        lines->data = data;
        lines->capacity = capacity;
    }
    if (more.length)
        memcpy(lines->data + lines->length, more.data, more.length);
    lines->length = needed;
    return true;
}

static bool is_blank(const struct lines *lines)
{
    for (size_t i = 0; i < lines->length; i++) {
        if (lines->data[i] != ' ' && lines->data[i] != '\t' && lines->data[i] != '\r')
            return false;
    }
    return true;
}

enum frame lines_feed(struct lines *lines, struct span *input)
{
    const char *end = memchr(input->data, '\n', input->length);
    struct span part = {input->data, end ? (size_t)(end - input->data) : input->length};
    size_t consumed = end ? part.length + 1 : part.length;
    input->data += consumed;
    input->length -= consumed;
    lines->number += !lines->mid_line;
    lines->mid_line = !end;

    if (lines->skipping) {
        lines->skipping = !end;
        return FRAME_NONE;
    }
    bool too_long = part.length > lines->limit - lines->length;
    if (too_long || !append(lines, part)) {
        lines_clear(lines);
        lines->skipping = !end;
        return too_long ? FRAME_TOO_LONG : FRAME_NO_MEMORY;
    }
    if (!end)
        return FRAME_NONE;
    if (!is_blank(lines))
        return FRAME_MESSAGE;
    lines_clear(lines);
    return FRAME_NONE;
}

char *lines_take(struct lines *lines, size_t *length)
{
    char *message = lines->data;
    *length = lines->length;
    lines->data = NULL;
    lines_clear(lines);
    return message;
}

void lines_clear(struct lines *lines)
{
    free(lines->data);
    lines->data = NULL;
    lines->length = lines->capacity = 0;
}
