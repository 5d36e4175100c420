/* Jump tables. As for an indirect branch in a compiler, a jump may lead to each label of its
 * function whose address is kept in data, and to those of functions that have no such jump. */
#ifndef WAVELINT_MODEL_FLOW_TABLES_H
#define WAVELINT_MODEL_FLOW_TABLES_H

#include "model/program.h"

struct table {
    reference_list lists[3]; /* Global labels among these are no entries. */
    bool altered;            /* The jump changes the address that it loads. */
};

/* For an s_setpc or s_swappc whose address is not known. A return has no table, and a call by the
 * convention leads only to the starts of functions. */
struct table table_of(struct arena *arena, const struct program *program, uint32_t jump,
                      bool by_convention);

/* Whether it has a reference of that kind, or of a later one. */
bool table_holds(struct arena *arena, const struct table *table, enum reference_kind least);

#endif
