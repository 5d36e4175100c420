/* Sweeps the nodes in reverse post-order, running those whose entry state has changed. Code
 * without loops takes one sweep, and each level of loop-carried change one more. A domain that
 * widens needs several rounds of each loop, so there a loop settles before what follows it runs. */
#include "model/dataflow/solver.h"

struct solver {
    const struct graph *graph;
    const struct domain *domain;
    void *self;
    char *entries;
    uint64_t *reached, *stale;
    uint64_t *stale_words; /* A bit for each word of `stale` that may not be zero. */
};

/* Says whether the node's entry changed. */
static bool flow_into(struct solver *solver, uint32_t node, bool widens)
{
    const struct domain *domain = solver->domain;
    void *entry = solver->entries + node * domain->state_size;
    bool first = !bits_test(solver->reached, node);
    if (!(widens && !first ? domain->widen(solver->self, entry)
                           : domain->join(solver->self, entry, first)))
        return false;
    bits_set(solver->reached, node);
    bits_set(solver->stale, node);
    bits_set(solver->stale_words, node / 64);
    return true;
}

/* Returns the node to go on from. */
static uint32_t flow_out_of(struct solver *solver, uint32_t index)
{
    const struct domain *domain = solver->domain;
    const struct node *nodes = solver->graph->nodes.items;
    uint32_t resume = index + 1;
    for (uint32_t i = 0; i < nodes[index].successor_count; i++) {
        uint32_t next = graph_successors(solver->graph, &nodes[index])[i];
        if (domain->refine && !domain->refine(solver->self, &nodes[index], &nodes[next]))
            continue;
        if (flow_into(solver, next, domain->widen && next <= index) && domain->widen)
            resume = min_unsigned(resume, next);
    }
    return resume;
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

/* Says whether another is needed. */
static bool sweep(struct solver *solver)
{
    bool ran = false;
    for (uint32_t index = 0; (index = next_stale(solver, index)) != NO_NODE; ran = true) {
        bits_clear(solver->stale, index);
        if (!solver->domain->run(solver->self, &solver->graph->nodes.items[index],
                                 solver->entries + index * solver->domain->state_size))
            return false;
        index = flow_out_of(solver, index);
    }
    return ran;
}

void *solve_domain(struct arena *arena, const struct graph *graph, const struct domain *domain,
                   void *self)
{
    uint32_t count = graph->nodes.count;
    struct solver solver = {
        .graph = graph,
        .domain = domain,
        .self = self,
        .entries = arena_alloc(arena, count, domain->state_size),
        .reached = ARENA_NEW(arena, uint64_t, WORDS_FOR(count)),
        .stale = ARENA_NEW(arena, uint64_t, WORDS_FOR(count)),
        .stale_words = ARENA_NEW(arena, uint64_t, WORDS_FOR(WORDS_FOR(count))),
    };
    for (uint32_t node = 0; node < count; node++) {
        if (!graph->nodes.items[node].root)
            continue;
        domain->start(self, &graph->nodes.items[node]);
        flow_into(&solver, node, false);
    }
    while (sweep(&solver))
        continue;
    return solver.entries;
}
