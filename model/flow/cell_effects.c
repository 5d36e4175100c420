/* What each node does to the cells of a branch variable. The instructions that compute the variable
 * are run by the value analysis, from the node's entry state narrowed to one cell at a time. */
#include "model/flow/branch_variables.h"

enum {
    STEPS_PER_LOAD = 8, /* What loading a state counts as, in instructions. */
};

struct runner {
    struct arena *arena;
    const struct values *values;
    const struct branch_variable *variable;
    const struct node *node;
    struct reg_state *state;
    VECTOR(uint32_t) slice; /* The instructions that compute the variable, last first. */
    int64_t *budget;
};

static bool holds_any_of(const uint64_t *set, struct condition operands)
{
    return bits_range(set, operands.left, operands.width) ||
           (operands.right != NO_REG && bits_range(set, operands.right, operands.width));
}

/* Leaves in `needed` the registers whose values on entry matter. */
static void find_slice(struct runner *runner, uint64_t *needed)
{
    const struct program *program = runner->values->program;
    bits_set_range(needed, runner->variable->operands.left, runner->variable->operands.width);
    runner->slice.count = 0;
    for (uint32_t index = runner->node->end; index-- > runner->node->first;) {
        const struct insn *insn = &program->insns.items[index];
        if (!may_write_scalars(insn))
            continue;
        scalar_set written = {0};
        uint64_t supplied = 0;
        add_scalars(program, insn, true, written);
        for (size_t word = 0; word < COUNT_OF(written); word++) {
            supplied |= needed[word] & written[word];
            needed[word] &= ~written[word];
        }
        if (supplied)
            *VECTOR_PUSH(runner->arena, &runner->slice) = index;
        if (supplied && insn->traits & T_SALU)
            add_scalars(program, insn, false, needed);
    }
    arena_spend(runner->arena, runner->node->end - runner->node->first);
}

static uint64_t cells_held(const struct reg_state *state, const struct branch_variable *variable)
{
    struct condition operands = variable->operands;
    struct range range = regs_slot(state, operands.left).range;
    if (operands.masks) {
        operands.comparison = COMPARE_EQ;
        return (range.ones & operands.constant ? 0 : cells_where(variable, operands, true)) |
               (~range.zeros & operands.constant ? cells_where(variable, operands, false) : 0);
    }
    /* The cells of a pair of registers are those of its low half, with the sign extended. */
    if (operands.width == 2 &&
        !(range_is_constant(range) &&
          range_equals(regs_slot(state, operands.left + 1U).range, range_of(-(range.low >> 31)))))
        return all_cells(variable);
    return cells_meeting(variable, range);
}

static uint64_t run_from(struct runner *runner, unsigned reg, struct range range)
{
    values_load(runner->values, runner->node, runner->state);
    arena_spend(runner->arena, runner->slice.count + runner->variable->cut_count);
    if (!regs_narrow(runner->state, reg, range))
        return 0;
    for (uint32_t i = runner->slice.count; i-- > 0;)
        regs_step(runner->state, runner->slice.items[i]);
    return cells_held(runner->state, runner->variable);
}

static const uint64_t *run_each_cell(struct runner *runner, const struct branch_variable *entry)
{
    struct condition operands = entry->operands;
    unsigned runs =
        operands.masks ? 1 + (unsigned)__builtin_popcount(operands.constant) : entry->cut_count;
    *runner->budget -= (int64_t)runs * (runner->slice.count + STEPS_PER_LOAD);
    if (*runner->budget < 0)
        return NULL;
    uint64_t *results = ARENA_NEW(runner->arena, uint64_t, entry->cut_count);
    if (!operands.masks) {
        for (unsigned cell = 0; cell < entry->cut_count; cell++)
            results[cell] = run_from(runner, operands.left, cell_range(entry, cell));
        return results;
    }
    results[0] = run_from(runner, operands.left, range_with_bits(operands.constant, 0));
    FOR_EACH_BIT(bit, operands.constant)
        results[1] |= run_from(runner, operands.left, range_with_bits(0, 1U << bit));
    return results;
}

static void find_write(struct runner *runner, const struct branch_variable *input,
                       struct cell_effect *effect)
{
    const struct branch_variable *variable = runner->variable;
    struct condition operands = variable->operands;
    effect->writes = true;
    effect->cells = all_cells(variable);
    /* A flag is written just before most of its tests, and values say nothing of a pair's order. */
    if (operands.right != NO_REG || operands.left == REG_SCC || operands.left == REG_VCC ||
        operands.left == REG_EXEC || runner->node->exit == EXIT_CALL)
        return;
    scalar_set needed = {0};
    find_slice(runner, needed);
    effect->cells = run_from(runner, operands.left, any_number);
    if (operands.width == 1 && holds_any_of(needed, operands))
        effect->by_own = run_each_cell(runner, variable);
    if (input && holds_any_of(needed, input->operands))
        effect->by_input = run_each_cell(runner, input);
}

static void find_test(const struct runner *runner, unsigned nth, struct cell_effect *effect)
{
    struct condition tests[2];
    branch_tests(runner->values, runner->node, tests);
    effect->tests = true;
    effect->ways[WAY_EITHER] = all_cells(runner->variable);
    effect->ways[WAY_TAKEN] = cells_where(runner->variable, tests[nth], true);
    effect->ways[WAY_NOT_TAKEN] = cells_where(runner->variable, tests[nth], false);
}

struct cell_effects cell_effects_of(struct arena *arena, const struct values *values,
                                    const struct branch_variables *variables,
                                    const struct branch_variable *variable,
                                    const struct branch_variable *input, int64_t *budget)
{
    struct cell_effects all = {.of_node = ARENA_NEW(arena, uint32_t, values->graph.nodes.count)};
    *VECTOR_PUSH(arena, &all.effects) = (struct cell_effect){0};
    if (!variable)
        return all;
    struct runner runner = {arena, values, variable,
                            .state = regs_new(arena, values->program, values->target, false),
                            .budget = budget};
    ptrdiff_t number = variable - variables->list.items + 1;
    for (uint32_t node = 0; node < values->graph.nodes.count; node++) {
        const struct node_uses *uses = &variables->nodes[node];
        bool writes = holds_any_of(uses->written, variable->operands);
        bool tests = uses->tested[0] == number || uses->tested[1] == number;
        runner.node = &values->graph.nodes.items[node];
        if (!(writes || tests) || !values_reach(values, runner.node))
            continue;
        struct cell_effect effect = {0};
        if (writes)
            find_write(&runner, input, &effect);
        if (tests)
            find_test(&runner, uses->tested[1] == number, &effect);
        all.of_node[node] = all.effects.count;
        *VECTOR_PUSH(arena, &all.effects) = effect;
    }
    arena_spend(arena, values->graph.nodes.count);
    return all;
}
