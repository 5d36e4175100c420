/* A stored state may be shared between nodes, and is then never written again. */
#include "model/dataflow/facts.h"

#include <stdlib.h>

struct facts_solver {
    const struct graph *graph;
    const struct dataflow *dataflow;
    bool stops_at_fault;
    uint64_t *faulty;
    struct visit visit;  /* Its exit is the working state. */
    struct facts *alike; /* A stored state that equals it, or NULL. */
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

/* Joins two facts with one key. The origin follows whichever made the result worse, unless that one
 * is better in its low byte. */
static struct fact join_fact(struct fact old, struct fact other)
{
    if (old.value == other.value)
        return old;
    uint32_t value = (old.key & FACT_KIND) == FACT_ANY ? old.value | other.value
                                                       : least_bytes(old.value, other.value);
    bool is_better =
        (old.key & FACT_KIND) == FACT_LEAST && (other.value & 0xff) > (old.value & 0xff);
    return (struct fact){old.key, value,
                         value == old.value || is_better ? old.origin : other.origin};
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

static bool join_entry(void *self, void *state, bool first_arrival)
{
    struct facts_solver *solver = self;
    struct facts *entry = state;
    struct arena *arena = solver->visit.arena;
    const struct facts *arriving = &solver->visit.exit;
    if (!first_arrival) {
        solver->joined.count = 0;
        VECTOR_RESERVE(arena, &solver->joined, (size_t)entry->count + arriving->count);
        if (!join(*entry, *arriving, &solver->joined))
            return false;
        store(arena, entry, &solver->joined);
        solver->alike = solver->alike == entry ? NULL : solver->alike;
    } else if (solver->alike) {
        solver->alike->capacity = 0;
        *entry = *solver->alike;
    } else {
        store(arena, entry, arriving);
        solver->alike = entry;
    }
    return true;
}

static void visit_node(struct facts_solver *solver, const struct node *node, struct facts entry,
                       void (*step)(void *, struct visit *))
{
    struct visit *visit = &solver->visit;
    visit->node = node;
    visit->entry = entry;
    visit->exit.count = 0;
    visit->found_fault = false;
    if (step)
        step(solver->dataflow->self, visit);
    arena_spend(visit->arena, node->end - node->first + visit->exit.count + 1);
}

static void start_root(void *self, const struct node *root)
{
    struct facts_solver *solver = self;
    visit_node(solver, root, (struct facts){0}, solver->dataflow->start);
    normalise(&solver->visit.exit);
    solver->alike = NULL;
}

static bool run_node(void *self, const struct node *node, void *state)
{
    struct facts_solver *solver = self;
    struct facts *entry = state;
    struct visit *visit = &solver->visit;
    visit_node(solver, node, *entry, solver->dataflow->run);
    (visit->found_fault ? bits_set : bits_clear)(solver->faulty,
                                                 (uint32_t)(node - solver->graph->nodes.items));
    if (node->successor_count) {
        normalise(&visit->exit);
        solver->alike = same_facts(entry, &visit->exit) ? entry : NULL;
    }
    return !(visit->found_fault && solver->stops_at_fault);
}

static void print_facts(void *self, const void *state, struct arena *arena, text_buffer *text)
{
    static const char *const kinds[] = {"least", "any", "agreed"};
    (void)self;
    FOR_EACH(const struct fact, fact, (const struct facts *)state)
        text_printf(arena, text, "%s %#x = %#x, from %d\n", kinds[fact->key >> 30],
                    fact->key & ~FACT_KIND, fact->value, (int)fact->origin);
}

const struct domain facts_domain = {
    .state_size = sizeof(struct facts),
    .start = start_root,
    .run = run_node,
    .join = join_entry,
    .print = print_facts,
};

static struct facts_solver prepare(struct arena *arena, const struct graph *graph,
                                   const struct dataflow *dataflow)
{
    return (struct facts_solver){
        .graph = graph,
        .dataflow = dataflow,
        .faulty = ARENA_NEW(arena, uint64_t, WORDS_FOR(graph->nodes.count)),
        .visit = {.arena = arena},
        .joined = {ARENA_NEW(arena, struct fact, 1), 0, 1},
    };
}

void solve_to_fault(struct arena *arena, const struct graph *graph, const struct dataflow *dataflow)
{
    struct facts_solver solver = prepare(arena, graph, dataflow);
    solver.stops_at_fault = true;
    solve_domain(arena, graph, &facts_domain, &solver);
}

const struct facts *solve_quietly(struct arena *arena, const struct graph *graph,
                                  const struct dataflow *dataflow)
{
    struct facts_solver solver = prepare(arena, graph, dataflow);
    return solve_domain(arena, graph, &facts_domain, &solver);
}

const struct facts *solve(struct arena *arena, const struct graph *graph,
                          const struct dataflow *dataflow)
{
    struct facts_solver solver = prepare(arena, graph, dataflow);
    const struct facts *entries = solve_domain(arena, graph, &facts_domain, &solver);
    solver.visit.reporting = true;
    for (uint32_t node = 0;
         (node = bits_next(solver.faulty, node, graph->nodes.count)) < graph->nodes.count; node++)
        visit_node(&solver, &graph->nodes.items[node], entries[node], dataflow->run);
    return entries;
}

struct visit run_part(struct arena *arena, const struct dataflow *dataflow, const struct node *node,
                      struct facts entry, uint32_t first, uint32_t end)
{
    struct node part = {.first = first, .end = end, .number = node->number, .origin = node->origin};
    struct visit visit = {.arena = arena, .node = &part, .entry = entry};
    dataflow->run(dataflow->self, &visit);
    normalise(&visit.exit);
    visit.node = NULL;
    return visit;
}
