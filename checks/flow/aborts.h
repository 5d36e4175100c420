/* Paths that end the whole dispatch, as a failed assertion does. No barrier matters on them. */
#ifndef WAVELINT_CHECKS_FLOW_ABORTS_H
#define WAVELINT_CHECKS_FLOW_ABORTS_H

#include "checks/analysis.h"

/* Whether a wave that enters the node with some lane active aborts there, or directly after. */
bool node_aborts(const struct analysis *analysis, const struct graph *graph,
                 const struct node *node);

/* Whether a wave with no lane active at the node's branch goes to an `else` arm that aborts. */
bool else_arm_aborts(const struct analysis *analysis, const struct graph *graph,
                     const struct node *node);

#endif
