/* Instructions sent as JSON: the `instructions` or `blocks` of a request. */
#ifndef WAVELINT_READERS_STREAM_STREAM_H
#define WAVELINT_READERS_STREAM_STREAM_H

#include <jansson.h>

#include "readers/reading.h"

/* Also reads `function` and `callable`; the target comes from `options` alone. Without a usable
 * target, or past a limit, the program is empty and a problem says why. */
void read_stream(struct arena *arena, const struct read_options *options, const json_t *params,
                 struct reading *reading);

#endif
