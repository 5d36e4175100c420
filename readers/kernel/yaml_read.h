/* YAML, through libyaml, as the tree that MessagePack gives. */
#ifndef WAVELINT_READERS_KERNEL_YAML_READ_H
#define WAVELINT_READERS_KERNEL_YAML_READ_H

#include "readers/machine/msgpack_read.h"

/* Reads the first document, with every scalar as a string. Returns NULL, or what is wrong. */
const char *yaml_read(struct arena *arena, struct span text, msgpack_object *root);

#endif
