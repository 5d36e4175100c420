/* MessagePack, through msgpack-c. A value of the wrong type reads as an empty one. */
#ifndef WAVELINT_READERS_MACHINE_MSGPACK_READ_H
#define WAVELINT_READERS_MACHINE_MSGPACK_READ_H

#include <msgpack.h>

#include "base/text.h"

/* The first value, which borrows the bytes and lasts as long as the arena; nil if it is damaged. */
msgpack_object msgpack_read(struct arena *arena, struct span bytes);

msgpack_object msgpack_member(msgpack_object map, const char *key);
struct span msgpack_text(msgpack_object value);

#endif
