/* Linear probing. Each table has its own seed, so that an input cannot count on collisions. */
#include "base/name_table.h"

struct name_entry {
    uint64_t hash;
    struct named_value *value; /* NULL in a free entry. */
};

struct named_value {
    struct span name;
    uint64_t bytes[];
};

static uint64_t mix(uint64_t hash, uint64_t word)
{
    const uint64_t multiplier = UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ word) * multiplier;
    hash = (hash ^ hash >> 32) * multiplier;
    return hash ^ hash >> 32;
}

/* A word at a time, since mangled names are long. */
static uint64_t hash_name(const struct name_table *table, struct span name)
{
    uint64_t hash = mix(table->seed, name.length), word = 0;
    if (name.length < sizeof word) {
        for (size_t i = 0; i < name.length; i++)
            word = word << 8 | (unsigned char)name.data[i];
        return mix(hash, word);
    }
    size_t last = name.length - sizeof word;
    for (size_t i = 0; i < name.length; i += sizeof word) {
        memcpy(&word, name.data + (i < last ? i : last), sizeof word);
        hash = mix(hash, word);
    }
    return hash;
}

/* The entry that holds the name, or the free one that would. With no `name`, always the latter. */
static struct name_entry *probe(struct arena *arena, const struct name_table *table, uint64_t hash,
                                const struct span *name)
{
    for (uint64_t at = hash;; at++) {
        arena_spend(arena, 1);
        struct name_entry *entry = &table->entries[at & (table->capacity - 1)];
        if (!entry->value ||
            (name && entry->hash == hash && entry->value->name.length == name->length &&
             !memcmp(entry->value->name.data, name->data, name->length)))
            return entry;
    }
}

/* The table stays whole if the guard stops this. */
static void grow(struct arena *arena, struct name_table *table)
{
    struct name_table grown = *table;
    if (!table->capacity)
        grown.seed = guard_now();
    grown.capacity = table->capacity ? table->capacity * 2 : 32;
    grown.entries = ARENA_NEW(arena, struct name_entry, grown.capacity);
    for (size_t i = 0; i < table->capacity; i++)
        if (table->entries[i].value)
            *probe(arena, &grown, table->entries[i].hash, NULL) = table->entries[i];
    *table = grown;
}

void *name_table_find(struct arena *arena, const struct name_table *table, struct span name)
{
    if (!table->count)
        return NULL;
    struct named_value *value = probe(arena, table, hash_name(table, name), &name)->value;
    return value ? value->bytes : NULL;
}

void *name_table_get(struct arena *arena, struct name_table *table, struct span name, size_t size)
{
    if (table->count >= table->capacity / 4 * 3)
        grow(arena, table);
    uint64_t hash = hash_name(table, name);
    struct name_entry *entry = probe(arena, table, hash, &name);
    if (!entry->value) {
        *entry = (struct name_entry){hash, arena_alloc(arena, 1, sizeof *entry->value + size)};
        entry->value->name = name;
        table->count++;
    }
    return entry->value->bytes;
}
