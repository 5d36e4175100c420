/* From the entries that match a file to the parameters of `check`. The entries were validated when
 * they were read, and are shared between threads. */
#include "project/format.h"
#include "protocol/launch_json.h"

/* A family replaces what came before for its rules, but a rule that was turned on stays on. */
static void set_family(selector_choices *choices, const struct selector_choice *family)
{
    uint32_t kept = 0;
    FOR_EACH(const struct selector_choice, earlier, choices) {
        const struct rule *rule = rule_find(span_of(earlier->selector));
        if (!rule || !selector_covers(family->selector, rule))
            choices->items[kept++] = *earlier;
        else if (rule_is_off_by_default(rule) && !earlier->off)
            choices->items[kept++] =
                (struct selector_choice){earlier->selector, family->severity, family->off};
    }
    choices->count = kept;
}

/* Within one entry a rule wins over its family, whichever is written first. */
static void add_severities(struct arena *arena, selector_choices *choices, const json_t *rules)
{
    selector_choices added = {0};
    severities_read(arena, rules, &added);
    FOR_EACH(const struct selector_choice, choice, &added)
        if (!rule_find(span_of(choice->selector)))
            set_family(choices, choice);
    FOR_EACH(const struct selector_choice, choice, &added) {
        struct selector_choice *earlier = severities_find(choices, choice->selector);
        *(earlier ? earlier : VECTOR_PUSH(arena, choices)) = *choice;
    }
}

static void apply_severities(struct arena *arena, const struct file_settings *settings,
                             struct check_params *params)
{
    selector_choices choices = {0};
    for (uint32_t i = 0; i < settings->entries.count; i++)
        add_severities(arena, &choices, json_object_get(settings->entries.items[i], "rules"));
    FOR_EACH(const struct selector_choice, choice, &choices)
        if (!severities_find(&params->severities, choice->selector))
            *VECTOR_PUSH(arena, &params->severities) = *choice;
}

static void apply_symbols(struct arena *arena, const struct file_settings *settings,
                          struct check_params *params)
{
    defsym_list symbols = {0};
    for (uint32_t i = 0; i < settings->entries.count; i++) {
        json_t *object = json_object_get(settings->entries.items[i], "symbols"), *value;
        const char *name;
        json_object_foreach(object, name, value)
        {
            *VECTOR_PUSH(arena, &symbols) = (struct defsym){name, json_integer_value(value)};
        }
    }
    FOR_EACH(const struct defsym, symbol, &params->defsyms)
        *VECTOR_PUSH(arena, &symbols) = *symbol;
    params->defsyms = symbols;
}

static const json_t *last_value(const struct file_settings *settings, const char *key)
{
    const json_t *value = NULL;
    for (uint32_t i = settings->entries.count; !value && i-- > 0;)
        value = json_object_get(settings->entries.items[i], key);
    return value;
}

bool file_settings_name_target(const struct file_settings *settings)
{
    return last_value(settings, "target");
}

void file_settings_apply(struct arena *arena, const struct file_settings *settings,
                         struct check_params *params)
{
    const json_t *targets = params->has_fallback_targets ? NULL : last_value(settings, "target");
    for (size_t i = 0; list_item(targets, i); i++)
        *VECTOR_PUSH(arena, &params->fallback_targets) = json_string_value(list_item(targets, i));
    if (!params->fallback_wave)
        params->fallback_wave = (unsigned)json_integer_value(last_value(settings, "wave"));
    const char *convention = json_string_value(last_value(settings, "convention"));
    if (convention && !params->fallback_convention)
        params->fallback_convention = convention_named(span_of(convention));
    if (!params->has_strict)
        params->strict |= json_is_true(last_value(settings, "strict"));
    struct launch launch = {0};
    launch_read_workgroup(&launch, last_value(settings, "workgroup"));
    launch_read_lds(&launch, last_value(settings, "lds"));
    params->fallback_launch = launch_or(params->fallback_launch, launch);
    for (uint32_t i = 0; i < settings->include_folders.count; i++)
        *VECTOR_PUSH(arena, &params->includes.folders) =
            utf8_repaired(arena, span_of(settings->include_folders.items[i])).data;
    apply_symbols(arena, settings, params);
    apply_severities(arena, settings, params);
}
