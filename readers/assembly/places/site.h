/* An instruction's statement, scanned again to place a finding or to edit it. */
#ifndef WAVELINT_READERS_ASSEMBLY_PLACES_SITE_H
#define WAVELINT_READERS_ASSEMBLY_PLACES_SITE_H

#include "readers/assembly/places/source.h"
#include "readers/text/statement.h"

struct site {
    struct arena *arena;
    const struct source_map *map;
    uint32_t context;
    const struct insn *insn;
    const char *start;
    struct source_statement statement;
};

struct site site_of(const struct reading *reading, uint32_t insn);

/* Moves the site from an expansion to the statement that was written. */
void site_move_to_file(struct site *site);

static inline const struct context *site_context(const struct site *site)
{
    return &site->map->contexts.items[site->context];
}

#endif
