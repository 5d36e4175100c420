/* The fewest cycles that must pass between a finding's cause and the instruction it stands on. */
#include "checks/checks.h"

void measure_margins(const struct analysis *analysis, uint32_t first)
{
    for (uint32_t i = first; i < analysis->findings->list.count; i++) {
        struct finding *finding = &analysis->findings->list.items[i];
        finding->margin = finding->related.count > 0; /* One wave issues once a cycle at most. */
    }
}
