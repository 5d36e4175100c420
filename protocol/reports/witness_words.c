#include "protocol/reports/witness_words.h"

enum {
    LONGEST_NAME = 40 /* In bytes. */
};

static const char *side_phrase(struct arena *arena, const json_t *witness, size_t side)
{
    json_int_t trip = json_integer_value(witness_side(witness, "trips", side));
    return arena_printf(arena, "lane %lld of wave %lld%s",
                        json_integer_value(witness_side(witness, "lanes", side)),
                        json_integer_value(witness_side(witness, "waves", side)),
                        trip ? arena_printf(arena, " in trip %lld", trip) : "");
}

static const char *argument_phrase(struct arena *arena, const char *name, const json_t *value)
{
    size_t length = character_start(span_of(name), strnlen(name, LONGEST_NAME));
    return arena_printf(arena, "%.*s%s = %lld", (int)length, name, name[length] ? "…" : "",
                        json_integer_value(value));
}

static const char *workgroup_phrase(struct arena *arena, const json_t *witness)
{
    const json_t *sizes = json_object_get(witness, "workgroup");
    size_t count = json_array_size(sizes);
    while (count > 1 && json_integer_value(json_array_get(sizes, count - 1)) == 1)
        count--;
    text_buffer text = {0};
    text_append(arena, &text, span_of("work-group of "));
    for (size_t i = 0; i < count; i++)
        text_printf(arena, &text, "%s%lld", i ? "x" : "",
                    json_integer_value(json_array_get(sizes, i)));
    if (json_is_true(json_object_get(witness, "workgroup_assumed")))
        text_append(arena, &text, span_of(" (assumed)"));
    return text.items;
}

phrase_list witness_phrases(struct arena *arena, const json_t *witness)
{
    phrase_list phrases = {0};
    *VECTOR_PUSH(arena, &phrases) =
        arena_printf(arena, "byte 0x%llx",
                     (unsigned long long)json_integer_value(json_object_get(witness, "byte")));
    for (size_t side = 0; side < 2; side++)
        *VECTOR_PUSH(arena, &phrases) = side_phrase(arena, witness, side);
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(witness, "arguments"), name, value)
    {
        *VECTOR_PUSH(arena, &phrases) = argument_phrase(arena, name, value);
    }
    *VECTOR_PUSH(arena, &phrases) = workgroup_phrase(arena, witness);
    return phrases;
}
