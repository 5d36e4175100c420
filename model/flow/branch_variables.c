#include "model/flow/branch_variables.h"

#include "base/search.h"
#include "model/semantics/operation.h"

enum {
    CELL_CLEAR = 1, /* Of a test of bits. */
    CELL_SET = 2,
};

static bool has_cuts(struct condition test)
{
    return test.right == NO_REG && !test.masks;
}

uint64_t all_cells(const struct branch_variable *variable)
{
    if (!variable)
        return 1;
    if (has_cuts(variable->operands))
        return UINT64_MAX >> (MAX_CELLS - variable->cut_count);
    return variable->operands.masks ? CELL_CLEAR | CELL_SET : COMPARE_ALWAYS;
}

struct range cell_range(const struct branch_variable *variable, unsigned cell)
{
    return range_between(variable->cuts[cell],
                         variable->cuts[(cell + 1) % variable->cut_count] - 1);
}

static unsigned cell_of(const struct branch_variable *variable, uint32_t number)
{
    uint32_t next;
    BISECT(next, variable->cut_count, variable->cuts[next] <= number);
    return next - 1;
}

uint64_t cells_meeting(const struct branch_variable *variable, struct range range)
{
    uint64_t from_low = UINT64_MAX << cell_of(variable, range.low);
    uint64_t to_high = UINT64_MAX >> (MAX_CELLS - 1 - cell_of(variable, range.low + range.span));
    uint64_t cells = range.low + range.span < range.low ? from_low | to_high : from_low & to_high;
    cells &= all_cells(variable);
    FOR_EACH_BIT(cell, range.zeros | range.ones && range.span ? cells : 0) {
        struct range shared = range;
        cells &= range_meet(&shared, cell_range(variable, cell)) ? UINT64_MAX : ~BIT(cell);
    }
    return cells;
}

uint64_t cells_where(const struct branch_variable *variable, struct condition test, bool holds)
{
    unsigned comparison = holds ? test.comparison : COMPARE_ALWAYS - test.comparison;
    if (!has_cuts(test))
        return !test.masks ? comparison : comparison == COMPARE_EQ ? CELL_CLEAR : CELL_SET;
    uint64_t cells = 0;
    /* No cell crosses a change of sign, so only the constant's own can compare in several ways. */
    for (unsigned cell = 0, own = cell_of(variable, test.constant); cell < variable->cut_count;
         cell++)
        if (comparison &
            (cell == own ? range_comparisons(cell_range(variable, cell), range_of(test.constant))
                         : comparison_of(variable->cuts[cell], test.constant, false)))
            cells |= BIT(cell);
    return cells;
}

void branch_tests(const struct values *values, const struct node *node, struct condition tests[2])
{
    tests[0] = branch_condition(values->program, values->target, node);
    tests[1] = tests[0].left == REG_SCC ? values->ends[node->origin].scc : (struct condition){0};
    if (tests[0].comparison == COMPARE_EQ)
        tests[1].comparison ^= COMPARE_ALWAYS;
}

static void add_cut(struct branch_variable *variable, uint32_t cut)
{
    uint32_t at = 0;
    while (at < variable->cut_count && variable->cuts[at] < cut)
        at++;
    if (variable->cut_count == MAX_CELLS || (at < variable->cut_count && variable->cuts[at] == cut))
        return;
    memmove(variable->cuts + at + 1, variable->cuts + at,
            (variable->cut_count++ - at) * sizeof cut);
    variable->cuts[at] = cut;
}

void add_scalars(const struct program *program, const struct insn *insn, bool written,
                 uint64_t *set)
{
    FOR_EACH_OPERAND(operand, program, insn)
        if ((written ? operand->written : operand->read) && operand->first <= REG_SCC)
            bits_set_range(set, operand->first, operand->count);
    if (written && writes_unnamed_scalars(insn))
        memset(set, 0xff, sizeof(scalar_set));
}

static void add_writes(const struct program *program, const struct node *node, uint64_t *written)
{
    for (uint32_t index = node->first; index < node->end; index++)
        if (may_write_scalars(&program->insns.items[index]))
            add_scalars(program, &program->insns.items[index], true, written);
    if (node->exit == EXIT_CALL)
        memset(written, 0xff, sizeof(scalar_set));
}

static struct branch_variable *find(const struct branch_variables *variables, struct condition test)
{
    FOR_EACH(struct branch_variable, variable, &variables->list)
        if (same_operands(variable->operands, test))
            return variable;
    return NULL;
}

/* Returns the variable's number plus 1, or 0 if the test has none. */
static uint8_t add_test(struct arena *arena, struct branch_variables *variables,
                        struct condition test)
{
    struct branch_variable *variable = test.width ? find(variables, test) : NULL;
    if (!test.width || (!variable && variables->list.count == MAX_BRANCH_VARIABLES))
        return 0;
    if (!variable) {
        variable = VECTOR_PUSH(arena, &variables->list);
        *variable = (struct branch_variable){test, {0, SIGN_BIT}, 2, NULL};
    }
    add_cut(variable, test.constant);
    add_cut(variable, test.constant + 1);
    return (uint8_t)(variable - variables->list.items + 1);
}

static struct branch_variable *variable_in(const struct branch_variables *variables,
                                           const struct operand *operand)
{
    return operand && operand->count == 1
               ? find(variables, (struct condition){operand->first, NO_REG, .width = 1})
               : NULL;
}

static void link_input(const struct program *program, const struct insn *insn,
                       const struct branch_variables *variables)
{
    struct operation operations[MAX_OPERATIONS];
    if (!(insn->traits & T_SALU) || !operations_of(program, insn, operations))
        return;
    const struct operand *const *sources = operations->sources;
    bool first = sources[0] && sources[0]->count, second = sources[1] && sources[1]->count;
    struct branch_variable *result = variable_in(variables, operations->result);
    if (!result || result->input || first == second)
        return;
    const struct branch_variable *input = variable_in(variables, sources[second]);
    if (!input || input == result)
        return;
    result->input = input;
    for (uint32_t i = 0; i < input->cut_count; i++)
        add_cut(result, input->cuts[i]);
}

struct branch_variables branch_variables_of(struct arena *arena, const struct values *values)
{
    struct branch_variables variables = {
        .nodes = ARENA_NEW(arena, struct node_uses, values->graph.nodes.count)};
    FOR_EACH(const struct node, node, &values->graph.nodes) {
        struct node_uses *uses = &variables.nodes[node->origin];
        struct condition tests[2];
        branch_tests(values, node, tests);
        for (size_t i = 0; i < COUNT_OF(tests); i++)
            uses->tested[i] = add_test(arena, &variables, tests[i]);
        add_writes(values->program, node, uses->written);
        arena_spend(arena, variables.list.count + node->end - node->first);
    }
    FOR_EACH(const struct node, node, &values->graph.nodes)
        for (uint32_t index = node->first; index < node->end && variables.list.count > 1; index++)
            link_input(values->program, &values->program->insns.items[index], &variables);
    return variables;
}
