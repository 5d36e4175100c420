/* The wavelint-decode process, and the socket to it. A zeroed one is not running. */
#ifndef WAVELINT_READERS_DECODER_CHILD_H
#define WAVELINT_READERS_DECODER_CHILD_H

#include <sys/types.h>

#include "base/text.h"
#include "readers/decoder/command.h"

struct child {
    pid_t pid;
    int socket;
    size_t taken, received;
    char buffer[64 * 1024];
};

/* Returns NULL, or why it did not start. `command` may be NULL. */
const char *child_start(struct child *child, const struct decoder_command *command,
                        struct arena *arena);

/* Kills and reaps it, if it runs. */
void child_stop(struct child *child);

/* These fail when it has died or stays silent. While they wait, `guard` may stop the work; it may
 * be NULL. What child_take returns lasts until the next call. */
bool child_send(struct child *child, struct guard *guard, const void *data, size_t length);
const char *child_take(struct child *child, struct guard *guard, size_t length);

#endif
