/* What RADV prints under `RADV_DEBUG=shaders`: ACO's code among IR, statistics and any other log.
 * Like a listing, it is checked by its encodings. */
#ifndef WAVELINT_READERS_LISTING_RADV_RADV_H
#define WAVELINT_READERS_LISTING_RADV_RADV_H

#include "readers/reading.h"

bool looks_like_radv_dump(struct span text);

void read_radv_dump(struct arena *arena, const struct read_options *options, struct span text,
                    struct reading *reading);

#endif
