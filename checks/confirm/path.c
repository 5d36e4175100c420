#include "checks/confirm/path.h"

enum {
    INSNS_PER_WORK = 2,
};

struct path_builder {
    struct arena *arena;
    const struct group_runner *runner;
    struct wave_path path;
    uint8_t root;    /* Of the next node. */
    uint32_t vskips; /* How many of the wave's it has passed. */
    bool skips;
};

static void add_node(struct path_builder *builder, struct node node, uint32_t passage)
{
    struct graph *graph = &builder->path.graph;
    node.number = node.successors = graph->nodes.count;
    node.successor_count = 0;
    node.root = builder->root;
    if (node.root == ROOT_NONE)
        graph->nodes.items[node.number - 1].successor_count = 1;
    builder->root = ROOT_NONE;
    *VECTOR_PUSH(builder->arena, &graph->nodes) = node;
    *VECTOR_PUSH(builder->arena, &builder->path.passages) = passage;
}

/* A check knows only what VSKIP may skip. So it is shown neither what was skipped nor s_setvskip.
 */
static void add_unskipped(struct path_builder *builder, struct node node, uint32_t passage)
{
    const struct trace *trace = builder->runner->trace;
    for (uint32_t index = node.first; index < node.end; index++) {
        const struct insn *insn = &builder->runner->program->insns.items[index];
        if (insn->op == OP_S_SETVSKIP)
            builder->skips = trace->vskips.items[builder->vskips++].skips;
        else if (!builder->skips || !vskip_skips(insn))
            continue;
        if (node.first < index)
            add_node(builder, (struct node){node.first, index, .origin = node.origin}, passage);
        node.first = index + 1;
    }
    add_node(builder, node, passage);
}

struct wave_path path_of_wave(struct arena *arena, struct group_runner *runner,
                              const struct method *method, uint32_t first, uint32_t end)
{
    const struct trace *trace = runner->trace;
    struct path_builder builder = {arena, runner, .root = first ? ROOT_ORPHAN : ROOT_ENTRY};
    uint32_t bypasses = 0;
    while (bypasses < trace->bypasses.count && trace->bypasses.items[bypasses].passage < first)
        bypasses++;
    while (builder.vskips < trace->vskips.count &&
           trace->vskips.items[builder.vskips].passage < first)
        builder.skips = trace->vskips.items[builder.vskips++].skips;
    for (uint32_t at = first; at < end && runner->work < runner->budget &&
                              (builder.root != ROOT_ORPHAN || method->gaps != GAP_ENDS);
         at++) {
        struct node node = runner->plan->graph->nodes.items[trace->passages.items[at].node];
        node.end = min_unsigned(node.end, runner->plan->nodes[node.number].unread);
        node.end = at + 1 == trace->passages.count ? min_unsigned(node.end, trace->stop) : node.end;
        (trace->vskips.count && !method->counts_skipped ? add_unskipped : add_node)(&builder, node,
                                                                                    at);
        runner_spend(runner, (node.end - node.first) / INSNS_PER_WORK + 1);
        /* A call is a gap too, since the callee is not run. */
        bool breaks = node.exit == EXIT_CALL;
        if (bypasses < trace->bypasses.count && trace->bypasses.items[bypasses].passage == at)
            breaks |= !trace->bypasses.items[bypasses++].is_quiet || method->gaps != GAP_IF_QUIET;
        builder.root = breaks ? ROOT_ORPHAN : ROOT_NONE;
    }
    struct graph *graph = &builder.path.graph;
    graph->successors = ARENA_NEW(arena, uint32_t, graph->nodes.count);
    for (uint32_t at = 0; at < graph->nodes.count; at++)
        graph->successors[at] = at + 1;
    return builder.path;
}
