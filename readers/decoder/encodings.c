/* The tables are far larger than a processor's caches. So the first two words of an encoding are
 * their own keys, and a survey can fetch their edges well before it needs them. */
#include "readers/decoder/encodings.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/pages.h"
#include "readers/decoder/wire.h"

enum {
    FIRST_CAPACITY = 256,
    WORD = 4,
    PREFETCHED_BYTES = 32 * WORD,
};

union edge_end {
    const struct decoded *decoded;
    uintptr_t node; /* Odd, which no pointer is; 0 when the edge is free. */
};

/* Readers go on while an edge is added, so its end is stored last and loaded first. */
struct encoding_edge {
    uint64_t key; /* The node that it leaves, then the word. */
    atomic_uintptr_t end;
};

void encodings_init(struct encodings *map)
{
    *map = (struct encodings){.adding = PTHREAD_MUTEX_INITIALIZER,
                              .moving = PTHREAD_RWLOCK_INITIALIZER};
}

void encodings_destroy(struct encodings *map)
{
    for (size_t i = 0; i < COUNT_OF(map->levels); i++)
        free(map->levels[i].edges);
    pthread_mutex_destroy(&map->adding);
    pthread_rwlock_destroy(&map->moving);
}

static uint32_t word_at(const char *code)
{
    uint32_t word;
    memcpy(&word, code, sizeof word);
    return word;
}

static uint64_t key_of(uint64_t node, const char *word)
{
    return node << 32 | word_at(word);
}

static size_t home_of(const struct edge_table *table, uint64_t key)
{
    uint64_t hash = key * UINT64_C(0x9e3779b97f4a7c15);
    return (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93) >> 32 & (table->capacity - 1);
}

/* The edge with that key, or the free one that would have it. */
static inline struct encoding_edge *edge_of(const struct edge_table *table, uint64_t key,
                                            union edge_end *end)
{
    for (size_t at = home_of(table, key);; at = (at + 1) & (table->capacity - 1)) {
        struct encoding_edge *edge = &table->edges[at];
        end->node = atomic_load_explicit(&edge->end, memory_order_acquire);
        if (!end->node || edge->key == key)
            return edge;
    }
}

static void set_edge(struct encoding_edge *edge, uint64_t key, union edge_end end)
{
    edge->key = key;
    atomic_store_explicit(&edge->end, end.node, memory_order_release);
}

static struct edge_table *level_at(struct encodings *map, size_t offset)
{
    return &map->levels[offset / WORD < 2 ? offset / WORD : 2];
}

static uint64_t node_after(uint64_t key, union edge_end end, size_t offset)
{
    return offset ? end.node >> 1 : (uint32_t)key;
}

static inline const struct decoded *look_up(struct encodings *map, struct span code, size_t *size)
{
    uint64_t node = 0;
    for (size_t at = 0; at + WORD <= code.length; at += WORD) {
        uint64_t key = key_of(node, code.data + at);
        union edge_end end;
        edge_of(level_at(map, at), key, &end);
        if (!(end.node & 1)) {
            *size = at + WORD;
            return end.decoded;
        }
        node = node_after(key, end, at);
    }
    return NULL;
}

/* All levels get their room together, and the last one last. */
static bool is_empty(const struct encodings *map)
{
    return !map->levels[COUNT_OF(map->levels) - 1].edges;
}

const struct decoded *encodings_find(struct encodings *map, struct span code)
{
    size_t size;
    pthread_rwlock_rdlock(&map->moving);
    const struct decoded *decoded = is_empty(map) ? NULL : look_up(map, code, &size);
    pthread_rwlock_unlock(&map->moving);
    return decoded;
}

/* In every generation, formats of two words have the top two bits set. A wrong guess costs time. */
static size_t likely_size(const char *code)
{
    return word_at(code) >> 30 == 3 ? 2 * WORD : WORD;
}

/* Inlined, or gcc takes it for a function without effect and drops a call of it. */
__attribute__((always_inline)) static inline size_t prefetch(const struct encodings *map,
                                                             const char *code)
{
    const struct edge_table *first = &map->levels[0], *second = &map->levels[1];
    size_t size = likely_size(code);
    const struct encoding_edge *edge = &first->edges[home_of(first, key_of(0, code))];
    const struct encoding_edge *next =
        &second->edges[home_of(second, key_of(word_at(code), code + WORD))];
    __builtin_prefetch(edge);
    __builtin_prefetch(size > WORD ? next : edge);
    return size;
}

void encodings_expect(struct encodings *map, struct span encoding)
{
    char padded[2 * WORD] = {0};
    memcpy(padded, encoding.data, encoding.length < sizeof padded ? WORD : sizeof padded);
    pthread_rwlock_rdlock(&map->moving);
    if (!is_empty(map))
        prefetch(map, padded);
    pthread_rwlock_unlock(&map->moving);
}

void encodings_survey(struct encodings *map, struct span code, size_t words,
                      const struct decoded **found, uint8_t *sizes)
{
    memset((void *)found, 0, words * sizeof *found);
    memset(sizes, 0, words);
    pthread_rwlock_rdlock(&map->moving);
    for (size_t at = 0, ahead = 0; at < words * WORD && !is_empty(map);) {
        while (ahead < at + PREFETCHED_BYTES && ahead + WORD + WORD <= code.length)
            ahead += prefetch(map, code.data + ahead);
        size_t size;
        const struct decoded *decoded =
            look_up(map, (struct span){code.data + at, code.length - at}, &size);
        if (!decoded) {
            at += likely_size(code.data + at);
            continue;
        }
        found[at / WORD] = decoded;
        sizes[at / WORD] = (uint8_t)size;
        at += size;
    }
    pthread_rwlock_unlock(&map->moving);
}

/* Makes room for the edges of one more encoding. */
static bool reserve(struct encodings *map, struct edge_table *table)
{
    if (table->count + MAX_ENCODING / WORD < table->capacity / 8 * 5)
        return true;
    size_t capacity = table->capacity ? 2 * table->capacity : FIRST_CAPACITY;
    struct edge_table grown = {calloc(capacity, sizeof *grown.edges), table->count, capacity};
    if (!grown.edges)
        return false;
    pages_prefer_huge(grown.edges, capacity * sizeof *grown.edges);
    for (size_t i = 0; i < table->capacity; i++) {
        const struct encoding_edge *edge = &table->edges[i];
        union edge_end end = {.node = edge->end}, none;
        if (end.node)
            set_edge(edge_of(&grown, edge->key, &none), edge->key, end);
    }
    struct encoding_edge *old = table->edges;
    pthread_rwlock_wrlock(&map->moving);
    *table = grown;
    pthread_rwlock_unlock(&map->moving);
    free(old);
    return true;
}

static enum addition add(struct encodings *map, struct span encoding, const struct decoded *decoded)
{
    for (size_t i = 0; i < COUNT_OF(map->levels); i++)
        if (!reserve(map, &map->levels[i]))
            return NO_MEMORY;
    uint64_t node = 0;
    for (size_t at = 0;; at += WORD) {
        bool last = at + WORD == encoding.length;
        struct edge_table *table = level_at(map, at);
        uint64_t key = key_of(node, encoding.data + at);
        union edge_end end;
        struct encoding_edge *edge = edge_of(table, key, &end);
        if (!end.node) {
            table->count++;
            if (last) {
                set_edge(edge, key, (union edge_end){.decoded = decoded});
                return ADDED;
            }
            end.node = (map->levels[1].count + map->levels[2].count) << 1 | 1;
            set_edge(edge, key, end);
        } else if (last || !(end.node & 1)) {
            return last && !(end.node & 1) ? ALREADY_THERE : CLASHES;
        }
        node = node_after(key, end, at);
    }
}

enum addition encodings_add(struct encodings *map, struct span encoding,
                            const struct decoded *decoded)
{
    pthread_mutex_lock(&map->adding);
    enum addition addition = add(map, encoding, decoded);
    pthread_mutex_unlock(&map->adding);
    return addition;
}
