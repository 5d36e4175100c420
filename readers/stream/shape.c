#include "readers/stream/shape.h"

#include "readers/problems.h"

enum kind {
    KIND_NAME,
    KIND_OPERAND,
    KIND_POSITION,
    KIND_BOOLEAN,
    KIND_ANY,
    KIND_NAMES,
    KIND_OPERANDS,
    KIND_ARRAY,
};

static const char *const kind_names[] = {
    [KIND_NAME] = "a string without NUL",
    [KIND_POSITION] = "an integer from 0 to 4294967295",
    [KIND_BOOLEAN] = "true or false",
    [KIND_NAMES] = "an array of strings without NUL",
    [KIND_OPERANDS] = "an array of numbers and strings without NUL",
    [KIND_ARRAY] = "an array",
};

struct member {
    const char *key;
    enum kind kind;
    bool required;
};

static const struct shape {
    const char *name;
    struct member members[6]; /* Up to one without a key. */
} shapes[] = {
    [OBJECT_BLOCK] = {"a block",
                      {{"label", KIND_NAME, false},
                       {"instructions", KIND_ARRAY, true},
                       {"successors", KIND_NAMES, false},
                       {"divergent", KIND_BOOLEAN, false}}},
    [OBJECT_LABEL] = {"a label", {{"label", KIND_NAME, true}}},
    [OBJECT_INSTRUCTION] = {"an instruction that is not a string",
                            {{"op", KIND_NAME, true},
                             {"operands", KIND_OPERANDS, false},
                             {"modifiers", KIND_NAMES, false},
                             {"memory", KIND_ANY, false},
                             {"location", KIND_ANY, false}}},
    [OBJECT_MEMORY] = {"`memory`",
                       {{"ordering", KIND_NAME, false},
                        {"failure", KIND_NAME, false},
                        {"scope", KIND_NAME, false},
                        {"space", KIND_NAME, false}}},
    [OBJECT_LOCATION] = {"`location`",
                         {{"file", KIND_NAME, false},
                          {"line", KIND_POSITION, false},
                          {"column", KIND_POSITION, false}}},
};

static bool is_kind(const json_t *value, enum kind kind)
{
    switch (kind) {
    case KIND_NAME:
        return json_is_string(value) &&
               strlen(json_string_value(value)) == json_string_length(value);
    case KIND_OPERAND:
        return json_is_number(value) || is_kind(value, KIND_NAME);
    case KIND_POSITION:
        return json_is_integer(value) && (uint64_t)json_integer_value(value) <= UINT32_MAX;
    case KIND_BOOLEAN:
        return json_is_boolean(value);
    case KIND_NAMES:
    case KIND_OPERANDS:
        for (size_t i = 0; i < json_array_size(value); i++)
            if (!is_kind(json_array_get(value, i), kind == KIND_NAMES ? KIND_NAME : KIND_OPERAND))
                return false;
        return json_is_array(value);
    default:
        return kind == KIND_ANY || json_is_array(value);
    }
}

static const char *refuse_key(struct arena *arena, const struct shape *shape, const char *key)
{
    text_buffer message = {0};
    text_printf(arena, &message, "unknown member `%s`; %s has", problems_quote(arena, span_of(key)),
                shape->name);
    for (const struct member *member = shape->members; member->key; member++) {
        const char *joint = member == shape->members ? "" : member[1].key ? "," : " and";
        text_printf(arena, &message, "%s `%s`", joint, member->key);
    }
    return message.items;
}

const char *shape_refusal(struct arena *arena, const json_t *value, enum stream_object object)
{
    const struct shape *shape = &shapes[object];
    if (!json_is_object(value))
        return arena_printf(arena, "%s must be an object", shape->name);
    for (void *at = json_object_iter((json_t *)value); at;
         at = json_object_iter_next((json_t *)value, at)) {
        const char *key = json_object_iter_key(at);
        const struct member *member = shape->members;
        while (member->key && strcmp(member->key, key) != 0)
            member++;
        if (!member->key)
            return refuse_key(arena, shape, key);
        if (!is_kind(json_object_iter_value(at), member->kind))
            return arena_printf(arena, "`%s` must be %s", key, kind_names[member->kind]);
    }
    for (const struct member *member = shape->members; member->key; member++)
        if (member->required && !json_object_get(value, member->key))
            return arena_printf(arena, "%s needs `%s`", shape->name, member->key);
    return NULL;
}
