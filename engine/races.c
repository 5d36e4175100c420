#include "engine/races.h"

bool rule_is_race(const struct rule *rule)
{
    return rule_is_in(rule, "race");
}

static bool accesses_lds(const struct program *program)
{
    FOR_EACH(const struct insn, insn, &program->insns)
        if (insn->traits & (T_TO_LDS | T_FROM_LDS) ||
            (insn->traits & T_DS && insn->traits & (T_LOAD | T_STORE)))
            return true;
    return false;
}

bool skip_races(struct arena *arena, const struct program *program, struct rule_policy *policy)
{
    rule_choices choices = {0};
    const struct rule *rule;
    for (size_t i = 0; (rule = rule_at(i)); i++)
        if (rule_is_race(rule) && rule_is_enabled(rule, policy))
            *VECTOR_PUSH(arena, &choices) = (struct rule_choice){.rule = rule, .off = true};
    if (!choices.count || !accesses_lds(program))
        return false;
    /* The first choice for a rule counts. */
    FOR_EACH(const struct rule_choice, choice, &policy->choices)
        *VECTOR_PUSH(arena, &choices) = *choice;
    policy->choices = choices;
    return true;
}
