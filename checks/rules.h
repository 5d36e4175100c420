/* The registry of every rule. The records themselves stand beside their checks. */
#ifndef WAVELINT_CHECKS_RULES_H
#define WAVELINT_CHECKS_RULES_H

#include "model/finding.h"
#include "model/problem.h"

/* In the order of the documentation; NULL past the last. */
const struct rule *rule_at(size_t index);

/* NULL when there is no such rule. */
const struct rule *rule_find(struct span id);

const struct rule *rule_of_problem(enum problem problem);
extern const struct rule unused_allowance_rule;

/* `enabled` lists opt-in rules up to a NULL, and may be NULL. */
bool rule_is_enabled(const struct rule *rule, const char *const *enabled);

/* Whether the rule is about the input itself rather than the code in it. */
bool rule_is_input(const struct rule *rule);

/* The rule's faulty or mended example as a whole assembly file; NULL when it has none. */
const char *rule_example(struct arena *arena, const struct rule *rule, bool mended);

#endif
