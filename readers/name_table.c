/* Linear probing. Each table has its own seed, so that no input can be made to collide. */
#include "readers/name_table.h"

struct name_entry {
    struct span name;
    void *value;
};

/* The entry that holds the name, or the free one that would. */
static struct name_entry *probe(struct arena *arena, const struct name_table *table,
                                struct span name)
{
    const uint64_t multiplier = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = table->seed;
    for (size_t i = 0; i < name.length; i++) {
        hash = (hash ^ (unsigned char)name.data[i]) * multiplier;
        hash ^= hash >> 32;
    }
    for (;; hash++) {
        guard_spend(arena->guard, 1);
        struct name_entry *entry = &table->entries[hash & (table->capacity - 1)];
        if (!entry->value || (entry->name.length == name.length &&
                              !memcmp(entry->name.data, name.data, name.length)))
            return entry;
    }
}

static void grow(struct arena *arena, struct name_table *table)
{
    struct name_table old = *table;
    table->capacity = old.capacity ? old.capacity * 2 : 32;
    table->entries = ARENA_NEW(arena, struct name_entry, table->capacity);
    table->seed = guard_now();
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].value)
            *probe(arena, table, old.entries[i].name) = old.entries[i];
}

void *name_table_find(struct arena *arena, const struct name_table *table, struct span name)
{
    return table->count ? probe(arena, table, name)->value : NULL;
}

void *name_table_get(struct arena *arena, struct name_table *table, struct span name, size_t size)
{
    if (table->count >= table->capacity / 4 * 3)
        grow(arena, table);
    struct name_entry *entry = probe(arena, table, name);
    if (!entry->value) {
        *entry = (struct name_entry){name, arena_alloc(arena, 1, size)};
        table->count++;
    }
    return entry->value;
}
