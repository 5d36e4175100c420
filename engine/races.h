/* What the engine needs to know of the `race/` family. */
#ifndef WAVELINT_ENGINE_RACES_H
#define WAVELINT_ENGINE_RACES_H

#include "checks/rules.h"
#include "model/program.h"

bool rule_is_race(const struct rule *rule);

/* Turns the family off if it is on and the program accesses LDS. Returns whether it did. */
bool skip_races(struct arena *arena, const struct program *program, struct rule_policy *policy);

#endif
