/* The source map of assembly: where each instruction was written, in eight bytes. Lines and
 * columns are worked out only for the few that are reported. */
#ifndef WAVELINT_READERS_ASSEMBLY_SOURCE_H
#define WAVELINT_READERS_ASSEMBLY_SOURCE_H

#include "readers/reading.h"

/* A context is one text that statements are read from. Origins name theirs, so that an included
 * file or a macro's expansion can be one as well as the input itself. */
struct context {
    const char *name;
    struct span text;
    VECTOR(uint32_t) line_starts; /* Empty until a place is first asked for. */
};

/* An instruction's mnemonic; for a fence, its comment; for another T_PSEUDO, its label. */
struct origin {
    uint32_t context, offset;
};

typedef VECTOR(struct origin) origin_list;

struct source_map {
    VECTOR(struct context) contexts;
    origin_list origins; /* By instruction. */
};

/* The place of `marked`, which lies in the context's text. It ends with its first line. */
struct place source_place(struct arena *arena, struct context *context, struct span marked);

/* reading.locate and reading.edit */
struct place source_locate(const struct reading *reading, uint32_t insn, unsigned position);
bool source_edit(const struct reading *reading, const struct fix_step *step, struct edit *edit);

#endif
