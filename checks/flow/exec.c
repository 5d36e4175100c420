/* Tells the branches on EXEC that depend on lanes from those that do not: compilers also use
 * s_cbranch_execnz as a jump, where EXEC cannot be empty.
 *
 * A wave starts with some lane active. Any write may empty EXEC, except one that restores it: an
 * `or`, or a move of a mask that is known to hold a lane. */
#include "checks/flow/exec.h"

#define NARROWED_KEY FACT_ANY
/* FACT_AGREED | reg: a mask that starts at that register holds a lane. */

struct masks {
    const struct analysis *analysis;
    const struct graph *graph;
    uint32_t *narrowings;
    uint32_t narrowing;
    uint64_t occupied[WORDS_FOR(REG_SCALAR_END)];
};

static bool holds_a_lane(const struct masks *masks, const struct insn *insn,
                         const struct operand *mask)
{
    int32_t value;
    if (!mask)
        return false;
    if (operand_constant(insn, *mask, &value))
        return value != 0;
    if (mask->first == REG_EXEC)
        return masks->narrowing == NO_INSN;
    return reg_is_scalar(mask->first) && bits_test(masks->occupied, mask->first);
}

/* s_and_saveexec and its like: the only scalar instructions with a result beside EXEC. */
static bool saves_exec(const struct insn *insn, const struct operand *result)
{
    return insn->traits & T_SALU && insn->traits & T_WRITES_EXEC && result &&
           !operand_covers(*result, REG_EXEC, 2);
}

static void run_insn(struct masks *masks, uint32_t index)
{
    const struct program *program = masks->analysis->program;
    const struct insn *insn = analysis_insn(masks->analysis, index);
    const struct operand *result = program_operand(program, insn, ROLE_DST);
    bool saves = saves_exec(insn, result);
    bool copies_a_lane =
        insn->op == OP_S_MOV && holds_a_lane(masks, insn, program_source(program, insn, 0));
    FOR_EACH_OPERAND(operand, program, insn)
        if (operand->written && reg_is_scalar(operand->first))
            for (unsigned i = 0; i < operand->count; i++)
                bits_clear(masks->occupied, operand->first + i);
    if (result && reg_is_scalar(result->first) &&
        (saves ? masks->narrowing == NO_INSN : copies_a_lane))
        bits_set(masks->occupied, result->first);
    /* Before lowering, the blocks say which branches diverge. */
    if (insn->traits & T_WRITES_EXEC && !(insn->traits & T_PSEUDO))
        masks->narrowing = insn->op == OP_S_OR || copies_a_lane ? NO_INSN : index;
}

static void run_node(void *self, struct visit *visit)
{
    struct masks *masks = self;
    masks->narrowing = NO_INSN;
    memset(masks->occupied, 0, sizeof masks->occupied);
    FOR_EACH(const struct fact, fact, &visit->entry) {
        if (fact->key == NARROWED_KEY)
            masks->narrowing = fact->origin;
        else
            bits_set(masks->occupied, fact->key - FACT_AGREED);
    }
    uint32_t *decisive = &masks->narrowings[visit->node - masks->graph->nodes.items];
    *decisive = NO_INSN;
    for (uint32_t index = visit->node->first; index < visit->node->end; index++) {
        const struct insn *insn = analysis_insn(masks->analysis, index);
        if (insn->traits & (T_WRITES_SCALAR | T_WRITES_EXEC))
            run_insn(masks, index);
        else if (insn->op == OP_S_CBRANCH_EXECZ || insn->op == OP_S_CBRANCH_EXECNZ)
            *decisive = masks->narrowing;
    }
    if (masks->narrowing != NO_INSN)
        visit_keep(visit, NARROWED_KEY, 1, masks->narrowing);
    for (uint32_t word = 0; word < COUNT_OF(masks->occupied); word++)
        FOR_EACH_BIT(bit, masks->occupied[word])
            visit_keep(visit, FACT_AGREED | (word * 64 + (uint32_t)bit), 1, NO_INSN);
}

const uint32_t *find_narrowings(const struct analysis *analysis, const struct graph *graph)
{
    struct masks masks = {
        .analysis = analysis,
        .graph = graph,
        .narrowings = ARENA_NEW(analysis->scratch, uint32_t, graph->nodes.count),
    };
    solve(analysis->scratch, graph, &(struct dataflow){NULL, run_node, &masks});
    return masks.narrowings;
}
