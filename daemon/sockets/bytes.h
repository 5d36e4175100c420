/* A message that arrives in parts. It starts zeroed. */
#ifndef WAVELINT_DAEMON_SOCKETS_BYTES_H
#define WAVELINT_DAEMON_SOCKETS_BYTES_H

#include "base/text.h"

struct bytes {
    char *data;
    size_t length, capacity;
};

/* False if memory ran out. */
bool bytes_append(struct bytes *bytes, struct span more);

void bytes_clear(struct bytes *bytes);

#endif
