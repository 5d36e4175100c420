/* An instruction's `debug-location` is a DILocation of the embedded module, by name or written out.
 * Its `inlinedAt` leads to the call, and its `scope` to the file and the function. */
#include "readers/mir/reader.h"
#include "readers/source/frames.h"

enum {
    MAX_SCOPES = 256
};

/* A field of a node, or of the node that is so named; empty if it has none. */
static struct span field_of(const struct ir_module *module, struct span node, const char *key)
{
    if (!span_holds(node, "("))
        node = module_definition(module, node);
    arena_spend(module->arena, 1 + (uint32_t)node.length / 16);
    for (cut_through(&node, "("); node.length;) {
        struct span field = cut_item(&node, ",)");
        if (cut_prefix(&field, key))
            return span_trimmed(field);
    }
    return span_of("");
}

/* IR writes a byte as a backslash and two hexadecimal digits. NULL if it is empty. It stops once it
 * is too long for a frame. */
static const char *text_of(struct arena *arena, struct span quoted)
{
    text_buffer text = {0};
    cut_prefix(&quoted, "\"");
    quoted = cut_quoted(&quoted);
    for (size_t at = 0; at < quoted.length && text.count <= LONGEST_PATH; at++) {
        char byte = quoted.data[at];
        int64_t value;
        if (byte == '\\' && at + 2 < quoted.length &&
            span_integer(
                (struct span){(char[]){'0', 'x', quoted.data[at + 1], quoted.data[at + 2]}, 4},
                &value)) {
            byte = (char)value;
            at += 2;
        } else if (byte == '\\') {
            at++;
        }
        text_append(arena, &text, BYTES_OF(byte));
    }
    return text.items;
}

static struct source_frame frame_of(const struct ir_module *module, struct span location)
{
    struct source_frame frame = {0};
    struct span line = field_of(module, location, "line:");
    struct span column = field_of(module, location, "column:");
    cut_number(&line, &frame.line);
    cut_number(&column, &frame.column);
    struct span scope = field_of(module, location, "scope:");
    struct span file = field_of(module, scope, "file:");
    const char *name = text_of(module->arena, field_of(module, file, "filename:"));
    const char *folder = text_of(module->arena, field_of(module, file, "directory:"));
    frame.file = name ? source_path(module->arena, folder, name) : NULL;
    for (unsigned i = 0; i < MAX_SCOPES && scope.length && !frame.function; i++) {
        frame.function = source_function(module->arena,
                                         text_of(module->arena, field_of(module, scope, "name:")));
        scope = field_of(module, scope, "scope:");
    }
    return frame;
}

/* Many instructions share a location, and many locations a call. */
static const struct source_frame *chain_of(struct mir_map *map, struct span location,
                                           unsigned depth)
{
    if (!location.length || depth == MAX_INLINING)
        return NULL;
    const struct ir_module *module = &map->module;
    struct {
        bool begun;
        const struct source_frame *chain;
    } *known = name_table_get(module->arena, &map->chains, location, sizeof *known);
    if (!known->begun) {
        known->begun = true;
        struct source_frame frame = frame_of(module, location);
        frame.caller = chain_of(map, field_of(module, location, "inlinedAt:"), depth + 1);
        known->chain = source_frame_add(module->arena, frame);
    }
    return known->chain;
}

const struct source_frame *mir_source_of(struct mir_map *map, struct span instruction)
{
    if (!cut_through(&instruction, "debug-location "))
        return NULL;
    return chain_of(map, cut_item(&instruction, ", \t"), 0);
}
