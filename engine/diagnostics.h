/* Turns problems and findings into a report's diagnostics. */
#ifndef WAVELINT_ENGINE_DIAGNOSTICS_H
#define WAVELINT_ENGINE_DIAGNOSTICS_H

#include "engine/engine.h"

/* An `input/` error or warning makes the report incomplete. */
struct diagnostic *report_add(struct report *report, const struct rule *rule, struct place place,
                              const char *message);

void report_add_finding(struct report *report, const struct reading *reading,
                        const struct finding *finding);

#endif
