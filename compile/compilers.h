/* Finds a compiler for a file that no build and no option names one for. */
#ifndef WAVELINT_COMPILE_COMPILERS_H
#define WAVELINT_COMPILE_COMPILERS_H

#include "base/text.h"
#include "compile/languages.h"

/* NULL if there is none. */
const char *find_compiler(struct arena *arena, enum language language);

#endif
