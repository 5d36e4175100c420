/* ROCm's `.kpack` files, into which a build moves the code objects of its libraries. */
#ifndef WAVELINT_READERS_CONTAINERS_KPACK_H
#define WAVELINT_READERS_CONTAINERS_KPACK_H

#include "base/text.h"

struct kpack {
    VECTOR(struct span) images;
    bool compressed; /* Each image is a zstd frame. */
};

/* Returns NULL, or what is wrong with the file. */
const char *kpack_read(struct arena *arena, struct span bytes, struct kpack *kpack);

/* The first path in a library's `.rocm_kpack_ref` section; empty if it has none. */
struct span kpack_path(struct arena *arena, struct span reference);

#endif
