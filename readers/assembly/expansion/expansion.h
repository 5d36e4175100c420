/* The text that is being read is a stack of frames: included files, macros and repetitions. As in
 * the assembler, a body is expanded as text, and the result is read like any other. */
#ifndef WAVELINT_READERS_ASSEMBLY_EXPANSION_EXPANSION_H
#define WAVELINT_READERS_ASSEMBLY_EXPANSION_EXPANSION_H

#include "base/name_table.h"
#include "readers/assembly/places/source.h"
#include "readers/text/statement.h"

struct reader;

struct parameter {
    struct span name, fallback;
    bool required, variadic;
};

/* What a body is expanded with. */
struct substitution {
    const struct parameter *parameters;
    const struct span *values;
    uint32_t count;
    bool alternate;    /* `.altmacro`: names need no backslash. */
    bool numbered;     /* Whether `\@` means `serial`. */
    uint64_t serial;   /* Macros invoked so far. */
    uint64_t previous; /* `\+`: earlier expansions of this body. */
};

/* How far reading has come. Equal text yields other code only by a choice that depends on changed
 * symbols, or by an upset: a macro defined or purged, a counter or an address used. */
struct progress {
    uint64_t instructions, steps, choices, changes, upsets;
};

struct frame {
    uint32_t context;
    struct span name; /* Of the macro or repetition; empty for an included file. */
    struct mentioned body, call;
    const char *resume; /* In the caller's context. */
    uint32_t conditions;

    uint64_t rounds; /* Still to come, after this one. */
    struct substitution substitution;
    struct progress round_start;

    struct section *section; /* Whose allowances from `first_allowance` on cover the frame. */
    uint32_t first_allowance, end_allowance;
};

struct conditional {
    struct mentioned opener;
    bool outer_skipping, decided, in_else;
};

typedef VECTOR(struct span) span_list;

struct expansion {
    VECTOR(struct frame) frames;
    bool entering; /* The last frame starts once the present statement is done with. */
    VECTOR(struct conditional) conditions;
    bool skipping;

    struct name_table macros;
    bool alternate;
    uint64_t invocations;

    uint64_t bytes, steps, choices, upsets;

    /* Scratch. */
    struct source_statement body_statement;
    text_buffer text, argument_text;
    span_list arguments;
};

/* frames.c */

/* Moves to a frame that has text left. False at the end of the input. */
bool frames_advance(struct reader *reader);
/* A new frame for `call`; NULL past the limit, which is reported. */
struct frame *frames_push(struct reader *reader, struct span name, struct span call);
void read_exit_macro(struct reader *reader, struct span arguments);
void read_end(struct reader *reader, struct span arguments);
/* Count memory that is kept, and work that is done, on behalf of frames. False past the limit,
 * which is reported. */
bool frames_keep(struct reader *reader, uint64_t bytes);
bool frames_spend(struct reader *reader, uint64_t steps);

/* substitution.c */

/* Makes frame->context from its body. */
void substitute_frame(struct reader *reader, struct frame *frame);

/* arguments.c: values last until the next call of arguments_start. Failures are reported. */

void arguments_start(struct reader *reader, struct span text);
/* Takes one argument and the comma after it. value->data is NULL when nothing was written. */
bool argument_take(struct reader *reader, struct span *text, bool variadic, struct span *value);

/* macros.c */

void read_macro(struct reader *reader, struct span arguments);
void read_purge_macro(struct reader *reader, struct span arguments);
void read_alternate_macros(struct reader *reader, struct span arguments);
void read_plain_macros(struct reader *reader, struct span arguments);
void read_stray_closer(struct reader *reader, struct span arguments);
void read_repeat(struct reader *reader, struct span arguments);
void read_repeat_values(struct reader *reader, struct span arguments);
void read_repeat_characters(struct reader *reader, struct span arguments);
/* Whether the start of a comment is an invocation and a comment of its own. */
bool is_disabled_invocation(struct reader *reader, struct span text);
/* False when `name` is no macro. */
bool read_invocation(struct reader *reader, struct span name, struct span arguments);

/* conditions.c */

/* False when `name` is not of the `.if` family. */
bool read_conditional(struct reader *reader, struct span name, struct span arguments);
void conditions_unwind(struct reader *reader, uint32_t count);
void report_open_condition(struct reader *reader);

/* files.c */

/* Adds a context for a whole file. Returns NULL, or why it is not assembly text. */
const char *file_add(struct arena *arena, struct source_map *map, const char *name,
                     struct span text);
void read_include(struct reader *reader, struct span arguments);

#endif
