/* Turns inputs into units of work, in order: a text is one, a binary one for each code object,
 * and source one for each compilation. */
#ifndef WAVELINT_CLI_INPUTS_UNITS_H
#define WAVELINT_CLI_INPUTS_UNITS_H

#include "cli/inputs/inputs.h"
#include "cli/options.h"
#include "compile/compile.h"
#include "readers/containers/cutter.h"

struct open_file;

struct unit {
    const struct input *input;
    struct piece piece;  /* For a text, all its bytes, or the failure to read them. */
    struct span mapping; /* The whole file, if it is mapped. */
    bool is_code_object;
    struct open_file *file;   /* May be NULL. */
    struct compiled compiled; /* Of source: its compilation, and after unit_compile the rest. */
    struct arena arena;
    char *copy; /* Of unpacked bytes. */
};

/* For one thread at a time. */
struct units {
    const input_list *inputs;
    const struct target *wanted; /* May be NULL. */
    struct target_choice choice;
    uint32_t opened;
    struct open_file *cutting;
    struct open_file *member; /* Of `cutting`, if that is a thin archive. */
    uint64_t passed_over;     /* Files that hold no GPU code. */
    uint64_t unwanted;        /* Code objects for other targets. */
};

struct units units_of(struct arena *arena, const struct options *options, const input_list *inputs);

/* False at the end. */
bool units_next(struct units *units, struct unit *unit);

/* Runs the compiler, if the unit is source. Any thread may call it. */
void unit_compile(struct unit *unit, uint32_t cores);

/* NULL, or why what has been read of the unit cannot be trusted: its file has changed. */
const char *unit_spoilage(struct arena *arena, const struct unit *unit);

/* Gives back the unit's memory, its pages of a mapped file included. Any thread may call it. */
void unit_release(struct unit *unit);

void units_close(struct units *units);

#endif
