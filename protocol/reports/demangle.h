/* C++ symbols as people read them. */
#ifndef WAVELINT_PROTOCOL_REPORTS_DEMANGLE_H
#define WAVELINT_PROTOCOL_REPORTS_DEMANGLE_H

#include "base/arena.h"

enum {
    LONGEST_MANGLED = 4096,
    LONGEST_DEMANGLED = 1 << 16,
};

/* `answer` has room for LONGEST_DEMANGLED bytes and an end. It is left empty for a failure. */
typedef void demangler(const char *name, char *answer);

/* It allocates nothing and takes no lock. But a short symbol can overflow its stack, or keep it
 * busy for years. */
demangler demangle_trusted;

/* For the whole process, before it starts threads. Without one, names stay mangled. */
void demangle_use(demangler *chosen);

/* The name itself if it is not mangled, cannot be read, or is too large to be of use. */
const char *demangled(struct arena *arena, const char *name);

#endif
