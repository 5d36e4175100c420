/* DWARF's account of which calls were inlined at each address. */
#ifndef WAVELINT_READERS_SOURCE_INLINING_H
#define WAVELINT_READERS_SOURCE_INLINING_H

#include "readers/source/dwarf_image.h"
#include "readers/source/frames.h"

/* The caller sets all but the last three. */
struct inlining {
    struct arena *arena;
    Dwarf *dwarf;    /* May be NULL. */
    uint64_t lowest; /* What it calls the program's address 0. */
    /* The path of a file that `call` gives by number, or NULL. */
    const char *(*file_of)(void *self, Dwarf_Die *call, Dwarf_Word number);
    void *self;
    VECTOR(struct inlined_range) ranges;
    size_t ranges_left; /* That may yet be read. */
    const char *folder; /* Where the first unit was compiled; may be NULL. */
};

void inlining_read(struct inlining *inlining);

/* Gives the innermost place at an address its function and its callers. False if DWARF knows of no
 * function there. */
bool inlining_complete(const struct inlining *inlining, uint32_t address,
                       struct source_frame *innermost);

#endif
