/* Picks the shaders out of a dump. Each starts at `BB0:` and reaches to the last instruction before
 * the next. */
#ifndef WAVELINT_READERS_LISTING_RADV_SHADERS_H
#define WAVELINT_READERS_LISTING_RADV_SHADERS_H

#include "base/name_table.h"
#include "readers/listing/transcript.h"

struct dumped_shader {
    const char *name;         /* May be NULL. */
    uint32_t first, end;      /* Rows. */
    uint64_t size;            /* In bytes. */
    struct name_table labels; /* Each one's address, as a uint64_t. */
    unsigned wave;            /* 0 if the dump does not show it. */
    struct launch launch;
};

typedef VECTOR(struct dumped_shader) dumped_shader_list;

/* Gives the transcript the rows of their code and all `wavelint:` comments, and reports what is
 * missing. There are none if repetitions come to more than `max_repeated` words. */
dumped_shader_list radv_find_shaders(struct transcript *transcript, uint32_t max_repeated);

#endif
