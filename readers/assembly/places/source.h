/* The source map of assembly: where each instruction was written, in eight bytes. Lines and
 * columns are worked out only for the few that are reported. */
#ifndef WAVELINT_READERS_ASSEMBLY_PLACES_SOURCE_H
#define WAVELINT_READERS_ASSEMBLY_PLACES_SOURCE_H

#include "base/name_table.h"
#include "readers/reading.h"

/* A preprocessor's `# 12 "file"`: from line `from` (from 0) on, lines count from `line`. */
struct line_marker {
    uint32_t from, line;
    const char *name;
};

struct file {
    const char *name;
    struct span mapping;          /* As in read_options. */
    VECTOR(uint32_t) line_starts; /* Empty until a place is first asked for, as are `markers`. */
    VECTOR(struct line_marker) markers;
    struct name_table inclusions;
    bool *yields_code;    /* As in include_query. */
    uint32_t *first_uses; /* By offset, plus one; NULL until source_first_uses. */
};

struct mentioned {
    struct span text; /* `data` is NULL when there was no mention. */
    uint32_t context;
};

/* Bytes `start` to `end` of an expansion stand for those bytes of its body. */
struct body_range {
    uint32_t start, end, body_start, body_end;
};

/* An instruction's mnemonic; for a fence, its comment; for another T_PSEUDO, its label. */
struct origin {
    uint32_t context, offset;
};

typedef VECTOR(struct origin) origin_list;

/* One text that statements are read from: a file, or one expansion of a body. */
struct context {
    struct span text;
    struct file *file;     /* Where it was written. */
    struct mentioned call; /* The invocation or the `.include`; none for the input. */
    struct span macro;     /* Empty for a file, which has none of the rest. */
    struct origin body;
    uint32_t first_piece, piece_count;
};

struct source_map {
    VECTOR(struct context) contexts;
    VECTOR(struct body_range) pieces;
    uint32_t inclusion_count;
    origin_list origins;            /* By instruction. */
    const struct decoded **decoded; /* Likewise, where code was given as data. */
    struct debug_text *debug;
};

/* From 0. `at` lies in the text of a whole file. */
uint32_t line_in_file(struct arena *arena, const struct context *context, const char *at);

/* The place of `marked`, which lies in the text of a whole file. It ends with its first line. */
struct place place_in_file(struct arena *arena, const struct context *context, struct span marked);

/* Where the text was written, up to the end of its first line, and what was invoked to get it. */
struct place source_place(struct arena *arena, const struct source_map *map,
                          struct mentioned mentioned);

/* reading.locate, reading.first_uses and reading.edit */
const uint32_t *source_first_uses(const struct reading *reading);
struct place source_locate(const struct reading *reading, uint32_t insn, unsigned position);
bool source_edit(const struct reading *reading, const struct fix_step *step, struct edit *edit);

/* Gives a statement that could not be read the source that its placeholder has. */
void source_describe_problems(struct reading *reading);

#endif
