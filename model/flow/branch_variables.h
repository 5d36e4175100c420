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

typedef VECTOR(struct branch_variable) branch_variable_list;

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

/* The scalar registers that each node of the analysed graph writes, for cell_effects_of. */
typedef uint64_t scalar_set[WORDS_FOR(REG_SCC + 1) + 1];

/* branch_variables.c */

branch_variable_list branch_variables_of(struct arena *arena, const struct values *values);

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

scalar_set *scalars_written(struct arena *arena, const struct values *values);

/* One for each node of the analysed graph. Instructions that are run for single cells come out of
 * `budget`; once that is spent, a write no longer depends on what was known before it. */
const struct cell_effect *cell_effects_of(struct arena *arena, const struct values *values,
                                          scalar_set *written,
                                          const struct branch_variable *variable,
                                          const struct branch_variable *input, int64_t *budget);

#endif
