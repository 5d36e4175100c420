#include "protocol/json_arena.h"

json_t *pack(struct arena *arena, const char *format, ...)
{
    void **owner = json_owner(arena);
    va_list arguments;
    va_start(arguments, format);
    *owner = json_vpack_ex(NULL, 0, format, arguments);
    va_end(arguments);
    if (!*owner)
        arena_fail(arena);
    return *owner;
}

json_t *string_of(struct arena *arena, const char *text)
{
    void **owner = json_owner(arena);
    *owner = json_text_of(text ? text : "");
    if (!*owner)
        arena_fail(arena);
    return *owner;
}

void set_member(struct arena *arena, json_t *object, const char *key, json_t *value)
{
    if (json_object_set_nocheck(object, key, value))
        arena_fail(arena);
}

void add_item(struct arena *arena, json_t *array, json_t *value)
{
    if (json_array_append(array, value))
        arena_fail(arena);
}
