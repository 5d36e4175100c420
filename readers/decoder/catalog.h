/* What decoders know of encodings, which they may share. It is bounded by starting anew: once a
 * generation is full, later inputs get an empty one, and the old one goes with its last user.
 */
#ifndef WAVELINT_READERS_DECODER_CATALOG_H
#define WAVELINT_READERS_DECODER_CATALOG_H

#include "readers/decoder/encodings.h"
#include "readers/decoder/wire.h"

struct catalog {
    pthread_mutex_t lock;
    size_t most_encodings;
    struct catalog_generation *generation; /* NULL until it is acquired. */
};

#define CATALOG_OF(most) ((struct catalog){PTHREAD_MUTEX_INITIALIZER, (most), NULL})

/* One thread's use of a generation, for one input. All of it lasts as long as the generation does,
 * and serves later users too. Arrays are by a number for the processor and wave size. */
struct catalog_handle {
    struct encodings *encodings;
    struct arena arena; /* For instructions and syntaxes. */
    struct syntax *syntaxes[WIRE_MAX_TARGETS];
    text_buffer message; /* Scratch. */
    size_t made;         /* Instructions, since it was acquired. */
    struct catalog_generation *generation;
    struct catalog_handle *next;
};

/* NULL when memory runs out. */
struct catalog_handle *catalog_acquire(struct catalog *catalog);
void catalog_release(struct catalog *catalog, struct catalog_handle *handle);

/* Once every handle is released. */
void catalog_close(struct catalog *catalog);

#endif
