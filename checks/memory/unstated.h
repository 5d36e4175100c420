/* The memory faults that show in code with no stated intent. */
#ifndef WAVELINT_CHECKS_MEMORY_UNSTATED_H
#define WAVELINT_CHECKS_MEMORY_UNSTATED_H

#include "checks/analysis.h"

enum unstated_rule {
    RULE_UNAWAITED_ATOMIC,
    RULE_UNAWAITED_WRITE_BACK,
    RULE_UNAWAITED_INVALIDATE,
    RULE_EARLY_WRITE_BACK,
    RULE_PARTIAL_INVALIDATE,
    RULE_DLC_WITHOUT_GLC,
    RULE_DLC_ON_STORE,
    RULE_CACHED_MONITOR,
    RULE_CACHED_POLL,
    RULE_STALE_AFTER_SPIN,
    RULE_LDS_WRITE_AT_BARRIER,
    UNSTATED_RULE_COUNT,
};

extern const struct rule unstated_rules[UNSTATED_RULE_COUNT];

/* The findings from `first_stated` on are those that the function's intents gave. */
void check_unstated(const struct analysis *analysis, uint32_t first_stated);

#endif
