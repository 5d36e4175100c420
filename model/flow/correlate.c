/* Removes paths on which two tests of one value would disagree.
 *
 * For one subject at a time, each node is copied for each set of cells in which it can be reached,
 * but only while a later branch can still use that knowledge. A node with too many copies, and a
 * graph past its budget, fall back to knowing nothing, which keeps every path. */
#include "model/flow.h"
#include "model/flow/subjects.h"

enum {
    MAX_COPIES = 8,
    GROWTH_LIMIT = 24,  /* Times the original's instructions and nodes. */
    WORK_LIMIT = 512,   /* Likewise, over all subjects. */
    SMALL_GRAPH = 2048, /* Added to the original's size. */
    /* Nodes that a large graph may gain, and that may be made beyond ten times its own. */
    MOST_ADDED_NODES = 1 << 16,
    MOST_MADE_NODES = 1 << 21,
};

struct copy {
    uint32_t original, previous; /* `previous` is the original's last copy before this, plus 1. */
    struct knowledge knowledge;
};

struct extent {
    uint64_t size, nodes;
};

struct product {
    const struct program *program;
    const struct graph *graph;
    const struct footprint *footprints;
    const struct subject *subject;
    uint64_t *useful[FOLLOWED]; /* Nodes at whose entry knowledge can decide a branch. */
    uint32_t *latest;           /* Each original's last copy, plus 1. */
    VECTOR(struct copy) copies;
    struct draft draft;
    uint64_t size;
    bool pruned;
};

static uint64_t size_of_node(const struct node *node)
{
    return node->end - node->first + 1;
}

static uint64_t size_of(const struct graph *graph)
{
    uint64_t size = 0;
    FOR_EACH(const struct node, node, &graph->nodes)
        size += size_of_node(node);
    return size;
}

/* A subject matters up to its tests; its source, up to where it is copied. */
static uint64_t *find_useful(struct arena *arena, const struct product *product,
                             const struct graph *reversed, unsigned which)
{
    uint32_t count = product->graph->nodes.count;
    uint64_t *useful = ARENA_NEW(arena, uint64_t, WORDS_FOR(count));
    uint64_t *opaque = ARENA_NEW(arena, uint64_t, WORDS_FOR(count));
    uint32_t *stack = ARENA_NEW(arena, uint32_t, count);
    uint32_t depth = 0;
    for (uint32_t i = 0; i < count && (which == OWN || product->subject->source); i++) {
        const struct node *node = &product->graph->nodes.items[i];
        struct passage passages[FOLLOWED];
        subject_pass(product->subject, product->program, node, &product->footprints[i],
                     (struct knowledge){0}, passages);
        arena_spend(arena, (uint32_t)size_of_node(node));
        struct passage passage = passages[which];
        if (which == OWN ? passage.decides && !passage.overwrites : passage.copied) {
            bits_set(useful, i);
            stack[depth++] = i;
        } else if (passage.overwrites) {
            bits_set(opaque, i);
        }
    }
    while (depth) {
        const struct node *node = &reversed->nodes.items[stack[--depth]];
        for (uint32_t i = 0; i < node->successor_count; i++) {
            uint32_t earlier = graph_successors(reversed, node)[i];
            if (!bits_test(useful, earlier) && !bits_test(opaque, earlier)) {
                bits_set(useful, earlier);
                stack[depth++] = earlier;
            }
        }
    }
    return useful;
}

static struct knowledge ignorance(const struct subject *subject)
{
    return (struct knowledge){{subject_all_cells(subject), subject_all_cells(subject->source)}};
}

static bool knows_same(struct knowledge a, struct knowledge b)
{
    return a.cells[OWN] == b.cells[OWN] && a.cells[SOURCE] == b.cells[SOURCE];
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
    struct knowledge nothing = ignorance(product->subject);
    for (unsigned which = 0; which < FOLLOWED; which++)
        if (!bits_test(product->useful[which], original))
            knowledge.cells[which] = nothing.cells[which];
    unsigned count;
    uint32_t known = find_copy(product, original, knowledge, &count);
    if (known == NO_NODE && count >= MAX_COPIES) {
        knowledge = nothing;
        known = find_copy(product, original, knowledge, &count);
    }
    if (known != NO_NODE)
        return known;
    struct node node = product->graph->nodes.items[original];
    if (!knows_same(knowledge, nothing))
        node.root = ROOT_NONE;
    product->size += size_of_node(&node);
    *VECTOR_PUSH(product->draft.arena, &product->copies) =
        (struct copy){original, product->latest[original], knowledge};
    product->latest[original] = product->copies.count;
    return draft_add_node(&product->draft, node);
}

static void follow(struct product *product, uint32_t index)
{
    struct copy copy = product->copies.items[index];
    const struct node *node = &product->graph->nodes.items[copy.original];
    struct passage passages[FOLLOWED];
    subject_pass(product->subject, product->program, node, &product->footprints[copy.original],
                 copy.knowledge, passages);
    arena_spend(product->draft.arena, (uint32_t)size_of_node(node));
    for (uint32_t i = 0; i < node->successor_count; i++) {
        uint32_t next = graph_successors(product->graph, node)[i];
        enum way way = way_to(product->program, node, &product->graph->nodes.items[next]);
        struct knowledge knowledge;
        for (unsigned which = 0; which < FOLLOWED; which++) {
            struct passage passage = passages[which];
            knowledge.cells[which] = passage.cells;
            if (passage.decides && way != WAY_EITHER)
                knowledge.cells[which] &= way == WAY_TAKEN ? passage.taken : ~passage.taken;
        }
        if (knowledge.cells[OWN] && knowledge.cells[SOURCE])
            draft_add_edge(&product->draft, index, enter(product, next, knowledge));
        else
            product->pruned = true;
    }
}

static bool fits(const struct product *product, struct extent limit)
{
    return product->size <= limit.size && product->copies.count <= limit.nodes;
}

/* False if that removes no path, or outgrows `limit`. */
static bool split_by(struct product *product, struct extent limit)
{
    for (uint32_t i = 0; i < product->graph->nodes.count; i++) {
        if (product->graph->nodes.items[i].root)
            enter(product, i, ignorance(product->subject));
    }
    for (uint32_t i = 0; i < product->copies.count && fits(product, limit); i++)
        follow(product, i);
    return product->pruned && fits(product, limit);
}

/* There a wave takes both sides of a branch. */
static bool states_divergence(const struct program *program, const struct graph *graph)
{
    if (program->stated_blocks.count)
        FOR_EACH(const struct node, node, &graph->nodes)
            if (node->first < node->end && program_stated_block(program, node->first)->divergent)
                return true;
    return false;
}

bool correlate_branches(struct arena *arena, struct arena *scratch, const struct program *program,
                        struct graph *graph)
{
    if (states_divergence(program, graph))
        return false;
    subject_list subjects = subjects_of(arena, program, graph);
    uint64_t size = size_of(graph) + SMALL_GRAPH, nodes = graph->nodes.count;
    struct extent largest = {GROWTH_LIMIT * size, nodes + MOST_ADDED_NODES}, work = {0};
    struct arena *latest = arena_child(arena), *derived = arena_child(arena);
    const struct footprint *footprints = NULL;
    struct graph reversed;
    bool changed = false;
    FOR_EACH(const struct subject, subject, &subjects) {
        if (work.size > WORK_LIMIT * size || work.nodes > 10 * nodes + MOST_MADE_NODES)
            break;
        if (!footprints) {
            footprints = footprints_of(derived, program, graph);
            reversed = graph_reversed(derived, graph);
        }
        struct product product = {
            .program = program,
            .graph = graph,
            .footprints = footprints,
            .subject = subject,
            .latest = ARENA_NEW(scratch, uint32_t, graph->nodes.count),
            .draft = {.arena = scratch},
        };
        for (unsigned which = 0; which < FOLLOWED; which++)
            product.useful[which] = find_useful(scratch, &product, &reversed, which);
        if (split_by(&product, largest)) {
            arena_free(latest);
            arena_free(derived);
            footprints = NULL;
            struct graph split = draft_finish(&product.draft);
            *graph = graph_copy(latest, &split);
            changed = true;
        }
        work.size += product.size;
        work.nodes += product.copies.count;
        arena_free(scratch);
    }
    arena_free(derived);
    return changed;
}
