/* Follows a polled value a short way forward, along each path as far as its first cached load. */
#include "checks/memory/polled_values.h"

enum {
    MAX_PATH = 96, /* In instructions. */
    MAX_STEPS = 1024,
};

struct value_walk {
    const struct analysis *analysis;
    const struct memory_model *model;
    const struct spin_access *poll;
    unsigned steps;
    bool computes, addresses;
};

struct value_path {
    uint64_t holders[WORDS_FOR(REG_END)]; /* The registers that hold it, or what is made of it. */
    unsigned length;
};

static bool holds_value(const struct value_path *path, const struct operand *operand)
{
    for (unsigned i = 0; operand->read && i < operand->count; i++)
        if (bits_test(path->holders, operand->first + i))
            return true;
    return false;
}

static void set_results(const struct program *program, struct value_path *path,
                        const struct insn *insn, bool hold)
{
    FOR_EACH_OPERAND(operand, program, insn)
        for (unsigned i = 0; operand->written && i < operand->count; i++)
            (hold && operand->role <= ROLE_DST2 ? bits_set : bits_clear)(path->holders,
                                                                         operand->first + i);
}

/* False where the path ends. */
static bool follow_insn(struct value_walk *walk, struct value_path *path, uint32_t index,
                        bool in_loop)
{
    const struct analysis *analysis = walk->analysis;
    const struct insn *insn = analysis_insn(analysis, index);
    bool is_cached_load = !in_loop && reads_global_memory(analysis, index) &&
                          !(insn->traits & T_SMEM) &&
                          missing_policy(walk->model, insn, SCOPE_AGENT);
    bool reads = false;
    FOR_EACH_OPERAND(operand, analysis->program, insn) {
        bool holds = holds_value(path, operand);
        reads |= holds;
        walk->addresses |= holds && is_cached_load && operand_addresses(*operand);
    }
    if (is_cached_load || index == walk->poll->loop_poll)
        return false;
    bool has_result = program_operand(analysis->program, insn, ROLE_DST);
    walk->computes |= reads && !in_loop && (has_result || insn->traits & T_STORE);
    set_results(analysis->program, path, insn, reads);
    return true;
}

static void follow(struct value_walk *walk, struct value_path path, uint32_t at, uint32_t first)
{
    const struct graph *graph = &walk->analysis->flow->lane_graph;
    const struct node *node = &graph->nodes.items[at];
    bool in_loop = false;
    for (uint32_t i = 0; i < walk->poll->node_count; i++)
        in_loop |= walk->poll->nodes[i] == at;
    for (uint32_t index = first; index < node->end; index++) {
        if (++walk->steps > MAX_STEPS || ++path.length > MAX_PATH ||
            !follow_insn(walk, &path, index, in_loop))
            return;
    }
    path.length++; /* A node may be empty. */
    for (uint32_t i = 0; i < node->successor_count && path.length < MAX_PATH; i++) {
        uint32_t next = graph_successors(graph, node)[i];
        if (++walk->steps < MAX_STEPS)
            follow(walk, path, next, graph->nodes.items[next].first);
    }
}

bool flag_carries_data(const struct analysis *analysis, const struct memory_model *model,
                       const struct spin_access *poll)
{
    struct value_walk walk = {.analysis = analysis, .model = model, .poll = poll};
    struct value_path path = {0};
    const struct insn *insn = analysis_insn(analysis, poll->loop_poll);
    const struct operand *result = program_operand(analysis->program, insn, ROLE_DST);
    /* A lock guards other data. So does one word that the whole wave waits for, even if that is
     * then used as a count or a ticket. */
    if (insn->traits & T_ATOMIC || !result ||
        (result->count == 1 && !branches_on_lanes(analysis_insn(analysis, poll->exit))))
        return false;
    set_results(analysis->program, &path, insn, true);
    follow(&walk, path, poll->loop_node, poll->loop_poll + 1);
    return walk.computes && !walk.addresses;
}
