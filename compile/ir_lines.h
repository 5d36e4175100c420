/* LLVM IR as text: the processor that it names, and line tables that point at the text itself. */
#ifndef WAVELINT_COMPILE_IR_LINES_H
#define WAVELINT_COMPILE_IR_LINES_H

#include "base/text.h"

/* That of the first `target-cpu` attribute; NULL if there is none. */
const char *ir_processor(struct arena *arena, struct span ir);

/* The same lines, with each instruction's place in `path` attached. IR that has debug information
 * of its own is returned as it is. */
struct span ir_with_lines(struct arena *arena, struct span ir, const char *path);

#endif
