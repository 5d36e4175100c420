/* The registry of every rule. The records themselves stand beside their checks. */
#ifndef WAVELINT_CHECKS_RULES_H
#define WAVELINT_CHECKS_RULES_H

#include "base/guess.h"
#include "model/finding.h"
#include "model/problem.h"

/* In the order of the documentation; NULL past the last. */
const struct rule *rule_at(size_t index);

/* NULL when there is no such rule. */
const struct rule *rule_find(struct span id);

/* The rule that a misspelt id resembles. */
struct guess rule_guess(const char *id);

const struct rule *rule_of_problem(enum problem problem);
extern const struct rule unused_allowance_rule;

/* A severity that the user has given a rule. */
struct rule_choice {
    const struct rule *rule;
    enum severity severity;
    bool off;
    bool
        by_name; /* And not through its family. Only that turns on a rule that is off by default. */
};

typedef VECTOR(struct rule_choice) rule_choices;

/* For some rules, a set of one program's instructions. */
struct rule_sites {
    const struct rule *rule;
    uint64_t *insns;
};

typedef VECTOR(struct rule_sites) site_sets;

/* The rule's set, which starts empty. */
uint64_t *sites_of(struct arena *arena, site_sets *sets, const struct rule *rule,
                   uint32_t insn_count);
bool sites_hold(const site_sets *sets, const struct rule *rule, uint32_t insn);

struct rule_policy {
    const char *const *enabled; /* On whatever the choices say. Up to a NULL; may be NULL. */
    rule_choices choices;
    bool strict;       /* Also report what one source demands and another shows to be needless. */
    site_sets allowed; /* By comments. */
    const site_sets *assumed; /* If set, no other fix is. The set of no rule is for all rules. */
};

static inline bool rule_is_off_by_default(const struct rule *rule)
{
    return rule->opt_in || rule->disputed;
}

bool rule_is_enabled(const struct rule *rule, const struct rule_policy *policy);

/* The severity to report, for a finding that was made with `found`. */
enum severity rule_severity(const struct rule *rule, const struct rule_policy *policy,
                            enum severity found);

bool rule_is_in(const struct rule *rule, const char *family);

/* Whether the rule is about the input itself rather than the code in it. */
bool rule_is_input(const struct rule *rule);

/* The rule's faulty or fixed example as a whole assembly file; NULL when it has none. */
const char *rule_example(struct arena *arena, const struct rule *rule, bool fixed);

#endif
