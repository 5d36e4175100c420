/* Nodes that change nothing share a stored state. A later join into one must not reach the rest. */
#include <criterion/criterion.h>

#include "model/dataflow/facts.h"
#include "tests/support/generators/random.h"
#include "tests/support/scratch.h"

enum {
    NODES = 150, /* Several words of the solver's bit sets. */
    KEYS = 8,
};

/* By a node's `first`: masks of the keys that it adds and removes. */
struct effects {
    uint8_t adds[NODES], removes[NODES];
};

static void run_node(void *self, struct visit *visit)
{
    const struct effects *effects = self;
    FOR_EACH_BIT(key, effects->adds[visit->node->first])
        visit_keep(visit, (uint32_t)key, 0, 0);
    FOR_EACH(const struct fact, fact, &visit->entry)
        if (!(effects->removes[visit->node->first] & BIT(fact->key)))
            visit_keep(visit, fact->key, 0, 0);
}

static struct graph random_graph(struct random *random, struct effects *effects)
{
    struct draft draft = {.arena = test_arena()};
    for (uint32_t i = 0; i < NODES; i++) {
        draft_add_node(&draft,
                       (struct node){.first = i, .end = i + 1, .root = i ? ROOT_NONE : ROOT_ENTRY});
        effects->adds[i] = random_below(random, 6) ? 0 : (uint8_t)BIT(random_below(random, KEYS));
        effects->removes[i] = random_below(random, 6) ? 0 : (uint8_t)random_next(random);
    }
    for (uint32_t i = 0; i + 1 < NODES; i++) {
        draft_add_edge(&draft, i, i + 1);
        if (!random_below(random, 4))
            draft_add_edge(&draft, i, random_below(random, 8) ? random_below(random, NODES) : i);
    }
    return draft_finish(&draft);
}

/* One round of the plainest solver. Says whether any entry changed. */
static bool spread(const struct graph *graph, const struct effects *effects, unsigned *entries)
{
    bool changed = false;
    FOR_EACH(const struct node, node, &graph->nodes) {
        unsigned leaving = (entries[node - graph->nodes.items] & ~effects->removes[node->first]) |
                           effects->adds[node->first];
        for (uint32_t i = 0; i < node->successor_count; i++) {
            unsigned *entry = &entries[graph_successors(graph, node)[i]];
            changed |= (leaving & ~*entry) != 0;
            *entry |= leaving;
        }
    }
    return changed;
}

Test(solver, agrees_with_one_that_shares_nothing)
{
    struct random random = {8};
    for (unsigned round = 0; round < 200; round++) {
        struct effects effects;
        struct graph graph = random_graph(&random, &effects);
        unsigned expected[NODES] = {0}, found[NODES] = {0};
        while (spread(&graph, &effects, expected))
            continue;
        const struct facts *entries =
            solve(test_arena(), &graph, &(struct dataflow){.run = run_node, .self = &effects});
        for (uint32_t i = 0; i < NODES; i++)
            FOR_EACH(const struct fact, fact, &entries[i])
                found[i] += 1U << fact->key;
        cr_assert_arr_eq(found, expected, sizeof found, "round %u", round);
    }
}

Test(solver, prints_each_kind_of_fact)
{
    struct fact items[] = {
        {FACT_LEAST | 0x104, 2, 7}, {FACT_ANY | 1, 0x30, 0}, {FACT_AGREED | 9, 1, NO_INSN}};
    text_buffer text = {0};
    facts_domain.print(NULL, &(struct facts){items, COUNT_OF(items), 0}, test_arena(), &text);
    cr_expect_str_eq(text.items, "least 0x104 = 0x2, from 7\n"
                                 "any 0x1 = 0x30, from 0\n"
                                 "agreed 0x9 = 0x1, from -1\n");
}
