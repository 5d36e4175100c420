#include "checks/rules.h"

#include <pthread.h>

#include "checks/checks.h"

enum {
    MAX_RULES = 512 /* sources_test and fixture_test fail on a rule that finds no room. */
};

static const struct rule *(*const families[])(size_t) = {
    wait_rule_at,       hazard_rule_at, slack_rule_at, memory_rule_at, barrier_rule_at,
    divergence_rule_at, state_rule_at,  race_rule_at,  input_rule_at,
};

/* A family finds its nth rule by counting, and a check may go through all rules several times. */
static struct {
    pthread_once_t once;
    const struct rule *rules[MAX_RULES];
} registry = {.once = PTHREAD_ONCE_INIT}; /* NOLINT(*-non-const-global-variables): written once */

static void list_rules(void)
{
    size_t count = 0;
    for (size_t family = 0; family < COUNT_OF(families); family++)
        for (size_t i = 0; count < MAX_RULES && (registry.rules[count] = families[family](i)); i++)
            count++;
}

const struct rule *rule_at(size_t index)
{
    pthread_once(&registry.once, list_rules);
    return index < MAX_RULES ? registry.rules[index] : NULL;
}

const struct rule *rule_find(struct span id)
{
    const struct rule *rule;
    for (size_t i = 0; (rule = rule_at(i)); i++)
        if (span_is(id, rule->id))
            break;
    return rule;
}

struct guess rule_guess(const char *id)
{
    struct guess guess = {.typed = id};
    for (size_t i = 0; rule_at(i); i++)
        guess_offer(&guess, rule_at(i)->id);
    return guess;
}

uint64_t *sites_of(struct arena *arena, site_sets *sets, const struct rule *rule,
                   uint32_t insn_count)
{
    FOR_EACH(const struct rule_sites, sites, sets)
        if (sites->rule == rule)
            return sites->insns;
    uint64_t *insns = ARENA_NEW(arena, uint64_t, WORDS_FOR(insn_count));
    *VECTOR_PUSH(arena, sets) = (struct rule_sites){rule, insns};
    return insns;
}

bool sites_hold(const site_sets *sets, const struct rule *rule, uint32_t insn)
{
    FOR_EACH(const struct rule_sites, sites, sets)
        if (sites->rule == rule)
            return bits_test(sites->insns, insn);
    return false;
}

static const struct rule_choice *choice_for(const struct rule *rule,
                                            const struct rule_policy *policy)
{
    FOR_EACH(const struct rule_choice, choice, &policy->choices)
        if (choice->rule == rule)
            return choice;
    return NULL;
}

bool rule_is_enabled(const struct rule *rule, const struct rule_policy *policy)
{
    for (const char *const *id = policy->enabled; id && *id; id++)
        if (strcmp(*id, rule->id) == 0)
            return true;
    const struct rule_choice *choice = choice_for(rule, policy);
    bool is_usual = !rule->opt_in && (!rule->disputed || policy->strict);
    return choice ? !choice->off && (choice->by_name || is_usual) : is_usual;
}

enum severity rule_severity(const struct rule *rule, const struct rule_policy *policy,
                            enum severity found)
{
    const struct rule_choice *choice = choice_for(rule, policy);
    return choice && !choice->off ? choice->severity : found;
}

bool rule_is_in(const struct rule *rule, const char *family)
{
    size_t length = strlen(family);
    return !strncmp(rule->id, family, length) && rule->id[length] == '/';
}

bool rule_is_input(const struct rule *rule)
{
    return rule_is_in(rule, "input");
}

const char *rule_example(struct arena *arena, const struct rule *rule, bool fixed)
{
    if (!rule->example)
        return NULL;
    text_buffer text = {0};
    if (rule->example_target)
        text_printf(arena, &text, "; wavelint: target=%s\n", rule->example_target);
    for (const char *line = rule->example; *line;) {
        size_t length = strcspn(line, "\n");
        size_t marker = *line == '-' || *line == '+';
        if (*line != (fixed ? '-' : '+'))
            text_printf(arena, &text, "%.*s\n", (int)(length - marker), line + marker);
        line += length + (line[length] == '\n');
    }
    return text.items;
}
