/* A hash table from borrowed names to pointers. A zeroed one is empty. */
#ifndef WAVELINT_BASE_NAME_TABLE_H
#define WAVELINT_BASE_NAME_TABLE_H

#include "base/text.h"

struct name_table {
    struct name_entry *entries;
    size_t count, capacity;
    uint64_t seed;
};

/* NULL when the name is absent. */
void *name_table_find(struct arena *arena, const struct name_table *table, struct span name);

/* The name's value; a new name gets `size` zeroed bytes. */
void *name_table_get(struct arena *arena, struct name_table *table, struct span name, size_t size);

#endif
