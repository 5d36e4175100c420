/* Machine code with nothing around it, as a JIT compiler holds it. Execution starts at its first
 * word. */
#ifndef WAVELINT_READERS_MACHINE_BARE_WORDS_H
#define WAVELINT_READERS_MACHINE_BARE_WORDS_H

#include "readers/reading.h"

void read_bare_words(struct arena *arena, const struct read_options *options, struct span bytes,
                     struct reading *reading);

#endif
