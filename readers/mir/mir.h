/* LLVM's machine IR after register allocation. */
#ifndef WAVELINT_READERS_MIR_MIR_H
#define WAVELINT_READERS_MIR_MIR_H

#include "readers/reading.h"

#define HOW_TO_MAKE_INTENT "make it with `llc -stop-before=si-memory-legalizer`"

/* Whether the name, which may be NULL, or the first line says that the text is MIR. */
bool looks_like_mir(const char *name, struct span text);

void read_mir(struct arena *arena, const struct read_options *options, struct span text,
              struct reading *reading);

#endif
