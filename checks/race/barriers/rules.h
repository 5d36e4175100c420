/* The rules on how barriers are used. They are of the flow family. */
#ifndef WAVELINT_CHECKS_RACE_BARRIERS_RULES_H
#define WAVELINT_CHECKS_RACE_BARRIERS_RULES_H

#include "model/finding.h"

enum barrier_fault {
    BARRIER_MISMATCHED,
    BARRIER_NOT_AWAITED,
    BARRIER_SIGNALLED_TWICE,
    BARRIER_NEVER_COMPLETES,
    BARRIER_NOT_INITIALISED,
    BARRIER_NOT_JOINED,
    BARRIER_NOT_COVERED,
    BARRIER_FAULTS,
};

/* NULL past the last. */
const struct rule *barrier_fault_rule(size_t fault);

#endif
