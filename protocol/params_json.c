/* Each step of reading returns NULL, or why the parameters are refused. A misspelt parameter is
 * refused too: ignoring it would check something other than what the client meant. */
#include "checks/rules.h"
#include "protocol/base64.h"
#include "protocol/json_io.h"
#include "protocol/launch_json.h"
#include "protocol/params.h"
#include "protocol/reports/report_json.h"

#define ANY_RULE "*"

enum {
    FORMAT_VERSION = 1
};

enum parameter_kind {
    KIND_NAME, /* A string that C can hold. */
    KIND_STRING,
    KIND_INTEGER,
    KIND_BOOLEAN,
    KIND_ARRAY,
    KIND_OBJECT,
    KIND_ANY, /* Left to the step that reads it. */
};

static const char *const kind_names[] = {
    [KIND_NAME] = "a string without NUL", [KIND_STRING] = "a string", [KIND_INTEGER] = "an integer",
    [KIND_BOOLEAN] = "true or false",     [KIND_ARRAY] = "an array",  [KIND_OBJECT] = "an object",
};

static const struct check_parameter {
    const char *name;
    enum parameter_kind kind;
    bool is_code;
} parameters[] = {
    {"target", KIND_NAME, false},
    {"wave", KIND_INTEGER, false},
    {"workgroup", KIND_ANY, false},
    {"lds", KIND_ANY, false},
    {"convention", KIND_NAME, false},
    {"cumode", KIND_BOOLEAN, false},
    {"tgsplit", KIND_BOOLEAN, false},
    {"name", KIND_NAME, false},
    {"enable", KIND_ARRAY, false},
    {"strict", KIND_BOOLEAN, false},
    {"listing", KIND_BOOLEAN, false},
    {"intent", KIND_STRING, false},
    {"intent_name", KIND_NAME, false},
    {"function", KIND_NAME, false},
    {"callable", KIND_BOOLEAN, false},
    {"version", KIND_INTEGER, false},
    {"$schema", KIND_STRING, false},
    {"files", KIND_OBJECT, false},
    {"include_dirs", KIND_ARRAY, false},
    {"defsym", KIND_OBJECT, false},
    {"language", KIND_NAME, false},
    {"severities", KIND_OBJECT, false},
    {"assume", KIND_OBJECT, false},
    {"fallback_targets", KIND_ARRAY, false},
    {"fallback_wave", KIND_INTEGER, false},
    {"fallback_workgroup", KIND_ANY, false},
    {"fallback_lds", KIND_ANY, false},
    {"fallback_convention", KIND_NAME, false},
    {"instructions", KIND_ARRAY, true},
    {"blocks", KIND_ARRAY, true},
    {"text", KIND_STRING, true},
    {"binary", KIND_STRING, true},
    {"code", KIND_STRING, true},
};

static bool is_kind(const json_t *value, enum parameter_kind kind)
{
    switch (kind) {
    case KIND_NAME:
        return json_is_name(value);
    case KIND_STRING:
        return json_is_string(value);
    case KIND_INTEGER:
        return json_is_integer(value);
    case KIND_BOOLEAN:
        return json_is_boolean(value);
    case KIND_ARRAY:
        return json_is_array(value);
    case KIND_OBJECT:
        return json_is_object(value);
    case KIND_ANY:
        return true;
    }
    return false;
}

static const struct check_parameter *find_parameter(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(parameters); i++) {
        if (!strcmp(parameters[i].name, name))
            return &parameters[i];
    }
    return NULL;
}

static const char *check_version(struct arena *arena, const json_t *object)
{
    const json_t *version = json_object_get(object, "version");
    if (!json_is_integer(version) || json_integer_value(version) == FORMAT_VERSION)
        return NULL;
    return arena_printf(arena, "`version` is %" JSON_INTEGER_FORMAT ", but this wavelint reads %d",
                        json_integer_value(version), FORMAT_VERSION);
}

static const char *check_shape(struct arena *arena, const json_t *object)
{
    if (!json_is_object(object))
        return "the parameters of `check` must be an object";

    unsigned codes = 0;
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)object, key, value)
    {
        const struct check_parameter *parameter = find_parameter(key);
        if (!parameter)
            return arena_printf(arena, "unknown parameter `%.80s`", key);
        if (!is_kind(value, parameter->kind))
            return arena_printf(arena, "`%s` must be %s", key, kind_names[parameter->kind]);
        codes += parameter->is_code;
    }
    if (codes != 1)
        return "give exactly one of `instructions`, `blocks`, `text`, `binary` and `code`";
    return NULL;
}

static const char *read_code(struct arena *arena, const json_t *object, struct check_params *params)
{
    const json_t *text = json_object_get(object, "text");
    const char *language = json_string_value(json_object_get(object, "language"));
    if (language && (!text || strcmp(language, "mir") != 0))
        return "`language` can only be \"mir\", and goes with `text`";
    params->is_mir = language;
    const json_t *binary = json_object_get(object, "binary");
    const json_t *code = json_object_get(object, "code");
    if (!text && !binary && !code)
        return NULL;
    if (json_object_get(object, "function") || json_object_get(object, "callable"))
        return code ? "`function` and `callable` describe a stream, and do not go with `code`"
                    : "`function` and `callable` describe a stream; `text` and `binary` declare "
                      "their own functions";
    if (code)
        return base64_read(arena, json_span(code), &params->code)
                   ? NULL
                   : "`code` must be base64, with padding";
    if (binary)
        return base64_read(arena, json_span(binary), &params->binary)
                   ? NULL
                   : "`binary` must be base64, with padding";
    params->text = json_span(text);
    return NULL;
}

static const char *read_intent(struct arena *arena, const json_t *object,
                               struct check_params *params)
{
    (void)arena;
    const json_t *intent = json_object_get(object, "intent");
    if (intent)
        params->intent = json_span(intent);
    params->intent_name = json_string_value(json_object_get(object, "intent_name"));
    return params->intent_name && !intent ? "`intent_name` goes with `intent`" : NULL;
}

static const char *read_wave(struct arena *arena, const json_t *object, const char *key,
                             unsigned *size)
{
    const json_t *wave = json_object_get(object, key);
    if (wave && json_integer_value(wave) != 32 && json_integer_value(wave) != 64)
        return arena_printf(arena, "`%s` must be 32 or 64", key);
    *size = (unsigned)json_integer_value(wave);
    return NULL;
}

/* `fault` follows the name of an item that is no string. */
static const char *read_names(struct arena *arena, const json_t *object, const char *key,
                              const char *fault, name_list *names)
{
    const json_t *list = json_object_get(object, key);
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!is_kind(json_array_get(list, i), KIND_NAME))
            return arena_printf(arena, "`%s[%zu]`%s", key, i, fault);
        *VECTOR_PUSH(arena, names) = json_string_value(json_array_get(list, i));
    }
    return NULL;
}

static const char *read_targets(struct arena *arena, const json_t *object,
                                struct check_params *params)
{
    params->target = json_string_value(json_object_get(object, "target"));
    params->cumode = json_is_true(json_object_get(object, "cumode"));
    params->tgsplit = json_is_true(json_object_get(object, "tgsplit"));
    params->has_fallback_targets = json_object_get(object, "fallback_targets");
    const char *refusal = read_wave(arena, object, "wave", &params->wave);
    if (!refusal)
        refusal = read_wave(arena, object, "fallback_wave", &params->fallback_wave);
    return refusal ? refusal
                   : read_names(arena, object, "fallback_targets", ": expected a target id",
                                &params->fallback_targets);
}

static const char *read_convention(struct arena *arena, const json_t *object, const char *key,
                                   enum convention_id *convention)
{
    const char *name = json_string_value(json_object_get(object, key));
    if (!name)
        return NULL;
    *convention = convention_named(span_of(name));
    return *convention ? NULL : arena_printf(arena, "`%s` is " CONVENTION_CHOICES, key);
}

static const char *read_conventions(struct arena *arena, const json_t *object,
                                    struct check_params *params)
{
    const char *refusal = read_convention(arena, object, "convention", &params->convention);
    return refusal ? refusal
                   : read_convention(arena, object, "fallback_convention",
                                     &params->fallback_convention);
}

static const char *read_launch(struct arena *arena, const json_t *object, const char *workgroup,
                               const char *lds, struct launch *launch)
{
    const char *refusal = launch_read_workgroup(launch, json_object_get(object, workgroup));
    if (refusal)
        return arena_printf(arena, "`%s` %s", workgroup, refusal);
    refusal = launch_read_lds(launch, json_object_get(object, lds));
    return refusal ? arena_printf(arena, "`%s` %s", lds, refusal) : NULL;
}

static const char *read_launches(struct arena *arena, const json_t *object,
                                 struct check_params *params)
{
    const char *refusal = read_launch(arena, object, "workgroup", "lds", &params->launch);
    return refusal ? refusal
                   : read_launch(arena, object, "fallback_workgroup", "fallback_lds",
                                 &params->fallback_launch);
}

static const char *read_rules(struct arena *arena, const json_t *object,
                              struct check_params *params)
{
    params->listing = json_is_true(json_object_get(object, "listing"));
    params->has_strict = json_object_get(object, "strict");
    params->strict = json_is_true(json_object_get(object, "strict"));
    const char *refusal =
        severities_read(arena, json_object_get(object, "severities"), &params->severities);
    return refusal ? arena_printf(arena, "`severities`: %s", refusal)
                   : read_names(arena, object, "enable", " must be the name of a rule",
                                &params->enable);
}

static const char *read_assume(struct arena *arena, const json_t *object,
                               struct check_params *params)
{
    json_t *assume = json_object_get(object, "assume");
    if (!assume)
        return NULL;
    assumption_list *list = ARENA_NEW(arena, assumption_list, 1);
    params->assume = list;
    const char *id;
    json_t *sites;
    json_object_foreach(assume, id, sites)
    {
        const struct rule *rule = rule_find(span_of(id));
        if (!rule && strcmp(id, ANY_RULE) != 0)
            return arena_printf(arena, "`assume`: unknown rule `%.80s`", id);
        bool fits = json_is_true(sites) || json_is_array(sites);
        if (json_is_true(sites))
            *VECTOR_PUSH(arena, list) = (struct assumption){rule, NO_INSN};
        for (size_t i = 0; fits && i < json_array_size(sites); i++) {
            json_int_t site = json_integer_value(json_array_get(sites, i));
            fits = json_is_integer(json_array_get(sites, i)) && site >= 0 && site < NO_INSN;
            *VECTOR_PUSH(arena, list) = (struct assumption){rule, (uint32_t)site};
        }
        if (!fits)
            return arena_printf(arena, "`assume`: `%s` takes true or a list of sites", id);
    }
    return NULL;
}

static const char *read_surroundings(struct arena *arena, const json_t *object,
                                     struct check_params *params)
{
    const char *name;
    json_t *value;
    params->includes.files = json_object_get(object, "files");
    json_object_foreach(json_object_get(object, "files"), name, value)
    {
        if (!json_is_string(value))
            return arena_printf(arena, "`files`: the text of `%.80s` must be a string", name);
    }
    json_object_foreach(json_object_get(object, "defsym"), name, value)
    {
        if (!json_is_integer(value))
            return arena_printf(arena, "`defsym`: the value of `%.80s` must be an integer", name);
        *VECTOR_PUSH(arena, &params->defsyms) = (struct defsym){name, json_integer_value(value)};
    }
    return read_names(arena, object, "include_dirs", " must be the name of a folder",
                      &params->includes.folders);
}

const char *params_from_json(struct arena *arena, const json_t *object, struct check_params *params)
{
    static const char *(*const steps[])(struct arena *, const json_t *, struct check_params *) = {
        read_code,        read_intent, read_targets, read_launches,
        read_conventions, read_rules,  read_assume,  read_surroundings};
    *params = (struct check_params){.document = object,
                                    .name = json_string_value(json_object_get(object, "name"))};
    const char *refusal = check_version(arena, object);
    if (!refusal)
        refusal = check_shape(arena, object);
    for (size_t i = 0; !refusal && i < COUNT_OF(steps); i++)
        refusal = steps[i](arena, object, params);
    return refusal;
}

const char *request_from_json(struct arena *arena, const json_t *object,
                              struct check_request *request)
{
    struct check_params *params = ARENA_NEW(arena, struct check_params, 1);
    *request = (struct check_request){0};
    const char *refusal = params_from_json(arena, object, params);
    return refusal ? refusal : request_from_params(arena, params, request);
}

/* A document is kept whole, since a stream is made of several of its members. */
static json_t *write_code(const struct check_params *params)
{
    json_t *object = json_object();
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)params->document, key, value)
    {
        json_put(&object, key, json_incref(value));
    }
    if (!params->document && params->binary.data)
        json_put(&object, "binary", base64_of(params->binary));
    else if (!params->document && params->code.data)
        json_put(&object, "code", base64_of(params->code));
    else if (!params->document)
        json_put(&object, "text", json_text(params->text));
    return object;
}

static void write_names(json_t **object, const char *key, const name_list *names)
{
    if (!names->count)
        return;
    json_t *list = json_array();
    for (uint32_t i = 0; i < names->count; i++)
        json_push(&list, json_text_of(names->items[i]));
    json_put(object, key, list);
}

static void write_convention(json_t **object, const char *key, enum convention_id convention)
{
    if (convention)
        json_put(object, key, json_text_of(conventions[convention].name));
}

static void write_launch(json_t **object, const char *workgroup, const char *lds,
                         const struct launch *launch)
{
    if (launch->workgroup[0])
        json_put(object, workgroup, workgroup_json(launch->workgroup));
    if (launch->states_lds)
        json_put(object, lds, json_integer(launch->lds));
}

static json_t *write_defsyms(const defsym_list *defsyms)
{
    json_t *object = json_object();
    FOR_EACH(const struct defsym, defsym, defsyms)
        json_put(&object, defsym->name, json_integer(defsym->value));
    return object;
}

static json_t *write_assume(const assumption_list *list)
{
    json_t *object = json_object();
    FOR_EACH(const struct assumption, assumption, list) {
        const char *id = assumption->rule ? assumption->rule->id : ANY_RULE;
        json_t *sites = json_incref(json_object_get(object, id));
        if (assumption->site == NO_INSN || json_is_true(sites)) {
            json_decref(sites);
            sites = json_true();
        } else {
            sites = sites ? sites : json_array();
            json_push(&sites, json_integer(assumption->site));
        }
        json_put(&object, id, sites);
    }
    return object;
}

static json_t *write_severities(const selector_choices *choices)
{
    json_t *object = json_object();
    FOR_EACH(const struct selector_choice, choice, choices)
        json_put(&object, choice->selector,
                 json_string(choice->off ? "off" : severity_name(choice->severity)));
    return object;
}

json_t *params_to_json(const struct check_params *params)
{
    json_t *object = write_code(params);
    if (params->is_mir)
        json_put(&object, "language", json_string("mir"));
    if (params->name)
        json_put(&object, "name", json_text_of(params->name));
    if (params->intent.data)
        json_put(&object, "intent", json_text(params->intent));
    if (params->intent_name)
        json_put(&object, "intent_name", json_text_of(params->intent_name));
    if (params->target)
        json_put(&object, "target", json_text_of(params->target));
    if (params->wave)
        json_put(&object, "wave", json_integer(params->wave));
    if (params->cumode)
        json_put(&object, "cumode", json_true());
    if (params->tgsplit)
        json_put(&object, "tgsplit", json_true());
    write_names(&object, "include_dirs", &params->includes.folders);
    if (params->defsyms.count)
        json_put(&object, "defsym", write_defsyms(&params->defsyms));
    write_names(&object, "enable", &params->enable);
    if (params->strict)
        json_put(&object, "strict", json_true());
    if (params->listing)
        json_put(&object, "listing", json_true());
    if (params->assume)
        json_put(&object, "assume", write_assume(params->assume));
    write_names(&object, "fallback_targets", &params->fallback_targets);
    if (params->fallback_wave)
        json_put(&object, "fallback_wave", json_integer(params->fallback_wave));
    write_launch(&object, "workgroup", "lds", &params->launch);
    write_launch(&object, "fallback_workgroup", "fallback_lds", &params->fallback_launch);
    write_convention(&object, "convention", params->convention);
    write_convention(&object, "fallback_convention", params->fallback_convention);
    if (params->severities.count)
        json_put(&object, "severities", write_severities(&params->severities));
    if (params->includes.files)
        json_put(&object, "files", json_incref((json_t *)params->includes.files));
    return object;
}
