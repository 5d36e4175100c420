/* Recent instructions by the shape of their line. Nine in ten of a compiler's lines differ from a
 * recent one in register numbers at most, and need neither scanning nor parsing. */
#ifndef WAVELINT_READERS_ASSEMBLY_MEMO_H
#define WAVELINT_READERS_ASSEMBLY_MEMO_H

#include "model/program.h"

enum {
#ifdef WAVELINT_FUZZ /* Its inputs are short. */
    INSTRUCTIONS_BEFORE_MEMOS = 1,
    MEMO_BITS = 5,
#else
    INSTRUCTIONS_BEFORE_MEMOS = 2000, /* Fewer would not repay their memory. */
    MEMO_BITS = 12,
#endif
    HEAD_BYTES = 64, /* Register numbers may differ in this much of a line... */
    TAIL_BYTES = 32, /* ...and this much may follow, with the line feed. */
};

/* A line's head without the digits that look like register numbers. */
struct line_shape {
    uint64_t words[HEAD_BYTES / sizeof(uint64_t)];
    uint64_t kept;   /* A bit for each byte that is there. */
    uint32_t length; /* Of the line with its line feed; 0 if it has no shape. */
    uint32_t slot;
};

/* The highest register numbers that an instruction names, plus 1. */
struct register_ends {
    uint16_t sgprs, vgprs;
};

struct memos;

struct memos *memos_new(struct arena *arena, const struct processor *processor);

/* The shape of the line at the start of `text`. It starts fetching the memo for that shape. */
void shape_of(const struct memos *memos, struct span text, struct line_shape *shape);

struct recalled {
    struct insn *insn;
    struct span code;
    struct register_ends ends;
};

/* Appends the line's instruction to the program, if a memo of the same `epoch` tells what it is. */
bool memos_recall(const struct memos *memos, const struct line_shape *shape, const char *line,
                  uint64_t epoch, struct program *program, struct recalled *recalled);

/* Notes the program's last instruction, which `code` in the line gave without the help of symbols.
 * `sgprs` is how many of the scalar registers have numbers. */
void memos_note(struct memos *memos, const struct line_shape *shape, const char *line,
                struct span code, uint64_t epoch, const struct program *program, unsigned sgprs);

struct register_ends register_ends_of(const struct operand *operands, unsigned count,
                                      unsigned sgprs);

#endif
