/* Carries fences and orderings from a module's MIR, as it was before the memory legalizer, over to
 * the code that came of it. */
#ifndef WAVELINT_READERS_INTENT_INTENT_H
#define WAVELINT_READERS_INTENT_INTENT_H

#include "readers/reading.h"

/* `reading` holds a finished program, and `options` name the MIR. What cannot be carried over
 * becomes one of the reading's problems. */
void carry_intent(const struct read_options *options, struct span mir, struct reading *reading);

#endif
