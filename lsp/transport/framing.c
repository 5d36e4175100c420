#include "lsp/transport/framing.h"

#include <stdlib.h>
#include <strings.h>

#define LENGTH_HEADER "Content-Length:"

static struct span take(struct span *input, size_t most)
{
    struct span taken = {input->data, most < input->length ? most : input->length};
    *input = (struct span){input->data + taken.length, input->length - taken.length};
    return taken;
}

static enum framed read_header(struct framing *framing, const char *line)
{
    if (!line[strspn(line, "\r\n")]) {
        framing->in_body = framing->has_length;
        return FRAMED_NOTHING;
    }
    if (strncasecmp(line, LENGTH_HEADER, strlen(LENGTH_HEADER)) != 0)
        return line[strcspn(line, ":{")] == ':' ? FRAMED_NOTHING : FRAMED_GARBAGE;
    const char *digits = line + strlen(LENGTH_HEADER);
    digits += strspn(digits, " \t");
    char *end;
    framing->awaited = strtoull(digits, &end, 10);
    framing->has_length = true;
    if (*digits < '0' || *digits > '9' || end[strspn(end, " \t\r\n")])
        return FRAMED_GARBAGE;
    return framing->awaited > MAX_MESSAGE_BYTES ? FRAMED_TOO_LONG : FRAMED_NOTHING;
}

enum framed framing_feed(struct framing *framing, struct span *input)
{
    while (!framing->in_body) {
        if (!input->length)
            return FRAMED_NOTHING;
        if (framing->header.count == MAX_HEADER_BYTES)
            return FRAMED_GARBAGE;
        struct span byte = take(input, 1);
        text_append(&framing->arena, &framing->header, byte);
        if (*byte.data != '\n')
            continue;
        framing->header.count = 0;
        enum framed outcome = read_header(framing, framing->header.items);
        if (outcome != FRAMED_NOTHING)
            return outcome;
    }
    text_append(&framing->arena, &framing->body,
                take(input, framing->awaited - framing->body.count));
    return framing->body.count == framing->awaited ? FRAMED_MESSAGE : FRAMED_NOTHING;
}

void framing_reset(struct framing *framing)
{
    arena_free(&framing->arena);
    *framing = (struct framing){0};
}
