/* Sweeps the nodes in reverse post-order, running those whose entry state has changed. Code
 * without loops takes one sweep, and each level of loop-carried change one more. */
#include "model/solver.h"

#include <stdlib.h>

struct solver {
    struct arena *arena;
    const struct graph *graph;
    const struct dataflow *dataflow;
    struct facts *entries;
    uint64_t *reached, *stale, *faulty;
    struct visit visit;
    struct facts joined;
};

static int compare_keys(const void *left, const void *right)
{
    uint32_t a = ((const struct fact *)left)->key;
    uint32_t b = ((const struct fact *)right)->key;
    return (a > b) - (a < b);
}

const struct fact *facts_find(const struct facts *facts, uint32_t key)
{
    struct fact wanted = {.key = key};
    return facts->count ? bsearch(&wanted, facts->items, facts->count, sizeof wanted, compare_keys)
                        : NULL;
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

static void normalise(struct facts *facts)
{
    enum {
        INSERTION_SORT_LIMIT = 96
    };
    struct fact *items = facts->items;
    if (facts->count > INSERTION_SORT_LIMIT)
        qsort(items, facts->count, sizeof *items, compare_keys);
    uint32_t count = 0;
    for (uint32_t i = 0; i < facts->count; i++) {
        struct fact fact = items[i];
        uint32_t at = count;
        while (at && items[at - 1].key > fact.key)
            at--;
        if (at && items[at - 1].key == fact.key) {
            items[at - 1] = join_fact(items[at - 1], fact);
            continue;
        }
        for (uint32_t k = count++; k > at; k--)
            items[k] = items[k - 1];
        items[at] = fact;
    }
    facts->count = count;
}

static void store(struct arena *arena, struct facts *into, const struct facts *facts)
{
    if (facts->count > into->capacity) {
        into->capacity = max_unsigned(facts->count, 2 * into->capacity);
        into->items = ARENA_NEW(arena, struct fact, into->capacity);
    }
    into->count = facts->count;
    if (facts->count)
        memcpy(into->items, facts->items, facts->count * sizeof *facts->items);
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

static void flow_into(struct solver *solver, uint32_t node)
{
    struct facts *entry = &solver->entries[node];
    const struct facts *arriving = &solver->visit.exit;
    if (bits_test(solver->reached, node)) {
        solver->joined.count = 0;
        VECTOR_RESERVE(solver->arena, &solver->joined, (size_t)entry->count + arriving->count);
        if (!join(*entry, *arriving, &solver->joined))
            return;
        arriving = &solver->joined;
    }
    store(solver->arena, entry, arriving);
    bits_set(solver->reached, node);
    bits_set(solver->stale, node);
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

static bool sweep(struct solver *solver)
{
    bool ran = false;
    for (uint32_t word = 0; word < WORDS_FOR(solver->graph->nodes.count); word++) {
        for (uint64_t ahead = UINT64_MAX; solver->stale[word] & ahead;) {
            unsigned bit = (unsigned)__builtin_ctzll(solver->stale[word] & ahead);
            uint32_t index = word * 64 + bit;
            ahead = UINT64_MAX << bit << 1;
            ran = true;
            bits_clear(solver->stale, index);
            visit_node(solver, index, solver->dataflow->run);
            (solver->visit.found_fault ? bits_set : bits_clear)(solver->faulty, index);

            const struct node *node = solver->visit.node;
            if (node->successor_count)
                normalise(&solver->visit.exit);
            for (uint32_t i = 0; i < node->successor_count; i++)
                flow_into(solver, graph_successors(solver->graph, node)[i]);
        }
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
        .visit = {.arena = arena},
        .joined = {ARENA_NEW(arena, struct fact, 1), 0, 1},
    };
    for (uint32_t node = 0; node < count; node++) {
        if (!graph->nodes.items[node].root)
            continue;
        visit_node(&solver, node, dataflow->start);
        normalise(&solver.visit.exit);
        flow_into(&solver, node);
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
