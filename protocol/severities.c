#include "protocol/severities.h"

#include "protocol/json_io.h"
#include "protocol/reports/report_json.h"

bool selector_covers(const char *selector, const struct rule *rule)
{
    size_t family = strcspn(rule->id, "/");
    return !strcmp(selector, rule->id) ||
           (!strncmp(selector, rule->id, family) && !strcmp(selector + family, "/*"));
}

bool selector_is_known(const char *selector)
{
    for (size_t i = 0; rule_at(i); i++)
        if (selector_covers(selector, rule_at(i)))
            return true;
    return false;
}

static bool read_choice(const json_t *name, struct selector_choice *choice)
{
    choice->off = span_is(json_span(name), "off");
    for (choice->severity = SEVERITY_ERROR; !choice->off; choice->severity++) {
        if (span_is(json_span(name), severity_name(choice->severity)))
            return true;
        if (choice->severity == SEVERITY_NOTE)
            return false;
    }
    return true;
}

const char *severity_refusal(struct arena *arena, const char *selector, const json_t *severity)
{
    struct selector_choice choice;
    if (!read_choice(severity, &choice))
        return arena_printf(
            arena, "the severity of `%s` is \"error\", \"warning\", \"note\" or \"off\"", selector);
    const struct rule *rule;
    for (size_t i = 0; (rule = rule_at(i)); i++)
        if (rule_is_input(rule) && selector_covers(selector, rule) &&
            (choice.off || choice.severity > rule->severity))
            return arena_printf(arena,
                                "`%s` cannot be lowered: `input/` rules mark what was not checked",
                                selector);
    return NULL;
}

const char *severities_read(struct arena *arena, const json_t *object, selector_choices *choices)
{
    const char *selector;
    json_t *severity;
    json_object_foreach((json_t *)object, selector, severity)
    {
        if (!selector_is_known(selector))
            return arena_printf(arena, "unknown rule `%.80s`", selector);
        const char *why = severity_refusal(arena, selector, severity);
        if (why)
            return why;
        struct selector_choice choice = {.selector = selector};
        read_choice(severity, &choice);
        *VECTOR_PUSH(arena, choices) = choice;
    }
    return NULL;
}

struct selector_choice *severities_find(const selector_choices *choices, const char *selector)
{
    FOR_EACH(struct selector_choice, choice, choices)
        if (!strcmp(choice->selector, selector))
            return choice;
    return NULL;
}

rule_choices severities_by_rule(struct arena *arena, const selector_choices *choices)
{
    rule_choices by_rule = {0};
    const struct rule *rule;
    for (size_t i = 0; choices->count && (rule = rule_at(i)); i++) {
        const struct selector_choice *own = severities_find(choices, rule->id), *chosen = own;
        FOR_EACH(const struct selector_choice, choice, choices)
            if (!chosen && selector_covers(choice->selector, rule))
                chosen = choice;
        if (chosen)
            *VECTOR_PUSH(arena, &by_rule) = (struct rule_choice){
                .rule = rule, .severity = chosen->severity, .off = chosen->off, .by_name = own};
    }
    return by_rule;
}
