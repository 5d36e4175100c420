/* Recognises waves that signal each other through LDS itself, with a flag, a lock or a counter. */
#ifndef WAVELINT_CHECKS_RACE_RUN_POLLS_H
#define WAVELINT_CHECKS_RACE_RUN_POLLS_H

#include "checks/race/run/plan.h"

/* Whether the access's result is soon tested, and it is an atomic, an `lds_direct` operand, or a
 * read at one address that ends a loop without a barrier. */
bool is_poll(const struct run_plan *plan, const struct node *node, uint32_t index);

/* Whether the read gives a compare-and-swap its first guess, whose staleness the swap notices. */
bool seeds_swap(const struct program *program, uint32_t read);

#endif
