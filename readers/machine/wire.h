/* What wavelint and wavelint-decode say to each other, over a socket on the latter's standard
 * input. The helper greets, then answers each request with records. It remembers the encodings
 * that it has described and steps over them, so a reply holds only what is new. */
#ifndef WAVELINT_READERS_MACHINE_WIRE_H
#define WAVELINT_READERS_MACHINE_WIRE_H

#include <stdint.h>

enum {
    WIRE_GREETING = 0x574c4401, /* The low byte rises with any change here. */
    WIRE_MAX_RUN = 32 * 1024,
    WIRE_MAX_TEXT = 512,
    WIRE_MAX_TARGETS = 256,
    MAX_ENCODING = 20, /* Bytes in the longest instruction. */
};

enum wire_flag {
    WIRE_WAVE64 = 1,
    WIRE_FORGET = 2,   /* First forget every encoding, of all targets. */
    WIRE_STEPWISE = 4, /* Send each record at once, so that a crash loses none. */
};

/* `length` bytes of code follow. Instructions that start before `run` are wanted. */
struct wire_request {
    char processor[24];
    uint32_t run, length;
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
