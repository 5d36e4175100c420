/* A path is traced backwards from the finding. At each node the predecessors are run again, and
 * the trace goes on through one that hands over the worst fact blamed on the finding's cause. */
#include "checks/analysis.h"

enum {
    MAX_TRACED_NODES = 256,
    MAX_NAMED_BRANCHES = 8,
    /* Instructions that tracing may run again: this many, and as many as the function has. */
    BASE_BUDGET = 1 << 20,
};

#define NOT_HANDED_OVER UINT32_MAX

struct tracer {
    const struct analysis *analysis;
    const struct dataflow *dataflow;
    const struct facts *entries;
    struct graph reversed;
    uint32_t *seen_by; /* The number of the last finding whose trace passed each node. */
    struct visit visit;
    int64_t budget;
};

static const struct node *node_at(const struct tracer *tracer, uint32_t index)
{
    return &tracer->analysis->graph->nodes.items[index];
}

/* The least value of the facts that leave the node blamed on `cause`. */
static uint32_t handed_over(struct tracer *tracer, uint32_t node, uint32_t cause)
{
    struct visit *visit = &tracer->visit;
    visit->node = node_at(tracer, node);
    visit->entry = tracer->entries[node];
    visit->exit.count = 0;
    tracer->dataflow->run(tracer->dataflow->self, visit);
    tracer->budget -= visit->node->end - visit->node->first + visit->entry.count + 1;
    uint32_t least = NOT_HANDED_OVER;
    FOR_EACH(const struct fact, fact, &visit->exit)
        if (fact->origin == cause)
            least = min_unsigned(least, fact->value & 0xff);
    return least;
}

/* NO_NODE if there is none. Sets `partial` if some predecessor is better. */
static uint32_t worst_predecessor(struct tracer *tracer, uint32_t node, uint32_t cause,
                                  uint32_t number, bool *partial)
{
    const struct node *reversed = &tracer->reversed.nodes.items[node];
    uint32_t worst = NO_NODE;
    uint32_t least = NOT_HANDED_OVER;
    uint32_t most = 0;
    for (uint32_t i = 0; i < reversed->successor_count && tracer->budget > 0; i++) {
        uint32_t earlier = graph_successors(&tracer->reversed, reversed)[i];
        if (tracer->seen_by[earlier] == number)
            continue;
        uint32_t value = handed_over(tracer, earlier, cause);
        most = max_unsigned(most, value);
        if (value < least) {
            least = value;
            worst = earlier;
        }
    }
    *partial |= least < most;
    return worst;
}

static bool add_branch(const struct tracer *tracer, struct finding *finding, uint32_t from,
                       uint32_t to)
{
    const struct node *node = node_at(tracer, from);
    enum way way = way_to(tracer->analysis->program, node, node_at(tracer, to));
    if (way != WAY_EITHER && finding->path.count < MAX_NAMED_BRANCHES)
        *VECTOR_PUSH(tracer->analysis->findings->arena, &finding->path) =
            (struct branch_outcome){node->end - 1, way == WAY_TAKEN};
    return way != WAY_EITHER;
}

/* The branch that leads into the arm which holds the cause. */
static void add_branch_before(const struct tracer *tracer, struct finding *finding, uint32_t node)
{
    for (unsigned steps = 0; steps < MAX_TRACED_NODES; steps++) {
        const struct node *reversed = &tracer->reversed.nodes.items[node];
        if (reversed->successor_count != 1)
            return;
        uint32_t earlier = graph_successors(&tracer->reversed, reversed)[0];
        if (add_branch(tracer, finding, earlier, node))
            return;
        node = earlier;
    }
}

static bool holds_before(const struct node *node, uint32_t insn, uint32_t end)
{
    return node->first <= insn && insn < end;
}

static void trace(struct tracer *tracer, struct finding *finding, uint32_t number)
{
    uint32_t cause = finding->related.items[0].insn;
    uint32_t node = finding->node;
    bool partial = false;
    for (unsigned steps = 0; steps < MAX_TRACED_NODES; steps++) {
        uint32_t earlier = worst_predecessor(tracer, node, cause, number, &partial);
        if (earlier == NO_NODE)
            break;
        add_branch(tracer, finding, earlier, node);
        tracer->seen_by[earlier] = number;
        node = earlier;
        if (holds_before(node_at(tracer, node), cause, node_at(tracer, node)->end)) {
            if (!partial)
                break;
            if (!finding->path.count)
                add_branch_before(tracer, finding, node);
            return;
        }
    }
    finding->path.count = 0;
}

void analysis_solve(const struct analysis *analysis, const struct dataflow *dataflow)
{
    if (analysis->suspicion) {
        if (*analysis->suspicion != SUSPICION_ON_PATHS)
            solve_to_fault(analysis->scratch, analysis->graph, dataflow);
        return;
    }
    struct findings *findings = analysis->findings;
    findings_count(findings, analysis->program);
    uint32_t first = findings->list.count;
    struct tracer tracer = {
        .analysis = analysis,
        .dataflow = dataflow,
        .entries = solve(analysis->scratch, analysis->graph, dataflow),
        .visit = {.arena = analysis->scratch},
        .budget = BASE_BUDGET + (int64_t)(analysis->function->end - analysis->function->first),
    };
    findings_count(findings, analysis->program);
    for (uint32_t i = first; !analysis->is_replay && i < findings->list.count; i++) {
        struct finding *finding = &findings->list.items[i];
        if (!finding->related.count ||
            holds_before(node_at(&tracer, finding->node), finding->related.items[0].insn,
                         finding->at.insn))
            continue;
        if (!tracer.seen_by) {
            tracer.reversed = graph_reversed(analysis->scratch, analysis->graph);
            tracer.seen_by = ARENA_NEW(analysis->scratch, uint32_t, analysis->graph->nodes.count);
        }
        trace(&tracer, finding, i + 1);
    }
}
