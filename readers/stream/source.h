/* The source map of a stream: what was sent for each instruction. */
#ifndef WAVELINT_READERS_STREAM_SOURCE_H
#define WAVELINT_READERS_STREAM_SOURCE_H

#include <jansson.h>

#include "readers/reading.h"

struct sent {
    struct span text;       /* As assembly. Empty for what stands in for a label or a block. */
    const json_t *location; /* Well formed, or NULL. */
    uint32_t index;         /* NO_INDEX where `text` stands in. */
};

struct stream_map {
    const char *name;
    VECTOR(struct sent) sent; /* By instruction. */
};

/* `marked` lies in sent->text. */
struct place stream_place(const struct stream_map *map, const struct sent *sent,
                          struct span marked);

/* reading.locate and reading.edit */
struct place stream_locate(const struct reading *reading, uint32_t insn, unsigned position);
bool stream_edit(const struct reading *reading, const struct fix_step *step, struct edit *edit);

#endif
