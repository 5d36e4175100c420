/* The names of functions as people read them. */
#ifndef WAVELINT_PROTOCOL_TERMINAL_NAMES_H
#define WAVELINT_PROTOCOL_TERMINAL_NAMES_H

#include "base/arena.h"

/* The name itself if it is not mangled, or is too large to be of use. */
const char *demangled(struct arena *arena, const char *name);

#endif
