/* Barriers that a divergent branch can skip or repeat. */
#include "checks/checks.h"
#include "checks/flow/aborts.h"
#include "checks/flow/dependence.h"
#include "checks/race/barriers/rules.h"

static const struct rule divergent_barrier_rule = {
    .id = "flow/divergent-barrier",
    .severity = SEVERITY_WARNING,
    .opt_in = true,
    .families = GFX_ALL,
    .summary = "A divergent branch decides whether a wave reaches a barrier",
    .explanation =
        "A barrier counts waves, whatever their EXEC. A wave whose lanes all skip it, or leave its "
        "loop early, pairs its next barrier with this one of the other waves, so data is read too "
        "soon or the workgroup hangs. Move the barrier to where the lanes have rejoined. The rule "
        "is opt-in because a condition held in lanes may still be the same across the workgroup.",
    .source = "AMD's ISA manuals, S_BARRIER; the OpenCL C specification, `barrier`",
    .example_target = "gfx900:xnack-",
    .example = "v_cmp_gt_u32 vcc, 7, v0\n"
               "s_and_saveexec_b64 s[0:1], vcc\n"
               "s_cbranch_execz join\n"
               "v_mov_b32 v1, 0\n"
               "-s_barrier\n"
               "join:\n"
               "s_or_b64 exec, exec, s[0:1]\n"
               "+s_barrier\n"
               "s_endpgm\n",
};

const struct rule *barrier_rule_at(size_t index)
{
    return index == 0 ? &divergent_barrier_rule : barrier_fault_rule(index - 1);
}

static void check_node(const struct analysis *analysis, const struct node *node,
                       const struct node *controller, uint32_t narrowing)
{
    bool signalled = false; /* A signal and its wait are one barrier. */
    for (uint32_t index = node->first; index < node->end; index++) {
        enum op op = analysis_insn(analysis, index)->op;
        if (!op_arrives_at_barrier(op) && (op != OP_S_BARRIER_WAIT || signalled))
            continue;
        signalled = true;
        if (!analysis_fault(analysis, &(struct visit){.reporting = true}))
            return;
        struct finding *finding = analysis_report(
            analysis, &divergent_barrier_rule,
            (struct mention){index, POSITION_NONE, "waves may not all get here equally often"},
            "a divergent branch decides whether a wave reaches this barrier");
        finding_relate(analysis, finding,
                       (struct mention){branch_of(analysis, controller), POSITION_NONE,
                                        "lanes may go different ways here"});
        finding_relate(analysis, finding,
                       (struct mention){narrowing, POSITION_NONE, "may leave no lane active"});
    }
}

/* The instruction that may have left EXEC empty, if the node branches on that; or NO_INSN.
 * Compilers also use s_cbranch_execnz as a jump, where EXEC cannot be empty. */
static uint32_t narrowing_at(const struct analysis *analysis, const struct node *node)
{
    enum op op =
        node->first < node->end ? analysis_insn(analysis, branch_of(analysis, node))->op : OP_OTHER;
    return op == OP_S_CBRANCH_EXECZ || op == OP_S_CBRANCH_EXECNZ
               ? flow_values(analysis->flow)->ends[node->origin].narrowed_by
               : NO_INSN;
}

void check_barriers(const struct analysis *analysis)
{
    if (!analysis_enables(analysis, &divergent_barrier_rule) ||
        !(analysis_arrives_at_barrier(analysis) || analysis_has_op(analysis, OP_S_BARRIER_WAIT)))
        return;
    const struct graph *graph = &analysis->flow->lane_graph;
    const struct node *nodes = graph->nodes.items;
    uint64_t *branches = ARENA_NEW(analysis->scratch, uint64_t, WORDS_FOR(graph->nodes.count));
    for (uint32_t at = 0; at < graph->nodes.count; at++)
        if (nodes[at].divergent || (narrowing_at(analysis, &nodes[at]) != NO_INSN &&
                                    !else_arm_aborts(analysis, graph, &nodes[at])))
            bits_set(branches, at);
    const uint32_t *controlling = find_controlling_branches(analysis, graph, branches);
    for (uint32_t at = 0; at < graph->nodes.count; at++)
        if (controlling[at] != NO_NODE)
            check_node(analysis, &nodes[at], &nodes[controlling[at]],
                       narrowing_at(analysis, &nodes[controlling[at]]));
}
