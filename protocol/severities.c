#include "protocol/severities.h"

#include "protocol/json_io.h"
#include "protocol/report_json.h"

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

static bool read_choice(const json_t *name, struct rule_choice *choice)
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
    struct rule_choice choice;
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

/* A rule's own entry wins over its family's, and only that turns on an opt-in rule. */
static void choose(struct arena *arena, const json_t *object, const struct rule *rule,
                   rule_choices *choices)
{
    const json_t *own = json_object_get(object, rule->id);
    const char *family = arena_printf(arena, "%.*s/*", (int)strcspn(rule->id, "/"), rule->id);
    struct rule_choice choice = {.rule = rule, .by_name = own != NULL};
    if (read_choice(own ? own : json_object_get(object, family), &choice))
        *VECTOR_PUSH(arena, choices) = choice;
}

const char *severities_read(struct arena *arena, const json_t *object, rule_choices *choices)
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
    }
    for (size_t i = 0; object && rule_at(i); i++)
        choose(arena, object, rule_at(i), choices);
    return NULL;
}
