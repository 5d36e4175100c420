#include "readers/kernel/yaml_read.h"

#include <yaml.h>

#include "readers/text/spans.h"

/* libyaml's time grows with the square of either. */
enum {
    MAX_DEPTH = 32,
    MAX_TAG_DIRECTIVES = 32,
};

struct yaml_reader {
    struct arena *arena;
    yaml_parser_t parser;
    yaml_event_t event;
    VECTOR(msgpack_object) nodes; /* The children so far of each open list and map. */
    unsigned depth;
    uint32_t first_child[MAX_DEPTH];
};

static void release(void *resource)
{
    struct yaml_reader *reader = resource;
    yaml_event_delete(&reader->event);
    yaml_parser_delete(&reader->parser);
}

static msgpack_object close_collection(struct yaml_reader *reader, bool is_map)
{
    uint32_t first = reader->first_child[--reader->depth], count = reader->nodes.count - first;
    reader->nodes.count = first;
    if (is_map) {
        msgpack_object_kv *pairs = ARENA_NEW(reader->arena, msgpack_object_kv, count / 2);
        for (uint32_t i = 0; i + 1 < count; i += 2)
            pairs[i / 2] = (msgpack_object_kv){reader->nodes.items[first + i],
                                               reader->nodes.items[first + i + 1]};
        return (msgpack_object){MSGPACK_OBJECT_MAP, .via.map = {count / 2, pairs}};
    }
    msgpack_object *items = ARENA_NEW(reader->arena, msgpack_object, count);
    for (uint32_t i = 0; i < count; i++)
        items[i] = reader->nodes.items[first + i];
    return (msgpack_object){MSGPACK_OBJECT_ARRAY, .via.array = {count, items}};
}

static msgpack_object scalar_of(struct arena *arena, const yaml_event_t *event)
{
    struct span text = {(const char *)event->data.scalar.value, event->data.scalar.length};
    if (!text.length && event->data.scalar.plain_implicit)
        return (msgpack_object){.type = MSGPACK_OBJECT_NIL};
    return (msgpack_object){MSGPACK_OBJECT_STR,
                            .via.str = {(uint32_t)text.length, arena_string(arena, text)}};
}

static const char *take_event(struct yaml_reader *reader)
{
    msgpack_object node;
    switch (reader->event.type) {
    case YAML_SEQUENCE_START_EVENT:
    case YAML_MAPPING_START_EVENT:
        if (reader->depth == MAX_DEPTH)
            return "lists and maps nest too deeply";
        reader->first_child[reader->depth++] = reader->nodes.count;
        return NULL;
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        node = close_collection(reader, reader->event.type == YAML_MAPPING_END_EVENT);
        break;
    case YAML_SCALAR_EVENT:
        node = scalar_of(reader->arena, &reader->event);
        break;
    case YAML_ALIAS_EVENT:
        return "the assembler takes no aliases";
    case YAML_STREAM_END_EVENT:
        return "there is no document";
    default:
        return NULL;
    }
    *VECTOR_PUSH(reader->arena, &reader->nodes) = node;
    return NULL;
}

const char *yaml_read(struct arena *arena, struct span text, msgpack_object *root)
{
    unsigned directives = 0;
    for (struct span rest = text; cut_through(&rest, "%TAG");)
        if (++directives > MAX_TAG_DIRECTIVES)
            return "it has too many `%TAG` directives";
    struct yaml_reader *reader = ARENA_NEW(arena, struct yaml_reader, 1);
    reader->arena = arena;
    void **owned = arena_defer(arena, release);
    if (!yaml_parser_initialize(&reader->parser))
        arena_fail(arena);
    *owned = reader;
    yaml_parser_set_input_string(&reader->parser, (const unsigned char *)text.data, text.length);
    while (reader->depth || !reader->nodes.count) {
        arena_spend(arena, 4);
        yaml_event_delete(&reader->event);
        bool parsed = yaml_parser_parse(&reader->parser, &reader->event);
        if (!parsed && reader->parser.error == YAML_READER_ERROR)
            return reader->parser.problem;
        if (!parsed && !reader->parser.problem)
            arena_fail(arena);
        const char *failure = parsed ? take_event(reader) : reader->parser.problem;
        yaml_mark_t mark = parsed ? reader->event.start_mark : reader->parser.problem_mark;
        if (failure)
            return arena_printf(arena, "in line %zu of its block: %s", mark.line + 1, failure);
    }
    *root = reader->nodes.items[0];
    return NULL;
}
