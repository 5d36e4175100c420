/* Backward liveness, from the registers that matter. Stopping early leaves the slice too small,
 * which costs knowledge but cannot make any of it wrong. */
#include "model/values/slice.h"

#include "model/dataflow/liveness.h"
#include "model/semantics/operation.h"
#include "model/values/reg_state.h"

enum {
    MAX_PASSES = 12,
};

struct criterion {
    bool lanes, addresses;
};

static bool depends_on_lanes(const struct program *program, const struct insn *insn)
{
    return !(insn->traits & T_SALU) ||
           (insn->traits & T_WRITES_EXEC && program_access(program, insn, false, REG_EXEC, 2));
}

static bool reads_for_itself(const struct program *program, const struct insn *insn)
{
    return insn->traits & T_SALU && insn->op != OP_OTHER &&
           !program_operand(program, insn, ROLE_DST);
}

/* Without lanes, a state has no room for vector registers. */
static bool is_followed(struct criterion criterion, const struct operand *operand)
{
    return operand->count && (criterion.lanes || !reg_is_vector(operand->first));
}

static void step_back(const struct program *program, const struct insn *insn,
                      struct criterion criterion, uint64_t *live, uint64_t *slice, uint32_t at)
{
    if (!criterion.lanes && !may_write_scalars(insn))
        return;
    bool feeds = criterion.lanes && insn->traits & T_WRITES_EXEC;
    FOR_EACH_OPERAND(operand, program, insn)
        feeds |= operand->written && is_followed(criterion, operand) &&
                 bits_range(live, operand->first, operand->count);
    struct operation operations[MAX_OPERATIONS];
    bool evaluated = feeds && (criterion.lanes || !depends_on_lanes(program, insn)) &&
                     operations_of(program, insn, operations);
    if (evaluated)
        bits_set(slice, at);
    /* Under a partial EXEC, a vector register keeps some of what it held. */
    FOR_EACH_OPERAND(operand, program, insn)
        for (unsigned i = 0; feeds && operand->written && i < operand->count; i++)
            if (is_followed(criterion, operand) && (!evaluated || !reg_is_vector(operand->first)))
                bits_clear(live, operand->first + i);
    bool addresses = criterion.addresses && insn->traits & (T_DS | T_TO_LDS | T_FROM_LDS);
    bool needs_all = evaluated || reads_for_itself(program, insn);
    if (addresses && (insn->op == OP_DS_ADDTID || !(insn->traits & T_DS)))
        bits_set(live, REG_M0);
    if (!addresses && !needs_all)
        return;
    FOR_EACH_OPERAND(operand, program, insn)
        if (operand->read && is_followed(criterion, operand) &&
            (needs_all || operand->role == (insn->traits & T_DS ? ROLE_ADDRESS : ROLE_LDS_ADDRESS)))
            bits_set_range(live, operand->first, operand->count);
}

bool graph_has_lds_copy(const struct program *program, const struct graph *graph)
{
    FOR_EACH(const struct node, node, &graph->nodes)
        for (uint32_t index = node->first; index < node->end; index++)
            if (program->insns.items[index].traits & (T_TO_LDS | T_FROM_LDS))
                return true;
    return false;
}

struct slicer {
    struct arena *arena;
    const struct program *program;
    struct criterion criterion;
    uint64_t **slices;
};

static void run_back(void *self, const struct node *node, uint64_t *live)
{
    const struct slicer *slicer = self;
    uint64_t **slice = &slicer->slices[node->number];
    if (!*slice)
        *slice = ARENA_NEW(slicer->arena, uint64_t, WORDS_FOR(node->end - node->first + 1));
    for (uint32_t index = node->end; index-- > node->first;)
        step_back(slicer->program, &slicer->program->insns.items[index], slicer->criterion, live,
                  *slice, index - node->first);
}

uint64_t **control_slice_of(struct arena *arena, const struct program *program,
                            const struct graph *graph, bool follows_lanes)
{
    struct slicer slicer = {arena,
                            program,
                            {follows_lanes, follows_lanes && graph_has_lds_copy(program, graph)},
                            ARENA_NEW(arena, uint64_t *, graph->nodes.count)};
    struct liveness problem = {.words = WORDS_FOR(follows_lanes ? REG_END : REG_VGPR),
                               .max_passes = MAX_PASSES,
                               .run_back = run_back,
                               .self = &slicer};
    struct arena *scratch = arena_child(arena);
    liveness_solve(scratch, graph, &problem);
    arena_free(scratch);
    return slicer.slices;
}
