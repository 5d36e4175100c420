/* A file is refused whole at its first fault: to pass over a misspelt key would check something
 * other than what the project meant. Each step returns false after a refusal. */
#include "project/format.h"

#include "base/guess.h"
#include "project/locate.h"
#include "project/paths.h"
#include "protocol/json_io.h"
#include "protocol/launch_json.h"
#include "protocol/severities.h"

enum {
    SETTINGS_VERSION = 1,
};

struct validation {
    struct arena *arena;
    const json_t *culprit;
    bool blames_key; /* And not the value under it. */
    const char *message;
};

PRINTF_LIKE(3)
static bool refuse(struct validation *validation, const json_t *culprit, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    validation->message = arena_vprintf(validation->arena, format, arguments);
    va_end(arguments);
    validation->culprit = culprit;
    return false;
}

static bool refuse_key(struct validation *validation, const json_t *value, const char *message)
{
    validation->blames_key = true;
    return refuse(validation, value, "%s", message);
}

/* `refusal` may be NULL. */
static bool validate_strings(struct validation *validation, const char *key, const json_t *list,
                             const char *(*refusal)(struct arena *, const char *))
{
    const json_t *item;
    for (size_t i = 0; (item = list_item(list, i)); i++) {
        const char *text = json_string_value(item);
        if (!text)
            return refuse(validation, item, "`%s` takes a string or a list of strings", key);
        if (strlen(text) != json_string_length(item))
            return refuse(validation, item, "a string cannot hold NUL");
        const char *why = refusal ? refusal(validation->arena, text) : NULL;
        if (why)
            return refuse(validation, item, "%s", why);
    }
    return true;
}

static const char *target_refusal(struct arena *arena, const char *id)
{
    return target_parse(arena, span_of(id), &(struct target){0});
}

static const char *glob_refusal(struct arena *arena, const char *pattern)
{
    const char *why = pattern_refusal(pattern);
    return why ? arena_printf(arena, "`%.80s`: %s", pattern, why) : NULL;
}

static bool validate_target(struct validation *validation, const char *key, const json_t *value)
{
    if (!list_item(value, 0) || list_item(value, MAX_FALLBACK_TARGETS))
        return refuse(validation, value, "`%s` takes 1 to %d targets", key, MAX_FALLBACK_TARGETS);
    return validate_strings(validation, key, value, target_refusal);
}

static bool validate_patterns(struct validation *validation, const char *key, const json_t *value)
{
    return validate_strings(validation, key, value, glob_refusal);
}

static bool validate_folders(struct validation *validation, const char *key, const json_t *value)
{
    return validate_strings(validation, key, value, NULL);
}

static bool validate_wave(struct validation *validation, const char *key, const json_t *value)
{
    return json_integer_value(value) == 32 || json_integer_value(value) == 64 ||
           refuse(validation, value, "`%s` is the number 32 or 64", key);
}

static bool validate_convention(struct validation *validation, const char *key, const json_t *value)
{
    return convention_named((struct span){json_string_value(value), json_string_length(value)}) ||
           refuse(validation, value, "`%s` is " CONVENTION_CHOICES, key);
}

static bool validate_workgroup(struct validation *validation, const char *key, const json_t *value)
{
    const char *why = launch_read_workgroup(&(struct launch){0}, value);
    return !why || refuse(validation, value, "`%s` %s", key, why);
}

static bool validate_lds(struct validation *validation, const char *key, const json_t *value)
{
    const char *why = launch_read_lds(&(struct launch){0}, value);
    return !why || refuse(validation, value, "`%s` %s", key, why);
}

static bool validate_version(struct validation *validation, const char *key, const json_t *value)
{
    if (!json_is_integer(value))
        return refuse(validation, value, "`%s` is the number %d", key, SETTINGS_VERSION);
    return json_integer_value(value) == SETTINGS_VERSION ||
           refuse(validation, value, "`%s` is %" JSON_INTEGER_FORMAT ", but this wavelint reads %d",
                  key, json_integer_value(value), SETTINGS_VERSION);
}

static bool validate_text(struct validation *validation, const char *key, const json_t *value)
{
    return json_is_string(value) || refuse(validation, value, "`%s` is a string", key);
}

static bool validate_switch(struct validation *validation, const char *key, const json_t *value)
{
    return json_is_boolean(value) || refuse(validation, value, "`%s` is true or false", key);
}

static bool validate_file(struct validation *validation, const char *key, const json_t *value)
{
    return json_string_length(value) ? validate_strings(validation, key, value, NULL)
                                     : refuse(validation, value, "`%s` is the path of a file", key);
}

static bool is_symbol_name(const char *name)
{
    static const char characters[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_.$0123456789";
    return *name && (*name < '0' || *name > '9') && !name[strspn(name, characters)];
}

static bool validate_symbols(struct validation *validation, const char *key, const json_t *symbols)
{
    if (!json_is_object(symbols))
        return refuse(validation, symbols, "`%s` is an object, such as {\"TILE\": 16}", key);
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)symbols, name, value)
    {
        if (!is_symbol_name(name))
            return refuse_key(
                validation, value,
                arena_printf(validation->arena, "`%.80s` cannot name a symbol", name));
        if (!json_is_integer(value))
            return refuse(validation, value, "the value of `%.80s` must be an integer", name);
    }
    return true;
}

static const char *unknown(struct arena *arena, const char *kind, const struct guess *guess,
                           const char *otherwise)
{
    return arena_printf(arena, "unknown %s `%.80s`; %s", kind, guess->typed,
                        guess->best ? arena_printf(arena, "did you mean `%s`?", guess->best)
                                    : otherwise);
}

static const char *unknown_rule(struct arena *arena, const char *id)
{
    struct guess guess = rule_guess(id);
    for (size_t i = 0; rule_at(i); i++) {
        const char *known = rule_at(i)->id;
        const char *family = arena_printf(arena, "%.*s/*", (int)strcspn(known, "/"), known);
        if (span_is((struct span){known, strcspn(known, "/")}, id))
            guess = (struct guess){.typed = id, .best = family};
        guess_offer(&guess, family);
    }
    return unknown(arena, "rule", &guess, "`wavelint rules` lists them");
}

static bool validate_rules(struct validation *validation, const char *key, const json_t *rules)
{
    if (!json_is_object(rules))
        return refuse(validation, rules, "`%s` is an object, such as {\"hazard/*\": \"warning\"}",
                      key);
    const char *selector;
    json_t *value;
    json_object_foreach((json_t *)rules, selector, value)
    {
        if (!selector_is_known(selector))
            return refuse_key(validation, value, unknown_rule(validation->arena, selector));
        const char *why = severity_refusal(validation->arena, selector, value);
        if (why)
            return refuse(validation, value, "%s", why);
    }
    return true;
}

static bool validate_overrides(struct validation *validation, const char *key, const json_t *list);

enum level {
    AT_TOP = 1 << 0,
    IN_OVERRIDE = 1 << 1,
    ANYWHERE = AT_TOP | IN_OVERRIDE,
};

static const struct settings_key {
    const char *name;
    enum level levels;
    bool (*validate)(struct validation *validation, const char *key, const json_t *value);
} keys[] = {
    {"paths", IN_OVERRIDE, validate_patterns}, {"target", ANYWHERE, validate_target},
    {"wave", ANYWHERE, validate_wave},         {"workgroup", ANYWHERE, validate_workgroup},
    {"lds", ANYWHERE, validate_lds},           {"include_dirs", ANYWHERE, validate_folders},
    {"symbols", ANYWHERE, validate_symbols},   {"rules", ANYWHERE, validate_rules},
    {"strict", ANYWHERE, validate_switch},     {"exclude", AT_TOP, validate_patterns},
    {"overrides", AT_TOP, validate_overrides}, {"comment", ANYWHERE, validate_text},
    {"version", AT_TOP, validate_version},     {"$schema", AT_TOP, validate_text},
    {"baseline", AT_TOP, validate_file},       {"convention", ANYWHERE, validate_convention},
};

static bool validate_member(struct validation *validation, enum level level, const char *name,
                            const json_t *value)
{
    struct arena *arena = validation->arena;
    struct guess guess = {.typed = name};
    text_buffer known = {0};
    for (const struct settings_key *key = keys; key != keys + COUNT_OF(keys); key++) {
        if (!strcmp(name, key->name))
            return key->levels & level
                       ? key->validate(validation, name, value)
                       : refuse_key(validation, value,
                                    arena_printf(arena, "`%s` belongs %s", name,
                                                 level == AT_TOP ? "in an entry of `overrides`"
                                                                 : "at the top level"));
    }
    for (const struct settings_key *key = keys; key != keys + COUNT_OF(keys); key++) {
        if (!(key->levels & level))
            continue;
        text_printf(arena, &known, "%s `%s`", known.count ? "," : "the keys here are", key->name);
        guess_offer(&guess, key->name);
        /* By distance alone, `include` would be taken for `exclude`. */
        if (strlen(name) > 3 && !strncmp(name, key->name, strcspn(key->name, "_")))
            guess = (struct guess){.typed = name, .best = key->name};
    }
    return refuse_key(validation, value, unknown(arena, "key", &guess, known.items));
}

/* Processors with one wave size pass over `wave`, but it must suit one of those beside it. */
static bool validate_wave_fit(struct validation *validation, const json_t *entry)
{
    const json_t *wave = json_object_get(entry, "wave");
    const char *why = NULL;
    const json_t *id;
    for (size_t i = 0; wave && (id = list_item(json_object_get(entry, "target"), i)); i++) {
        struct target target;
        target_parse(validation->arena, json_span(id), &target);
        why = target_set_wave(validation->arena, &target, (unsigned)json_integer_value(wave));
        if (!why)
            break;
    }
    return !why || refuse(validation, wave, "%s", why);
}

static bool validate_entry(struct validation *validation, enum level level, const json_t *entry)
{
    if (!json_is_object(entry))
        return refuse(validation, entry, "expected an object, such as {%s\"target\": \"gfx942\"}",
                      level == AT_TOP ? "" : "\"paths\": \"src\", ");
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)entry, name, value)
    {
        if (!validate_member(validation, level, name, value))
            return false;
    }
    if (level == IN_OVERRIDE && !list_item(json_object_get(entry, "paths"), 0))
        return refuse(validation, entry, "an entry of `overrides` needs a pattern in `paths`");
    return validate_wave_fit(validation, entry);
}

static bool validate_overrides(struct validation *validation, const char *key, const json_t *list)
{
    if (!json_is_array(list))
        return refuse(validation, list, "`%s` is a list of objects", key);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!validate_entry(validation, IN_OVERRIDE, json_array_get(list, i)))
            return false;
    return true;
}

json_t *settings_parse(struct arena *arena, struct span bytes, struct settings_fault *fault)
{
    if (bytes.length > MAX_SETTINGS_BYTES) {
        fault->message = "a settings file is limited to 1 MiB";
        return NULL;
    }
    if (memchr(bytes.data, '\0', bytes.length)) {
        fault->message = "the file is binary, or encoded as UTF-16; save it as UTF-8";
        return NULL;
    }
    json_error_t error;
    void **owner = json_owner(arena);
    json_t *root = *owner = json_parse(bytes, NULL, &error);
    if (!root && json_error_code(&error) == json_error_out_of_memory)
        arena_fail(arena);
    if (!root) {
        fault->line = error.line > 0 ? (uint32_t)error.line : 0;
        fault->column = error.column > 0 ? (uint32_t)error.column : 0;
        fault->message = arena_printf(arena, "malformed JSON: %s", error.text);
        return NULL;
    }

    /* A later version may have other keys, and then the version is the thing to say. */
    struct validation validation = {.arena = arena};
    const json_t *version = json_object_get(root, "version");
    if ((!json_is_integer(version) || validate_version(&validation, "version", version)) &&
        validate_entry(&validation, AT_TOP, root))
        return root;
    fault->message = validation.message;
    locate_value(bytes, root, validation.culprit, validation.blames_key, fault);
    return NULL;
}
