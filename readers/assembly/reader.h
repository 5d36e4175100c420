/* The state of one pass over assembly, shared by the files of this folder. */
#ifndef WAVELINT_READERS_ASSEMBLY_READER_H
#define WAVELINT_READERS_ASSEMBLY_READER_H

#include "readers/assembly/debug/debug.h"
#include "readers/assembly/expansion/expansion.h"
#include "readers/assembly/memo.h"
#include "readers/assembly/words/words.h"
#include "readers/comments/annotation.h"
#include "readers/kernel/descriptor.h"
#include "readers/links.h"
#include "readers/problems.h"
#include "readers/syntax/syntax.h"

enum {
    BYTES_PER_STEP = 32,       /* A long statement counts as several steps of an expansion. */
    BYTES_PER_DEFINITION = 96, /* What a label or a formula in one is taken to keep. */
    MAX_INCLUDED_FILES = 4096,
};

/* What comments have said of the launch when a section has come to that instruction. */
struct launch_mark {
    uint32_t insn;
    struct launch launch;
};

/* A section of code collects a program of its own; they are joined at the end. */
struct section {
    bool declared, holds_code;
    bool unloaded;           /* No running code can read it: debugging information, for one. */
    bool has_unknown_layout; /* Any number may measure its code, which therefore must not move. */
    uint32_t number;         /* Among those that hold code. */
    struct program code;
    origin_list origins;
    VECTOR(struct allowance) allowances; /* An `end` of 0 waits for the next instruction. */
    uint32_t size, alignment;
    padding_list paddings;
    VECTOR(struct launch_mark) launches;
    uint32_t aligned_size;  /* The size after the last alignment, plus 1. */
    uint32_t run_alignment; /* The largest of the alignments that end there. */
    struct words words;
    VECTOR(struct definition *) open_labels; /* Since the last instruction or data. */
    const struct definition *awaiting;       /* The first of them that an earlier branch goes to. */
    bool on_object; /* One of them is declared to be data, and no instruction has followed. */
    bool in_asm, asm_begun; /* After ;;#ASMSTART, and after its first instruction too. */
    struct debug_marks debug_marks;
    struct origin last_label;
    struct span last_name; /* Of the last label that does not start with `.L`. */
};

/* What directives say of a name. A kernel's modes come from its descriptor. */
struct declaration {
    struct span name;
    struct definition *label;
    struct mentioned mention;
    bool kernel, described, sized, preloads;
    bool shader_function; /* PAL's metadata lists it as no entry. */
    uint8_t wave;         /* 0 when unsaid. */
    bool tgsplit, cumode;
    struct launch launch;                  /* By comments inside the descriptor. */
    bool listed;                           /* In the metadata. */
    struct written_descriptor *descriptor; /* May be NULL. */
};

/* A descriptor's field whose symbols get their values further down. */
struct deferred_field {
    struct written_descriptor *descriptor;
    enum kernel_field field;
    struct formula formula;
};

/* What the input says of its target and its launch. */
struct settings {
    struct mentioned comment_target, directive_target;
    struct mentioned wave_comment, tgsplit_comment;
    unsigned wave;
    bool cumode;
    struct launch launch; /* By the comments so far. */
};

struct reader {
    struct arena *arena;
    const struct read_options *options;
    struct reading *reading;
    struct source_map *map;

    uint32_t context;
    const char *at, *end; /* What is left of it. */
    struct source_statement statement;
    struct expansion expansion;
    bool lacks_include; /* Later faults may follow from that, and are not reported. */
    bool foreign;       /* The input is for another assembler. */

    const struct processor *processor; /* Whose instructions are read; NULL skips them all. */
    struct syntax *syntax;
    struct memos *memos;     /* NULL in a short input. */
    struct span shaped_line; /* The line that they last failed on, if it has a shape... */
    struct line_shape shape; /* ...and that shape. */
    bool needed_processor;   /* Before one was named. */
    struct settings settings;

    struct name_table section_names;
    VECTOR(struct section *) code_sections;
    struct section *section, *previous_section;
    struct section *last_code_section;
    VECTOR(struct section *) section_stack; /* Pairs of those two. */
    bool misplaced_code_reported;
    uint64_t data_bytes;

    struct symbols symbols;
    link_list links;
    struct name_table declarations;
    struct symbol *next_free_sgpr, *next_free_vgpr;
    VECTOR(struct declaration *) functions;
    bool holds_shaders, prefers_registers;
    struct declaration *descriptor; /* Inside `.amdhsa_kernel`. */
    struct mentioned descriptor_start;
    struct declaration unnamed_kernel; /* Takes an `.amd_kernel_code_t` under no label. */
    VECTOR(struct deferred_field) deferred_fields;
    struct metadata_table *metadata; /* May be NULL. */
    struct debug_text debug;
};

/* Such a name stays out of the object's symbol table. */
static inline bool name_is_local(struct span name)
{
    return name.length > 2 && !memcmp(name.data, ".L", 2);
}

/* reader.c */

struct origin reader_origin(const struct reader *reader, const char *at);
struct mentioned reader_mention(const struct reader *reader, struct span text);
struct place reader_place(struct reader *reader, struct mentioned mentioned);
PRINTF_LIKE(4)
void reader_report(struct reader *reader, enum problem kind, struct span where, const char *format,
                   ...);
/* Scans the next statement into reader->statement; false at the end of the context. */
bool reader_next(struct reader *reader);
/* Takes an expression that must have a value by now, and any comma after it. Reports failure. */
bool reader_take_number(struct reader *reader, struct span *text, int64_t *number);
/* The same, whatever follows the expression. */
bool reader_take_leading_number(struct reader *reader, struct span *text, int64_t *number);

/* sections.c: each directive gets its arguments. */

void section_switch(struct reader *reader, struct span name, bool executable);
void read_section(struct reader *reader, struct span arguments);
void read_push_section(struct reader *reader, struct span arguments);
void read_pop_section(struct reader *reader, struct span arguments);
void read_previous_section(struct reader *reader, struct span arguments);
struct section_offset section_end(const struct section *section);
void section_advance(struct reader *reader, uint64_t bytes);
/* For the instruction that was just appended to the section's code. */
void section_place(struct section *section, struct insn *appended, struct origin origin);
/* Adds a T_PSEUDO instruction of no size. */
void section_append_pseudo(struct section *section, enum op op, struct origin origin);
/* Stands in for reported text that may have been code, if the section holds any. */
void section_append_unread(struct reader *reader, const char *at);
void section_define_label(struct reader *reader, struct span name);
/* Gives a branched-to label with nothing after it an instruction to stand on. */
void section_close_labels(struct section *section);

/* instructions.c */

/* False when nothing was added to the section. */
bool read_instruction(struct reader *reader, struct span mnemonic, struct span code);
/* Takes as many lines as the memos know, but never the last of the text. */
void recall_instructions(struct reader *reader);

/* data.c */

enum data_shape {
    SHAPE_LIST,       /* Values of `width` bytes. */
    SHAPE_OTHER_LIST, /* Likewise, but not of 64-bit integers. */
    SHAPE_STRINGS,    /* Each followed by `width` bytes. */
    SHAPE_LEB128,     /* Signed if `width` is 1. */
    SHAPE_SPACE,
    SHAPE_FILL,
    SHAPE_ALIGN_POWER, /* Filled with values of `width` bytes. */
    SHAPE_ALIGN_BYTES,
    SHAPE_UNKNOWN_SIZE,
};

struct data_directive {
    const char *name;
    uint8_t shape, width;
};

/* NULL when `name` is no directive for data or padding. */
const struct data_directive *data_directive_named(struct span name);
/* False in that case. */
bool read_data_directive(struct reader *reader, struct span name, struct span arguments);

/* directives.c */

void read_directive(struct reader *reader, struct span name, struct span arguments);
void read_assignment(struct reader *reader, struct span name, struct span expression);

/* kernels.c */

void read_type(struct reader *reader, struct span arguments);
void read_global(struct reader *reader, struct span arguments);
void read_size(struct reader *reader, struct span arguments);
void read_kernel_symbol(struct reader *reader, struct span arguments);
void read_descriptor_start(struct reader *reader, struct span arguments);
void read_descriptor_end(struct reader *reader, struct span arguments);
void read_descriptor_field(struct reader *reader, struct span name, struct span arguments);
void read_kernel_code(struct reader *reader, struct span arguments);
void read_metadata(struct reader *reader, struct span arguments);
void read_pal_metadata(struct reader *reader, struct span arguments);
void report_open_descriptor(struct reader *reader);
/* To be called when all else has been evaluated. */
void resolve_descriptors(struct reader *reader);
/* After that. NULL if neither a descriptor nor the metadata speaks of the function. */
const struct kernel *record_kernel(struct reader *reader, const struct declaration *declaration,
                                   const struct function *function);

/* predefined.c */

/* The register counters and the caller's symbols; then, once it is known, the processor's. */
void predefine_symbols(struct reader *reader);
void predefine_version(struct reader *reader);
unsigned numbered_sgprs(const struct processor *processor);
void count_registers(struct reader *reader, struct register_ends ends);

/* dialects.c */

/* If `word` gives another assembler away, says so in place of all else and stops reading. */
bool refuse_dialect(struct reader *reader, struct span word);
void refuse_preprocessor(struct reader *reader, const char *hash);

/* launches.c */

/* `insn` is the instruction on the comment's line, or NO_INSN. */
void launches_add_comment(struct reader *reader, struct launch launch, uint32_t insn);
/* Carries what has been said into the section of code that was just entered. */
void launches_enter_section(struct reader *reader);
/* Gives the program's functions their launches. */
void launches_publish(struct reader *reader, const struct placement *placements);

/* settings.c */

/* Reads on for `processor`, unless it is NULL or there is one already. */
void settings_adopt(struct reader *reader, const struct processor *processor);
/* What is read next depends on symbols, which may be the processor's. */
void settings_note_choice(struct reader *reader);
void settings_add_comment(struct reader *reader, const struct annotation *annotation,
                          struct span comment);
void read_target(struct reader *reader, struct span arguments);
/* The processor by what has been read so far, or NULL. */
const struct processor *settings_processor(struct reader *reader);
/* The target of the whole input. False, with the reason reported, when there is none. */
bool settings_target(struct reader *reader, struct target *target);
/* `target` with the wave size that the caller has found for a section of code. */
struct target settings_for_section(struct reader *reader, struct target target, uint32_t section);
/* `target` with what the kernel's descriptor adds to it. */
struct target settings_for_kernel(struct reader *reader, struct target target,
                                  const struct declaration *kernel);

/* layout.c */

/* Joins the sections into reading->program, cuts it into functions and resolves the links. */
void lay_out_program(struct reader *reader, const struct target *target);

#endif
