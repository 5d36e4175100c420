/* What a dump shows of how a shader runs, though it does not state it with the code. */
#ifndef WAVELINT_READERS_LISTING_RADV_SIGNS_H
#define WAVELINT_READERS_LISTING_RADV_SIGNS_H

#include "model/launch.h"
#include "readers/listing/rows.h"

/* By the width of the lane masks in these rows; 0 if they do not show it. */
unsigned radv_wave_of_code(const struct row *first, const struct row *end);

/* What the NIR since the last compute shader's code says of the next. It starts zeroed. */
struct compute_header {
    unsigned count; /* With several, it is not known whose code comes first. */
    bool is_open;   /* The last NIR is a compute shader's. */
    struct launch launch;
    uint32_t least_wave, most_wave;
};

void compute_header_read(struct compute_header *header, struct span line);

#endif
