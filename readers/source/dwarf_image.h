/* The one way to libdw. It is given an ELF image that is made here and holds only the sections that
 * lines and inlined calls need, so no other can make it open a file or unpack anything. */
#ifndef WAVELINT_READERS_SOURCE_DWARF_IMAGE_H
#define WAVELINT_READERS_SOURCE_DWARF_IMAGE_H

#include <elfutils/libdw.h>

#include "base/text.h"

enum {
    DWARF_INFO = 0,
    DWARF_SECTIONS = 9,
};

/* DWARF_SECTIONS for one that is not needed. */
unsigned dwarf_section_number(struct span name);

/* libdw's handle on a copy of the sections, which lasts as long as the arena; or NULL. This begins
 * a use of libdw. Never ask it for a skeleton's split unit, for which it would open a file. */
Dwarf *dwarf_open(struct arena *arena, const struct span sections[DWARF_SECTIONS]);

/* Between these two, libdw's running out of memory stops the arena. */
void dwarf_use_begin(struct arena *arena);
void dwarf_use_end(struct arena *arena);

#endif
