/* Recognises waves that signal each other through LDS itself, with a flag, a lock or a counter. */
#ifndef WAVELINT_CHECKS_RACE_RUN_POLLS_H
#define WAVELINT_CHECKS_RACE_RUN_POLLS_H

#include "checks/race/run/plan.h"

/* Whether the access's result is soon tested, and it is either an atomic or a read that a loop
 * without a barrier repeats at one address. */
bool is_poll(const struct plan *plan, const struct node *node, uint32_t index);

#endif
