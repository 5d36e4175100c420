/* The state of one pass over a MIR file, shared by the files of this folder. */
#ifndef WAVELINT_READERS_MIR_READER_H
#define WAVELINT_READERS_MIR_READER_H

#include "readers/assembly/places/source.h"
#include "readers/comments/annotation.h"
#include "readers/mir/instruction.h"
#include "readers/mir/module.h"
#include "readers/problems.h"
#include "readers/syntax/syntax.h"
#include "readers/text/statement.h"

struct mir_origin {
    struct span text;
    uint8_t operands[POSITION_NONE]; /* By position: one more than the MIR operand's index, or 0. */
};

struct mir_map {
    struct context context;
    VECTOR(struct mir_origin) origins; /* By instruction. */
    struct ir_module module;           /* The reader's, once all is read. */
    struct name_table chains;          /* By debug location, as they are asked for. */
};

/* One YAML document. */
struct mir_function {
    struct span name;
    enum function_kind kind; /* By `isEntryFunction`; a snippet without it. */
    bool has_body;
    struct span lds_size;      /* What follows `ldsSize:`. */
    VECTOR(struct span) lines; /* Of the body. */
};

struct mir_reader {
    struct arena *arena;
    const struct read_options *options;
    struct reading *reading;
    struct mir_map *map;
    struct ir_module module;
    struct annotation settings;        /* From the `wavelint:` comments so far. */
    struct launch launch;              /* Likewise. */
    struct source_statement statement; /* For mir_remarks. */
    bool lacks_target;                 /* That has been reported. */

    const struct ir_function *source; /* Of the function in hand; may be NULL. */
    struct target target;
    struct syntax *syntax;
    uint32_t address;

    struct mir_instruction instruction; /* The one in hand... */
    struct mir_origin origin;
    text_buffer assembly; /* ...and how it is written in assembly. */
    unsigned position;    /* How many operands that holds. */
    bool has_frame_index; /* Among them. */
};

/* places.c */

struct place mir_place(const struct mir_reader *reader, struct span where);
/* Always false. */
PRINTF_LIKE(4)
bool mir_fail(struct mir_reader *reader, enum problem kind, struct span where, const char *format,
              ...);
void mir_append(struct mir_reader *reader, struct insn insn, const struct operand *operands);
void mir_append_pseudo(struct mir_reader *reader, enum op op);
struct place mir_locate(const struct reading *reading, uint32_t insn, unsigned position);

/* debug.c */

/* NULL for an instruction without a location. */
const struct source_frame *mir_source_of(struct mir_map *map, struct span instruction);

/* settings.c */

/* The `wavelint:` comments of a line. They last until the next call. */
const remark_list *mir_remarks(struct mir_reader *reader, struct span line);
/* Takes in the settings of one. True for an `allow`, which is the caller's. */
bool mir_read_remark(struct mir_reader *reader, const struct remark *remark);
/* Sets `target` and `syntax` for the function. */
bool mir_choose_target(struct mir_reader *reader, const struct mir_function *function);

/* kernel.c */

/* NULL if nothing is stated of the kernel. */
const struct kernel *mir_record_kernel(struct mir_reader *reader,
                                       const struct mir_function *function, const char *name);

/* body.c */

void mir_read_function(struct mir_reader *reader, const struct mir_function *function);

/* modifiers.c */

/* The bits of a source's modifiers: SISrcMods in LLVM's SIDefines.h. */
enum {
    MODIFIER_NEG_ABS = 3,
    MODIFIER_OP_SEL = 4,
    MODIFIER_OP_SEL_HI = 8,
    MODIFIER_DST_OP_SEL = 8,
    MODIFIER_SEXT = 16,
};

/* `words` are those of a shape that have the code `=`. */
void mir_keep_modifiers(const struct mir_instruction *instruction, const char *words,
                        struct insn *insn);
/* Says that the instructions from `first` on do not compute just what their mnemonics say. */
void mir_mark_inexact(struct mir_reader *reader, uint32_t first);

/* The rest add the instruction in hand to the program, or report why not and are false. */

/* opcodes.c */
bool mir_read_instruction(struct mir_reader *reader);

/* shapes.c */
bool mir_lower(struct mir_reader *reader, const char *mnemonic, const char *shape);
bool mir_lower_image(struct mir_reader *reader);
/* Adds reader->assembly as it stands. */
bool mir_assemble(struct mir_reader *reader);
/* Reads an operand, or reports why not. */
bool mir_register_at(struct mir_reader *reader, unsigned index, struct mir_register *reg);
bool mir_integer_at(struct mir_reader *reader, unsigned index, int64_t *value);

/* moves.c */
bool mir_lower_copy(struct mir_reader *reader);
bool mir_lower_spill(struct mir_reader *reader);

/* memory.c */
bool mir_read_fence(struct mir_reader *reader);
/* Gives the last instruction the intent of the memory operands. */
void mir_read_memory(struct mir_reader *reader);

#endif
