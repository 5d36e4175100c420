/* How to start wavelint-decode. Only the caller can know where it is. */
#ifndef WAVELINT_READERS_DECODER_COMMAND_H
#define WAVELINT_READERS_DECODER_COMMAND_H

#include <limits.h>

struct decoder_command {
    const char *path;         /* NULL if there is none. */
    char *const *environment; /* Up to a NULL; NULL for an empty one. */
};

/* wavelint-decode beside `file`, or else in the folder `installed`, which is relative to that of
 * `file`. It need not be there yet: a daemon finds a decoder that is installed later. Returns
 * `path`, or NULL if no path can be made. */
const char *decoder_path_from(const char *file, const char *installed, char path[PATH_MAX]);

#endif
