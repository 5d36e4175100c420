/* What wavelint and wavelint-decode say to each other, over a socket on the latter's standard
 * input. The helper greets, then answers each request with records. It steps over what wavelint
 * knows already, and may step over repeats, so a reply holds little but what is new. */
#ifndef WAVELINT_READERS_DECODER_WIRE_H
#define WAVELINT_READERS_DECODER_WIRE_H

#include <stdint.h>

enum {
    WIRE_GREETING = 0x574c4402, /* The low byte rises with any change here. */
    WIRE_MAX_RUN = 32 * 1024,
    WIRE_MAX_TEXT = 512,
    WIRE_MAX_TARGETS = 256,
    MAX_ENCODING = 20, /* Bytes in the longest instruction. */
};

enum wire_flag {
    WIRE_WAVE64 = 1,
    WIRE_STEPWISE = 2, /* Send each record at once, so that a crash loses none. */
};

/* `length` bytes of code follow. Instructions that start in its first `words` words are wanted.
 * Then comes a byte for each of those words: the size of a known instruction that starts there, or
 * 0. */
struct wire_request {
    char processor[24];
    uint32_t words, length;
    uint16_t target; /* A number for the processor and wave size. */
    uint16_t flags;
};

/* Every kind but the first ends the reply. */
enum wire_kind {
    WIRE_ENCODING,
    WIRE_AMBIGUOUS, /* An instruction here, but the start of a longer one elsewhere. */
    WIRE_INVALID,
    WIRE_END,
};

/* `text_length` bytes of text follow. */
struct wire_record {
    uint32_t offset;
    uint16_t text_length;
    uint8_t kind, size;
};

#endif
