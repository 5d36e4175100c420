/* Fills report.insights. */
#ifndef WAVELINT_ENGINE_INSIGHTS_H
#define WAVELINT_ENGINE_INSIGHTS_H

#include "checks/snapshots.h"
#include "engine/engine.h"

/* What to ask of the checks; NULL when the range is empty. */
struct snapshots *insights_wanted(struct arena *arena, const struct reading *reading,
                                  struct line_range lines);

void report_add_insights(struct report *report, const struct reading *reading,
                         struct snapshots *snapshots);

#endif
