#include "protocol/cache.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

#include "protocol/json_io.h"

enum {
    BYTES_PER_BUCKET = 1024,
    LARGEST_SHARE = 8, /* One entry may take an eighth. */
};

struct cache_entry {
    struct cache_key key;
    LIST_ENTRY(cache_entry) in_bucket;
    TAILQ_ENTRY(cache_entry) by_use;
    size_t length;
    char text[];
};

LIST_HEAD(bucket, cache_entry);

struct cache {
    size_t max_bytes, bucket_count;
    pthread_mutex_t lock; /* Over all below. */
    struct cache_counts counts;
    TAILQ_HEAD(, cache_entry) by_use; /* The least recent first. */
    struct bucket buckets[];
};

struct cache *cache_new(size_t max_bytes)
{
    size_t bucket_count = max_bytes / BYTES_PER_BUCKET + 1;
    struct cache *cache = calloc(1, sizeof *cache + bucket_count * sizeof *cache->buckets);
    if (!cache || pthread_mutex_init(&cache->lock, NULL)) {
        free(cache);
        return NULL;
    }
    cache->max_bytes = max_bytes;
    cache->bucket_count = bucket_count;
    TAILQ_INIT(&cache->by_use);
    return cache;
}

void cache_free(struct cache *cache)
{
    if (!cache)
        return;
    for (struct cache_entry *entry = TAILQ_FIRST(&cache->by_use), *next; entry; entry = next) {
        next = TAILQ_NEXT(entry, by_use);
        free(entry);
    }
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

static void hash_number(struct sha256_ctx *hash, uint64_t number)
{
    sha256_update(hash, sizeof number, (const uint8_t *)&number);
}

static void hash_bytes(struct sha256_ctx *hash, struct span bytes)
{
    hash_number(hash, bytes.length);
    sha256_update(hash, bytes.length, (const uint8_t *)bytes.data);
}

/* Each value has its type and size in front, so no two give the same bytes. Hashing jansson's dump
 * would do as well, but dumping a source takes longer than hashing it. */
static void hash_value(struct sha256_ctx *hash, json_t *value)
{
    hash_number(hash, json_typeof(value));
    if (json_is_string(value)) {
        hash_bytes(hash, json_span(value));
    } else if (json_is_integer(value)) {
        hash_number(hash, (uint64_t)json_integer_value(value));
    } else if (json_is_real(value)) {
        double real = json_real_value(value);
        sha256_update(hash, sizeof real, (const uint8_t *)&real);
    } else if (json_is_array(value)) {
        hash_number(hash, json_array_size(value));
        for (size_t i = 0; i < json_array_size(value); i++)
            hash_value(hash, json_array_get(value, i));
    } else if (json_is_object(value)) {
        hash_number(hash, json_object_size(value));
        for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
            hash_bytes(hash, span_of(json_object_iter_key(at)));
            hash_value(hash, json_object_iter_value(at));
        }
    }
}

struct cache_key cache_key_of(const json_t *params)
{
    struct sha256_ctx hash;
    sha256_init(&hash);
    hash_bytes(&hash, span_of(WAVELINT_VERSION));
    hash_value(&hash, (json_t *)params); /* jansson has no iterator over a constant object. */
    struct cache_key key;
    sha256_digest(&hash, sizeof key.digest, key.digest);
    return key;
}

static struct bucket *bucket_of(struct cache *cache, const struct cache_key *key)
{
    size_t start;
    memcpy(&start, key->digest, sizeof start);
    return &cache->buckets[start % cache->bucket_count];
}

static struct cache_entry *entry_of(struct cache *cache, const struct cache_key *key)
{
    struct cache_entry *entry = LIST_FIRST(bucket_of(cache, key));
    while (entry && memcmp(entry->key.digest, key->digest, sizeof key->digest) != 0)
        entry = LIST_NEXT(entry, in_bucket);
    return entry;
}

char *cache_find(struct cache *cache, const struct cache_key *key)
{
    pthread_mutex_lock(&cache->lock);
    struct cache_entry *entry = entry_of(cache, key);
    char *text = entry ? strndup(entry->text, entry->length) : NULL;
    if (text) {
        TAILQ_REMOVE(&cache->by_use, entry, by_use);
        TAILQ_INSERT_TAIL(&cache->by_use, entry, by_use);
    }
    ++*(text ? &cache->counts.hits : &cache->counts.misses);
    pthread_mutex_unlock(&cache->lock);
    return text;
}

/* Takes over the entry. Needs the lock. */
static void insert(struct cache *cache, struct cache_entry *entry)
{
    if (entry_of(cache, &entry->key)) {
        free(entry);
        return;
    }
    LIST_INSERT_HEAD(bucket_of(cache, &entry->key), entry, in_bucket);
    TAILQ_INSERT_TAIL(&cache->by_use, entry, by_use);
    cache->counts.entries++;
    cache->counts.bytes += sizeof *entry + entry->length;

    for (struct cache_entry *oldest = TAILQ_FIRST(&cache->by_use), *next;
         oldest && cache->counts.bytes > cache->max_bytes; oldest = next) {
        next = TAILQ_NEXT(oldest, by_use);
        TAILQ_REMOVE(&cache->by_use, oldest, by_use);
        LIST_REMOVE(oldest, in_bucket);
        cache->counts.entries--;
        cache->counts.bytes -= sizeof *oldest + oldest->length;
        free(oldest);
    }
}

void cache_store(struct cache *cache, const struct cache_key *key, const char *result)
{
    size_t length = strlen(result);
    bool wanted = sizeof(struct cache_entry) + length <= cache->max_bytes / LARGEST_SHARE;
    struct cache_entry *entry = wanted ? malloc(sizeof *entry + length + 1) : NULL;
    if (!entry)
        return;
    *entry = (struct cache_entry){.key = *key, .length = length};
    memcpy(entry->text, result, length + 1);
    pthread_mutex_lock(&cache->lock);
    insert(cache, entry);
    pthread_mutex_unlock(&cache->lock);
}

struct cache_counts cache_count(struct cache *cache)
{
    if (!cache)
        return (struct cache_counts){0};
    pthread_mutex_lock(&cache->lock);
    struct cache_counts counts = cache->counts;
    pthread_mutex_unlock(&cache->lock);
    return counts;
}
