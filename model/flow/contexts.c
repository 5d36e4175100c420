#include "model/flow/contexts.h"

enum {
    MAX_CONTEXTS = 1024, /* Of one run. */
    /* All copies together may hold this many instructions. */
    BUDGET_FLOOR = 1 << 18,
    BUDGET_PER_INSN = 16,
};

static const uint32_t golden_ratio = 0x9e3779b1;

struct contexts contexts_new(struct arena *arena, const struct blocks *blocks)
{
    int64_t size = blocks->function->end - blocks->function->first;
    return (struct contexts){
        .draft = {.arena = arena},
        .blocks = blocks,
        .table = ARENA_NEW(arena, uint32_t, 8),
        .table_bits = 3,
        .budget = BUDGET_FLOOR + BUDGET_PER_INSN * size,
    };
}

static uint32_t *table_entry(const struct contexts *contexts, uint32_t insn)
{
    uint32_t at = insn * golden_ratio >> (32 - contexts->table_bits);
    while (contexts->table[at] &&
           contexts->draft.nodes.items[contexts->table[at] - 1].first != insn)
        at = (at + 1) & (BIT(contexts->table_bits) - 1);
    return &contexts->table[at];
}

static void make_room(struct contexts *contexts)
{
    if (contexts->list.count < BIT(contexts->table_bits - 1))
        return;
    contexts->table_bits += 2;
    contexts->table = ARENA_NEW(contexts->draft.arena, uint32_t, BIT(contexts->table_bits));
    for (uint32_t i = 0; i < contexts->list.count; i++)
        *table_entry(contexts, contexts->draft.nodes.items[i].first) = i + 1;
}

uint32_t contexts_first_at(const struct contexts *contexts, uint32_t insn)
{
    uint32_t node = *table_entry(contexts, insn) - 1;
    while (node != NO_NODE && contexts->list.items[node].sibling != NO_NODE)
        node = contexts->list.items[node].sibling;
    return node;
}

static struct value_list list_values(const struct values *values, struct value *room)
{
    struct value_list list = {room, 0};
    for (unsigned word = 0; word < SLOT_WORDS; word++) {
        FOR_EACH_BIT(bit, values->known[word]) {
            room[list.count] = values->slots[word * 64 + bit];
            room[list.count++].slot = word * 64 + bit;
        }
    }
    return list;
}

static struct value_list copy_values(struct arena *arena, struct value_list list)
{
    if (!list.count)
        return (struct value_list){0};
    struct value *items = ARENA_NEW(arena, struct value, list.count);
    return (struct value_list){memcpy(items, list.items, list.count * sizeof *items), list.count};
}

static bool parts_paths(struct value value)
{
    return value_is_address(value) || value.kind == VALUE_UNSET;
}

static uint32_t hash_addresses(struct value_list list)
{
    uint32_t hash = 0;
    FOR_EACH(const struct value, value, &list)
        if (parts_paths(*value))
            hash = (hash + value->bits + value->slot) * golden_ratio;
    return hash;
}

/* Takes the two lists' values for the lowest slot that is left in either. */
static void next_pair(struct value_list *a, struct value_list *b, struct value pair[2])
{
    unsigned slot = min_unsigned(a->count ? a->items->slot : SLOT_COUNT,
                                 b->count ? b->items->slot : SLOT_COUNT);
    struct value_list *lists[] = {a, b};
    for (unsigned i = 0; i < 2; i++) {
        pair[i] = (struct value){.slot = slot};
        if (lists[i]->count && lists[i]->items->slot == slot) {
            pair[i] = *lists[i]->items++;
            lists[i]->count--;
        }
    }
}

static bool same_addresses(struct value_list a, struct value_list b)
{
    while (a.count || b.count) {
        struct value pair[2];
        next_pair(&a, &b, pair);
        if ((parts_paths(pair[0]) || parts_paths(pair[1])) && !same_value(pair[0], pair[1]))
            return false;
    }
    return true;
}

static struct value meet(const struct values *values, struct value old, struct value other)
{
    if (old.kind >= VALUE_LOST || other.kind >= VALUE_LOST)
        return other.kind > old.kind ? other : old;
    if (same_value(old, other))
        return old;
    struct value met = {0};
    if (values->choices && value_is_constant(old) && value_is_constant(other))
        met = values_either(values, old, other);
    met.slot = old.slot;
    return met;
}

static void enqueue(struct contexts *contexts, uint32_t node)
{
    if (!contexts->list.items[node].queued)
        *VECTOR_PUSH(contexts->draft.arena, &contexts->queue) = node;
    contexts->list.items[node].queued = true;
}

static void merge(struct contexts *contexts, const struct values *values, uint32_t node,
                  struct value_list arriving)
{
    struct value_list *entry = &contexts->list.items[node].entry;
    struct value room[SLOT_COUNT];
    struct value_list met = {room, 0};
    bool changed = false;
    for (struct value_list old = *entry; old.count || arriving.count;) {
        struct value pair[2];
        next_pair(&old, &arriving, pair);
        struct value value = meet(values, pair[0], pair[1]);
        changed |= !same_value(value, pair[0]);
        if (value.kind)
            room[met.count++] = value;
    }
    if (!changed)
        return;
    if (met.count && met.count <= entry->count) {
        memcpy(entry->items, room, met.count * sizeof *room);
        entry->count = met.count;
    } else {
        *entry = copy_values(contexts->draft.arena, met);
    }
    enqueue(contexts, node);
}

/* The sibling that holds the same addresses, or NO_NODE; counts those that it passes. */
static uint32_t find(const struct contexts *contexts, uint32_t node, struct value_list values,
                     uint32_t *passed)
{
    uint32_t hash = hash_addresses(values);
    for (; node != NO_NODE; node = contexts->list.items[node].sibling, ++*passed) {
        const struct context *context = &contexts->list.items[node];
        if (context->hash == hash && same_addresses(context->entry, values))
            break;
    }
    return node;
}

uint32_t contexts_enter(struct contexts *contexts, uint32_t insn, const struct values *values)
{
    struct arena *arena = contexts->draft.arena;
    struct value room[SLOT_COUNT];
    struct value_list arriving = list_values(values, room);
    make_room(contexts);
    uint32_t *entry = table_entry(contexts, insn);
    uint32_t latest = *entry - 1;
    uint32_t passed = 0;
    uint32_t node = find(contexts, latest, arriving, &passed);
    if (node == NO_NODE && passed && (passed >= MAX_CONTEXTS || contexts->budget < 0)) {
        FOR_EACH(struct value, value, &arriving)
            if (parts_paths(*value))
                *value = (struct value){.kind = VALUE_CAPPED, .slot = value->slot};
        node = find(contexts, latest, arriving, &passed);
    }
    arena_spend(arena, passed + arriving.count);
    if (node != NO_NODE) {
        if (node >= contexts->settled)
            merge(contexts, values, node, arriving);
        return node;
    }

    uint32_t end = blocks_run_end(contexts->blocks, insn);
    if (passed)
        contexts->budget -= end - insn + NODE_COST;
    node = draft_add_node(&contexts->draft, (struct node){.first = insn, .end = end});
    *VECTOR_PUSH(arena, &contexts->list) =
        (struct context){copy_values(arena, arriving), hash_addresses(arriving), latest, false};
    *entry = node + 1;
    enqueue(contexts, node);
    return node;
}

uint32_t contexts_next(struct contexts *contexts, struct values *values)
{
    memset(values->known, 0, sizeof values->known);
    if (!contexts->queue.count)
        return NO_NODE;
    uint32_t node = contexts->queue.items[--contexts->queue.count];
    contexts->list.items[node].queued = false;
    FOR_EACH(const struct value, value, &contexts->list.items[node].entry)
        values_set(values, value->slot, *value);
    return node;
}
