/* Vector work where EXEC is empty on every path. */
#include "checks/counters/counters.h"
#include "checks/divergence/divergence.h"

enum {
    WAIT_SEARCH_BUDGET = 1024, /* Instructions. */
    MOST_SEARCHED_NODES = 64,
};

struct wait_search {
    const struct analysis *analysis;
    struct counters counters;
    uint64_t queues;
    int budget;
    const struct node *seen[MOST_SEARCHED_NODES];
    unsigned seen_count;
};

/* Whether the next wait for those queues leaves some operations pending, on some path. Past the
 * budget it is taken to. */
static bool meets_counted_wait(struct wait_search *search, const struct node *node, uint32_t index)
{
    const struct analysis *analysis = search->analysis;
    const struct graph *graph = &analysis->flow->lane_graph;
    for (; --search->budget > 0 && index < node->end; index++) {
        const struct insn *insn = analysis_insn(analysis, index);
        struct wait wait;
        if (!(insn->traits & T_WAIT) || !wait_of(&search->counters, analysis->program, insn, &wait))
            continue;
        FOR_EACH_BIT(queue, search->queues) {
            enum counter counter = search->counters.counter_of[queue];
            if (wait.count[counter] < search->counters.capacity[counter])
                return wait.count[counter];
        }
    }
    for (uint32_t i = 0; search->budget > 0 && i < node->successor_count; i++) {
        const struct node *next = &graph->nodes.items[graph_successors(graph, node)[i]];
        unsigned at = 0;
        while (at < search->seen_count && search->seen[at] != next)
            at++;
        if (at < search->seen_count)
            continue;
        if (at == MOST_SEARCHED_NODES)
            return true;
        search->seen[search->seen_count++] = next;
        if (meets_counted_wait(search, next, next->first))
            return true;
    }
    return search->budget <= 0;
}

/* A memory operation counts whatever EXEC is, and code may issue one for that alone. `counted` has
 * the queues of which that has been found since the last wait. */
static bool keeps_count(const struct analysis *analysis, const struct node *node, uint32_t index,
                        uint64_t *counted)
{
    const struct insn *insn = analysis_insn(analysis, index);
    if (insn->traits & T_VALU || is_spill_or_reload(analysis->program, insn))
        return false;
    struct wait_search search = {analysis, counters_of(analysis->target),
                                 .budget = WAIT_SEARCH_BUDGET};
    search.queues = queues_joined(&search.counters, analysis->program, index) & RESULT_QUEUES;
    if (search.queues & ~*counted && !meets_counted_wait(&search, node, index + 1))
        return false;
    *counted |= search.queues;
    return true;
}

/* The start of an arm whose condition is known to be false, which compilers leave in place. */
static bool starts_dead_arm(const struct analysis *analysis, uint32_t index)
{
    struct mask_op op;
    return mask_op_of(analysis->program, analysis->target, analysis_insn(analysis, index), &op) &&
           op.table == (TABLE_FIRST & TABLE_SECOND);
}

/* Compilers reach every lane by doing a thing twice, with an `s_not` of EXEC between. */
static bool is_done_twice(const struct analysis *analysis, const struct node *node, uint32_t index,
                          uint32_t cause)
{
    uint32_t end = min_unsigned(node->end, index + LONGEST_COPY_RUN);
    while (index + 1 < end && !(analysis_insn(analysis, index)->traits & T_WRITES_EXEC))
        index++;
    return inverts_exec(analysis, cause) || inverts_exec(analysis, index);
}

static void report(const struct analysis *analysis, uint32_t index, uint32_t cause)
{
    if (!analysis_fault(analysis, &(struct visit){.reporting = true}))
        return;
    const struct insn *insn = analysis_insn(analysis, index);
    bool spills = is_spill_or_reload(analysis->program, insn);
    struct finding *finding =
        analysis_report(analysis, &empty_exec_rule, whole_insn(index, "no lane is active here"),
                        "EXEC is always empty here, so this %s",
                        !spills                  ? "instruction does nothing"
                        : insn->traits & T_STORE ? "spill stores nothing"
                                                 : "reload restores nothing");
    if (!spills)
        finding->severity = SEVERITY_WARNING;
    finding_relate(analysis, finding,
                   whole_insn(cause, analysis_insn(analysis, cause)->traits & T_CONTROL
                                         ? "goes this way only once no lane is left"
                                         : "leaves no lane active"));
    finding_note(analysis, finding, "restore EXEC before this instruction");
}

/* `settled` says whether the stretch without lanes that reaches the node has had its finding, or is
 * excused. Returns the same for the node's end. */
static bool check_node(const struct analysis *analysis, struct mask_cursor *cursor,
                       const struct node *node, bool settled)
{
    uint64_t counted = 0;
    for (uint32_t index = node->first; index < node->end; index++) {
        const struct mask_state *state = mask_cursor_seek(cursor, index);
        const struct insn *insn = analysis_insn(analysis, index);
        counted = insn->traits & T_WAIT ? 0 : counted;
        settled &= mask_is_empty(state, MASK_EXEC);
        if (settled || !mask_is_empty(state, MASK_EXEC) || !is_lane_work(analysis->program, insn) ||
            keeps_count(analysis, node, index, &counted))
            continue;
        bool is_excused = starts_dead_arm(analysis, state->emptied_by) ||
                          is_done_twice(analysis, node, index, state->emptied_by) ||
                          !values_reach(flow_values(analysis->flow), node);
        if (!is_excused)
            report(analysis, index, state->emptied_by);
        settled = is_excused || !analysis_accepts(analysis, &empty_exec_rule, index);
    }
    return settled && mask_is_empty(mask_cursor_seek(cursor, node->end), MASK_EXEC);
}

void check_empty_exec(const struct analysis *analysis, const struct masks *masks)
{
    const struct graph *graph = &masks->graph;
    uint64_t *settled = ARENA_NEW(analysis->scratch, uint64_t, WORDS_FOR(graph->nodes.count));
    struct mask_cursor cursor;
    FOR_EACH(const struct node, node, &graph->nodes) {
        if (!masks->nodes[node->number].meets_empty_exec)
            continue;
        mask_cursor_enter(&cursor, masks, node);
        if (check_node(analysis, &cursor, node, bits_test(settled, node->number)))
            for (uint32_t i = 0; i < node->successor_count; i++)
                bits_set(settled, graph_successors(graph, node)[i]);
    }
}
