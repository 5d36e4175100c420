/* The rules on what a kernel has been given, and what it has set. */
#ifndef WAVELINT_CHECKS_STATE_RULES_H
#define WAVELINT_CHECKS_STATE_RULES_H

#include "checks/analysis.h"

enum state_fault {
    STATE_REGISTER_NOT_ALLOCATED,
    STATE_SCRATCH_NOT_ALLOCATED,
    STATE_METADATA_MISMATCH,
    STATE_KERNARG_OVERRUN,
    STATE_UNSET_REGISTER,
    STATE_LOST_ACROSS_CALL,
    STATE_WAVE_SIZE,
    STATE_NOT_COVERED,
    STATE_FAULT_COUNT,
};

extern const struct rule state_rules[STATE_FAULT_COUNT];

/* Whether a finding of the rule is wanted, and there is room for it. */
bool state_reports(const struct analysis *analysis, enum state_fault fault);

#endif
