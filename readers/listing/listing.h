/* What `llvm-objdump -d` prints. It is checked by its encodings, which are exact where the text is
 * not: old versions drop literals and register halves, and name labels that they never define. */
#ifndef WAVELINT_READERS_LISTING_LISTING_H
#define WAVELINT_READERS_LISTING_LISTING_H

#include "readers/reading.h"

bool looks_like_listing(struct span text);

void read_listing(struct arena *arena, const struct read_options *options, struct span text,
                  struct reading *reading);

#endif
