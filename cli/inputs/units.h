/* Turns inputs into units of work, in order: a text is one, and a binary one for each code object.
 */
#ifndef WAVELINT_CLI_INPUTS_UNITS_H
#define WAVELINT_CLI_INPUTS_UNITS_H

#include "cli/inputs/inputs.h"
#include "readers/containers/cutter.h"

struct open_file;

struct unit {
    const struct input *input;
    struct piece piece;  /* For a text, all its bytes, or the failure to read them. */
    struct span mapping; /* The whole file, if it is mapped. */
    bool is_code_object;
    struct open_file *file; /* May be NULL. */
    char *copy;             /* Of unpacked bytes. */
};

/* For one thread at a time. Zero all but the first two fields. */
struct units {
    const input_list *inputs;
    const struct target *wanted; /* May be NULL. */
    uint32_t opened;
    struct open_file *cutting;
    struct open_file *member; /* Of `cutting`, if that is a thin archive. */
    uint64_t passed_over;     /* Files that hold no GPU code. */
    uint64_t unwanted;        /* Code objects for other targets. */
};

/* False at the end. */
bool units_next(struct units *units, struct unit *unit);

/* NULL, or why what has been read of the unit cannot be trusted: its file has changed. */
const char *unit_spoilage(struct arena *arena, const struct unit *unit);

/* Gives back the unit's memory, its pages of a mapped file included. Any thread may call it. */
void unit_release(struct unit *unit);

void units_close(struct units *units);

#endif
