/* msgpack-c allocates room for the elements that an array or a map declares before it reads any, so
 * five bytes can ask it for 200 GiB. */
#ifndef WAVELINT_READERS_MACHINE_MSGPACK_SIZE_H
#define WAVELINT_READERS_MACHINE_MSGPACK_SIZE_H

#include "base/text.h"

/* Whether the bytes hold all that their first value declares. */
bool msgpack_is_whole(struct span bytes);

#endif
