/* Trace partitioning: removes the paths on which two tests of one value would disagree.
 *
 * For one branch variable at a time, each node is copied for each set of cells in which it can be
 * reached, but only while a later branch can still use that knowledge. A node with too many copies,
 * and a graph past its budget, fall back to knowing nothing, which keeps every path. */
#include "model/flow/branch_variables.h"
#include "model/flow/passes.h"

enum {
    MAX_COPIES = 8,
    GROWTH_LIMIT = 24,  /* Times the original's instructions and nodes. */
    WORK_LIMIT = 512,   /* Likewise, over all variables. */
    SMALL_GRAPH = 2048, /* Added to the original's size. */
    /* Nodes that a large graph may gain, and that may be made beyond ten times its own. */
    MOST_ADDED_NODES = 1 << 16,
    MOST_MADE_NODES = 1 << 21,
    /* Instructions run for single cells: a floor, and more for each instruction and node. */
    STEP_FLOOR = 1 << 23,
    STEP_LIMIT = 16,
};

/* A variable is followed together with its input. */
enum {
    OWN,
    INPUT,
    FOLLOWED,
};

struct knowledge {
    uint64_t cells[FOLLOWED];
};

struct node_copy {
    uint32_t original, previous; /* `previous` is the original's last copy before this, plus 1. */
    struct knowledge knowledge;
};

struct graph_extent {
    uint64_t size, nodes;
};

struct product {
    const struct program *program;
    const struct graph *graph;
    struct knowledge nothing;
    struct cell_effects effects[FOLLOWED];
    uint64_t *live[FOLLOWED]; /* Nodes at whose entry knowledge can decide a branch. */
    uint32_t *latest;         /* Each original's last copy, plus 1. */
    VECTOR(struct node_copy) copies;
    struct draft draft;
    uint64_t size;
    bool pruned;
};

/* A variable matters up to its tests; its input, up to where the variable is computed from it. */
static uint64_t *find_live(struct arena *arena, const struct product *product,
                           const struct graph *reversed, unsigned which)
{
    uint32_t count = product->graph->nodes.count;
    uint64_t *live = ARENA_NEW(arena, uint64_t, WORDS_FOR(count));
    uint64_t *kills = ARENA_NEW(arena, uint64_t, WORDS_FOR(count));
    uint32_t *stack = ARENA_NEW(arena, uint32_t, count);
    uint32_t depth = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct node *node = &product->graph->nodes.items[i];
        const struct cell_effect *effect = effect_of(&product->effects[which], node);
        bool overwrites = effect->writes && !effect->by_own;
        if (which == OWN ? effect->tests && !overwrites
                         : !!effect_of(&product->effects[OWN], node)->by_input) {
            bits_set(live, i);
            stack[depth++] = i;
        } else if (overwrites) {
            bits_set(kills, i);
        }
    }
    arena_spend(arena, count);
    while (depth) {
        const struct node *node = &reversed->nodes.items[stack[--depth]];
        for (uint32_t i = 0; i < node->successor_count; i++) {
            uint32_t earlier = graph_successors(reversed, node)[i];
            if (!bits_test(live, earlier) && !bits_test(kills, earlier)) {
                bits_set(live, earlier);
                stack[depth++] = earlier;
            }
        }
    }
    return live;
}

static bool knows_same(struct knowledge a, struct knowledge b)
{
    return a.cells[OWN] == b.cells[OWN] && a.cells[INPUT] == b.cells[INPUT];
}

static uint32_t find_copy(const struct product *product, uint32_t original,
                          struct knowledge knowledge, unsigned *count)
{
    *count = 0;
    for (uint32_t at = product->latest[original]; at && at <= product->copies.count;
         at = product->copies.items[at - 1].previous) {
        if (knows_same(product->copies.items[at - 1].knowledge, knowledge))
            return at - 1;
        ++*count;
    }
    return NO_NODE;
}

static uint32_t enter(struct product *product, uint32_t original, struct knowledge knowledge)
{
    for (unsigned which = 0; which < FOLLOWED; which++)
        if (!bits_test(product->live[which], original))
            knowledge.cells[which] = product->nothing.cells[which];
    unsigned count;
    uint32_t known = find_copy(product, original, knowledge, &count);
    if (known == NO_NODE && count >= MAX_COPIES) {
        knowledge = product->nothing;
        known = find_copy(product, original, knowledge, &count);
    }
    if (known != NO_NODE)
        return known;
    struct node node = product->graph->nodes.items[original];
    if (!knows_same(knowledge, product->nothing))
        node.root = ROOT_NONE;
    product->size += node.end - node.first + 1;
    *VECTOR_PUSH(product->draft.arena, &product->copies) =
        (struct node_copy){original, product->latest[original], knowledge};
    product->latest[original] = product->copies.count;
    return draft_add_node(&product->draft, node);
}

static uint64_t image_of(uint64_t cells, const uint64_t *results)
{
    uint64_t image = results ? 0 : UINT64_MAX;
    FOR_EACH_BIT(cell, results ? cells : 0)
        image |= results[cell];
    return image;
}

static uint64_t cells_after(const struct cell_effect *effect, uint64_t own, uint64_t input,
                            enum way way)
{
    if (effect->writes)
        own = effect->cells & image_of(own, effect->by_own) & image_of(input, effect->by_input);
    return effect->tests ? own & effect->ways[way] : own;
}

static void follow(struct product *product, uint32_t index)
{
    struct node_copy copy = product->copies.items[index];
    const struct node *node = &product->graph->nodes.items[copy.original];
    arena_spend(product->draft.arena, node->successor_count + 1);
    for (uint32_t i = 0; i < node->successor_count; i++) {
        uint32_t next = graph_successors(product->graph, node)[i];
        enum way way = way_to(product->program, node, &product->graph->nodes.items[next]);
        struct knowledge knowledge;
        for (unsigned which = 0; which < FOLLOWED; which++)
            knowledge.cells[which] =
                cells_after(effect_of(&product->effects[which], node), copy.knowledge.cells[which],
                            copy.knowledge.cells[INPUT], way);
        if (knowledge.cells[OWN] && knowledge.cells[INPUT])
            draft_add_edge(&product->draft, index, enter(product, next, knowledge));
        else
            product->pruned = true;
    }
}

static bool fits(const struct product *product, struct graph_extent limit)
{
    return product->size <= limit.size && product->copies.count <= limit.nodes;
}

/* False if that removes no path, or outgrows `limit`. */
static bool split(struct product *product, struct graph_extent limit)
{
    product->copies.count = product->draft.nodes.count = product->draft.edges.count = 0;
    product->size = 0;
    product->pruned = false;
    for (uint32_t i = 0; i < product->graph->nodes.count; i++)
        if (product->graph->nodes.items[i].root)
            enter(product, i, product->nothing);
    for (uint32_t i = 0; i < product->copies.count && fits(product, limit); i++)
        follow(product, i);
    return product->pruned && fits(product, limit);
}

static struct graph without_closed_ways(struct arena *arena, const struct values *values)
{
    const struct graph *graph = &values->graph;
    struct draft draft = {.arena = arena};
    bool closes = false;
    FOR_EACH(const struct node, node, &graph->nodes) {
        uint32_t from = draft_add_node(&draft, *node);
        for (uint32_t i = 0; i < node->successor_count; i++) {
            uint32_t to = graph_successors(graph, node)[i];
            if (values->ends[from].closed_ways >>
                    way_to(values->program, node, &graph->nodes.items[to]) &
                1)
                closes = true;
            else
                draft_add_edge(&draft, from, to);
        }
    }
    return closes ? draft_finish(&draft) : *graph;
}

struct graph partition_traces(struct arena *arena, const struct values *values)
{
    struct arena *scratch = arena_child(arena), *latest = arena_child(arena),
                 *derived = arena_child(arena);
    struct graph graph = without_closed_ways(latest, values), reversed = {0};
    struct branch_variables variables = branch_variables_of(arena, values);
    uint64_t size = graph_size(&values->graph) + SMALL_GRAPH, nodes = values->graph.nodes.count;
    struct graph_extent largest = {GROWTH_LIMIT * size, nodes + MOST_ADDED_NODES}, work = {0};
    int64_t steps = STEP_FLOOR + STEP_LIMIT * (int64_t)size;
    /* Its vectors serve one variable after another, which spares a large graph many page faults. */
    struct product product = {
        .program = values->program, .graph = &graph, .draft = {.arena = arena_child(arena)}};
    FOR_EACH(const struct branch_variable, variable, &variables.list) {
        if (work.size > WORK_LIMIT * size || work.nodes > 10 * nodes + MOST_MADE_NODES)
            break;
        if (!reversed.nodes.count)
            reversed = graph_reversed(derived, &graph);
        product.nothing = (struct knowledge){{all_cells(variable), all_cells(variable->input)}};
        product.effects[OWN] =
            cell_effects_of(scratch, values, &variables, variable, variable->input, &steps);
        product.effects[INPUT] =
            cell_effects_of(scratch, values, &variables, variable->input, NULL, &steps);
        product.latest = ARENA_NEW(scratch, uint32_t, graph.nodes.count);
        for (unsigned which = 0; which < FOLLOWED; which++)
            product.live[which] = find_live(scratch, &product, &reversed, which);
        if (split(&product, largest)) {
            arena_free(latest);
            arena_free(derived);
            reversed = (struct graph){0};
            struct draft draft = product.draft;
            draft.arena = scratch;
            struct graph finished = draft_finish(&draft);
            graph = graph_copy(latest, &finished);
        }
        work.size += product.size;
        work.nodes += product.copies.count;
        arena_free(scratch);
    }
    arena_free(derived);
    arena_free(product.draft.arena);
    return graph;
}
