/* Results by the SHA-256 of what was asked, the least recently used giving way. They are kept as
 * text, whose size is known exactly. Any number of threads may use one cache. */
#ifndef WAVELINT_PROTOCOL_CACHE_H
#define WAVELINT_PROTOCOL_CACHE_H

#include <jansson.h>
#include <nettle/sha2.h>

#include "base/text.h"

struct cache_key {
    uint8_t digest[SHA256_DIGEST_SIZE];
};

struct cache_counts {
    uint64_t hits, misses, entries, bytes;
};

/* NULL if memory ran out. */
struct cache *cache_new(size_t max_bytes);
void cache_free(struct cache *cache);

/* Covers every part of `params`, and wavelint's version. */
struct cache_key cache_key_of(const json_t *params);

/* A copy, which the caller frees, or NULL. */
char *cache_find(struct cache *cache, const struct cache_key *key);

/* A result that would push out much of the rest is not kept. */
void cache_store(struct cache *cache, const struct cache_key *key, const char *result);

/* Zeros for a NULL cache. */
struct cache_counts cache_count(struct cache *cache);

#endif
