/* The kinds of metadata_document. */
#ifndef WAVELINT_READERS_KERNEL_METADATA_H
#define WAVELINT_READERS_KERNEL_METADATA_H

#include "model/kernel.h"

enum metadata_format {
    METADATA_MSGPACK,
    METADATA_YAML, /* With the assembler's comments. */
    METADATA_UNCLOSED,
    METADATA_VERSION_2,
};

/* Borrows the bytes, and does not look at them. A NULL `*table` gets a new one. */
void metadata_add(struct arena *arena, struct metadata_table **table, enum metadata_format format,
                  struct span bytes);

#endif
