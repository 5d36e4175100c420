/* What every reader takes and gives. A reader never fails: what it cannot read is a problem in
 * the result, with an OP_UNREAD instruction in its place where it may have been code. */
#ifndef WAVELINT_READERS_READING_H
#define WAVELINT_READERS_READING_H

#include "model/finding.h"
#include "model/problem.h"
#include "model/program.h"
#include "readers/includes.h"

struct read_options {
    const char *name;              /* Of the input, for places; may be NULL. */
    const struct target *target;   /* Overrides the input's own; may be NULL. */
    unsigned wave;                 /* Likewise; may be 0. */
    const struct target *fallback; /* For an input that names none; NULL if `target` is set. */
    unsigned fallback_wave;        /* Likewise, and only for a processor that has it; may be 0. */
    enum convention_id convention, fallback_convention; /* Before and after the input's own. */
    /* Of assembly that a reader wrote: for each section of code, from `.text` on, the wave size
     * that its own input shows, or 0. May be NULL. */
    const uint8_t *section_waves;
    bool is_intent; /* MIR that is read only for its fences and orderings. */
    uint32_t max_instructions;
    struct includes includes;
    defsym_list defsyms;
    struct decoder *decoder;
    struct span mapping; /* As pages_forget takes it; may be empty. */
};

#define NO_INDEX UINT32_MAX

/* A place in the source language, and the calls that it was inlined into. */
struct source_frame {
    const char *file;
    const char *function;  /* As the input spells it; may be NULL. */
    uint32_t line, column; /* The column may be 0. */
    bool in_library;       /* In a header of the system or of a library. */
    const struct source_frame *caller;
};

/* Who wrote an instruction. */
enum author {
    AUTHOR_UNKNOWN,
    AUTHOR_COMPILER,
    AUTHOR_INLINE_ASM,
};

/* Somewhere in an input. Lines and columns start at 1, and 0 means unknown; a column counts
 * Unicode code points. */
struct place {
    const char *file; /* May be NULL. */
    uint32_t line, column, end_column;
    uint32_t index; /* In a stream; otherwise NO_INDEX. */
    /* The line or the instruction as the user wrote it, without its line end, and the bytes of it
     * that are meant. */
    struct span excerpt;
    uint32_t mark_start, mark_end;
    /* Inside a macro: its name, and where it was invoked. */
    const char *macro;
    const struct place *expanded_from;
    const struct place *included_from; /* Otherwise, in an included file: the `.include`. */
    /* In machine code. `file` is the binary too, unless DWARF names a source. */
    const char *binary, *target;       /* May be NULL. */
    uint64_t offset;                   /* As llvm-objdump prints it. */
    uint32_t size;                     /* In bytes; 0 when there is no offset. */
    const struct source_frame *source; /* Innermost first; may be NULL. */
    enum author author;
};

/* One step towards the input's own text; NULL from there. */
static inline const struct place *place_outer(const struct place *place)
{
    return place->expanded_from ? place->expanded_from : place->included_from;
}

/* Replaces the text from one position up to another. In a stream, `index` is set instead, and
 * the instructions of `text` go before that instruction, or with `replaces` in its stead. */
struct edit {
    const char *file;
    uint32_t line, column, end_line, end_column;
    uint32_t index;
    bool replaces;
    const char *text;
    struct span bytes; /* What it replaces, where it lies in the file's text. */
};

struct read_problem {
    enum problem kind;
    const char *message;
    struct place place;
    const char *function; /* May be NULL. */
};

/* A `wavelint: allow` comment, for instructions first to end - 1. */
struct allowance {
    uint32_t first, end;
    const char *rule;
    struct place place;
};

/* Where LLVM puts the registers of shaders for Mesa. */
#define SHADER_CONFIG_SECTION ".AMDGPU.config"

/* What code is padded with. */
#define S_NOP_WORD 0xbf800000
#define S_CODE_END_WORD 0xbf9f0000

/* An alignment to more than a word, before an instruction. */
struct padding {
    uint32_t insn, alignment;
};

typedef VECTOR(struct padding) padding_list;

/* It borrows the input's bytes; all else is in program.arena. */
struct reading {
    struct program program;
    uint32_t instruction_count; /* As the user counts them. */
    bool used_fallback;
    enum convention_id convention; /* As a comment states it. */
    enum convention_id ident;      /* That of the compiler which the input names. */
    VECTOR(struct read_problem) problems;
    VECTOR(struct allowance) allowances; /* In order. */
    name_list missing_files;
    padding_list paddings; /* In order; only where the input can be edited. */

    void *source_map; /* The reader's own. */
    /* `position` is an operand.position. */
    struct place (*locate)(const struct reading *reading, uint32_t insn, unsigned position);
    /* For each instruction, the first that the same written statement yields. The function may be
     * NULL, and so may its result if no statement is used twice. */
    const uint32_t *(*first_uses)(const struct reading *reading);
    /* False when the step cannot be written as an edit of this input; NULL if none can. */
    bool (*edit)(const struct reading *reading, const struct fix_step *step, struct edit *edit);
};

/* Where this leaves it unstated, program_finish judges by the code. */
static inline enum convention_id stated_convention(const struct read_options *options,
                                                   const struct reading *reading)
{
    const enum convention_id choices[] = {options->convention, reading->convention, reading->ident,
                                          options->fallback_convention};
    size_t first = 0;
    while (first + 1 < COUNT_OF(choices) && !choices[first])
        first++;
    return choices[first];
}

#endif
