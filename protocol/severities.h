/* Severities chosen by the user: `severities` in a request, `rules` in a settings file. A selector
 * is a rule's id, or a family, a slash and a star. */
#ifndef WAVELINT_PROTOCOL_SEVERITIES_H
#define WAVELINT_PROTOCOL_SEVERITIES_H

#include "checks/rules.h"
#include "engine/engine.h"

struct selector_choice {
    const char *selector;
    enum severity severity;
    bool off;
};

/* No two have the same selector. */
typedef VECTOR(struct selector_choice) selector_choices;

bool selector_covers(const char *selector, const struct rule *rule);
bool selector_is_known(const char *selector);

/* NULL, or why the rules of a known selector cannot have that severity. */
const char *severity_refusal(struct arena *arena, const char *selector, const json_t *severity);

/* `object` may be NULL. Returns NULL, or why it is refused. */
const char *severities_read(struct arena *arena, const json_t *object, selector_choices *choices);

/* NULL if the selector is not among them. */
struct selector_choice *severities_find(const selector_choices *choices, const char *selector);

/* A rule's own entry wins over its family's, and only that turns on an opt-in rule. */
rule_choices severities_by_rule(struct arena *arena, const selector_choices *choices);

#endif
