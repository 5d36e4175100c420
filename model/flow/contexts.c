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

static struct jump_values list_values(const struct jump_state *state, struct jump_value *room)
{
    struct jump_values list = {room, 0};
    for (unsigned word = 0; word < SLOT_WORDS; word++) {
        FOR_EACH_BIT(bit, state->known[word]) {
            room[list.count] = state->slots[word * 64 + bit];
            room[list.count++].slot = word * 64 + bit;
        }
    }
    return list;
}

static struct jump_values copy_values(struct arena *arena, struct jump_values list)
{
    if (!list.count)
        return (struct jump_values){0};
    struct jump_value *items = ARENA_NEW(arena, struct jump_value, list.count);
    return (struct jump_values){memcpy(items, list.items, list.count * sizeof *items), list.count};
}

static bool parts_paths(struct jump_value value)
{
    return is_address(value) || value.kind == JUMP_UNSET;
}

static uint32_t hash_addresses(struct jump_values list)
{
    uint32_t hash = 0;
    FOR_EACH(const struct jump_value, value, &list)
        if (parts_paths(*value))
            hash = (hash + value->bits + value->slot) * golden_ratio;
    return hash;
}

/* Takes the two lists' values for the lowest slot that is left in either. */
static void next_pair(struct jump_values *a, struct jump_values *b, struct jump_value pair[2])
{
    unsigned slot = min_unsigned(a->count ? a->items->slot : SLOT_COUNT,
                                 b->count ? b->items->slot : SLOT_COUNT);
    struct jump_values *lists[] = {a, b};
    for (unsigned i = 0; i < 2; i++) {
        pair[i] = (struct jump_value){.slot = slot};
        if (lists[i]->count && lists[i]->items->slot == slot) {
            pair[i] = *lists[i]->items++;
            lists[i]->count--;
        }
    }
}

static bool same_addresses(struct jump_values a, struct jump_values b)
{
    while (a.count || b.count) {
        struct jump_value pair[2];
        next_pair(&a, &b, pair);
        if ((parts_paths(pair[0]) || parts_paths(pair[1])) && !same_value(pair[0], pair[1]))
            return false;
    }
    return true;
}

static struct jump_value meet(const struct jump_state *state, struct jump_value old,
                              struct jump_value other)
{
    if (old.kind >= JUMP_LOST || other.kind >= JUMP_LOST)
        return other.kind > old.kind ? other : old;
    if (same_value(old, other))
        return old;
    struct jump_value met = {0};
    if (state->choices && is_constant(old) && is_constant(other))
        met = jump_state_either(state, old, other);
    met.slot = old.slot;
    return met;
}

static void enqueue(struct contexts *contexts, uint32_t node)
{
    if (!contexts->list.items[node].queued)
        *VECTOR_PUSH(contexts->draft.arena, &contexts->queue) = node;
    contexts->list.items[node].queued = true;
}

static void merge(struct contexts *contexts, const struct jump_state *state, uint32_t node,
                  struct jump_values arriving)
{
    struct jump_values *entry = &contexts->list.items[node].entry;
    struct jump_value room[SLOT_COUNT];
    struct jump_values met = {room, 0};
    bool changed = false;
    for (struct jump_values old = *entry; old.count || arriving.count;) {
        struct jump_value pair[2];
        next_pair(&old, &arriving, pair);
        struct jump_value value = meet(state, pair[0], pair[1]);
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
static uint32_t find(const struct contexts *contexts, uint32_t node, struct jump_values values,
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

uint32_t contexts_enter(struct contexts *contexts, uint32_t insn, const struct jump_state *state)
{
    struct arena *arena = contexts->draft.arena;
    struct jump_value room[SLOT_COUNT];
    struct jump_values arriving = list_values(state, room);
    make_room(contexts);
    uint32_t *entry = table_entry(contexts, insn);
    uint32_t latest = *entry - 1;
    uint32_t passed = 0;
    uint32_t node = find(contexts, latest, arriving, &passed);
    if (node == NO_NODE && passed && (passed >= MAX_CONTEXTS || contexts->budget < 0)) {
        FOR_EACH(struct jump_value, value, &arriving)
            if (parts_paths(*value))
                *value = (struct jump_value){.kind = JUMP_CAPPED, .slot = value->slot};
        node = find(contexts, latest, arriving, &passed);
    }
    arena_spend(arena, passed + arriving.count);
    if (node != NO_NODE) {
        if (node >= contexts->settled)
            merge(contexts, state, node, arriving);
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

uint32_t contexts_next(struct contexts *contexts, struct jump_state *state)
{
    memset(state->known, 0, sizeof state->known);
    if (!contexts->queue.count)
        return NO_NODE;
    uint32_t node = contexts->queue.items[--contexts->queue.count];
    contexts->list.items[node].queued = false;
    FOR_EACH(const struct jump_value, value, &contexts->list.items[node].entry)
        jump_state_set(state, value->slot, *value);
    return node;
}
