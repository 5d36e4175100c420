/* Waits and nops that are stronger than they need be. Each is judged with all the others left as
 * they are, by following what it alone protects until something else does. */
#ifndef WAVELINT_CHECKS_SLACK_SLACK_H
#define WAVELINT_CHECKS_SLACK_SLACK_H

#include "checks/counters/counters.h"

/* Each has an entry for every instruction of the function, which holds over all its copies. */

/* How many of a nop's or wait's wait states no hazard needs. */
const uint8_t *spare_wait_states(const struct analysis *analysis);

/* The weakest form of each wait; other entries mean nothing. */
const struct wait *needed_waits(const struct analysis *analysis);

/* Whether a hazard of this function is cleared by the wait as it is, and not by the weaker one. */
bool weakening_uncovers_hazard(const struct analysis *analysis, struct wait written,
                               struct wait weaker);

/* In expert mode, a wait or a v_nop may also serve a wait on the ALU counters. */
bool sets_scheduling_mode(const struct analysis *analysis);

/* A snippet that just stops goes on somewhere else. */
static inline bool runs_off_end(const struct analysis *analysis, const struct node *node)
{
    return !node->successor_count &&
           (node->first == node->end || analysis_insn(analysis, node->end - 1)->op != OP_S_ENDPGM);
}

extern const struct rule spare_wait_rule, spare_nop_rule;

#endif
