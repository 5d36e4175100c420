/* How to start wavelint-decode. Only the caller can know where it is. */
#ifndef WAVELINT_READERS_DECODER_COMMAND_H
#define WAVELINT_READERS_DECODER_COMMAND_H

struct decoder_command {
    const char *path;         /* NULL if there is none. */
    char *const *environment; /* Up to a NULL; NULL for an empty one. */
};

#endif
