/* LSP's base protocol: headers, an empty line, and as many bytes as `Content-Length` says. */
#ifndef WAVELINT_LSP_TRANSPORT_FRAMING_H
#define WAVELINT_LSP_TRANSPORT_FRAMING_H

#include "base/text.h"

enum {
    MAX_MESSAGE_BYTES = 256 * 1024 * 1024,
    MAX_HEADER_BYTES = 1024,
};

enum framed {
    FRAMED_NOTHING,
    FRAMED_MESSAGE, /* It is in `body` until framing_reset. */
    FRAMED_TOO_LONG,
    FRAMED_GARBAGE, /* Nothing shows where the next message starts. */
};

/* Starts zeroed. */
struct framing {
    struct arena arena;
    text_buffer header, body;
    size_t awaited;
    bool has_length, in_body;
};

/* Takes bytes from the front of `input`, up to the end of one message. */
enum framed framing_feed(struct framing *framing, struct span *input);

void framing_reset(struct framing *framing);

#endif
