/* From the entries that match a file to the parameters of `check`. Values are copied, since the
 * entries are shared between threads. */
#include "project/format.h"
#include "protocol/json_io.h"
#include "protocol/severities.h"

/* A family replaces what came before for its rules, but an opt-in rule that was on stays on. */
static void set_family(json_t *severities, const char *family, const json_t *severity)
{
    const char *id;
    json_t *earlier;
    void *next;
    json_object_foreach_safe(severities, next, id, earlier)
    {
        const struct rule *rule = rule_find(span_of(id));
        if (!rule || !selector_covers(family, rule))
            continue;
        if (rule->opt_in && !span_is(json_span(earlier), "off"))
            json_object_set_new(severities, id, json_deep_copy(severity));
        else
            json_object_del(severities, id);
    }
}

/* Within one entry a rule wins over its family, whichever is written first. */
static void add_severities(json_t *severities, json_t *rules)
{
    const char *selector;
    json_t *severity;
    json_object_foreach(rules, selector, severity)
    {
        if (!rule_find(span_of(selector)))
            set_family(severities, selector, severity);
    }
    json_object_update_new(severities, json_deep_copy(rules));
}

static json_t *copy_as_array(const json_t *list)
{
    json_t *array = list ? json_array() : NULL;
    for (size_t i = 0; list_item(list, i); i++)
        json_array_append_new(array, json_deep_copy(list_item(list, i)));
    return array;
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

/* Takes over the value, which may be NULL. */
static void set_default(json_t *params, const char *key, json_t *value)
{
    if (value && !json_object_get(params, key))
        json_object_set(params, key, value);
    json_decref(value);
}

/* Takes over the object. A parameter of the wrong type is left for params_to_request to refuse. */
static void set_default_members(json_t *params, const char *key, json_t *members)
{
    json_object_update_missing(json_object_get(params, key), members);
    if (json_object_size(members))
        set_default(params, key, json_incref(members));
    json_decref(members);
}

static void add_include_folders(const struct file_settings *settings, json_t *params)
{
    if (settings->include_folders.count)
        set_default(params, "include_dirs", json_array());
    for (uint32_t i = 0; i < settings->include_folders.count; i++)
        json_array_append_new(json_object_get(params, "include_dirs"),
                              json_text_of(settings->include_folders.items[i]));
}

void file_settings_apply(const struct file_settings *settings, json_t *params)
{
    set_default(params, "fallback_targets", copy_as_array(last_value(settings, "target")));
    set_default(params, "fallback_wave", json_deep_copy(last_value(settings, "wave")));
    json_t *severities = json_object();
    json_t *symbols = json_object();
    for (uint32_t i = 0; i < settings->entries.count; i++) {
        const json_t *entry = settings->entries.items[i];
        add_severities(severities, json_object_get(entry, "rules"));
        json_object_update_new(symbols, json_deep_copy(json_object_get(entry, "symbols")));
    }
    set_default_members(params, "defsym", symbols);
    add_include_folders(settings, params);
    set_default_members(params, "severities", severities);
}
