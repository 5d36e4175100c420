/* Compressed offload bundles, which start with `CCOB`, and bare zstd frames. */
#ifndef WAVELINT_READERS_CONTAINERS_COMPRESSED_H
#define WAVELINT_READERS_CONTAINERS_COMPRESSED_H

#include "base/text.h"
#include "model/problem.h"

struct unpacked {
    char *data; /* For budget_free, also after a failure. */
    size_t length;
    size_t consumed;     /* Of the input, the header included. */
    const char *failure; /* Or NULL. */
    enum problem problem;
    bool out_of_memory; /* That is the failure. */
};

/* Whether a header and the start of its stream are there, and not merely the magic. */
bool is_compressed_bundle(struct span bytes);

struct unpacked bundle_unpack(struct span bytes);
struct unpacked frame_unpack(struct span bytes);

/* Whether that much may be unpacked from that little. */
bool unpacking_is_modest(uint64_t packed, uint64_t unpacked);

#endif
