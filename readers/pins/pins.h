/* Finds the code that a number measures, and gives it MARK_PINNED: the spans of branches by offset,
 * and of offsets from an s_getpc, a label or a return address. */
#ifndef WAVELINT_READERS_PINS_PINS_H
#define WAVELINT_READERS_PINS_PINS_H

#include "readers/links.h"

/* After the links are resolved. */
void pin_measured_code(const link_list *links, struct symbols *symbols,
                       const struct placement *placements, uint32_t placement_count,
                       struct program *program);

#endif
