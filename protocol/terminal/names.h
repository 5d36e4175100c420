/* The names of functions as people read them. */
#ifndef WAVELINT_PROTOCOL_TERMINAL_NAMES_H
#define WAVELINT_PROTOCOL_TERMINAL_NAMES_H

#include "base/arena.h"

/* The demangled name. Its parameters and then its innermost template arguments give way to `...`,
 * until it fits the width or has none left. */
const char *readable_name(struct arena *arena, const char *name, size_t width);

/* The text with that done to each mangled name in backquotes. */
const char *with_readable_names(struct arena *arena, const char *text, size_t width);

#endif
