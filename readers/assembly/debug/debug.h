/* What assembly says of where its instructions came from. Reading only notes where that is written;
 * it is parsed when a place is asked for. */
#ifndef WAVELINT_READERS_ASSEMBLY_DEBUG_DEBUG_H
#define WAVELINT_READERS_ASSEMBLY_DEBUG_DEBUG_H

#include "readers/assembly/places/source.h"
#include "readers/source/inlining.h"
#include "readers/text/symbols.h"

struct reader;
struct placement;

/* It holds from its address up to the next of its kind, or to the end of the function. */
struct debug_mark {
    const char *text; /* Of a `.loc`: its arguments and its comment. */
    uint32_t address;
    union {
        uint32_t length;
        enum author author;
    };
};

typedef VECTOR(struct debug_mark) debug_mark_list;

struct debug_marks {
    debug_mark_list locs, authors;
};

/* The text from just after a directive that enters a section of DWARF. */
struct debug_stretch {
    struct span section, text;
};

struct debug_text {
    struct arena *arena;
    struct debug_marks marks;
    VECTOR(struct span) files; /* The arguments of each `.file`. */
    VECTOR(struct debug_stretch) stretches;
    struct name_table symbols;
    const struct placement *placements;

    bool parsed; /* The rest is filled. */
    struct name_table paths_by_number, paths_by_name;
    struct name_table comments; /* Their callers, by the address of the `.loc`'s text. */
    struct inlining inlining;
};

/* marks.c */

void read_loc(struct reader *reader, struct span arguments);
void read_file_number(struct reader *reader, struct span arguments);
/* Takes a comment that has a line to itself. */
void follow_author(struct reader *reader, struct span comment);
void debug_publish(struct reader *reader, const struct placement *placements);

/* locs.c */

/* Sets the place's `source` and `author`. */
void debug_describe(struct debug_text *debug, const struct program *program, uint32_t insn,
                    struct place *place);

/* dwarf_data.c */

/* Assembles the stretches. NULL if they hold no DWARF. */
Dwarf *debug_assemble(struct debug_text *debug);

#endif
