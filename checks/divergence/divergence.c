/* The rules on what divergence does to values. */
#include "checks/checks.h"

const struct rule *divergence_rule_at(size_t index)
{
    (void)index;
    return NULL;
}

void check_divergence(const struct analysis *analysis)
{
    (void)analysis;
}
