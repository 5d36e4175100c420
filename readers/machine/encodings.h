/* A map from encodings to numbers. No encoding is the start of another, so it is a trie of 32-bit
 * words, whose edges lie in one hash table: a lookup needs no length. A zeroed one is empty. */
#ifndef WAVELINT_READERS_MACHINE_ENCODINGS_H
#define WAVELINT_READERS_MACHINE_ENCODINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define ENCODING_BRANCH (UINT32_C(1) << 31)

struct encoding_edge {
    uint32_t from, word;
    uint32_t to; /* 0 when free; a node if it has ENCODING_BRANCH; otherwise a value. */
};

struct encodings {
    struct encoding_edge *edges;
    uint32_t count, mask;
};

static inline struct encoding_edge *encodings_edge(const struct encodings *map, uint32_t from,
                                                   uint32_t word)
{
    uint64_t hash = ((uint64_t)from << 32 | word) * UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
    for (uint32_t at = (uint32_t)(hash >> 32);; at++) {
        /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the mask bounds any index */
        struct encoding_edge *edge = &map->edges[at & map->mask];
        if (!edge->to || (edge->word == word && edge->from == from))
            return edge;
    }
}

/* The value of the encoding that `code` starts with, or 0. */
static inline uint32_t encodings_find(const struct encodings *map, const char *code, size_t length)
{
    uint32_t node = 0, word;
    for (size_t at = 0; map->edges && at + sizeof word <= length; at += sizeof word) {
        memcpy(&word, code + at, sizeof word);
        node = encodings_edge(map, node, word)->to;
        if (!(node & ENCODING_BRANCH))
            return node;
    }
    return 0;
}

/* Makes room for one more encoding. False when memory runs out. */
bool encodings_reserve(struct encodings *map);

/* `value` is above 0 and below ENCODING_BRANCH. False when the encoding is present, starts with
 * one that is, or is the start of one. */
bool encodings_add(struct encodings *map, const char *code, size_t size, uint32_t value);

void encodings_clear(struct encodings *map);

#endif
