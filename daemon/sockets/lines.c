#include "daemon/sockets/lines.h"

static bool is_blank(const struct bytes *line)
{
    for (size_t i = 0; i < line->length; i++) {
        if (line->data[i] != ' ' && line->data[i] != '\t' && line->data[i] != '\r')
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
    bool too_long = part.length > lines->limit - lines->line.length;
    if (too_long || !bytes_append(&lines->line, part)) {
        lines_drop(lines);
        return too_long ? FRAME_TOO_LONG : FRAME_NO_MEMORY;
    }
    if (!end)
        return FRAME_NONE;
    if (!is_blank(&lines->line))
        return FRAME_MESSAGE;
    lines_drop(lines);
    return FRAME_NONE;
}

char *lines_take(struct lines *lines, size_t *length)
{
    char *message = lines->line.data;
    *length = lines->line.length;
    lines->line = (struct bytes){0};
    return message;
}

void lines_drop(struct lines *lines)
{
    bytes_clear(&lines->line);
    lines->skipping = lines->mid_line;
}
