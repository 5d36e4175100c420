/* ROCm's `.kpack` files, into which a build moves the code objects of its libraries. */
#ifndef WAVELINT_READERS_CONTAINERS_KPACK_H
#define WAVELINT_READERS_CONTAINERS_KPACK_H

#include "base/text.h"

struct kpack_image {
    struct span bytes;
    struct span name; /* Of the file that it was taken from; may be empty. */
};

struct kpack {
    VECTOR(struct kpack_image) images;
    bool compressed; /* Each image is a zstd frame. */
};

/* Returns NULL, or what is wrong with the file. */
const char *kpack_read(struct arena *arena, struct span bytes, struct kpack *kpack);

/* What a library and its images have in common: the last part of its path, without `#NUMBER`. */
struct span kpack_key(struct span name);

/* The first path in a library's `.rocm_kpack_ref` section; empty if it has none. */
struct span kpack_path(struct arena *arena, struct span reference);

#endif
