/* What scalar branches test: a register against constants, two registers against each other, or
 * some bits. The outcomes of one such variable are cut into at most 64 cells, so that each of its
 * tests holds on whole cells. What a path knows of it is then a set of cells. */
#ifndef WAVELINT_MODEL_FLOW_BRANCH_VARIABLES_H
#define WAVELINT_MODEL_FLOW_BRANCH_VARIABLES_H

#include "model/values/values.h"

enum {
    MAX_CELLS = 64,
    MAX_BRANCH_VARIABLES = 96,
};

struct branch_variable {
    struct condition operands;           /* Any one of its tests. */
    uint32_t cuts[MAX_CELLS], cut_count; /* Against constants, cell i starts at cuts[i]. */
    const struct branch_variable *input; /* One that it is computed from; or NULL. */
};

typedef uint64_t scalar_set[WORDS_FOR(REG_SCC + 1) + 1];

/* What a node has to do with the variables. */
struct node_uses {
    scalar_set written;
    uint8_t tested[2]; /* For each of its branch_tests, the variable's number plus 1; or 0. */
};

struct branch_variables {
    VECTOR(struct branch_variable) list;
    struct node_uses *nodes; /* One for each node of the analysed graph. */
};

/* What one node does to a variable. */
struct cell_effect {
    bool writes;
    uint64_t cells; /* Then those that it can be in afterwards. */
    /* The same, for each cell that it, or its input, was in on entry; NULL if that is of no
     * consequence. */
    const uint64_t *by_own, *by_input;
    bool tests;       /* The node's branch does. */
    uint64_t ways[3]; /* Then for each enum way, the cells in which it can go so. */
};

/* Most nodes do nothing to a variable, and share the first of `effects`. */
struct cell_effects {
    VECTOR(struct cell_effect) effects;
    uint32_t *of_node;
};

static inline const struct cell_effect *effect_of(const struct cell_effects *all,
                                                  const struct node *node)
{
    return &all->effects.items[all->of_node[node->origin]];
}

/* branch_variables.c */

struct branch_variables branch_variables_of(struct arena *arena, const struct values *values);

/* Adds to the set the scalar registers that the instruction writes, or those that it reads. */
void add_scalars(const struct program *program, const struct insn *insn, bool written,
                 uint64_t *set);

/* 1 for NULL. */
uint64_t all_cells(const struct branch_variable *variable);

/* The cells in which a test of the variable can have that outcome. */
uint64_t cells_where(const struct branch_variable *variable, struct condition test, bool holds);

/* These two are for a variable that is tested against constants. */
struct range cell_range(const struct branch_variable *variable, unsigned cell);
uint64_t cells_meeting(const struct branch_variable *variable, struct range range);

/* The two tests that a node's branch makes, when it is taken: of a flag, and of what SCC stands
 * for.
 */
void branch_tests(const struct values *values, const struct node *node, struct condition tests[2]);

/* cell_effects.c */

/* Instructions that are run for single cells come out of `budget`; once that is spent, a write no
 * longer depends on what was known before it. `variable` and `input` may be NULL. */
struct cell_effects cell_effects_of(struct arena *arena, const struct values *values,
                                    const struct branch_variables *variables,
                                    const struct branch_variable *variable,
                                    const struct branch_variable *input, int64_t *budget);

#endif
