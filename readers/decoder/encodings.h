/* A map from encodings to instructions, which threads may share. No encoding is the start of
 * another, so it is a trie of 32-bit words whose edges lie in hash tables: a lookup needs no
 * length. */
#ifndef WAVELINT_READERS_DECODER_ENCODINGS_H
#define WAVELINT_READERS_DECODER_ENCODINGS_H

#include <pthread.h>

#include "base/text.h"

struct decoded;

struct encodings {
    pthread_mutex_t adding;
    pthread_rwlock_t moving; /* Readers share it; it is taken whole to replace a table. */
    struct edge_table {
        struct encoding_edge *edges;
        size_t count, capacity;
    } levels[3]; /* For first words, second words, and all later ones. */
};

void encodings_init(struct encodings *map);
void encodings_destroy(struct encodings *map);

/* The instruction that `code` starts with, or NULL. */
const struct decoded *encodings_find(struct encodings *map, struct span code);

/* Looks up the instructions that start in the first `words` words. Where one is known, it and its
 * size go at the index of its first word; all else is zeroed. After one that is not, the walk goes
 * on at a guess, so it may pass over some instructions and find others where none starts. */
void encodings_survey(struct encodings *map, struct span code, size_t words,
                      const struct decoded **found, uint8_t *sizes);

/* Advice that the encoding is about to be added, so that its place is in the cache by then. */
void encodings_expect(struct encodings *map, struct span encoding);

enum addition {
    ADDED,
    ALREADY_THERE,
    CLASHES, /* It starts with one that is there, or is the start of one. */
    NO_MEMORY,
};

enum addition encodings_add(struct encodings *map, struct span encoding,
                            const struct decoded *decoded);

#endif
