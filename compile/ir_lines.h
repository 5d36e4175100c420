/* LLVM IR: the target that it names, and line tables that point at its text. */
#ifndef WAVELINT_COMPILE_IR_LINES_H
#define WAVELINT_COMPILE_IR_LINES_H

#include "base/text.h"

/* Of text or bitcode; NULL if there is none. */
const char *ir_triple(struct arena *arena, struct span ir);

/* That of the first `target-cpu` attribute; NULL if there is none. */
const char *ir_processor(struct arena *arena, struct span ir);

/* The same lines, with each instruction's place in `path` attached. IR that has debug information
 * of its own is returned as it is. */
struct span ir_with_lines(struct arena *arena, struct span ir, const char *path);

#endif
