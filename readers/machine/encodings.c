#include "readers/machine/encodings.h"

#include <stdlib.h>

#include "readers/machine/wire.h"

enum {
    FIRST_CAPACITY = 1024,
};

bool encodings_reserve(struct encodings *map)
{
    size_t capacity = map->edges ? (size_t)map->mask + 1 : 0;
    if (map->count + MAX_ENCODING / 4 < capacity / 8 * 5)
        return true;
    size_t larger = capacity ? 2 * capacity : FIRST_CAPACITY;
    if (larger > ENCODING_BRANCH)
        return false;
    struct encodings grown = {calloc(larger, sizeof *grown.edges), map->count,
                              (uint32_t)larger - 1};
    if (!grown.edges)
        return false;
    for (size_t i = 0; i < capacity; i++)
        if (map->edges[i].to)
            *encodings_edge(&grown, map->edges[i].from, map->edges[i].word) = map->edges[i];
    free(map->edges);
    *map = grown;
    return true;
}

bool encodings_add(struct encodings *map, const char *code, size_t size, uint32_t value)
{
    uint32_t node = 0, word;
    for (size_t at = 0; at < size; at += sizeof word) {
        memcpy(&word, code + at, sizeof word);
        bool last = at + sizeof word == size;
        struct encoding_edge *edge = encodings_edge(map, node, word);
        if (!edge->to) {
            map->count++;
            *edge = (struct encoding_edge){node, word, last ? value : ENCODING_BRANCH | map->count};
        } else if (last || !(edge->to & ENCODING_BRANCH)) {
            return false;
        }
        node = edge->to;
    }
    return true;
}

void encodings_clear(struct encodings *map)
{
    free(map->edges);
    *map = (struct encodings){0};
}
