/* The lines of a dump, each told by its shape. Mesa writes them in aco_print_asm.cpp, in
 * radv_shader.c and, for a report of a hang, in radv_debug.c. */
#ifndef WAVELINT_READERS_LISTING_RADV_LINES_H
#define WAVELINT_READERS_LISTING_RADV_LINES_H

#include "readers/listing/rows.h"

/* ROW_SECTION is `disasm:`, and ROW_SYMBOL a block's label. ROW_WORDS is an invalid instruction or,
 * without words, a repetition. IR, statistics and the application's log are ROW_UNKNOWN. */
struct row radv_row_parse(struct span line);

/* `(then repeated 3 times)` */
bool radv_is_repetition(const struct row *row);

/* Its count. One past 32 bits is given as the largest. */
uint32_t radv_repetitions(const struct row *row);

/* The label that a branch names; empty for any other row. */
struct span radv_branch_label(const struct row *row);

/* Whether the line stands in place of the code, in a Mesa that was built without LLVM. */
bool radv_lacks_disassembler(struct span text);

#endif
