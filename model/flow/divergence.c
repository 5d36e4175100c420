/* Adds the paths of a wave that runs several arms of a divergent branch, one after another.
 *
 * An arm is all that a successor reaches before the join, the branch's immediate post-dominator.
 * Branches are expanded from the innermost out, and each arm takes the best form it can afford:
 *   - Copied, once for each set of arms that may follow it. A copy's ends lead to those arms, and
 *     the original runs last, so no arm runs twice.
 *   - Resumed: its own ends also lead to the other arms. This is the form of an arm that comes
 *     back to its branch, which can then leave any number of other arms waiting.
 *   - Through a hub: every edge into the join may also lead to every arm. It takes no search. */
#include <stdlib.h>

#include "model/flow/passes.h"

enum {
    MAX_COPIED_ARMS = 4,
    /* Budgets are in instructions, where a node or an edge counts as one more. Each branch adds an
     * allowance, so that one deep nest does not starve the small branches elsewhere. */
    BUDGET_FLOOR = 1 << 14,
    BUDGET_PER_INSN = 4,
    ALLOWANCE = 64,
    SEARCH_FACTOR = 4, /* Searching and resuming may cost this much more than copying. */
};

#define NO_LINK UINT32_MAX

struct arm_edge {
    uint32_t from, to;
    uint32_t next; /* From the same node. */
    bool resumes;  /* Leads from an arm's end to another arm, so is not part of either. */
};

/* Stands beside the node of the same index. */
struct arm_node {
    uint32_t links;
    uint32_t seen; /* By the search of this number. */
    uint32_t copy, copied_in;
    uint32_t hub;    /* Of a join; NO_NODE if it has none. */
    bool unexpanded; /* A branch whose paths a copy would lack. */
};

struct branch {
    uint32_t node, join, depth;
};

struct arm {
    uint32_t start;
    uint32_t first, end; /* In expansion.members. */
    int64_t size;
    bool copied;
};

struct arm_graph {
    struct arena *arena;
    struct draft draft; /* Nodes only, until the end. */
    VECTOR(struct arm_node) sites;
    VECTOR(struct arm_edge) links;
    VECTOR(struct arm) arms; /* Of the branch in hand, as are the members. */
    VECTOR(uint32_t) members;
    uint32_t searches;
    int64_t copy_budget, search_budget;
};

#define FOR_EACH_LINK(at, expansion, node)                                                         \
    for (uint32_t(at) = (expansion)->sites.items[node].links; (at) != NO_LINK;                     \
         (at) = (expansion)->links.items[at].next)

static uint32_t add_node(struct arm_graph *expansion, struct node node)
{
    *VECTOR_PUSH(expansion->arena, &expansion->sites) =
        (struct arm_node){.links = NO_LINK, .hub = NO_NODE};
    return draft_add_node(&expansion->draft, node);
}

static void add_link(struct arm_graph *expansion, uint32_t from, uint32_t to, bool resumes)
{
    struct arm_node *site = &expansion->sites.items[from];
    *VECTOR_PUSH(expansion->arena, &expansion->links) =
        (struct arm_edge){from, to, site->links, resumes};
    site->links = expansion->links.count - 1;
}

static void reach(struct arm_graph *expansion, uint32_t node)
{
    if (expansion->sites.items[node].seen != expansion->searches)
        *VECTOR_PUSH(expansion->arena, &expansion->members) = node;
    expansion->sites.items[node].seen = expansion->searches;
}

/* Finds the arm's nodes, and whether it can be copied. False when the budget runs out. */
static bool search_arm(struct arm_graph *expansion, struct arm *arm, uint32_t join)
{
    expansion->searches++;
    arm->first = expansion->members.count;
    arm->copied = expansion->arms.count <= MAX_COPIED_ARMS;
    reach(expansion, arm->start);
    for (uint32_t i = arm->first; i < expansion->members.count; i++) {
        uint32_t member = expansion->members.items[i];
        const struct node *node = &expansion->draft.nodes.items[member];
        arm->size += node->end - node->first + 1;
        arm->copied &= !expansion->sites.items[member].unexpanded;
        FOR_EACH_LINK(at, expansion, member)
        {
            struct arm_edge link = expansion->links.items[at];
            /* An end is also charged for the links that it may get. */
            int64_t cost = link.to == join ? expansion->arms.count : 1;
            arm->size += cost;
            expansion->search_budget -= cost;
            if (expansion->search_budget < 0)
                return false;
            if (link.to != join && !link.resumes)
                reach(expansion, link.to);
        }
    }
    arm->end = expansion->members.count;
    arena_spend(expansion->arena, arm->end - arm->first);
    return true;
}

/* Returns the start of a copy whose ends lead to the `next` nodes. */
static uint32_t copy_arm(struct arm_graph *expansion, const struct arm *arm, uint32_t join,
                         const uint32_t *next, unsigned next_count)
{
    uint32_t round = ++expansion->searches;
    for (uint32_t i = arm->first; i < arm->end; i++) {
        uint32_t member = expansion->members.items[i];
        struct node node = expansion->draft.nodes.items[member];
        node.root = ROOT_NONE;
        uint32_t copy = add_node(expansion, node);
        expansion->sites.items[member].copy = copy;
        expansion->sites.items[member].copied_in = round;
    }
    const struct arm_node *sites = expansion->sites.items;
    for (uint32_t i = arm->first; i < arm->end; i++) {
        uint32_t member = expansion->members.items[i];
        FOR_EACH_LINK(at, expansion, member)
        {
            struct arm_edge link = expansion->links.items[at];
            for (unsigned k = 0; link.to == join && k < next_count; k++)
                add_link(expansion, sites[member].copy, next[k], false);
            if (sites[link.to].copied_in == round)
                add_link(expansion, sites[member].copy, sites[link.to].copy, link.resumes);
        }
    }
    return sites[arm->start].copy;
}

static void copy_arms(struct arm_graph *expansion, const struct branch *branch)
{
    const struct arm *arms = expansion->arms.items;
    unsigned all = (1U << expansion->arms.count) - 1;
    /* Where an arm starts, by the set of arms that run after it. */
    uint32_t starts[1 << MAX_COPIED_ARMS][MAX_COPIED_ARMS] = {0};
    for (unsigned later = 0; later < all; later++) {
        uint32_t next[MAX_COPIED_ARMS];
        unsigned next_count = 0;
        FOR_EACH_BIT(arm, later)
            next[next_count++] = starts[later & ~BIT(arm)][arm];
        FOR_EACH_BIT(arm, all & ~later) {
            starts[later][arm] = arms[arm].start;
            if (!later || !arms[arm].copied)
                continue;
            starts[later][arm] = copy_arm(expansion, &arms[arm], branch->join, next, next_count);
            add_link(expansion, branch->node, starts[later][arm], false);
        }
    }
}

static void resume_after(struct arm_graph *expansion, const struct arm *arm, uint32_t join)
{
    for (uint32_t i = arm->first; i < arm->end; i++) {
        uint32_t member = expansion->members.items[i];
        FOR_EACH_LINK(at, expansion, member)
        {
            if (expansion->links.items[at].to != join)
                continue;
            FOR_EACH(const struct arm, other, &expansion->arms)
                if (other != arm)
                    add_link(expansion, member, other->start, true);
        }
    }
}

static void use_hub(struct arm_graph *expansion, const struct branch *branch)
{
    uint32_t hub = expansion->sites.items[branch->join].hub;
    if (hub == NO_NODE) {
        uint32_t insn = expansion->draft.nodes.items[branch->node].end;
        hub = add_node(expansion, (struct node){.first = insn, .end = insn});
        expansion->sites.items[branch->join].hub = hub;
    }
    FOR_EACH(const struct arm, arm, &expansion->arms)
        add_link(expansion, hub, arm->start, true);
}

/* Arms are copied together or not at all, save those that cannot be. */
static bool afford_copies(struct arm_graph *expansion)
{
    int64_t cost = 0;
    FOR_EACH(const struct arm, arm, &expansion->arms)
        if (arm->copied)
            cost += arm->size * ((1 << (expansion->arms.count - 1)) - 1);
    if (!cost || cost > expansion->copy_budget)
        return false;
    expansion->copy_budget -= cost;
    return true;
}

static void expand(struct arm_graph *expansion, const struct graph *graph,
                   const struct branch *branch)
{
    const struct node *node = &graph->nodes.items[branch->node];
    expansion->arms.count = expansion->members.count = 0;
    for (uint32_t i = 0; i < node->successor_count; i++)
        if (graph_successors(graph, node)[i] != branch->join)
            *VECTOR_PUSH(expansion->arena, &expansion->arms) =
                (struct arm){.start = graph_successors(graph, node)[i]};
    expansion->copy_budget += ALLOWANCE;
    expansion->search_budget += SEARCH_FACTOR * ALLOWANCE;
    FOR_EACH(struct arm, arm, &expansion->arms) {
        if (!search_arm(expansion, arm, branch->join)) {
            expansion->search_budget = 0;
            use_hub(expansion, branch);
            return;
        }
    }
    bool copying = afford_copies(expansion);
    if (copying)
        copy_arms(expansion, branch);
    FOR_EACH(const struct arm, arm, &expansion->arms)
        if (!copying || !arm->copied)
            resume_after(expansion, arm, branch->join);
    expansion->sites.items[branch->node].unexpanded = false;
}

/* A branch inside another's arm has a deeper join, or the same one and comes later. */
static int innermost_first(const void *left, const void *right)
{
    const struct branch *a = left;
    const struct branch *b = right;
    if (a->depth != b->depth)
        return a->depth > b->depth ? -1 : 1;
    return (a->node < b->node) - (a->node > b->node);
}

/* An arm that is empty changes nothing by running before or after another. */
static bool has_two_arms(const struct graph *graph, const struct node *node, uint32_t join)
{
    uint32_t arms = 0;
    for (uint32_t i = 0; i < node->successor_count; i++)
        arms += graph_successors(graph, node)[i] != join;
    return arms > 1;
}

/* Takes in the graph, with the virtual exit as one more node. */
static void load(struct arm_graph *expansion, const struct graph *graph)
{
    uint32_t exit = graph->nodes.count;
    expansion->copy_budget = BUDGET_FLOOR;
    for (uint32_t from = 0; from < exit; from++) {
        const struct node *node = &graph->nodes.items[from];
        add_node(expansion, *node);
        expansion->copy_budget += BUDGET_PER_INSN * (int64_t)(node->end - node->first);
        for (uint32_t i = 0; i < node->successor_count; i++)
            add_link(expansion, from, graph_successors(graph, node)[i], false);
        if (!node->successor_count)
            add_link(expansion, from, exit, false);
    }
    add_node(expansion, (struct node){0});
    expansion->search_budget = SEARCH_FACTOR * expansion->copy_budget;
}

static struct graph finish(struct arm_graph *expansion, uint32_t exit)
{
    FOR_EACH(const struct arm_edge, link, &expansion->links) {
        uint32_t hub = expansion->sites.items[link->to].hub;
        if (link->to != exit)
            draft_add_edge(&expansion->draft, link->from, link->to);
        if (hub != NO_NODE)
            draft_add_edge(&expansion->draft, link->from, hub);
    }
    return draft_finish(&expansion->draft);
}

struct graph expand_divergence(struct arena *arena, const struct graph *graph,
                               const struct dominators *post_dominators)
{
    VECTOR(struct branch) branches = {0};
    for (uint32_t node = 0; node < graph->nodes.count; node++) {
        uint32_t join = post_dominators->parent[node];
        if (graph->nodes.items[node].divergent &&
            has_two_arms(graph, &graph->nodes.items[node], join))
            *VECTOR_PUSH(arena, &branches) =
                (struct branch){node, join, post_dominators->depth[join]};
    }
    if (!branches.count)
        return *graph;
    qsort(branches.items, branches.count, sizeof *branches.items, innermost_first);

    struct arm_graph expansion = {.arena = arena, .draft = {.arena = arena}};
    load(&expansion, graph);
    FOR_EACH(const struct branch, branch, &branches)
        expansion.sites.items[branch->node].unexpanded = true;
    FOR_EACH(const struct branch, branch, &branches)
        expand(&expansion, graph, branch);
    return finish(&expansion, graph->nodes.count);
}
