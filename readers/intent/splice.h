/* Puts the fences and orderings that were matched into a reading. */
#ifndef WAVELINT_READERS_INTENT_SPLICE_H
#define WAVELINT_READERS_INTENT_SPLICE_H

#include "readers/intent/match.h"
#include "readers/reading.h"

/* The placements must be in the order of the final code. A fence keeps its place in `source`. */
void splice_intent(const struct matching *matching, const struct reading *source,
                   struct reading *reading);

#endif
