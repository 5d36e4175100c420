/* The state of one pass over a stream, shared by the files of this folder. */
#ifndef WAVELINT_READERS_STREAM_READER_H
#define WAVELINT_READERS_STREAM_READER_H

#include "readers/links.h"
#include "readers/problems.h"
#include "readers/stream/shape.h"
#include "readers/stream/source.h"
#include "readers/text/statement.h"

struct stream_reader {
    struct arena *arena;
    const struct read_options *options;
    struct reading *reading;
    struct stream_map *map;
    struct syntax *syntax;

    struct symbols symbols; /* `here` is where the next instruction goes. */
    link_list links;
    bool after_label;
    bool in_blocks;
    bool diverged; /* The current block holds a divergent branch. */

    struct sent sent; /* The item in hand. */
    struct source_statement statement;
    text_buffer scratch;
};

/* instruction.c */

/* Adds one instruction to the program, OP_UNREAD if need be. */
void stream_read_instruction(struct stream_reader *reader, const json_t *item);
/* Adds a T_PSEUDO instruction of no size for the item in hand. */
void stream_append_pseudo(struct stream_reader *reader, enum op op);

/* pseudo.c */

struct control_pseudo;

/* NULL unless `name` is one of LLVM's pseudo-instructions for structured control flow. */
const struct control_pseudo *control_pseudo_named(struct span name);
bool control_pseudo_parse(struct stream_reader *reader, const struct control_pseudo *pseudo,
                          struct span operands, struct parsed_insn *parsed,
                          struct syntax_error *error);

#endif
