/* Framing by lines: cuts a stream of bytes into messages. Blank lines are passed over. */
#ifndef WAVELINT_DAEMON_SOCKETS_LINES_H
#define WAVELINT_DAEMON_SOCKETS_LINES_H

#include "daemon/sockets/bytes.h"

/* Starts zeroed but for `limit`. */
struct lines {
    size_t limit;  /* Bytes in a message, not counting the newline. */
    size_t number; /* Of the line last fed, from 1. */
    bool mid_line;
    struct bytes line;
    bool skipping; /* The rest of a line that was refused. */
};

enum frame {
    FRAME_NONE,
    FRAME_MESSAGE,
    FRAME_TOO_LONG, /* Reported as soon as it is known, and once for a line. */
    FRAME_NO_MEMORY,
};

/* Consumes `input` as far as the end of one line. */
enum frame lines_feed(struct lines *lines, struct span *input);

/* After FRAME_MESSAGE: hands over the message, which the caller frees. */
char *lines_take(struct lines *lines, size_t *length);

/* Forgets the line so far, and passes over the rest of it. */
void lines_drop(struct lines *lines);

#endif
