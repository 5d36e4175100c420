/* Results that the table of semantics cannot give, but a run can. */
#ifndef WAVELINT_CHECKS_RACE_RUN_SPECIALS_H
#define WAVELINT_CHECKS_RACE_RUN_SPECIALS_H

#include "checks/race/run/run.h"

/* The nth source of a scalar instruction. False if it is not known. */
bool scalar_source(const struct group_runner *runner, const struct insn *insn, unsigned nth,
                   uint32_t *value);

/* For instructions whose effect depends on the launch. Call it after the wave has run one. */
void compute_special(struct group_runner *runner, const struct insn *insn);

/* Runs a STEP_TESTS_FLOATS whose operands are inputs or constants, such as `alpha == 1.0`. Its
 * outcome is an input too, except in a plan for paths. False, with nothing changed, for other
 * operands. */
bool compare_uniform_floats(struct group_runner *runner, const struct insn *insn);

#endif
