/* Whole files in LLVM's assembly syntax, with their `wavelint:` comments. */
#ifndef WAVELINT_READERS_ASSEMBLY_ASSEMBLY_H
#define WAVELINT_READERS_ASSEMBLY_ASSEMBLY_H

#include "readers/reading.h"

/* Without a usable target, or past a limit, the program is empty and a problem says why. */
void read_assembly(struct arena *arena, const struct read_options *options, struct span text,
                   struct reading *reading);

#endif
