#include "checks/flow/aborts.h"
#include "model/semantics/operation.h"

/* Where the node's branch on EXEC goes with lanes or without; NULL if it ends in no such branch. */
static const struct node *side_of(const struct analysis *analysis, const struct graph *graph,
                                  const struct node *node, bool with_lanes)
{
    if (node->successor_count != 2 || node->first == node->end)
        return NULL;
    const struct insn *branch = analysis_insn(analysis, node->end - 1);
    if (branch->op != OP_S_CBRANCH_EXECZ && branch->op != OP_S_CBRANCH_EXECNZ)
        return NULL;
    bool taken = with_lanes == (branch->op == OP_S_CBRANCH_EXECNZ);
    for (uint32_t i = 0; i < node->successor_count; i++) {
        const struct node *next = &graph->nodes.items[graph_successors(graph, node)[i]];
        if (next->first == (taken ? branch->destination : node->end))
            return next;
    }
    return NULL;
}

static bool traps(const struct analysis *analysis, const struct node *node)
{
    for (uint32_t index = node->first; index < node->end; index++) {
        const struct insn *insn = analysis_insn(analysis, index);
        if (insn_aborts(insn))
            return true;
    }
    return false;
}

bool node_aborts(const struct analysis *analysis, const struct graph *graph,
                 const struct node *node)
{
    /* On gfx11, LLVM reaches the trap through a branch of its own. */
    const struct node *next =
        node->end - node->first == 1 ? side_of(analysis, graph, node, true) : NULL;
    return traps(analysis, next ? next : node);
}

bool else_arm_aborts(const struct analysis *analysis, const struct graph *graph,
                     const struct node *node)
{
    const struct node *flip = side_of(analysis, graph, node, false);
    const struct node *arm = flip ? side_of(analysis, graph, flip, true) : NULL;
    if (!arm || !node_aborts(analysis, graph, arm))
        return false;
    /* An `else` takes the other lanes without restoring EXEC first. */
    bool flips = false;
    for (uint32_t index = flip->first; index < flip->end; index++) {
        const struct insn *insn = analysis_insn(analysis, index);
        if (!(insn->traits & T_WRITES_EXEC))
            continue;
        if (scalar_term(insn) == TERM_OR || scalar_term(insn) == TERM_SRC0)
            return false;
        flips = true;
    }
    return flips;
}
