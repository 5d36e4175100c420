/* Each step returns NULL, or why the parameters are refused. A misspelt parameter is refused too:
 * ignoring it would check something other than what the client meant. */
#include "protocol/params.h"

#include "checks/rules.h"
#include "protocol/base64.h"
#include "protocol/include_search.h"
#include "protocol/json_io.h"
#include "protocol/severities.h"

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
    {"cumode", KIND_BOOLEAN, false},
    {"tgsplit", KIND_BOOLEAN, false},
    {"name", KIND_NAME, false},
    {"enable", KIND_ARRAY, false},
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
    {"instructions", KIND_ARRAY, true},
    {"blocks", KIND_ARRAY, true},
    {"text", KIND_STRING, true},
    {"binary", KIND_STRING, true},
};

static bool is_kind(const json_t *value, enum parameter_kind kind)
{
    switch (kind) {
    case KIND_NAME:
        return json_is_string(value) &&
               strlen(json_string_value(value)) == json_string_length(value);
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

static const char *check_version(struct arena *arena, const json_t *params)
{
    const json_t *version = json_object_get(params, "version");
    if (!json_is_integer(version) || json_integer_value(version) == FORMAT_VERSION)
        return NULL;
    return arena_printf(arena, "`version` is %" JSON_INTEGER_FORMAT ", but this wavelint reads %d",
                        json_integer_value(version), FORMAT_VERSION);
}

static const char *check_shape(struct arena *arena, const json_t *params)
{
    if (!json_is_object(params))
        return "the parameters of `check` must be an object";

    unsigned codes = 0;
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)params, key, value)
    {
        const struct check_parameter *parameter = find_parameter(key);
        if (!parameter)
            return arena_printf(arena, "unknown parameter `%.80s`", key);
        if (!is_kind(value, parameter->kind))
            return arena_printf(arena, "`%s` must be %s", key, kind_names[parameter->kind]);
        codes += parameter->is_code;
    }
    if (codes != 1)
        return "give exactly one of `instructions`, `blocks`, `text` and `binary`";
    return NULL;
}

static const char *read_code(struct arena *arena, const json_t *params,
                             struct check_request *request)
{
    request->name = json_string_value(json_object_get(params, "name"));
    const json_t *text = json_object_get(params, "text");
    const char *language = json_string_value(json_object_get(params, "language"));
    if (language && (!text || strcmp(language, "mir") != 0))
        return "`language` can only be \"mir\", and goes with `text`";
    request->is_mir = language;
    const json_t *binary = json_object_get(params, "binary");
    if (!text && !binary) {
        request->stream = params;
        return NULL;
    }
    if (json_object_get(params, "function") || json_object_get(params, "callable"))
        return "`function` and `callable` describe a stream; `text` and `binary` declare their own "
               "functions";
    if (binary)
        return base64_read(arena, json_span(binary), &request->binary)
                   ? NULL
                   : "`binary` must be base64, with padding";
    request->text = json_span(text);
    return NULL;
}

static const char *read_wave(struct arena *arena, const json_t *params, const char *key,
                             unsigned *size)
{
    const json_t *wave = json_object_get(params, key);
    if (wave && json_integer_value(wave) != 32 && json_integer_value(wave) != 64)
        return arena_printf(arena, "`%s` must be 32 or 64", key);
    *size = (unsigned)json_integer_value(wave);
    return NULL;
}

static const char *read_target(struct arena *arena, const json_t *params,
                               struct check_request *request)
{
    const json_t *id = json_object_get(params, "target");
    bool cumode = json_is_true(json_object_get(params, "cumode"));
    bool tgsplit = json_is_true(json_object_get(params, "tgsplit"));
    if (!id && request->stream && !request->fallback_targets.count)
        return "`target` is missing; a stream needs one, such as \"gfx942\"";
    FOR_EACH(struct target, fallback, &request->fallback_targets) {
        fallback->cumode = cumode;
        fallback->tgsplit = tgsplit;
    }
    if (!id)
        return (cumode || tgsplit) && !request->stream ? "`cumode` and `tgsplit` need `target`"
                                                       : NULL;

    struct target *target = ARENA_NEW(arena, struct target, 1);
    const char *refusal = target_parse(arena, json_span(id), target);
    if (refusal)
        return arena_printf(arena, "`target`: %s", refusal);
    refusal = request->wave ? target_set_wave(arena, target, request->wave) : NULL;
    if (refusal)
        return arena_printf(arena, "`wave`: %s", refusal);
    target->cumode |= cumode;
    target->tgsplit |= tgsplit;
    request->target = target;
    return NULL;
}

static bool is_listed(const struct check_request *request, const struct target *target)
{
    FOR_EACH(const struct target, other, &request->fallback_targets)
        if (other->processor == target->processor && other->xnack == target->xnack &&
            other->sramecc == target->sramecc)
            return true;
    return false;
}

static const char *read_fallback_targets(struct arena *arena, const json_t *params,
                                         struct check_request *request)
{
    const json_t *list = json_object_get(params, "fallback_targets");
    if (json_array_size(list) > MAX_FALLBACK_TARGETS)
        return arena_printf(arena, "`fallback_targets` is limited to %d", MAX_FALLBACK_TARGETS);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *id = json_array_get(list, i);
        struct target target;
        const char *refusal = is_kind(id, KIND_NAME) ? target_parse(arena, json_span(id), &target)
                                                     : "expected a target id";
        if (refusal)
            return arena_printf(arena, "`fallback_targets[%zu]`: %s", i, refusal);
        if (!is_listed(request, &target))
            *VECTOR_PUSH(arena, &request->fallback_targets) = target;
    }
    return NULL;
}

static const char *read_severities(struct arena *arena, const json_t *params,
                                   struct check_request *request)
{
    const char *refusal =
        severities_read(arena, json_object_get(params, "severities"), &request->severities);
    return refusal ? arena_printf(arena, "`severities`: %s", refusal) : NULL;
}

static const char *read_assume(struct arena *arena, const json_t *params,
                               struct check_request *request)
{
    json_t *object = json_object_get(params, "assume");
    if (!object)
        return NULL;
    assumption_list *list = ARENA_NEW(arena, assumption_list, 1);
    request->assume = list;
    const char *id;
    json_t *sites;
    json_object_foreach(object, id, sites)
    {
        const struct rule *rule = rule_find(span_of(id));
        if (!rule && strcmp(id, "*") != 0)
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

static const char *read_enable(struct arena *arena, const json_t *params,
                               struct check_request *request)
{
    const json_t *list = json_object_get(params, "enable");
    const char **ids = ARENA_NEW(arena, const char *, json_array_size(list) + 1);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *id = json_array_get(list, i);
        if (!is_kind(id, KIND_NAME))
            return arena_printf(arena, "`enable[%zu]` must be the name of a rule", i);
        ids[i] = json_string_value(id);
        if (!rule_find(json_span(id)))
            return arena_printf(arena, "`enable[%zu]`: unknown rule `%.80s`", i, ids[i]);
    }
    request->enable = ids;
    return NULL;
}

static const char *read_surroundings(struct arena *arena, const json_t *params,
                                     struct check_request *request)
{
    const json_t *folders = json_object_get(params, "include_dirs");
    for (size_t i = 0; i < json_array_size(folders); i++)
        if (!is_kind(json_array_get(folders, i), KIND_NAME))
            return arena_printf(arena, "`include_dirs[%zu]` must be the name of a folder", i);
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(params, "files"), name, value)
    {
        if (!json_is_string(value))
            return arena_printf(arena, "`files`: the text of `%.80s` must be a string", name);
    }
    json_object_foreach(json_object_get(params, "defsym"), name, value)
    {
        if (!json_is_integer(value))
            return arena_printf(arena, "`defsym`: the value of `%.80s` must be an integer", name);
        *VECTOR_PUSH(arena, &request->defsyms) = (struct defsym){name, json_integer_value(value)};
    }
    struct include_search *search = ARENA_NEW(arena, struct include_search, 1);
    search->params = params;
    request->includes = (struct includes){include_search_resolve, search};
    return NULL;
}

bool params_to_request(struct arena *arena, const json_t *params, struct check_request *request,
                       const char **error)
{
    *request = (struct check_request){0};
    *error = check_version(arena, params);
    if (!*error)
        *error = check_shape(arena, params);
    if (!*error)
        *error = read_code(arena, params, request);
    if (!*error)
        *error = read_wave(arena, params, "wave", &request->wave);
    if (!*error)
        *error = read_wave(arena, params, "fallback_wave", &request->fallback_wave);
    if (!*error)
        *error = read_fallback_targets(arena, params, request);
    if (!*error)
        *error = read_severities(arena, params, request);
    if (!*error)
        *error = read_assume(arena, params, request);
    if (!*error)
        *error = read_target(arena, params, request);
    if (!*error)
        *error = read_enable(arena, params, request);
    if (!*error)
        *error = read_surroundings(arena, params, request);
    return !*error;
}
