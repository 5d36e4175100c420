/* What decoders know of encodings, which they may share. It is bounded by starting anew: once a
 * generation is full, later inputs get an empty one, and the old one goes with its last borrower.
 */
#ifndef WAVELINT_READERS_DECODER_CATALOG_H
#define WAVELINT_READERS_DECODER_CATALOG_H

#include "readers/decoder/encodings.h"
#include "readers/decoder/wire.h"

struct catalog {
    pthread_mutex_t lock;
    size_t most_encodings;
    struct catalog_generation *generation; /* NULL until it is borrowed. */
};

#define CATALOG_OF(most) ((struct catalog){PTHREAD_MUTEX_INITIALIZER, (most), NULL})

/* One thread's use of a generation, for one input. All of it lasts as long as the generation does,
 * and serves later borrowers too. Arrays are by a number for the processor and wave size. */
struct loan {
    struct encodings *encodings;
    struct arena arena; /* For instructions and syntaxes. */
    struct syntax *syntaxes[WIRE_MAX_TARGETS];
    text_buffer message; /* Scratch. */
    size_t made;         /* Instructions, during this loan. */
    struct catalog_generation *generation;
    struct loan *next;
};

/* NULL when memory runs out. */
struct loan *catalog_borrow(struct catalog *catalog);
void catalog_return(struct catalog *catalog, struct loan *loan);

/* Once every loan is returned. */
void catalog_close(struct catalog *catalog);

#endif
