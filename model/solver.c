/* Sweeps the nodes in reverse post-order, running those whose entry state has changed. Code
 * without loops takes one sweep, and each level of loop-carried change one more. A stored state may
 * be shared between nodes, and is then never written again. */
#include "model/solver.h"

#include <stdlib.h>

struct solver {
    struct arena *arena;
    const struct graph *graph;
    const struct dataflow *dataflow;
    struct facts *entries;
    uint64_t *reached, *stale, *faulty;
    uint64_t *stale_words; /* A bit for each word of `stale` that may not be zero. */
    struct visit visit;
    struct facts joined;
};

static int compare_keys(const void *left, const void *right)
{
    uint32_t a = ((const struct fact *)left)->key;
    uint32_t b = ((const struct fact *)right)->key;
    return (a > b) - (a < b);
}

/* How many of the sorted facts have a lesser key. */
static uint32_t count_below(const struct fact *items, uint32_t count, uint32_t key)
{
    if (!count || items[count - 1].key < key)
        return count;
    uint32_t low = 0;
    while (low < count) {
        uint32_t middle = low + (count - low) / 2;
        if (items[middle].key < key)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

const struct fact *facts_find(const struct facts *facts, uint32_t key)
{
    uint32_t at = count_below(facts->items, facts->count, key);
    return at < facts->count && facts->items[at].key == key ? &facts->items[at] : NULL;
}

static uint32_t least_bytes(uint32_t a, uint32_t b)
{
    uint32_t least = 0;
    for (uint32_t mask = 0xff; mask; mask <<= 8)
        least |= min_unsigned(a & mask, b & mask);
    return least;
}

/* Joins two facts with one key. The origin follows whichever made the result worse. */
static struct fact join_fact(struct fact old, struct fact other)
{
    if (old.value == other.value)
        return old;
    uint32_t value = (old.key & FACT_KIND) == FACT_ANY ? old.value | other.value
                                                       : least_bytes(old.value, other.value);
    return (struct fact){old.key, value, value == old.value ? old.origin : other.origin};
}

/* A node mostly hands on its sorted entry with a few facts added, which insertion suits. */
static void normalise(struct facts *facts)
{
    enum {
        MOST_INSERTED = 96
    };
    struct fact *items = facts->items;
    uint32_t count = !!facts->count;
    while (count < facts->count && items[count - 1].key < items[count].key)
        count++;
    if (facts->count - count > MOST_INSERTED) {
        qsort(items, facts->count, sizeof *items, compare_keys);
        count = 0;
    }
    for (uint32_t i = count; i < facts->count; i++) {
        struct fact fact = items[i];
        uint32_t at = count_below(items, count, fact.key);
        if (at < count && items[at].key == fact.key) {
            items[at] = join_fact(items[at], fact);
            continue;
        }
        memmove(items + at + 1, items + at, (count++ - at) * sizeof *items);
        items[at] = fact;
    }
    facts->count = count;
}

/* A shared state has no capacity. */
static void store(struct arena *arena, struct facts *into, const struct facts *facts)
{
    if (facts->count > into->capacity) {
        into->capacity =
            into->capacity ? max_unsigned(facts->count, into->capacity * 3 / 2) : facts->count;
        into->items = arena_grow(arena, NULL, 0, into->capacity * sizeof(struct fact));
    }
    into->count = facts->count;
    if (facts->count)
        memcpy(into->items, facts->items, facts->count * sizeof *facts->items);
}

static bool same_facts(const struct facts *a, const struct facts *b)
{
    return a->count == b->count &&
           (!a->count || !memcmp(a->items, b->items, a->count * sizeof *a->items));
}

/* Adds a fact that only one side has, and says whether it holds after the join. */
static bool keep_alone(struct facts *joined, struct fact fact)
{
    bool holds = (fact.key & FACT_KIND) != FACT_AGREED;
    if (holds)
        joined->items[joined->count++] = fact;
    return holds;
}

/* Adds a fact that both sides have, and says whether the join changed it. */
static bool keep_shared(struct facts *joined, struct fact old, struct fact other)
{
    if ((old.key & FACT_KIND) == FACT_AGREED && old.value != other.value)
        return true;
    struct fact fact = join_fact(old, other);
    joined->items[joined->count++] = fact;
    return fact.value != old.value;
}

/* Joins two sorted states into `joined`, and says whether that differs from `old`. */
static bool join(struct facts old, struct facts other, struct facts *joined)
{
    bool changed = false;
    uint32_t i = 0;
    uint32_t k = 0;
    while (i < old.count && k < other.count) {
        if (old.items[i].key < other.items[k].key)
            changed |= !keep_alone(joined, old.items[i++]);
        else if (other.items[k].key < old.items[i].key)
            changed |= keep_alone(joined, other.items[k++]);
        else
            changed |= keep_shared(joined, old.items[i++], other.items[k++]);
    }
    while (i < old.count)
        changed |= !keep_alone(joined, old.items[i++]);
    while (k < other.count)
        changed |= keep_alone(joined, other.items[k++]);
    return changed;
}

/* `alike` is a stored state that equals the visit's exit, or NULL. Returns the same. */
static struct facts *flow_into(struct solver *solver, uint32_t node, struct facts *alike)
{
    struct facts *entry = &solver->entries[node];
    const struct facts *arriving = &solver->visit.exit;
    if (bits_test(solver->reached, node)) {
        solver->joined.count = 0;
        VECTOR_RESERVE(solver->arena, &solver->joined, (size_t)entry->count + arriving->count);
        if (!join(*entry, *arriving, &solver->joined))
            return alike;
        store(solver->arena, entry, &solver->joined);
        alike = alike == entry ? NULL : alike;
    } else if (alike) {
        alike->capacity = 0;
        *entry = *alike;
    } else {
        store(solver->arena, entry, arriving);
        alike = entry;
    }
    bits_set(solver->reached, node);
    bits_set(solver->stale, node);
    bits_set(solver->stale_words, node / 64);
    return alike;
}

static void visit_node(struct solver *solver, uint32_t node, void (*step)(void *, struct visit *))
{
    struct visit *visit = &solver->visit;
    visit->node = &solver->graph->nodes.items[node];
    visit->entry = solver->entries[node];
    visit->exit.count = 0;
    visit->found_fault = false;
    if (step)
        step(solver->dataflow->self, visit);
    if (solver->arena->guard)
        guard_spend(solver->arena->guard,
                    visit->node->end - visit->node->first + visit->exit.count + 1);
}

static void run_stale(struct solver *solver, uint32_t index)
{
    bits_clear(solver->stale, index);
    visit_node(solver, index, solver->dataflow->run);
    (solver->visit.found_fault ? bits_set : bits_clear)(solver->faulty, index);
    const struct node *node = solver->visit.node;
    if (!node->successor_count)
        return;
    normalise(&solver->visit.exit);
    struct facts *alike = &solver->entries[index];
    if (!same_facts(alike, &solver->visit.exit))
        alike = NULL;
    for (uint32_t i = 0; i < node->successor_count; i++)
        alike = flow_into(solver, graph_successors(solver->graph, node)[i], alike);
}

/* The first stale node from `from` on, or NO_NODE. */
static uint32_t next_stale(struct solver *solver, uint32_t from)
{
    uint32_t words = WORDS_FOR(solver->graph->nodes.count);
    for (uint32_t word = from / 64; (word = bits_next(solver->stale_words, word, words)) < words;
         word++) {
        uint64_t ahead = solver->stale[word] & UINT64_MAX << (word == from / 64 ? from % 64 : 0);
        if (ahead)
            return word * 64 + (uint32_t)__builtin_ctzll(ahead);
        if (!solver->stale[word])
            bits_clear(solver->stale_words, word);
    }
    return NO_NODE;
}

static bool sweep(struct solver *solver)
{
    bool ran = false;
    for (uint32_t index = 0; (index = next_stale(solver, index)) != NO_NODE; index++) {
        run_stale(solver, index);
        ran = true;
    }
    return ran;
}

static struct solver settle(struct arena *arena, const struct graph *graph,
                            const struct dataflow *dataflow)
{
    uint32_t count = graph->nodes.count;
    struct solver solver = {
        .arena = arena,
        .graph = graph,
        .dataflow = dataflow,
        .entries = ARENA_NEW(arena, struct facts, count),
        .reached = ARENA_NEW(arena, uint64_t, WORDS_FOR(count)),
        .stale = ARENA_NEW(arena, uint64_t, WORDS_FOR(count)),
        .faulty = ARENA_NEW(arena, uint64_t, WORDS_FOR(count)),
        .stale_words = ARENA_NEW(arena, uint64_t, WORDS_FOR(WORDS_FOR(count))),
        .visit = {.arena = arena},
        .joined = {ARENA_NEW(arena, struct fact, 1), 0, 1},
    };
    for (uint32_t node = 0; node < count; node++) {
        if (!graph->nodes.items[node].root)
            continue;
        visit_node(&solver, node, dataflow->start);
        normalise(&solver.visit.exit);
        flow_into(&solver, node, NULL);
    }
    while (sweep(&solver))
        continue;
    return solver;
}

const struct facts *solve_quietly(struct arena *arena, const struct graph *graph,
                                  const struct dataflow *dataflow)
{
    return settle(arena, graph, dataflow).entries;
}

const struct facts *solve(struct arena *arena, const struct graph *graph,
                          const struct dataflow *dataflow)
{
    struct solver solver = settle(arena, graph, dataflow);
    solver.visit.reporting = true;
    for (uint32_t word = 0; word < WORDS_FOR(graph->nodes.count); word++)
        FOR_EACH_BIT(bit, solver.faulty[word])
            visit_node(&solver, word * 64 + (uint32_t)bit, dataflow->run);
    return solver.entries;
}

struct visit run_part(struct arena *arena, const struct dataflow *dataflow, struct facts entry,
                      uint32_t first, uint32_t end)
{
    struct node part = {.first = first, .end = end};
    struct visit visit = {.arena = arena, .node = &part, .entry = entry};
    dataflow->run(dataflow->self, &visit);
    normalise(&visit.exit);
    visit.node = NULL;
    return visit;
}
